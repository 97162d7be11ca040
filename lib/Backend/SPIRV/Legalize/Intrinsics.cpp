//===- Intrinsics.cpp - Expands what the target gets wrong ----------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;
using namespace llvm::kin;

/// A function of OpenCL C on floats of one type, which has 32 or 64 bits.
static Value *compute(IRBuilder<> &b, StringRef name,
                      ArrayRef<Value *> operands) {
  Type *type = operands.front()->getType();
  std::string letters;
  for (Value *operand : operands)
    letters += operand->getType()->isIntegerTy() ? 'i'
               : type->isDoubleTy()              ? 'd'
                                                 : 'f';
  return callBuiltin(b, name, letters, type, operands);
}

static Value *getBits(IRBuilder<> &b, Value *real) {
  return b.CreateBitCast(real,
                         b.getIntNTy(real->getType()->getScalarSizeInBits()));
}

/// The target takes these for `fmin` and `fmax`, which drop a NaN and do not
/// order the zeros.
static Value *emitExtremum(IRBuilder<> &b, Value *x, Value *y, bool isMinimum) {
  Value *xBits = getBits(b, x);
  Value *yBits = getBits(b, y);
  Value *tie = b.CreateBitCast(
      b.CreateBinOp(isMinimum ? Instruction::Or : Instruction::And, xBits,
                    yBits),
      x->getType());
  Value *best = b.CreateSelect(
      b.CreateFCmp(isMinimum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, x, y), x,
      y);
  best = b.CreateSelect(b.CreateFCmpOEQ(x, y), tie, best);
  return b.CreateSelect(b.CreateFCmpUNO(x, x), x, best);
}

/// Each class is a range of magnitudes, for one sign.
static Value *emitClassTest(IRBuilder<> &b, Value *x, FPClassTest test) {
  const fltSemantics &format = x->getType()->getFltSemantics();
  APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
  APInt zero = APInt::getZero(normal.getBitWidth());
  APInt sign = APInt::getSignMask(normal.getBitWidth());
  struct {
    FPClassTest positive, negative;
    APInt begin, end;
  } classes[] = {{fcPosZero, fcNegZero, zero, zero + 1},
                 {fcPosSubnormal, fcNegSubnormal, zero + 1, normal},
                 {fcPosNormal, fcNegNormal, normal, infinity},
                 {fcPosInf, fcNegInf, infinity, infinity + 1},
                 {fcSNan, fcSNan, infinity + 1, quiet},
                 {fcQNan, fcQNan, quiet, sign}};
  Value *bits = getBits(b, x);
  Value *result = b.getFalse();
  for (const auto &[positive, negative, begin, end] : classes)
    for (const auto &[wanted, first] :
         {std::pair(positive, begin), std::pair(negative, begin | sign)})
      if (test & wanted)
        result = b.CreateOr(b.CreateICmpULT(b.CreateSub(bits, b.getInt(first)),
                                            b.getInt(end - begin)),
                            result);
  return result;
}

static Value *emitCheckedSum(IRBuilder<> &b, WithOverflowInst &call) {
  Value *x = call.getLHS();
  Value *y = call.getRHS();
  Value *result = b.CreateBinOp(call.getBinaryOp(), x, y);
  bool isSum = call.getBinaryOp() == Instruction::Add;
  CmpInst::Predicate backwards = isSum ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT;
  Value *overflows = b.CreateICmp(
      call.isSigned() ? ICmpInst::getSignedPredicate(backwards) : backwards,
      result, x);
  if (call.isSigned())
    overflows = b.CreateXor(overflows, b.CreateIsNeg(y));
  return createPair(b, call.getType(), result, overflows);
}

static Value *emitCheckedProduct(IRBuilder<> &b, WithOverflowInst &call) {
  auto extend = [&](Value *value) {
    return b.CreateIntCast(value, b.getInt64Ty(), call.isSigned());
  };
  Value *x = extend(call.getLHS());
  Value *y = extend(call.getRHS());
  Value *low = b.CreateMul(x, y);
  Value *high = callBuiltin(b, "mul_hi", call.isSigned() ? "ll" : "mm",
                            x->getType(), {x, y});
  Value *result = b.CreateTrunc(low, call.getLHS()->getType());
  Value *isCut = b.CreateICmpNE(low, extend(result));
  Value *sign = call.isSigned() ? b.CreateAShr(low, 63) : b.getInt64(0);
  return createPair(b, call.getType(), result,
                    b.CreateOr(isCut, b.CreateICmpNE(high, sign)));
}

/// Reverses the order of the pieces of `width` bits.
static Value *emitReversal(IRBuilder<> &b, Value *x, unsigned width) {
  unsigned total = x->getType()->getIntegerBitWidth();
  Value *result = Constant::getNullValue(x->getType());
  for (unsigned bit = 0; bit < total; bit += width) {
    Value *piece =
        b.CreateAnd(b.CreateLShr(x, bit), APInt::getLowBitsSet(total, width));
    result = b.CreateOr(b.CreateShl(piece, total - width - bit), result);
  }
  return result;
}

