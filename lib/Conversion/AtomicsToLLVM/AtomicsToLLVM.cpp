//===- AtomicsToLLVM.cpp - Atomics and fences in LLVM ---------------------===//
//
// Upstream's conversion makes every atomic `acq_rel` for the whole system, has
// no atomic load, store or compare-and-swap, and compares floats where LLVM
// takes only integers. Here an atomic becomes one instruction if its target has
// one, and otherwise a loop that retries a compare-and-swap:
//
//   %old = kin.atomic_rmw mul %x, %a[]  ->  old = load a
//                                           while not cmpxchg(a, old, old * x):
//                                             old = what it found
//
//===----------------------------------------------------------------------===//

#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"

#include "Codegen/Atomics.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Dialect/Combiner.h"
#include "kin/Conversion/Passes.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Debug.h"

namespace mlir::kin {
#define GEN_PASS_DEF_ATOMICSTOLLVMPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

#define DEBUG_TYPE "kin-atomics-to-llvm"

using namespace mlir;
using namespace mlir::kin;
using Kind = arith::AtomicRMWKind;
using Ordering = LLVM::AtomicOrdering;

STATISTIC(NumRetryLoops, "Atomics that became a compare-and-swap loop");

static Ordering getOrdering(MemoryOrder order) {
  // LLVM has the same names, but for one.
  return LLVM::symbolizeAtomicOrdering(stringifyMemoryOrder(order))
      .value_or(Ordering::monotonic);
}

/// The ordering of a load, or of a compare-and-swap that stores nothing.
static Ordering withoutRelease(Ordering ordering) {
  if (ordering == Ordering::release)
    return Ordering::monotonic;
  return ordering == Ordering::acq_rel ? Ordering::acquire : ordering;
}

static StringRef getScopeName(MemoryScope scope, const AtomicTarget &target) {
  if (scope == MemoryScope::System)
    return "";
  return scope == MemoryScope::Group ? target.groupScope : target.deviceScope;
}

/// Nothing for a product, which LLVM lacks.
static std::optional<LLVM::AtomicBinOp> getBinOp(Kind kind) {
  using Op = LLVM::AtomicBinOp;
  static constexpr std::pair<Kind, Op> kBinOps[] = {
      {Kind::addf, Op::fadd},         {Kind::addi, Op::add},
      {Kind::andi, Op::_and},         {Kind::assign, Op::xchg},
      {Kind::maximumf, Op::fmaximum}, {Kind::maxnumf, Op::fmax},
      {Kind::maxs, Op::max},          {Kind::maxu, Op::umax},
      {Kind::minimumf, Op::fminimum}, {Kind::minnumf, Op::fmin},
      {Kind::mins, Op::min},          {Kind::minu, Op::umin},
      {Kind::ori, Op::_or},           {Kind::xori, Op::_xor}};
  for (auto [known, binOp] : kBinOps)
    if (known == kind)
      return binOp;
  return std::nullopt;
}

static void lowerFence(FenceOp fence, const AtomicTarget &target) {
  Emitter b(fence);
  if (fence.getOrder() != MemoryOrder::Relaxed)
    LLVM::FenceOp::create(b, getOrdering(fence.getOrder()),
                          getScopeName(fence.getScope(), target));
  fence.erase();
}

//===----------------------------------------------------------------------===//
// Kin's atomics as upstream ops, and back
//===----------------------------------------------------------------------===//

static Operation *createUpstreamAtomic(Emitter &b, Atomic op) {
  // Upstream's atomics do not take `index`. The cast goes when both sides are
  // lowered to the same descriptor.
  MemRefType type = op.getMemref().getType();
  Type element = type.getElementType();
  if (element.isIndex())
    element = b.getI64Type();
  Value array = castLowered(b, op.getMemref(), type.clone(element));
  ValueRange indices = op.getIndices();

  if (isa<AtomicLoadOp>(op))
    return memref::LoadOp::create(b, array, indices);
  if (auto store = dyn_cast<AtomicStoreOp>(*op))
    return memref::StoreOp::create(b, b.castInteger(store.getValue(), element),
                                   array, indices);
  if (auto swap = dyn_cast<AtomicCASOp>(*op))
    return CompareAndSwap{swap.getExpected(),
                          b.castInteger(swap.getValue(), element)}
        .create(b, array, indices);
  auto rmw = cast<AtomicRMWOp>(*op);
  if (Kind kind = *getArithKind(rmw.getCombiner(), element); getBinOp(kind))
    return memref::AtomicRMWOp::create(
        b, kind, b.castInteger(rmw.getValue(), element), array, indices);
  return createGenericAtomic(b, array, indices, [&](Value old) {
    return emitAtomicUpdate(b, op, old);
  });
}

void kin::convertAtomicsToUpstream(Operation *root) {
  root->walk([](FenceOp fence) { lowerFence(fence, AtomicTarget()); });
  root->walk([](Atomic op) {
    Emitter b(op);
    Operation *upstream = createUpstreamAtomic(b, op);
    upstream->setAttr(KinDialect::kOrderAttrName,
                      b.getStringAttr(stringifyMemoryOrder(op.getOrder())));
    upstream->setAttr(KinDialect::kScopeAttrName,
                      b.getStringAttr(stringifyMemoryScope(op.getScope())));
    for (Value old : op->getResults())
      old.replaceAllUsesWith(
          b.castInteger(upstream->getResult(0), old.getType()));
    op.erase();
  });
}

/// The order and the scope of an atomic in either form.
static std::pair<MemoryOrder, MemoryScope>
getOrderAndScope(Operation *op, const AtomicTarget &target) {
  if (auto atomic = dyn_cast<Atomic>(op))
    return {atomic.getOrder(), atomic.getScope()};
  // The dialect has verified both attributes.
  auto order = op->getAttrOfType<StringAttr>(KinDialect::kOrderAttrName);
  auto scope = op->getAttrOfType<StringAttr>(KinDialect::kScopeAttrName);
  return {order ? *symbolizeMemoryOrder(order) : target.defaultOrder,
          scope ? *symbolizeMemoryScope(scope) : MemoryScope::Device};
}

/// Gives a fence that has a default `AtomicTarget`'s scope that of `target`.
static void renameScope(LLVM::FenceOp fence, const AtomicTarget &target) {
  StringRef name;
  for (MemoryScope scope : {MemoryScope::Group, MemoryScope::Device})
    if (fence.getSyncscope() == getScopeName(scope, AtomicTarget()))
      name = getScopeName(scope, target);
  fence.setSyncscope(name.empty() ? std::nullopt : std::optional(name));
}

//===----------------------------------------------------------------------===//
// Either form in LLVM
//===----------------------------------------------------------------------===//

namespace {
/// Emits one atomic. The element is moved and compared as an integer, which
/// every target can do.
class AtomicLowering {
public:
  AtomicLowering(Operation *op, Value array, ValueRange indices,
                 const AtomicTarget &target)
      : op(op), target(target), b(op), element(getElementTypeOrSelf(array)),
        bits(b.getIntegerType(getBitWidth(element))),
        address(getElementAddress(b, array, indices)) {
    auto [order, memoryScope] = getOrderAndScope(op, target);
    ordering = getOrdering(order);
    scope = getScopeName(memoryScope, target);
  }

