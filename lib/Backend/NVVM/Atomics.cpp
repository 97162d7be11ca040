//===- Atomics.cpp - Atomics as inline PTX --------------------------------===//
//
// The mapping is that of NVIDIA's ABI for C++ atomics: a `seq_cst` access is
// `fence.sc` and then the access.
//
//===----------------------------------------------------------------------===//

#include "Backend/NVVM/Steps.h"

#include "LLVMIR/Rewriting.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

static StringRef spellScope(const Instruction &atomic) {
  StringRef name = atomic.getContext()
                       .getSyncScopeName(*getAtomicSyncScopeID(&atomic))
                       .value_or("");
  if (name == "block")
    return "cta";
  return name == "device" ? "gpu" : "sys";
}

static StringRef spellOrder(AtomicOrdering order, bool reads, bool writes) {
  bool acquires = reads && isAcquireOrStronger(order);
  bool releases = writes && isReleaseOrStronger(order);
  if (acquires)
    return releases ? "acq_rel" : "acquire";
  return releases ? "release" : "relaxed";
}

/// The operation with the letter of its type, or nothing if PTX lacks it.
static StringRef spellOperation(const AtomicRMWInst &atomic) {
  return StringSwitch<StringRef>(
             AtomicRMWInst::getOperationName(atomic.getOperation()))
      .Case("xchg", "exch.b")
      .Case("add", "add.u")
      .Case("fadd", "add.f")
      .Case("and", "and.b")
      .Case("or", "or.b")
      .Case("xor", "xor.b")
      .Case("max", "max.s")
      .Case("min", "min.s")
      .Case("umax", "max.u")
      .Case("umin", "min.u")
      .Default("");
}

static Value *emitAssembly(Instruction &before, const std::string &text,
                           Type *result, ArrayRef<Value *> operands) {
  auto getRegister = [](Type *type) {
    if (type->isFloatingPointTy())
      return type->isFloatTy() ? "f," : "d,";
    return type->isIntegerTy(32) ? "r," : "l,";
  };
  std::string constraints;
  if (!result->isVoidTy())
    constraints += std::string("=") + getRegister(result);
  SmallVector<Type *> types;
  for (Value *operand : operands) {
    types.push_back(operand->getType());
    constraints += getRegister(operand->getType());
  }
  auto *assembly =
      InlineAsm::get(FunctionType::get(result, types, /*isVarArg=*/false), text,
                     constraints + "~{memory}", /*hasSideEffects=*/true);
  return IRBuilder<>(&before).CreateCall(assembly, operands);
}

/// Emits an access before `atomic`, and returns what it reads. Returns null if
/// PTX has no such instruction.
static Value *emitAccess(Instruction &atomic, StringRef mnemonic,
                         StringRef operation, AtomicOrdering order,
                         Value *address, ArrayRef<Value *> values) {
  Type *type = values.empty() ? atomic.getType() : values.front()->getType();
  unsigned bits = type->getScalarSizeInBits();
  unsigned space = address->getType()->getPointerAddressSpace();
  if (operation.empty() || (bits != 32 && bits != 64) ||
      !is_contained({0u, 1u, 3u}, space))
    return nullptr;

  bool reads = mnemonic != "st";
  std::string text;
  raw_string_ostream os(text);
  if (order == AtomicOrdering::SequentiallyConsistent)
    os << "fence.sc." << spellScope(atomic) << "; ";
  os << mnemonic << "." << spellOrder(order, reads, !values.empty()) << "."
     << spellScope(atomic);
  if (space != 0)
    os << (space == 1 ? ".global" : ".shared");
  os << "." << operation << bits << (reads ? " $0, [$1]" : " [$0]");
  for (size_t index : seq(values.size()))
    os << ", $" << index + 1 + reads;
  os << ";";
  SmallVector<Value *> operands = {address};
  append_range(operands, values);
  return emitAssembly(atomic, text,
                      reads ? type : Type::getVoidTy(atomic.getContext()),
                      operands);
}

static Value *emitCompareAndSwap(AtomicCmpXchgInst &swap) {
  Value *found = emitAccess(
      swap, "atom", "cas.b", swap.getMergedOrdering(), swap.getPointerOperand(),
      {swap.getCompareOperand(), swap.getNewValOperand()});
  if (!found)
    return nullptr;
  IRBuilder<> b(&swap);
  return kin::createPair(b, swap.getType(), found,
                         b.CreateICmpEQ(found, swap.getCompareOperand()));
}

static Value *emitSpelled(Instruction &atomic) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&atomic))
    return emitAccess(atomic, "atom", spellOperation(*update),
                      update->getOrdering(), update->getPointerOperand(),
                      update->getValOperand());
  if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&atomic))
    return emitCompareAndSwap(*swap);
  if (auto *load = dyn_cast<LoadInst>(&atomic))
    return emitAccess(atomic, "ld", "b", load->getOrdering(),
                      load->getPointerOperand(), {});
  if (auto *store = dyn_cast<StoreInst>(&atomic))
    return emitAccess(atomic, "st", "b", store->getOrdering(),
                      store->getPointerOperand(), store->getValueOperand());
  bool isTotal = cast<FenceInst>(atomic).getOrdering() ==
                 AtomicOrdering::SequentiallyConsistent;
  return emitAssembly(
      atomic,
      formatv("fence.{0}.{1};", isTotal ? "sc" : "acq_rel", spellScope(atomic)),
      atomic.getType(), {});
}

static void spellAtomics(Module &module,
                         function_ref<bool(Instruction &)> isChosen) {
  for (Function &function : module)
    for (Instruction &atomic : make_early_inc_range(instructions(function)))
      if (atomic.isAtomic() && isChosen(atomic))
        if (Value *spelled = emitSpelled(atomic)) {
          atomic.replaceAllUsesWith(spelled);
          atomic.eraseFromParent();
        }
}

void mlir::kin::nvvm::spellOrderedAtomics(Module &module) {
  spellAtomics(module, [](Instruction &atomic) {
    auto *update = dyn_cast<AtomicRMWInst>(&atomic);
    return update && (update->getOrdering() != AtomicOrdering::Monotonic ||
                      spellScope(atomic) == "sys");
  });
}

void mlir::kin::nvvm::spellAllAtomics(Module &module) {
  spellAtomics(module, [](Instruction &) { return true; });
}
