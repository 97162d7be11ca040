//===- Atomics.cpp - Atomics and fences on the host -----------------------===//

#include "Transforms/Kernels/MemoryModel.h"

#include "Codegen/Pointers.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "Dialect/Combiner.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

static Value combine(Emitter &b, arith::AtomicRMWKind kind, Value old,
                     Value value) {
  if (kind == arith::AtomicRMWKind::assign)
    return value;
  return arith::getReductionOp(kind, b, b.getLoc(), old, value);
}

static Value toBits(Emitter &b, Value value) {
  auto type = dyn_cast<FloatType>(value.getType());
  if (!type)
    return value.getType().isIndex() ? b.toI64(value) : value;
  return arith::BitcastOp::create(b, b.getIntegerType(type.getWidth()), value);
}

static Value fromBits(Emitter &b, Value bits, Type type) {
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(b, type, bits);
  return b.castInteger(bits, type);
}

//===----------------------------------------------------------------------===//
// Memory that one thread owns
//===----------------------------------------------------------------------===//

/// What the atomic `op` leaves in an element that held `old`; null for a load.
static Value emitUpdate(Emitter &b, Operation *op, Value old) {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](AtomicRMWOp rmw) {
        return combine(b, *getArithKind(rmw.getCombiner(), rmw.getType()), old,
                       rmw.getValue());
      })
      .Case([&](AtomicStoreOp store) { return store.getValue(); })
      .Case([&](AtomicCASOp swap) {
        Value bits = toBits(b, old);
        return b.select(b.equal(bits, toBits(b, swap.getExpected())),
                        swap.getValue(), old);
      })
      .Case([&](memref::AtomicRMWOp rmw) {
        return combine(b, rmw.getKind(), old, rmw.getValue());
      })
      .Case([&](memref::GenericAtomicRMWOp rmw) {
        IRMapping mapping;
        return b.cloneBlock(rmw.body().front(), old, mapping).front();
      })
      .Default(Value());
}

static void unlock(Operation *op, Value memref, ValueRange indices) {
  Value root = memref;
  while (auto view = root.getDefiningOp<ViewLikeOpInterface>())
    root = view.getViewSource();
  Operation *owner = root.getDefiningOp();
  if (!isa_and_present<GroupMemoryOp, memref::AllocaOp>(owner))
    return;

  Emitter b(op);
  scf::ExecuteRegionOp step;
  // Even a load may give each item something else.
  if (isa<GroupMemoryOp>(owner) && !isa<AtomicStoreOp>(op)) {
    step = scf::ExecuteRegionOp::create(b, op->getResultTypes());
    b.createBlock(&step.getRegion());
  }
  Value old = memref::LoadOp::create(b, memref, indices);
  if (Value updated = emitUpdate(b, op, old))
    memref::StoreOp::create(b, updated, memref, indices);
  if (step)
    scf::YieldOp::create(b, old);
  if (op->getNumResults() > 0)
    op->getResult(0).replaceAllUsesWith(step ? step.getResult(0) : old);
  op->erase();
}

void kin::unlockLocalAtomics(Operation *kernel) {
  kernel->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<Atomic, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
            [&](auto atomic) {
              unlock(op, atomic.getMemref(), atomic.getIndices());
            });
  });
}

//===----------------------------------------------------------------------===//
// Memory that threads share
//===----------------------------------------------------------------------===//

/// A compare-and-swap that fails only loads, so it cannot release.
static LLVM::AtomicOrdering getFailureOrdering(MemoryOrder order) {
  if (order == MemoryOrder::Release)
    return LLVM::AtomicOrdering::monotonic;
  return getOrdering(order == MemoryOrder::AcquireRelease ? MemoryOrder::Acquire
                                                          : order);
}

/// Nothing for a product, which LLVM lacks.
static std::optional<LLVM::AtomicBinOp> getBinOp(Combiner combiner,
                                                 bool isFloat) {
  using Op = LLVM::AtomicBinOp;
  switch (combiner) {
  case Combiner::Add:
    return isFloat ? Op::fadd : Op::add;
  case Combiner::Mul:
    return std::nullopt;
  case Combiner::Min:
    return isFloat ? Op::fmin : Op::min;
  case Combiner::Max:
    return isFloat ? Op::fmax : Op::max;
  case Combiner::UMin:
    return Op::umin;
  case Combiner::UMax:
    return Op::umax;
  case Combiner::And:
    return Op::_and;
  case Combiner::Or:
    return Op::_or;
  case Combiner::Xor:
    return Op::_xor;
  case Combiner::Exchange:
    return Op::xchg;
  }
  llvm_unreachable("unknown combiner");
}

