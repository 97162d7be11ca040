//===- Legalize.h - LLVM IR that the SPIR-V target takes --------*- C++ -*-===//
//
// LLVM's SPIR-V target has no type legalizer, and guesses what each pointer
// points to. Given what C for OpenCL would not produce, it may crash or, worse,
// emit code that is valid and wrong. So it is given only scalars of 8, 16, 32
// and 64 bits, booleans that are never stored, and functions that take nothing
// else. The driver optimizes the result.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_SPIRV_LEGALIZE_LEGALIZE_H
#define KIN_BACKEND_SPIRV_LEGALIZE_LEGALIZE_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

// In `mlir`, the names of types would be those of MLIR's.
namespace llvm::kin {

/// Marks each function that cannot stay one as `alwaysinline`.
void markMustInline(Module &module);

/// Does all that follows, to a module in which those have been inlined.
Error legalize(Module &module, TargetMachine &machine,
               unsigned inlineThreshold);

/// Replaces each value of a struct or an array with its members.
void splitAggregates(Function &function);

/// Expands the vector code that upstream's scalarizer would leave.
void expandVectorCode(Function &function);

/// Turns atomics and fences into calls of built-in functions.
void lowerAtomics(Function &function);

/// Expands the intrinsics that the target lacks or gets wrong, and fuses the
/// products that may be contracted.
void expandIntrinsics(Function &function);

/// Holds each f16 and bf16 as its bits, and computes on it in f32.
void emulateNarrowFloats(Function &function);

/// Disguises each negation whose result may live across a barrier.
void hideNegations(Function &function);

/// After each barrier, reads each private array that a phi or a select hides.
void exposePrivateArrays(Function &function);

/// Computes each integer of an odd width in the next that SPIR-V has.
void widenIntegers(Function &function);

/// Makes each variable an array of words, and each address a simple offset.
void flattenMemory(Module &module);

/// Asks the device for each global id that is computed from its parts, since
/// drivers for CPUs look for that call when they vectorize.
void recoverGlobalIds(Function &kernel);

/// Keeps the target from guessing another type for a variable.
void pinVariableTypes(Module &module);

/// Gives each kernel the parameters that the driver passes.
void defineEntryPoints(Module &module);

/// Calls a function of OpenCL C, which is declared if this is its first call.
CallInst *callBuiltin(IRBuilderBase &b, StringRef symbol, Type *result,
                      ArrayRef<Value *> arguments);

/// Whether SPIR-V has this type, for a value that is not in memory.
bool isPlainScalar(Type *type);

/// Offers `rewrite` each instruction that is in `function` now, with a builder
/// before it. It returns what replaces the instruction, or null to keep it. For
/// an instruction with no result, any value will do.
void rewriteEach(Function &function,
                 function_ref<Value *(IRBuilder<> &, Instruction &)> rewrite);

/// A phi of `type`, before `phi`, of what `convert` makes of each of its
/// inputs. It leaves the builder after the block's phis.
Value *convertPhi(IRBuilder<> &b, PHINode &phi, Type *type,
                  function_ref<Value *(IRBuilder<> &, Value *)> convert);

} // namespace llvm::kin

#endif // KIN_BACKEND_SPIRV_LEGALIZE_LEGALIZE_H
