//===- Atomics.cpp - Atomics as built-in functions ------------------------===//
//
// LLVM's target drops the order of an atomic load or store, and OpenCL has
// atomics only on integers of 32 and 64 bits. A narrower one works on the word
// that holds it, so all memory comes in whole words.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Legalize.h"

#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::kin;

/// SPIR-V's memory semantics.
static unsigned getSemantics(AtomicOrdering order) {
  constexpr unsigned kGroupAndGlobalMemory = 0x300;
  switch (order) {
  case AtomicOrdering::Acquire:
    return kGroupAndGlobalMemory | 0x2;
  case AtomicOrdering::Release:
    return kGroupAndGlobalMemory | 0x4;
  case AtomicOrdering::AcquireRelease:
    return kGroupAndGlobalMemory | 0x8;
  case AtomicOrdering::SequentiallyConsistent:
    return kGroupAndGlobalMemory | 0x10;
  default:
    return 0;
  }
}

/// SPIR-V's scope. Nothing but its device sees a buffer while a kernel runs, so
/// none is wider than that.
static unsigned getScope(Instruction &atomic) {
  constexpr unsigned kDevice = 1, kWorkgroup = 2;
  return atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic)) ==
                 "workgroup"
             ? kWorkgroup
             : kDevice;
}

/// Empty if SPIR-V has no such instruction without an extension.
static StringRef getInstruction(AtomicRMWInst::BinOp kind) {
  static constexpr std::pair<AtomicRMWInst::BinOp, StringLiteral> kNames[] = {
      {AtomicRMWInst::Xchg, "Exchange"}, {AtomicRMWInst::Add, "IAdd"},
      {AtomicRMWInst::Sub, "ISub"},      {AtomicRMWInst::And, "And"},
      {AtomicRMWInst::Or, "Or"},         {AtomicRMWInst::Xor, "Xor"},
      {AtomicRMWInst::Min, "SMin"},      {AtomicRMWInst::Max, "SMax"},
      {AtomicRMWInst::UMin, "UMin"},     {AtomicRMWInst::UMax, "UMax"}};
  for (auto [known, name] : kNames)
    if (known == kind)
      return name;
  return {};
}

namespace {
/// The word in memory that holds the element of an atomic.
class AtomicWord {
public:
  AtomicWord(IRBuilder<> &b, Instruction &atomic, Value *element, Type *type)
      : b(b), address(element), type(type), scope(getScope(atomic)) {
    unsigned width = atomic.getDataLayout().getTypeSizeInBits(type);
    bits = b.getIntNTy(width);
    word = b.getIntNTy(std::max(width, 32u));
    if (word == bits)
      return;
    Value *bytes = b.CreateAnd(b.CreatePtrToInt(element, b.getInt64Ty()), 3);
    address = b.CreatePtrAdd(element, b.CreateNeg(bytes));
    shift = b.CreateTrunc(b.CreateShl(bytes, 3), word);
  }

  Value *load(AtomicOrdering order) { return extract(call("Load", order, {})); }

  Value *store(Value *value, AtomicOrdering order) {
    if (shift)
      return update(order, [&](Value *) { return value; });
    return call("Store", order, b.CreateBitOrPointerCast(value, word));
  }

  Value *combine(AtomicRMWInst::BinOp kind, Value *value,
                 AtomicOrdering order) {
    StringRef name = getInstruction(kind);
    if (!shift && !name.empty())
      return extract(call(name, order, b.CreateBitOrPointerCast(value, word)));
    return update(order, [&](Value *old) {
      return buildAtomicRMWValue(kind, b, old, value);
    });
  }

  /// Returns what it found.
  Value *compareAndSwap(Value *expected, Value *desired, AtomicOrdering order) {
    if (!shift)
      return extract(exchange(b.CreateBitOrPointerCast(expected, word),
                              b.CreateBitOrPointerCast(desired, word), order));
    return update(order, [&](Value *old) {
      return b.CreateSelect(b.CreateICmpEQ(old, expected), desired, old);
    });
  }

private:
  Value *call(StringRef name, ArrayRef<AtomicOrdering> orders,
              ArrayRef<Value *> operands) {
    char letter = word->getBitWidth() == 64 ? 'l' : 'i';
    std::string parameters =
        "PU3AS" + std::to_string(address->getType()->getPointerAddressSpace()) +
        letter + std::string(1 + orders.size(), 'i') +
        std::string(operands.size(), letter);
    SmallVector<Value *> arguments = {address, b.getInt32(scope)};
    for (AtomicOrdering order : orders)
      arguments.push_back(b.getInt32(getSemantics(order)));
    append_range(arguments, operands);
    return callBuiltin(b, "__spirv_Atomic" + name, parameters,
                       name == "Store" ? b.getVoidTy() : word, arguments);
  }

