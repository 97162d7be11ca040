//===- Aggregates.cpp - Takes structs, arrays and vectors apart -----------===//
//
// An instruction on an aggregate becomes one for each member, between
// extractions and insertions that later cancel. So a `select` of
// two `{ptr, i64}` becomes a `select` of two `ptr` and another of two `i64`.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/Analysis/ValueTracking.h"

#include <numeric>

using namespace llvm;

namespace {
/// A part of an aggregate that is not one itself.
struct Member {
  SmallVector<unsigned, 4> path;
  Type *type;
  uint64_t offset;
};
} // namespace

static void listMembers(const Member &whole, const DataLayout &layout,
                        SmallVectorImpl<Member> &members) {
  if (!whole.type->isAggregateType())
    return members.push_back(whole);
  auto *record = dyn_cast<StructType>(whole.type);
  unsigned count =
      record ? record->getNumElements() : whole.type->getArrayNumElements();
  for (unsigned i = 0; i < count; ++i) {
    Member part = whole;
    part.path.push_back(i);
    part.type = ExtractValueInst::getIndexedType(whole.type, i);
    part.offset += record ? layout.getStructLayout(record)->getElementOffset(i)
                          : layout.getTypeAllocSize(part.type) * i;
    listMembers(part, layout, members);
  }
}

/// Looks through the instructions that put `whole` together.
static Value *getMember(IRBuilder<> &b, Value *whole, ArrayRef<unsigned> path) {
  if (Value *known = FindInsertedValue(whole, path))
    return known;
  return b.CreateExtractValue(whole, path);
}

static Value *splitMember(IRBuilder<> &b, Instruction &old,
                          const Member &member) {
  auto get = [&](IRBuilder<> &b, Value *whole) {
    return getMember(b, whole, member.path);
  };
  if (auto *phi = dyn_cast<PHINode>(&old))
    return kin::convertPhi(b, *phi, member.type, get);
  if (auto *select = dyn_cast<SelectInst>(&old)) {
    Value *ifTrue = get(b, select->getTrueValue());
    return b.CreateSelect(select->getCondition(), ifTrue,
                          get(b, select->getFalseValue()));
  }
  if (isa<FreezeInst>(old))
    return b.CreateFreeze(get(b, old.getOperand(0)));
  Value *address = getLoadStorePointerOperand(&old);
  if (member.offset != 0)
    address = b.CreateInBoundsPtrAdd(address, b.getInt64(member.offset));
  Align alignment = commonAlignment(getLoadStoreAlignment(&old), member.offset);
  if (isa<LoadInst>(old))
    return b.CreateAlignedLoad(member.type, address, alignment);
  return b.CreateAlignedStore(get(b, old.getOperand(0)), address, alignment);
}

static Value *splitInstruction(IRBuilder<> &b, Instruction &old) {
  bool isStore = isa<StoreInst>(old);
  Type *type = isStore ? getLoadStoreType(&old) : old.getType();
  if (!type->isAggregateType() ||
      !isa<PHINode, SelectInst, FreezeInst, LoadInst, StoreInst>(old))
    return nullptr;
  SmallVector<Member> members;
  listMembers({{}, type, 0}, old.getDataLayout(), members);
  SmallVector<Value *> parts;
  for (const Member &member : members)
    parts.push_back(splitMember(b, old, member));
  Value *whole = PoisonValue::get(type);
  if (!isStore)
    for (auto [member, part] : zip_equal(members, parts))
      whole = b.CreateInsertValue(whole, part, member.path);
  return whole;
}

void kin::splitAggregates(Function &function) {
  rewriteEach(function, splitInstruction);
  rewriteEach(function, [](IRBuilder<> &, Instruction &old) -> Value * {
    auto *extract = dyn_cast<ExtractValueInst>(&old);
    if (!extract || old.getType()->isAggregateType())
      return nullptr;
    return FindInsertedValue(extract->getAggregateOperand(),
                             extract->getIndices());
  });
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

static unsigned countLanes(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// Moves the bits in pieces that no lane of either type splits.
static Value *emitBitCast(IRBuilder<> &b, Value *value, Type *to) {
  Type *from = value->getType();
  unsigned fromWidth = from->getScalarSizeInBits();
  unsigned toWidth = to->getScalarSizeInBits();
  unsigned width = std::gcd(fromWidth, toWidth);
  SmallVector<Value *> pieces;
  for (unsigned i = 0; i < countLanes(from); ++i) {
    Value *lane = from->isVectorTy() ? b.CreateExtractElement(value, i) : value;
    lane = b.CreateBitCast(lane, b.getIntNTy(fromWidth));
    for (unsigned bit = 0; bit < fromWidth; bit += width)
      pieces.push_back(
          b.CreateTrunc(b.CreateLShr(lane, bit), b.getIntNTy(width)));
  }
  Value *result = PoisonValue::get(to);
  Value **piece = pieces.begin();
  for (unsigned i = 0; i < countLanes(to); ++i) {
    Value *lane = b.getIntN(toWidth, 0);
    for (unsigned bit = 0; bit < toWidth; bit += width)
      lane = b.CreateOr(
          b.CreateShl(b.CreateZExt(*piece++, lane->getType()), bit), lane);
    lane = b.CreateBitCast(lane, to->getScalarType());
    result = to->isVectorTy() ? b.CreateInsertElement(result, lane, i) : lane;
  }
  return result;
}

/// The lanes of a vector of booleans, say, share bytes.
static Value *expandPackedAccess(IRBuilder<> &b, Instruction &access) {
  Type *type = getLoadStoreType(&access);
  const DataLayout &layout = access.getDataLayout();
  if (!type->isVectorTy() ||
      layout.getTypeSizeInBits(type->getScalarType()) % 8 == 0)
    return nullptr;
  Type *bits = b.getIntNTy(layout.getTypeSizeInBits(type));
  Value *address = getLoadStorePointerOperand(&access);
  Align alignment = getLoadStoreAlignment(&access);
  if (isa<LoadInst>(access))
    return emitBitCast(b, b.CreateAlignedLoad(bits, address, alignment), type);
  return b.CreateAlignedStore(emitBitCast(b, access.getOperand(0), bits),
                              address, alignment);
}

void kin::expandVectorCode(Function &function) {
  rewriteEach(function, [](IRBuilder<> &b, Instruction &old) -> Value * {
    if (isa<LoadInst, StoreInst>(old))
      return expandPackedAccess(b, old);
    if (auto *cast = dyn_cast<BitCastInst>(&old);
        cast &&
        (cast->getSrcTy()->isVectorTy() || cast->getDestTy()->isVectorTy()))
      return emitBitCast(b, cast->getOperand(0), cast->getDestTy());
    return expandReduction(b, old);
  });
}
