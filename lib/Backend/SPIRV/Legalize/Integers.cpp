//===- Integers.cpp - Widens integers of odd widths -----------------------===//
//
// The target would round each width up and ignore the bits between. Here an
// instruction extends its operands and truncates its result; then each
// extension of a truncation becomes a mask. A boolean is widened only to be
// stored, compared or counted with.
//
//   udiv i24 %x, %y    becomes    udiv i32 (%x & 0xffffff), (%y & 0xffffff)
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

static bool isOdd(Type *type) {
  if (!type->isIntegerTy())
    return false;
  unsigned width = type->getIntegerBitWidth();
  return width < 8 || (width < 64 && !isPowerOf2_32(width));
}

static Type *getWideType(Type *type) {
  if (!isOdd(type))
    return type;
  return IntegerType::get(
      type->getContext(),
      std::max<unsigned>(8, PowerOf2Ceil(type->getIntegerBitWidth())));
}

static Value *extend(IRBuilder<> &b, Value *value, bool isSigned = false) {
  if (!isOdd(value->getType()))
    return value;
  return b.CreateIntCast(value, getWideType(value->getType()), isSigned);
}

static bool isSigned(Instruction &op) {
  if (auto *call = dyn_cast<IntrinsicInst>(&op))
    return is_contained({Intrinsic::smin, Intrinsic::smax},
                        call->getIntrinsicID());
  if (auto *compare = dyn_cast<ICmpInst>(&op))
    return compare->isSigned();
  return isa<SExtInst, SIToFPInst>(op) ||
         is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                      op.getOpcode());
}

/// Touches only the bytes that the integer has.
static Value *widenAccess(IRBuilder<> &b, Instruction &access) {
  Type *type = getLoadStoreType(&access);
  Type *wide = getWideType(type);
  unsigned bytes = access.getDataLayout().getTypeStoreSize(type);
  unsigned step = isPowerOf2_32(bytes) ? bytes : 1;
  Type *piece = b.getIntNTy(8 * step);
  bool isLoad = isa<LoadInst>(access);
  Value *whole =
      isLoad ? ConstantInt::get(wide, 0) : extend(b, access.getOperand(0));
  for (unsigned byte = 0; byte < bytes; byte += step) {
    Value *address =
        b.CreatePtrAdd(getLoadStorePointerOperand(&access), b.getInt64(byte));
    Align alignment = commonAlignment(getLoadStoreAlignment(&access), byte);
    if (isLoad) {
      Value *part = b.CreateAlignedLoad(piece, address, alignment);
      whole =
          b.CreateOr(b.CreateShl(b.CreateZExt(part, wide), 8 * byte), whole);
    } else {
      b.CreateAlignedStore(b.CreateTrunc(b.CreateLShr(whole, 8 * byte), piece),
                           address, alignment);
    }
  }
  return whole;
}

static Value *widenCall(IRBuilder<> &b, IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  if (!isOdd(call.getType()) || call.arg_empty() ||
      call.getArgOperand(0)->getType() != call.getType())
    return nullptr;
  Value *x = extend(b, call.getArgOperand(0), isSigned(call));
  unsigned width = call.getType()->getIntegerBitWidth();
  switch (id) {
  case Intrinsic::ctpop:
    return b.CreateUnaryIntrinsic(id, x);
  case Intrinsic::cttz:
    return b.CreateBinaryIntrinsic(id, b.CreateOr(x, uint64_t(1) << width),
                                   b.getFalse());
  case Intrinsic::ctlz:
    return b.CreateSub(
        b.CreateBinaryIntrinsic(id, x, b.getFalse()),
        ConstantInt::get(x->getType(),
                         x->getType()->getIntegerBitWidth() - width));
  default:
    if (!isa<MinMaxIntrinsic>(call))
      return nullptr;
    return b.CreateBinaryIntrinsic(
        id, x, extend(b, call.getArgOperand(1), isSigned(call)));
  }
}

/// Returns a value whose low bits are the result, or null to keep `old`.
static Value *computeWide(IRBuilder<> &b, Instruction &old) {
  Type *wide = getWideType(old.getType());
  auto get = [&](unsigned index) {
    return extend(b, old.getOperand(index), isSigned(old));
  };
  if (isa<LoadInst, StoreInst>(old))
    return widenAccess(b, old);
  if (auto *call = dyn_cast<IntrinsicInst>(&old))
    return widenCall(b, *call);

  bool isBoolean = old.getType()->isIntegerTy(1);
  if (isa<SelectInst, PHINode>(old) && (isBoolean || !isOdd(old.getType())))
    return nullptr;
  if (isBoolean && old.isBitwiseLogicOp())
    return nullptr;
  if (auto *phi = dyn_cast<PHINode>(&old))
    return kin::convertPhi(b, *phi, wide, [](IRBuilder<> &b, Value *value) {
      return extend(b, value);
    });
  if (isa<SelectInst>(old)) {
    Value *ifTrue = get(1);
    return b.CreateSelect(old.getOperand(0), ifTrue, get(2));
  }
  if (isa<BinaryOperator, ICmpInst>(old)) {
    Value *left = get(0);
    if (auto *compare = dyn_cast<ICmpInst>(&old))
      return b.CreateICmp(compare->getPredicate(), left, get(1));
    return b.CreateBinOp(cast<BinaryOperator>(old).getOpcode(), left, get(1));
  }
  if (isa<TruncInst, ZExtInst, SExtInst>(old))
    return b.CreateIntCast(get(0), wide, isSigned(old));
  if (auto *conversion = dyn_cast<CastInst>(&old))
    return b.CreateCast(conversion->getOpcode(), get(0), wide);
  return nullptr;
}

static Value *widen(IRBuilder<> &b, Instruction &old) {
  auto hasOddType = [](Value *value) { return isOdd(value->getType()); };
  if (!hasOddType(&old) && none_of(old.operands(), hasOddType))
    return nullptr;
  Value *wide = computeWide(b, old);
  if (!wide || isa<StoreInst>(old))
    return wide;
  return b.CreateTrunc(wide, old.getType());
}

/// The target merges two casts in a row itself, and loses their types.
static Value *mergeCasts(IRBuilder<> &b, Instruction &outer) {
  if (!isa<TruncInst, ZExtInst, SExtInst>(outer) ||
      !isa<TruncInst, ZExtInst, SExtInst>(outer.getOperand(0)))
    return nullptr;
  auto *inner = cast<Instruction>(outer.getOperand(0));
  Value *merged = b.CreateIntCast(inner->getOperand(0), outer.getType(),
                                  isa<SExtInst>(inner));
  if (isa<TruncInst>(outer) || isa<ZExtInst>(inner) ||
      inner->getOpcode() == outer.getOpcode())
    return merged;
  unsigned width = inner->getType()->getIntegerBitWidth();
  unsigned wider = outer.getType()->getIntegerBitWidth();
  if (isa<ZExtInst>(outer))
    return b.CreateAnd(merged, APInt::getLowBitsSet(wider, width));
  unsigned spare = wider - width;
  return b.CreateAShr(b.CreateShl(merged, spare), spare);
}

void kin::widenIntegers(Function &function) {
  rewriteEach(function, widen);
  rewriteEach(function, mergeCasts);
}
