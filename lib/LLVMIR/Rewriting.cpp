//===- Rewriting.cpp - Helpers for rewriting instructions -----------------===//

#include "LLVMIR/Rewriting.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

CallInst *kin::callByName(IRBuilderBase &b, const Twine &name, Type *result,
                          ArrayRef<Value *> arguments) {
  auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
  return b.CreateCall(
      b.GetInsertBlock()->getModule()->getOrInsertFunction(
          name.str(), FunctionType::get(result, types, /*isVarArg=*/false)),
      arguments);
}

Value *kin::createPair(IRBuilderBase &b, Type *type, Value *first,
                       Value *second) {
  Value *pair = b.CreateInsertValue(PoisonValue::get(type), first, 0);
  return b.CreateInsertValue(pair, second, 1);
}

Value *kin::expandReduction(IRBuilderBase &b, Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  if (!call ||
      !call->getCalledFunction()->getName().starts_with("llvm.vector.reduce."))
    return nullptr;
  Intrinsic::ID id = call->getIntrinsicID();
  auto combine = [&](Value *x, Value *y) -> Value * {
    StringRef name = Intrinsic::getBaseName(id);
    if (name.contains("min") || name.contains("max"))
      return b.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), x, y);
    return b.CreateBinOp(
        Instruction::BinaryOps(getArithmeticReductionInstruction(id)), x, y);
  };
  // A sum or a product of floats has a first value.
  Value *vector = call->getArgOperand(call->arg_size() - 1);
  Value *result = call->arg_size() == 2 ? call->getArgOperand(0) : nullptr;
  for (unsigned lane :
       seq(cast<FixedVectorType>(vector->getType())->getNumElements())) {
    Value *next = b.CreateExtractElement(vector, lane);
    result = result ? combine(result, next) : next;
  }
  return result;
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