namespace {
/// Emits one `kin.atomic_*`. Upstream's atomics on memrefs take no order.
class AtomicEmitter {
public:
  explicit AtomicEmitter(Atomic op);

  /// Returns the old element, or null for a store.
  Value emit();

private:
  Value load(LLVM::AtomicOrdering ordering);
  Value compareAndSwap(Value expected, Value desired);
  Value emitRetryLoop();

  Atomic op;
  Emitter b;
  Type element;
  unsigned bytes;
  Value address;
};
} // namespace

AtomicEmitter::AtomicEmitter(Atomic op)
    : op(op), b(op), element(op.getMemref().getType().getElementType()),
      bytes(element.isIndex() ? 8 : element.getIntOrFloatBitWidth() / 8) {
  Value memref = op.getMemref();
  Value offset =
      memref::ExtractStridedMetadataOp::create(b, memref).getOffset();
  Values strides = b.strides(memref);
  for (auto [index, stride] : llvm::zip_equal(op.getIndices(), strides))
    offset = b.add(offset, b.mul(index, stride));
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(b, memref);
  address = LLVM::IntToPtrOp::create(
      b, getPointerType(b),
      b.toI64(b.add(base, b.mul(offset, b.index(bytes)))));
}

Value AtomicEmitter::load(LLVM::AtomicOrdering ordering) {
  auto bits =
      LLVM::LoadOp::create(b, b.getIntegerType(8 * bytes), address, bytes);
  bits.setOrdering(ordering);
  return bits;
}

/// Takes and returns bits.
Value AtomicEmitter::compareAndSwap(Value expected, Value desired) {
  Value pair = LLVM::AtomicCmpXchgOp::create(b, address, expected, desired,
                                             getOrdering(op.getOrder()),
                                             getFailureOrdering(op.getOrder()));
  return LLVM::ExtractValueOp::create(b, pair, 0);
}

Value AtomicEmitter::emitRetryLoop() {
  Value first = load(LLVM::AtomicOrdering::monotonic);
  auto loop = scf::WhileOp::create(
      b, first.getType(), first,
      [&](OpBuilder &, Location, ValueRange guess) {
        Value updated = emitUpdate(b, op, fromBits(b, guess[0], element));
        Value found = compareAndSwap(guess[0], toBits(b, updated));
        scf::ConditionOp::create(
            b, b.compare(Emitter::Predicate::ne, found, guess[0]), found);
      },
      [&](OpBuilder &, Location, ValueRange found) {
        scf::YieldOp::create(b, found);
      });
  return fromBits(b, loop.getResult(0), element);
}

Value AtomicEmitter::emit() {
  LLVM::AtomicOrdering ordering = getOrdering(op.getOrder());
  if (isa<AtomicLoadOp>(op))
    return fromBits(b, load(ordering), element);
  if (auto store = dyn_cast<AtomicStoreOp>(*op)) {
    LLVM::StoreOp::create(b, toBits(b, store.getValue()), address, bytes)
        .setOrdering(ordering);
    return {};
  }
  if (auto swap = dyn_cast<AtomicCASOp>(*op)) {
    Value expected = toBits(b, swap.getExpected());
    return fromBits(b, compareAndSwap(expected, toBits(b, swap.getValue())),
                    element);
  }
  auto rmw = cast<AtomicRMWOp>(*op);
  auto kind = getBinOp(rmw.getCombiner(), isa<FloatType>(element));
  if (!kind)
    return emitRetryLoop();
  Value value = element.isIndex() ? b.toI64(rmw.getValue()) : rmw.getValue();
  return b.castInteger(
      LLVM::AtomicRMWOp::create(b, *kind, address, value, ordering), element);
}

LogicalResult kin::lowerAtomics(Operation *function) {
  WalkResult result = function->walk([](Operation *op) -> WalkResult {
    if (auto fence = dyn_cast<FenceOp>(op)) {
      Emitter b(op);
      if (fence.getOrder() != MemoryOrder::Relaxed)
        LLVM::FenceOp::create(b, getOrdering(fence.getOrder()));
      op->erase();
    } else if (auto atomic = dyn_cast<Atomic>(op)) {
      MemRefType type = atomic.getMemref().getType();
      if (!type.isStrided() || type.getMemorySpace())
        return emitError(op->getLoc(), "an atomic on the host needs a strided "
                                       "array in the host's memory, not ")
               << type;
      if (Value old = AtomicEmitter(atomic).emit())
        op->getResult(0).replaceAllUsesWith(old);
      op->erase();
    }
    return success();
  });
  return failure(result.wasInterrupted());
}
