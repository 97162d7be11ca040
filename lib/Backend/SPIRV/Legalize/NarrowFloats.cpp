//===- NarrowFloats.cpp - Emulates f16 and bf16 ---------------------------===//
//
// Few devices have f16, and none has bf16 in plain OpenCL. An f32 has more than
// twice their precision, so rounding its sum, product, quotient or root again
// gives the right result.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

static constexpr uint32_t kSign = 0x80000000;
static constexpr uint32_t kInfinity = 0x7f800000;
/// An f32 has this many more bits of fraction than an f16.
static constexpr unsigned kExtraBits = 13;
/// The difference of their exponents' biases, in an f32's bits.
static constexpr uint32_t kExtraBias = (127 - 15) << 23;
static constexpr uint32_t kHalfInfinity = 0x7c00;
static constexpr uint32_t kHalfQuietNaN = 0x7e00;
static constexpr uint32_t kHalfSmallestNormal = 0x400;

static Value *getBits(IRBuilder<> &b, Value *narrow) {
  return b.CreateBitCast(narrow, b.getInt16Ty());
}

static Value *isBelow(IRBuilder<> &b, Value *bits, uint32_t limit) {
  return b.CreateICmpULT(bits, b.getInt32(limit));
}

/// The f32 that equals `value`, if that is a narrow float; else `value`.
static Value *widen(IRBuilder<> &b, Value *value) {
  if (!value->getType()->is16bitFPTy())
    return value;
  Value *bits = b.CreateZExt(getBits(b, value), b.getInt32Ty());
  Value *high = b.CreateShl(bits, 16);
  if (value->getType()->isBFloatTy())
    return b.CreateBitCast(high, b.getFloatTy());

  Value *size = b.CreateAnd(bits, 0x7fff);
  Value *shifted = b.CreateShl(size, kExtraBits);
  Value *normal = b.CreateAdd(shifted, b.getInt32(kExtraBias));
  Value *special = b.CreateOr(shifted, kInfinity);
  Value *subnormal =
      b.CreateBitCast(b.CreateFMul(b.CreateSIToFP(size, b.getFloatTy()),
                                   ConstantFP::get(b.getFloatTy(), 0x1p-24)),
                      b.getInt32Ty());
  Value *wide =
      b.CreateSelect(isBelow(b, size, kHalfInfinity), normal, special);
  wide = b.CreateSelect(isBelow(b, size, kHalfSmallestNormal), subnormal, wide);
  return b.CreateBitCast(b.CreateOr(wide, b.CreateAnd(high, kSign)),
                         b.getFloatTy());
}

/// Drops the low `count` bits, to the nearest with ties to even.
static Value *roundOff(IRBuilder<> &b, Value *bits, unsigned count) {
  Value *odd = b.CreateAnd(b.CreateLShr(bits, count), 1);
  Value *half = b.CreateAdd(odd, b.getInt32((1u << (count - 1)) - 1));
  return b.CreateLShr(b.CreateAdd(bits, half), count);
}

static Value *roundToHalf(IRBuilder<> &b, Value *size) {
  Value *normal =
      roundOff(b, b.CreateSub(size, b.getInt32(kExtraBias)), kExtraBits);
  // The last bit of 0.5 is worth the smallest f16, so adding it rounds.
  Value *oneHalf = ConstantFP::get(b.getFloatTy(), 0.5);
  Value *sum = b.CreateFAdd(b.CreateBitCast(size, b.getFloatTy()), oneHalf);
  Value *subnormal = b.CreateSub(b.CreateBitCast(sum, b.getInt32Ty()),
                                 b.CreateBitCast(oneHalf, b.getInt32Ty()));
  auto isBelowHalf = [&](uint32_t bits) {
    return isBelow(b, size, (bits << kExtraBits) + kExtraBias);
  };
  Value *result = b.CreateSelect(isBelowHalf(kHalfInfinity), normal,
                                 b.getInt32(kHalfInfinity));
  return b.CreateSelect(isBelowHalf(kHalfSmallestNormal), subnormal, result);
}