static Value *emitFunnelShift(IRBuilder<> &b, ArrayRef<Value *> x,
                              bool isLeft) {
  Type *type = x[0]->getType();
  unsigned width = type->getIntegerBitWidth();
  Value *count = b.CreateURem(x[2], ConstantInt::get(type, width));
  // The other shift is in two steps, since it may be by the whole width.
  Value *rest = b.CreateSub(ConstantInt::get(type, width - 1), count);
  Value *high =
      b.CreateShl(isLeft ? x[0] : b.CreateShl(x[0], 1), isLeft ? count : rest);
  return b.CreateOr(high, b.CreateLShr(isLeft ? b.CreateLShr(x[1], 1) : x[1],
                                       isLeft ? rest : count));
}

/// Returns whether it could.
static bool expandAsLoop(MemIntrinsic &call) {
  TargetTransformInfo bytewise(call.getDataLayout());
  if (auto *move = dyn_cast<MemMoveInst>(&call))
    return expandMemMoveAsLoop(move, bytewise);
  if (auto *copy = dyn_cast<MemCpyInst>(&call))
    expandMemCpyAsLoop(copy, bytewise);
  else
    expandMemSetAsLoop(cast<MemSetInst>(&call));
  return true;
}

static Value *expandCall(IRBuilder<> &b, IntrinsicInst &call) {
  SmallVector<Value *> x(call.args());
  switch (call.getIntrinsicID()) {
  case Intrinsic::minimum:
    return emitExtremum(b, x[0], x[1], /*isMinimum=*/true);
  case Intrinsic::maximum:
    return emitExtremum(b, x[0], x[1], /*isMinimum=*/false);
  case Intrinsic::abs:
    // PoCL's `abs` is undefined for the least integer.
    x[1] = b.CreateNeg(x[0]);
    return b.CreateSelect(b.CreateICmpSGT(x[0], x[1]), x[0], x[1]);
  case Intrinsic::smax:
  case Intrinsic::smin:
  case Intrinsic::umax:
  case Intrinsic::umin:
    // Intel's vectorizer takes a library call's result to differ among items,
    // and so gathers from any address that depends on it.
    return b.CreateSelect(
        b.CreateICmp(MinMaxIntrinsic::getPredicate(call.getIntrinsicID()), x[0],
                     x[1]),
        x[0], x[1]);
  case Intrinsic::fmuladd:
    return compute(b, "fma", x);
  case Intrinsic::powi:
    return compute(b, "pown", {x[0], b.CreateSExt(x[1], b.getInt32Ty())});
  case Intrinsic::is_fpclass:
    return emitClassTest(b, x[0],
                         FPClassTest(cast<ConstantInt>(x[1])->getZExtValue()));
  case Intrinsic::sadd_with_overflow:
  case Intrinsic::ssub_with_overflow:
  case Intrinsic::uadd_with_overflow:
  case Intrinsic::usub_with_overflow:
    return emitCheckedSum(b, cast<WithOverflowInst>(call));
  case Intrinsic::smul_with_overflow:
  case Intrinsic::umul_with_overflow:
    return emitCheckedProduct(b, cast<WithOverflowInst>(call));
  case Intrinsic::bswap:
    return emitReversal(b, x[0], 8);
  case Intrinsic::bitreverse:
    return emitReversal(b, x[0], 1);
  case Intrinsic::fshl:
    return emitFunnelShift(b, x, /*isLeft=*/true);
  case Intrinsic::fshr:
    return emitFunnelShift(b, x, /*isLeft=*/false);
  case Intrinsic::memcpy:
  case Intrinsic::memmove:
  case Intrinsic::memset:
    return expandAsLoop(cast<MemIntrinsic>(call)) ? b.getTrue() : nullptr;
  case Intrinsic::expect:
    return x[0];
  case Intrinsic::assume:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::prefetch:
    return b.getTrue();
  default:
    return nullptr;
  }
}

/// The module forbids the driver to contract, since SPIR-V 1.0 cannot say which
/// ops allow it.
static Value *contract(IRBuilder<> &b, Instruction &sum) {
  if (!sum.hasAllowContract())
    return nullptr;
  for (unsigned side : {0, 1}) {
    auto *product = dyn_cast<BinaryOperator>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul ||
        !product->hasAllowContract() || !product->hasOneUse())
      continue;
    Value *x[] = {product->getOperand(0), product->getOperand(1),
                  sum.getOperand(1 - side)};
    if (sum.getOpcode() == Instruction::FSub) {
      Value *&subtracted = side == 0 ? x[2] : x[0];
      subtracted = b.CreateFNeg(subtracted);
    }
    return b.CreateIntrinsic(Intrinsic::fma, sum.getType(), x);
  }
  return nullptr;
}

static Value *expand(IRBuilder<> &b, Instruction &old) {
  if (auto *call = dyn_cast<IntrinsicInst>(&old))
    return expandCall(b, *call);
  switch (old.getOpcode()) {
  case Instruction::FAdd:
  case Instruction::FSub:
    return contract(b, old);
  case Instruction::FRem:
    return compute(b, "fmod", {old.getOperand(0), old.getOperand(1)});
  case Instruction::Freeze:
    // SPIR-V has no poison.
    return isa<UndefValue>(old.getOperand(0))
               ? Constant::getNullValue(old.getType())
               : old.getOperand(0);
  default:
    return nullptr;
  }
}

void kin::expandIntrinsics(Function &function) {
  rewriteEach(function, expand);
}
