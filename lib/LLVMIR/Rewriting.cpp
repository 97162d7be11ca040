//===- Rewriting.cpp - What the legalizer's steps share -------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

CallInst *kin::callBuiltin(IRBuilderBase &b, StringRef symbol, Type *result,
                           ArrayRef<Value *> arguments) {
  SmallVector<Type *> types;
  for (Value *argument : arguments)
    types.push_back(argument->getType());
  FunctionCallee callee = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, /*isVarArg=*/false));
  cast<Function>(callee.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst *call = b.CreateCall(callee, arguments);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

bool kin::isPlainScalar(Type *type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() &&
          is_contained({1u, 8u, 16u, 32u, 64u}, type->getIntegerBitWidth()));
}

void kin::rewriteEach(
    Function &function,
    function_ref<Value *(IRBuilder<> &, Instruction &)> rewrite) {
  // In this order, only a phi can come before what it uses.
  SmallVector<Instruction *> all;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(all, make_pointer_range(*block));
  for (Instruction *old : all) {
    IRBuilder<> b(old);
    Value *replacement = rewrite(b, *old);
    if (!replacement)
      continue;
    if (!old->use_empty())
      old->replaceAllUsesWith(replacement);
    old->eraseFromParent();
  }
}

Value *kin::convertPhi(IRBuilder<> &b, PHINode &phi, Type *type,
                       function_ref<Value *(IRBuilder<> &, Value *)> convert) {
  b.SetInsertPoint(&phi);
  PHINode *converted = b.CreatePHI(type, phi.getNumIncomingValues());
  for (auto [value, block] : zip_equal(phi.incoming_values(), phi.blocks())) {
    // A block that comes in twice must bring the same value.
    int known = converted->getBasicBlockIndex(block);
    b.SetInsertPoint(block->getTerminator());
    converted->addIncoming(known >= 0 ? converted->getIncomingValue(known)
                                      : convert(b, value),
                           block);
  }
  b.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
  return converted;
}
