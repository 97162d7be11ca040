//===- Negations.cpp - Works round a fault of Intel's runtime -------------===//
//
// Intel's runtime for CPUs (2026.2) takes the result of an `fneg` to be the
// same for all work items, and keeps one copy of it across a barrier. It would
// turn any other way to write a negation back into `fneg`, so the sign bit is
// flipped with a mask that it cannot know.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::kin;

/// The instructions of which nothing is left in a register, or in a private
/// array, at the next barrier.
static DenseSet<User *> findShortLived(Function &function, Function &barrier) {
  DenseSet<User *> all;
  for (BasicBlock &block : function) {
    DenseSet<User *> sinceBarrier;
    for (Instruction &op : reverse(block)) {
      if (is_contained(op.operands(), &barrier))
        sinceBarrier.clear();
      auto *store = dyn_cast<StoreInst>(&op);
      if (op.isTerminator() ||
          (store && store->getPointerAddressSpace() == opencl::Private) ||
          !all_of(op.users(),
                  [&](User *user) { return sinceBarrier.contains(user); }))
        continue;
      sinceBarrier.insert(&op);
      all.insert(&op);
    }
  }
  return all;
}

/// What `op` negates, or null.
static Value *getNegated(Instruction &op) {
  using namespace PatternMatch;
  Value *x = nullptr;
  auto minusOne = m_SpecificFP(-1);
  bool negates = match(&op, m_FNeg(m_Value(x))) ||
                 match(&op, m_c_FMul(m_Value(x), minusOne)) ||
                 match(&op, m_FDiv(m_Value(x), minusOne));
  return negates ? x : nullptr;
}

void kin::hideNegations(Function &function) {
  Function *barrier = findBarrier(*function.getParent());
  auto isHere = [&](User *call) {
    return cast<Instruction>(call)->getFunction() == &function;
  };
  if (!barrier ||
      (function.hasKernelCallingConv() && none_of(barrier->users(), isHere)))
    return;

  DenseSet<User *> shortLived = findShortLived(function, *barrier);
  rewriteEach(function, [&](IRBuilder<> &b, Instruction &op) -> Value * {
    Value *x = getNegated(op);
    if (!x || shortLived.contains(&op))
      return nullptr;
    // The driver launches with no offset.
    CallInst *zero =
        callBuiltin(b, "get_global_offset", "j", b.getInt64Ty(), b.getInt32(0));
    zero->setDoesNotAccessMemory();
    unsigned width = x->getType()->getScalarSizeInBits();
    Type *bits = b.getIntNTy(width);
    Value *sign =
        b.CreateXor(b.CreateTrunc(zero, bits), APInt::getSignMask(width));
    return b.CreateBitCast(b.CreateXor(b.CreateBitCast(x, bits), sign),
                           x->getType());
  });
}
