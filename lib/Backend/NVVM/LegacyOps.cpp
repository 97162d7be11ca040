//===- LegacyOps.cpp - The operations that libNVVM knows ------------------===//

#include "Backend/NVVM/Steps.h"

#include "LLVMIR/Rewriting.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;
using Builder = IRBuilder<NoFolder>;

bool mlir::kin::nvvm::isLegacyIntrinsic(const Function &function) {
  StringRef name = function.getName();
  for (StringRef prefix :
       {"llvm.nvvm.read.ptx.sreg.", "llvm.nvvm.shfl.sync.", "llvm.nvvm.add.rn.",
        "llvm.nvvm.mul.rn.", "llvm.nvvm.barrier0", "llvm.ctlz.", "llvm.cttz.",
        "llvm.ctpop.", "llvm.uadd.with.overflow.i", "llvm.assume"})
    if (name.starts_with(prefix))
      return true;
  return is_contained({"llvm.fma.f32", "llvm.fma.f64"}, name);
}

static Value *callLibdevice(Builder &b, StringRef name,
                            ArrayRef<Value *> arguments) {
  Type *type = arguments.front()->getType();
  return kin::callByName(b, name + (type->isFloatTy() ? "f" : ""), type,
                         arguments);
}

/// Applies `emit` to scalars of f32 or f64. An f32 has the bits to spare for an
/// f16 to be rounded twice with no harm.
static Value *onWideScalars(Builder &b, Value *x, Value *y,
                            function_ref<Value *(Value *, Value *)> emit) {
  Type *type = x->getType();
  if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    Value *result = PoisonValue::get(type);
    for (unsigned lane : seq(vector->getNumElements())) {
      Value *first = b.CreateExtractElement(x, lane);
      Value *second = b.CreateExtractElement(y, lane);
      result = b.CreateInsertElement(
          result, onWideScalars(b, first, second, emit), lane);
    }
    return result;
  }
  if (!type->is16bitFPTy())
    return emit(x, y);
  x = b.CreateFPExt(x, b.getFloatTy());
  y = b.CreateFPExt(y, b.getFloatTy());
  return b.CreateFPTrunc(emit(x, y), type);
}

static Value *negate(Builder &b, Value *x) {
  return b.CreateFSub(ConstantFP::getNegativeZero(x->getType()), x);
}

/// The operations that name their rounding are never fused.
static Value *emitUnfused(Builder &b, Instruction &op) {
  return onWideScalars(
      b, op.getOperand(0), op.getOperand(1), [&](Value *x, Value *y) {
        if (op.getOpcode() == Instruction::FSub)
          y = negate(b, y);
        return kin::callByName(b,
                               Twine(op.getOpcode() == Instruction::FMul
                                         ? "llvm.nvvm.mul.rn."
                                         : "llvm.nvvm.add.rn.") +
                                   (x->getType()->isFloatTy() ? "f" : "d"),
                               x->getType(), {x, y});
      });
}

/// PTX's `min` and `max` order -0 before +0, as `llvm.minimum` must, but they
/// drop a NaN.
static Value *emitExtreme(Builder &b, IntrinsicInst &call, StringRef name) {
  return onWideScalars(
      b, call.getOperand(0), call.getOperand(1), [&](Value *x, Value *y) {
        Value *number = callLibdevice(b, name, {x, y});
        return b.CreateSelect(b.CreateFCmpUNO(x, y),
                              ConstantFP::getQNaN(x->getType()), number);
      });
}

static Value *replaceIntrinsic(Builder &b, IntrinsicInst &call) {
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&call)) {
    Value *x = extreme->getLHS(), *y = extreme->getRHS();
    return b.CreateSelect(b.CreateICmp(extreme->getPredicate(), x, y), x, y);
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::abs: {
    Value *x = call.getOperand(0);
    Value *negated = b.CreateNeg(x);
    return b.CreateSelect(b.CreateIsNeg(x), negated, x);
  }
  case Intrinsic::trunc:
    return onWideScalars(
        b, call.getOperand(0), call.getOperand(0),
        [&](Value *x, Value *) { return callLibdevice(b, "__nv_trunc", x); });
  case Intrinsic::maxnum:
  case Intrinsic::minnum:
    return onWideScalars(
        b, call.getOperand(0), call.getOperand(1), [&](Value *x, Value *y) {
          bool isMax = call.getIntrinsicID() == Intrinsic::maxnum;
          return callLibdevice(b, isMax ? "__nv_fmax" : "__nv_fmin", {x, y});
        });
  case Intrinsic::maximum:
    return emitExtreme(b, call, "__nv_fmax");
  case Intrinsic::minimum:
    return emitExtreme(b, call, "__nv_fmin");
  case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
    if (auto *id = dyn_cast<ConstantInt>(call.getOperand(0));
        id && id->isZero())
      return kin::callByName(b, "llvm.nvvm.barrier0", b.getVoidTy(), {});
    return nullptr;
  default:
    return nullptr;
  }
}

static Value *replaceReduction(Instruction &op) {
  Builder b(&op);
  if (isa<FPMathOperator>(op))
    b.setFastMathFlags(op.getFastMathFlags());
  return kin::expandReduction(b, op);
}

/// Returns null if `op` stays.
static Value *replace(Instruction &op) {
  Builder b(&op);
  if (auto *call = dyn_cast<IntrinsicInst>(&op))
    return replaceIntrinsic(b, *call);
  switch (op.getOpcode()) {
  case Instruction::FNeg:
    return negate(b, op.getOperand(0));
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
    return op.hasAllowContract() ? nullptr : emitUnfused(b, op);
  default:
    return nullptr;
  }
}

void mlir::kin::nvvm::replaceNewOps(Module &module) {
  // The printer casts pointers with instructions, which a constant cannot hold.
  SmallVector<Constant *> globals(make_pointer_range(module.globals()));
  convertUsersOfConstantsToInstructions(globals);

  for (auto *rewrite : {replaceReduction, replace})
    for (Function &function : module)
      for (Instruction &op : make_early_inc_range(instructions(function)))
        if (llvm::Value *replacement = rewrite(op)) {
          op.replaceAllUsesWith(replacement);
          op.eraseFromParent();
        }
}