  /// Returns the old element, or null for a store.
  Value emit();

private:
  Value emitLoad(Ordering loadOrdering);
  Value emitCmpXchg(Value expected, Value desired);
  Value emitCompareAndSwap(CompareAndSwap swap);
  Value emitReadModifyWrite(Kind kind, Value value);
  Value emitRetryLoop();

  Operation *op;
  const AtomicTarget &target;
  Emitter b;
  Type element;
  IntegerType bits;
  Value address;
  Ordering ordering;
  StringRef scope;
};
} // namespace

/// Returns bits.
Value AtomicLowering::emitLoad(Ordering loadOrdering) {
  return LLVM::LoadOp::create(b, bits, address, bits.getWidth() / 8,
                              /*isVolatile=*/false, /*isNonTemporal=*/false,
                              /*isInvariant=*/false,
                              /*isInvariantGroup=*/false, loadOrdering, scope);
}

/// Returns a struct of the bits that it found, and whether it stored.
Value AtomicLowering::emitCmpXchg(Value expected, Value desired) {
  expected = b.toBits(expected);
  return LLVM::AtomicCmpXchgOp::create(b, address, expected, b.toBits(desired),
                                       ordering, withoutRelease(ordering),
                                       scope);
}

Value AtomicLowering::emitCompareAndSwap(CompareAndSwap swap) {
  Value outcome = emitCmpXchg(swap.expected, swap.desired);
  return b.castBits(LLVM::ExtractValueOp::create(b, outcome, 0), element);
}

Value AtomicLowering::emitReadModifyWrite(Kind kind, Value value) {
  auto real = kind == Kind::assign ? nullptr : dyn_cast<FloatType>(element);
  std::optional<LLVM::AtomicBinOp> binOp = getBinOp(kind);
  if (!binOp || bits.getWidth() < target.minBits ||
      (real && !(target.hasFloatAtomic && target.hasFloatAtomic(kind, real))))
    return emitRetryLoop();
  Value old = LLVM::AtomicRMWOp::create(
      b, *binOp, address, real ? value : b.toBits(value), ordering, scope);
  return real ? old : b.castBits(old, element);
}

Value AtomicLowering::emitRetryLoop() {
  ++NumRetryLoops;
  LLVM_DEBUG(llvm::dbgs() << "no instruction for " << op->getName() << " on "
                          << element << ", so it retries\n");
  auto loop = scf::WhileOp::create(
      b, TypeRange(bits), emitLoad(Ordering::monotonic),
      [&](OpBuilder &, Location, ValueRange guess) {
        Value old = b.castBits(guess[0], element);
        Value outcome = emitCmpXchg(guess[0], emitAtomicUpdate(b, op, old));
        Value found = LLVM::ExtractValueOp::create(b, outcome, 0);
        Value stored = LLVM::ExtractValueOp::create(b, outcome, 1);
        scf::ConditionOp::create(b, b.negate(stored), found);
      },
      [&](OpBuilder &, Location, ValueRange found) {
        scf::YieldOp::create(b, found);
      });
  return b.castBits(loop.getResult(0), element);
}

Value AtomicLowering::emit() {
  return TypeSwitch<Operation *, Value>(op)
      .Case<AtomicLoadOp, memref::LoadOp>([&](Operation *) {
        return b.castBits(emitLoad(withoutRelease(ordering)), element);
      })
      .Case<AtomicStoreOp, memref::StoreOp>([&](auto store) {
        LLVM::StoreOp::create(b, b.toBits(store.getValue()), address,
                              bits.getWidth() / 8, /*isVolatile=*/false,
                              /*isNonTemporal=*/false,
                              /*isInvariantGroup=*/false, ordering, scope);
        return Value();
      })
      .Case([&](AtomicCASOp swap) {
        return emitCompareAndSwap({swap.getExpected(), swap.getValue()});
      })
      .Case([&](AtomicRMWOp rmw) {
        return emitReadModifyWrite(*getArithKind(rmw.getCombiner(), element),
                                   rmw.getValue());
      })
      .Case([&](memref::AtomicRMWOp rmw) {
        return emitReadModifyWrite(rmw.getKind(), rmw.getValue());
      })
      .Case([&](memref::GenericAtomicRMWOp rmw) {
        std::optional<CompareAndSwap> swap = CompareAndSwap::match(rmw);
        return swap ? emitCompareAndSwap(*swap) : emitRetryLoop();
      })
      .DefaultUnreachable("not an atomic");
}

static LogicalResult lowerAccess(Operation *op, TypedValue<MemRefType> array,
                                 ValueRange indices,
                                 const AtomicTarget &target) {
  MemRefType type = array.getType();
  Type element = type.getElementType();
  if (!element.isIntOrIndexOrFloat() ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, getBitWidth(element)))
    return emitError(op->getLoc(), "an atomic cannot be of ")
           << element << "; use a number of 8, 16, 32 or 64 bits";
  if (Attribute space = type.getMemorySpace();
      !type.isStrided() || (space && !isa<IntegerAttr>(space)))
    return emitError(op->getLoc(), "an atomic on ")
           << target.name << " needs a strided array in " << target.name
           << "'s memory, not " << type;
  if (Value old = AtomicLowering(op, array, indices, target).emit())
    op->getResult(0).replaceAllUsesWith(old);
  op->erase();
  return success();
}