/// An f32 whose last bit is set if it is inexact, so that a second rounding
/// gives what one would have.
static Value *roundToOdd(IRBuilder<> &b, Value *precise) {
  Value *nearest = b.CreateFPTrunc(precise, b.getFloatTy());
  Value *back = b.CreateFPExt(nearest, precise->getType());
  Value *size = b.CreateUnaryIntrinsic(Intrinsic::fabs, precise);
  Value *grew =
      b.CreateFCmpOGT(b.CreateUnaryIntrinsic(Intrinsic::fabs, back), size);
  Value *inexact = b.CreateZExt(b.CreateFCmpONE(back, precise), b.getInt32Ty());
  Value *bits = b.CreateBitCast(nearest, b.getInt32Ty());
  bits = b.CreateSub(bits, b.CreateZExt(grew, b.getInt32Ty()));
  return b.CreateBitCast(b.CreateOr(bits, inexact), b.getFloatTy());
}

/// Rounds `value` to `type`, if that is a narrow float.
static Value *narrow(IRBuilder<> &b, Value *value, Type *type) {
  if (!type->is16bitFPTy())
    return value;
  if (value->getType()->isDoubleTy())
    value = roundToOdd(b, value);
  Value *bits = b.CreateBitCast(value, b.getInt32Ty());
  Value *size = b.CreateAnd(bits, ~kSign);
  Value *result =
      type->isHalfTy() ? roundToHalf(b, size) : roundOff(b, size, 16);
  // In bf16 too, this is a quiet NaN.
  Value *nan = b.getInt32(type->isHalfTy() ? kHalfQuietNaN : 0x7fc0);
  result = b.CreateSelect(isBelow(b, size, kInfinity + 1), result, nan);
  result = b.CreateOr(result, b.CreateLShr(b.CreateAnd(bits, kSign), 16));
  return b.CreateBitCast(b.CreateTrunc(result, b.getInt16Ty()), type);
}

/// Handles an instruction that only moves bits; else returns null.
static Value *moveBits(IRBuilder<> &b, Instruction &old) {
  Type *bits = b.getInt16Ty();
  if (auto *phi = dyn_cast<PHINode>(&old))
    return kin::convertPhi(b, *phi, bits, getBits);
  if (auto *load = dyn_cast<LoadInst>(&old))
    return b.CreateAlignedLoad(bits, load->getPointerOperand(),
                               load->getAlign(), load->isVolatile());
  if (auto *select = dyn_cast<SelectInst>(&old)) {
    Value *ifTrue = getBits(b, select->getTrueValue());
    return b.CreateSelect(select->getCondition(), ifTrue,
                          getBits(b, select->getFalseValue()));
  }
  if (old.getOpcode() == Instruction::FNeg)
    return b.CreateXor(getBits(b, old.getOperand(0)), kSign >> 16);
  if (isa<FreezeInst, BitCastInst>(old))
    return getBits(b, old.getOperand(0));
  return nullptr;
}

static Value *emulate(IRBuilder<> &b, Instruction &old) {
  Type *type = old.getType();
  auto isNarrow = [](Value *value) { return value->getType()->is16bitFPTy(); };
  if (!isNarrow(&old) && none_of(old.operands(), isNarrow))
    return nullptr;
  if (auto *store = dyn_cast<StoreInst>(&old))
    return b.CreateAlignedStore(getBits(b, store->getValueOperand()),
                                store->getPointerOperand(), store->getAlign(),
                                store->isVolatile());
  if (Value *bits = moveBits(b, old))
    return b.CreateBitCast(bits, type);

  auto *call = dyn_cast<IntrinsicInst>(&old);
  if (!call && !isa<BinaryOperator, CmpInst, CastInst>(old))
    return nullptr;
  SmallVector<Value *> x;
  for (Value *operand : call ? call->args() : old.operands())
    x.push_back(widen(b, operand));
  Type *wide = isNarrow(&old) ? b.getFloatTy() : type;
  Value *result;
  if (call)
    result = b.CreateIntrinsic(wide, call->getIntrinsicID(), x);
  else if (auto *binary = dyn_cast<BinaryOperator>(&old))
    result = b.CreateBinOp(binary->getOpcode(), x[0], x[1]);
  else if (auto *compare = dyn_cast<CmpInst>(&old))
    result = b.CreateCmp(compare->getPredicate(), x[0], x[1]);
  else if (isa<FPTruncInst>(old))
    result = x[0];
  else
    result = b.CreateCast(cast<CastInst>(old).getOpcode(), x[0], wide);
  return narrow(b, result, type);
}

void kin::emulateNarrowFloats(Function &function) {
  rewriteEach(function, emulate);
}
