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

#include "Backend/SPIRV/Legalize/Conventions.h"
#include "LLVMIR/Rewriting.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm::kin {
namespace opencl = mlir::kin::opencl;

/// Marks each function that cannot stay one as `alwaysinline`.
void markMustInline(Module &module);

/// Runs the steps below, on a module in which those functions have been
/// inlined. `tables` is as `placeTables` takes it.
Error legalize(Module &module, TargetMachine &machine, int inlineThreshold,
               std::string *tables);

/// Replaces each value of a struct or an array with its members.
void splitAggregates(Function &function);

/// Expands the vector code that upstream's scalarizer would leave.
void expandVectorCode(Function &function);

/// Leaves no generic pointer in use, unless linked code needs one.
void splitGenericPointers(Function &function);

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

/// If the constants do not suit constant memory, moves them to `buffer`, which
/// each kernel will take; or with no `buffer`, to variables in global memory.
void placeTables(Module &module, std::string *buffer);

/// Returns false if `value` holds an address. `out` must hold zeros.
bool writeBytes(Constant *value, const DataLayout &layout, uint8_t *out);

/// Makes each variable an array of words, and each address a simple offset.
void flattenMemory(Module &module);

/// Asks the device for each global id that is computed from its parts, since
/// drivers for CPUs look for that call when they vectorize.
void recoverGlobalIds(Function &kernel);

/// Keeps the target from guessing another type for a variable.
void pinVariableTypes(Module &module);

/// Gives each kernel the parameters that the driver passes.
void defineEntryPoints(Module &module);

/// Calls a function of OpenCL C. `parameters` are as `opencl::mangle` takes
/// them.
CallInst *callBuiltin(IRBuilderBase &b, const Twine &name,
                      const Twine &parameters, Type *result,
                      ArrayRef<Value *> arguments);

/// OpenCL's `barrier`, or null if `module` never calls it.
inline Function *findBarrier(Module &module) {
  return module.getFunction(opencl::mangle("barrier", "j"));
}

/// Whether SPIR-V has this type, for a value that is not in memory.
bool isPlainScalar(Type *type);

} // namespace llvm::kin

#endif // KIN_BACKEND_SPIRV_LEGALIZE_LEGALIZE_H
