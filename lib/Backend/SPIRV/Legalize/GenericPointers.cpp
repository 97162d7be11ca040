//===- GenericPointers.cpp - Pointers that may be to any memory -----------===//
//
// The generic address space is optional in OpenCL 3. Inference removes most
// uses of it. Where the space is chosen at run time, a pointer becomes a number
// that names the space and a pointer for each, and an access branches on the
// number.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::kin;

static constexpr unsigned kSpaces[] = {opencl::Global, opencl::Private,
                                       opencl::Group};

/// The position in `kSpaces`, and then a pointer for each of those.
using Parts = std::array<Value *, 1 + std::size(kSpaces)>;

static bool isGeneric(const Value *value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == opencl::Generic;
}

/// The operand that `op` reads or writes through, or null.
static Use *getAddress(Instruction &op) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(op))
    return nullptr;
  return &op.getOperandUse(isa<StoreInst>(op) ? 1 : 0);
}

/// Linked code may also keep such a pointer in memory, or hand it to the
/// driver.
static bool canSplit(Instruction &op) {
  if (isa<GetElementPtrInst, PHINode, SelectInst, PtrToIntInst, ICmpInst>(op))
    return true;
  if (auto *cast = dyn_cast<AddrSpaceCastInst>(&op))
    return is_contained(kSpaces, isGeneric(cast) ? cast->getSrcAddressSpace()
                                                 : cast->getDestAddressSpace());
  return !isGeneric(&op) && all_of(op.operands(), [&](Use &operand) {
    return !isGeneric(operand) || &operand == getAddress(op);
  });
}

namespace {
struct Splitter {
  Parts getParts(Value *pointer);
  Parts split(Instruction &pointer);
  Value *toInteger(Value *pointer);
  Value *access(Instruction &op, Use &address);
  Value *rewriteUser(Instruction &op);

  IRBuilder<> b;
  DenseMap<Value *, Parts> known{0};
};
} // namespace

/// A constant can only be null, or undefined.
Parts Splitter::getParts(Value *pointer) {
  if (auto found = known.find(pointer); found != known.end())
    return found->second;
  Parts parts = {b.getInt32(0)};
  for (auto [part, space] : zip_equal(drop_begin(parts), kSpaces))
    part = ConstantPointerNull::get(b.getPtrTy(space));
  return parts;
}

Parts Splitter::split(Instruction &pointer) {
  Parts parts = getParts(nullptr);
  if (auto *cast = dyn_cast<AddrSpaceCastInst>(&pointer)) {
    size_t position = find(kSpaces, cast->getSrcAddressSpace()) - kSpaces;
    parts[0] = b.getInt32(position);
    parts[1 + position] = cast->getPointerOperand();
  } else if (auto *step = dyn_cast<GetElementPtrInst>(&pointer)) {
    parts = getParts(step->getPointerOperand());
    for (Value *&part : drop_begin(parts))
      if (!isa<ConstantPointerNull>(part))
        part = b.CreateGEP(step->getSourceElementType(), part,
                           SmallVector<Value *>(step->indices()));
  } else if (auto *choice = dyn_cast<SelectInst>(&pointer)) {
    Parts first = getParts(choice->getTrueValue()),
          second = getParts(choice->getFalseValue());
    for (auto [part, x, y] : zip_equal(parts, first, second))
      part = x == y ? x : b.CreateSelect(choice->getCondition(), x, y);
  } else {
    for (Value *&part : parts)
      part = b.CreatePHI(part->getType(), pointer.getNumOperands());
  }
  return parts;
}

/// The spaces are kept apart, since a test of overlap compares addresses.
Value *Splitter::toInteger(Value *pointer) {
  Parts parts = getParts(pointer);
  Value *address = b.CreatePtrToInt(parts[1], b.getInt64Ty());
  for (unsigned position = 1; position < std::size(kSpaces); ++position) {
    Value *own =
        b.CreateXor(b.CreatePtrToInt(parts[1 + position], b.getInt64Ty()),
                    uint64_t(position) << 60);
    address = b.CreateSelect(b.CreateICmpEQ(parts[0], b.getInt32(position)),
                             own, address);
  }
  return address;
}

/// Branches to a copy of `op` for each space.
Value *Splitter::access(Instruction &op, Use &address) {
  Parts parts = getParts(address);
  BasicBlock *before = op.getParent(), *after = SplitBlock(before, &op);
  PHINode *result = op.getType()->isVoidTy()
                        ? nullptr
                        : PHINode::Create(op.getType(), std::size(kSpaces), "",
                                          op.getIterator());
  before->getTerminator()->eraseFromParent();
  SwitchInst *branch =
      SwitchInst::Create(parts[0], after, std::size(kSpaces), before);
  if (result)
    result->addIncoming(Constant::getNullValue(op.getType()), before);
  for (auto [position, part] : enumerate(drop_begin(parts))) {
    if (isa<ConstantPointerNull>(part))
      continue;
    b.SetInsertPoint(
        BasicBlock::Create(b.getContext(), "", op.getFunction(), after));
    branch->addCase(b.getInt32(position), b.GetInsertBlock());
    Instruction *copy = b.Insert(op.clone());
    copy->setOperand(address.getOperandNo(), part);
    b.CreateBr(after);
    if (result)
      result->addIncoming(copy, b.GetInsertBlock());
  }
  return result;
}

/// Returns what replaces the result of `op`, if it has one.
Value *Splitter::rewriteUser(Instruction &op) {
  b.SetInsertPoint(&op);
  if (Use *address = getAddress(op))
    return access(op, *address);
  if (auto *comparison = dyn_cast<ICmpInst>(&op)) {
    Value *left = toInteger(op.getOperand(0));
    return b.CreateICmp(comparison->getPredicate(), left,
                        toInteger(op.getOperand(1)));
  }
  if (isa<PtrToIntInst>(op))
    return b.CreateZExtOrTrunc(toInteger(op.getOperand(0)), op.getType());
  return getParts(op.getOperand(
      0))[1 +
          (find(kSpaces, op.getType()->getPointerAddressSpace()) - kSpaces)];
}

void kin::splitGenericPointers(Function &function) {
  // A function that is not inlined cannot know what its callers pass.
  if (any_of(make_pointer_range(function.args()), isGeneric))
    return;
  SmallVector<Instruction *> pointers, users;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &op : *block)
      if (isGeneric(&op) || any_of(op.operands(), isGeneric))
        (isGeneric(&op) ? pointers : users).push_back(&op);
  if (!all_of(concat<Instruction *>(pointers, users),
              [](Instruction *op) { return canSplit(*op); }))
    return;

  Splitter splitter{IRBuilder<>(function.getContext())};
  for (Instruction *pointer : pointers) {
    splitter.b.SetInsertPoint(pointer);
    splitter.known.insert({pointer, splitter.split(*pointer)});
  }
  for (Instruction *pointer : pointers)
    if (auto *phi = dyn_cast<PHINode>(pointer))
      for (auto [input, block] :
           zip_equal(phi->incoming_values(), phi->blocks()))
        for (auto [part, value] :
             zip_equal(splitter.getParts(phi), splitter.getParts(input)))
          cast<PHINode>(part)->addIncoming(value, block);
  // A part may be the result of another user.
  SmallVector<Value *> results = map_to_vector(
      users, [&](Instruction *op) { return splitter.rewriteUser(*op); });
  for (auto [op, result] : zip_equal(users, results))
    if (result)
      op->replaceAllUsesWith(result);
  for (Instruction *op : users)
    op->eraseFromParent();
}