  Value *exchange(Value *expected, Value *desired, AtomicOrdering order) {
    return call("CompareExchange",
                {order, AtomicCmpXchgInst::getStrongestFailureOrdering(order)},
                {desired, expected});
  }

  Value *extract(Value *whole) {
    if (shift)
      whole = b.CreateTrunc(b.CreateLShr(whole, shift), bits);
    return b.CreateBitOrPointerCast(whole, type);
  }

  Value *insert(Value *whole, Value *element) {
    element = b.CreateBitOrPointerCast(element, bits);
    if (!shift)
      return element;
    Value *mask =
        b.CreateShl(ConstantInt::get(word, bits->getBitMask()), shift);
    Value *rest = b.CreateAnd(whole, b.CreateNot(mask));
    return b.CreateOr(rest, b.CreateShl(b.CreateZExt(element, word), shift));
  }

  /// Replaces the element with `compute` of it, and returns what it was.
  Value *update(AtomicOrdering order, function_ref<Value *(Value *)> compute) {
    Value *first = call("Load", AtomicOrdering::Monotonic, {});
    BasicBlock *before = b.GetInsertBlock();
    BasicBlock *after = before->splitBasicBlock(b.GetInsertPoint());
    auto *loop =
        BasicBlock::Create(b.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);
    b.SetInsertPoint(loop);
    PHINode *seen = b.CreatePHI(word, 2);
    Value *old = extract(seen);
    Value *found = exchange(seen, insert(seen, compute(old)), order);
    seen->addIncoming(first, before);
    seen->addIncoming(found, loop);
    b.CreateCondBr(b.CreateICmpEQ(found, seen), after, loop);
    b.SetInsertPoint(after->begin());
    return old;
  }

  IRBuilder<> &b;
  Value *address;
  Type *type;
  unsigned scope;
  IntegerType *bits;
  IntegerType *word;
  /// Null if the element is the whole word.
  Value *shift = nullptr;
};
} // namespace

static Value *lower(IRBuilder<> &b, Instruction &old) {
  if (!old.isAtomic())
    return nullptr;
  if (auto *fence = dyn_cast<FenceInst>(&old))
    return callBuiltin(b, "__spirv_MemoryBarrier", "ii", b.getVoidTy(),
                       {b.getInt32(getScope(old)),
                        b.getInt32(getSemantics(fence->getOrdering()))});
  if (auto *load = dyn_cast<LoadInst>(&old))
    return AtomicWord(b, old, load->getPointerOperand(), load->getType())
        .load(load->getOrdering());
  if (auto *store = dyn_cast<StoreInst>(&old))
    return AtomicWord(b, old, store->getPointerOperand(),
                      getLoadStoreType(store))
        .store(store->getValueOperand(), store->getOrdering());
  if (auto *rmw = dyn_cast<AtomicRMWInst>(&old))
    return AtomicWord(b, old, rmw->getPointerOperand(), rmw->getType())
        .combine(rmw->getOperation(), rmw->getValOperand(), rmw->getOrdering());

  auto &swap = cast<AtomicCmpXchgInst>(old);
  Value *expected = swap.getCompareOperand();
  Value *found =
      AtomicWord(b, old, swap.getPointerOperand(), expected->getType())
          .compareAndSwap(expected, swap.getNewValOperand(),
                          swap.getMergedOrdering());
  return createPair(b, old.getType(), found, b.CreateICmpEQ(found, expected));
}

/// SPIR-V forbids an atomic on a work item's own memory, where none is needed.
static void relaxIfPrivate(Instruction &access) {
  if (!access.isAtomic() || isa<FenceInst>(access) ||
      access.getOperand(isa<StoreInst>(access) ? 1 : 0)
              ->getType()
              ->getPointerAddressSpace() != opencl::Private)
    return;
  if (auto *load = dyn_cast<LoadInst>(&access))
    load->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *store = dyn_cast<StoreInst>(&access))
    store->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *rmw = dyn_cast<AtomicRMWInst>(&access))
    lowerAtomicRMWInst(rmw);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&access));
}

void kin::lowerAtomics(Function &function) {
  for (Instruction &access : make_early_inc_range(instructions(function)))
    relaxIfPrivate(access);
  rewriteEach(function, lower);
}