static WalkResult lowerOp(Operation *op, const AtomicTarget &target) {
  if (isa<memref::LoadOp, memref::StoreOp>(op) &&
      !op->hasAttr(KinDialect::kOrderAttrName) &&
      !op->hasAttr(KinDialect::kScopeAttrName))
    return success();
  LogicalResult result = success();
  TypeSwitch<Operation *>(op)
      .Case([&](FenceOp fence) { lowerFence(fence, target); })
      .Case([&](LLVM::FenceOp fence) { renameScope(fence, target); })
      .Case<Atomic, memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
            memref::LoadOp, memref::StoreOp>([&](auto atomic) {
        result =
            lowerAccess(op, atomic.getMemref(), atomic.getIndices(), target);
      });
  return result;
}

AtomicTarget AtomicTarget::getHost() {
  // Where a CPU lacks an instruction, LLVM makes the loop.
  return {.name = "the host",
          .groupScope = "",
          .deviceScope = "",
          .defaultOrder = MemoryOrder::AcquireRelease,
          .minBits = 8,
          .hasFloatAtomic = [](Kind, FloatType type) {
            return LLVM::isCompatibleFloatingPointType(type);
          }};
}

LogicalResult kin::lowerAtomics(Operation *root, const AtomicTarget &target) {
  auto visit = [&](Operation *op) { return lowerOp(op, target); };
  return failure(root->walk(visit).wasInterrupted());
}

LogicalResult kin::lowerKinAtomics(ModuleOp module,
                                   const ModuleHardware &hardware) {
  auto visit = [host = AtomicTarget::getHost()](Operation *op) {
    return isa<Atomic, FenceOp>(op) ? lowerOp(op, host) : WalkResult::advance();
  };
  for (FunctionOpInterface function : getHostFunctions(module, hardware))
    if (function->walk(visit).wasInterrupted())
      return failure();
  return success();
}

namespace {
struct AtomicsToLLVMPass : kin::impl::AtomicsToLLVMPassBase<AtomicsToLLVMPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    return lowerKinAtomics(module, hardware);
  }
};
} // namespace
