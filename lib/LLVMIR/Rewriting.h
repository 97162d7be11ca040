//===- Rewriting.h - Helpers for rewriting instructions ---------*- C++ -*-===//

#ifndef KIN_LLVMIR_REWRITING_H
#define KIN_LLVMIR_REWRITING_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

// In `mlir`, the names of types would be those of MLIR's.
namespace llvm::kin {

/// Calls the function `name`, which is declared if this is its first call.
CallInst *callByName(IRBuilderBase &b, const Twine &name, Type *result,
                     ArrayRef<Value *> arguments);

/// A struct of two members, such as the result of a `cmpxchg`.
Value *createPair(IRBuilderBase &b, Type *type, Value *first, Value *second);

/// Folds the lanes of an `llvm.vector.reduce` in order, or returns null if `op`
/// is none. Upstream's expansion leaves some kinds, and some lengths.
Value *expandReduction(IRBuilderBase &b, Instruction &op);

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

#endif // KIN_LLVMIR_REWRITING_H
