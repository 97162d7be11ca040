//===- Atomics.cpp - Atomics with an order and a scope --------------------===//
//
// Upstream's conversion makes every atomic `acq_rel` for the whole system, and
// has no atomic load, store or compare-and-swap.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Codegen/Pointers.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using Kind = arith::AtomicRMWKind;
using Order = LLVM::AtomicOrdering;

static StringRef getText(Operation *op, StringRef name) {
  auto text = op->getAttrOfType<StringAttr>(name);
  return text ? text.getValue() : "";
}

/// The dialect has verified both attributes.
static Order getOrder(Operation *op) {
  return llvm::StringSwitch<Order>(getText(op, KinDialect::kOrderAttrName))
      .Case("acquire", Order::acquire)
      .Case("release", Order::release)
      .Case("acq_rel", Order::acq_rel)
      .Case("seq_cst", Order::seq_cst)
      .Default(Order::monotonic);
}

static StringRef getScope(Operation *op, const SyncScopes &scopes) {
  return llvm::StringSwitch<StringRef>(getText(op, KinDialect::kScopeAttrName))
      .Case("group", scopes.workgroup)
      .Case("system", scopes.system)
      .Default(scopes.device);
}

/// The order of a compare-and-swap that fails, and so stores nothing.
static Order withoutRelease(Order order) {
  if (order == Order::release)
    return Order::monotonic;
  return order == Order::acq_rel ? Order::acquire : order;
}

static std::optional<LLVM::AtomicBinOp> getInstruction(Kind kind) {
  using Op = LLVM::AtomicBinOp;
  static constexpr std::pair<Kind, Op> kInstructions[] = {
      {Kind::addf, Op::fadd},         {Kind::addi, Op::add},
      {Kind::andi, Op::_and},         {Kind::assign, Op::xchg},
      {Kind::maximumf, Op::fmaximum}, {Kind::maxnumf, Op::fmax},
      {Kind::maxs, Op::max},          {Kind::maxu, Op::umax},
      {Kind::minimumf, Op::fminimum}, {Kind::minnumf, Op::fmin},
      {Kind::mins, Op::min},          {Kind::minu, Op::umin},
      {Kind::ori, Op::_or},           {Kind::xori, Op::_xor}};
  for (auto [known, instruction] : kInstructions)
    if (known == kind)
      return instruction;
  return std::nullopt;
}

static Value withoutBitcast(Value value) {
  auto cast = value.getDefiningOp<arith::BitcastOp>();
  return cast ? cast.getIn() : value;
}

/// The expected and the desired value, if `op` is a compare-and-swap.
static std::optional<std::pair<Value, Value>>
matchCompareAndSwap(memref::GenericAtomicRMWOp op) {
  Value current = op.getCurrentValue();
  Value result = op.body().front().getTerminator()->getOperand(0);
  auto select = result.getDefiningOp<arith::SelectOp>();
  if (!select || select.getFalseValue() != current)
    return std::nullopt;
  auto equal = select.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!equal || equal.getPredicate() != arith::CmpIPredicate::eq)
    return std::nullopt;
  Value found = withoutBitcast(equal.getLhs());
  Value expected = withoutBitcast(equal.getRhs());
  if (expected == current)
    std::swap(found, expected);
  auto isOutside = [&](Value value) {
    return !op.body().isAncestor(value.getParentRegion());
  };
  if (found != current || !isOutside(expected) ||
      !isOutside(select.getTrueValue()))
    return std::nullopt;
  return std::pair(expected, select.getTrueValue());
}

namespace {
/// The element that an atomic works on. Memory is moved and compared as an
/// integer, which every target can do.
class Element {
public:
  Element(Operation *op, TypedValue<MemRefType> array, ValueRange indices,
          Order order, StringRef scope)
      : b(op), type(array.getType().getElementType()), order(order),
        scope(scope) {
    bits = b.getIntegerType(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
    address = getElementAddress(b, array, indices);
  }

  Value load() { return fromBits(loadBits(withoutRelease(order))); }

  void store(Value value) {
    LLVM::StoreOp::create(b, toBits(value), address, bits.getWidth() / 8,
                          /*isVolatile=*/false, /*isNonTemporal=*/false,
                          /*isInvariantGroup=*/false, order, scope);
  }

  Value compareAndSwap(Value expected, Value desired) {
    Value outcome = exchange(toBits(expected), toBits(desired));
    return fromBits(LLVM::ExtractValueOp::create(b, outcome, 0));
  }

  Value combine(Kind kind, Value value, const DeviceTarget &target) {
    auto real = kind == Kind::assign ? nullptr : dyn_cast<FloatType>(type);
    std::optional<LLVM::AtomicBinOp> instruction = getInstruction(kind);
    // No device has arithmetic atomics that are narrower than a word.
    if (!instruction || bits.getWidth() < 32 ||
        (real && !(target.hasFloatAtomic && target.hasFloatAtomic(kind, real))))
      return update([&](Emitter &b, Value current) {
        return arith::getReductionOp(kind, b, b.getLoc(), current, value);
      });
    Value old = LLVM::AtomicRMWOp::create(
        b, *instruction, address, real ? value : toBits(value), order, scope);
    return real ? old : fromBits(old);
  }

  /// Replaces the element with `compute` of it, and returns what it was.
  Value update(function_ref<Value(Emitter &, Value)> compute) {
    Value first = loadBits(Order::monotonic);
    auto loop = scf::WhileOp::create(b, TypeRange(bits), first);
    Value seen =
        b.createBlock(&loop.getBefore(), {}, bits, b.getLoc())->getArgument(0);
    Value outcome = exchange(seen, toBits(compute(b, fromBits(seen))));
    Value found = LLVM::ExtractValueOp::create(b, outcome, 0);
    Value stored = LLVM::ExtractValueOp::create(b, outcome, 1);
    scf::ConditionOp::create(b, b.negate(stored), found);
    Block *retry = b.createBlock(&loop.getAfter(), {}, bits, b.getLoc());
    scf::YieldOp::create(b, retry->getArguments());
    b.setInsertionPointAfter(loop);
    return fromBits(loop.getResult(0));
  }

private:
  Value convert(Value value, Type to) {
    if (value.getType().isIndex() || to.isIndex())
      return b.castInteger(value, to);
    return b.createOrFold<arith::BitcastOp>(to, value);
  }
  Value toBits(Value value) {
    return value.getType() == bits ? value : convert(value, bits);
  }
  Value fromBits(Value value) {
    return type == bits ? value : convert(value, type);
  }

  Value loadBits(Order loadOrder) {
    return LLVM::LoadOp::create(b, bits, address, bits.getWidth() / 8,
                                /*isVolatile=*/false, /*isNonTemporal=*/false,
                                /*isInvariant=*/false,
                                /*isInvariantGroup=*/false, loadOrder, scope);
  }

  Value exchange(Value expected, Value desired) {
    return LLVM::AtomicCmpXchgOp::create(b, address, expected, desired, order,
                                         withoutRelease(order), scope);
  }

  Emitter b;
  Type type;
  IntegerType bits;
  Value address;
  Order order;
  StringRef scope;
};
} // namespace

static Value lowerGeneric(memref::GenericAtomicRMWOp op, Element &element) {
  if (auto swap = matchCompareAndSwap(op))
    return element.compareAndSwap(swap->first, swap->second);
  return element.update([&](Emitter &b, Value current) {
    IRMapping mapping;
    return b.cloneBlock(op.body().front(), current, mapping).front();
  });
}

template <typename OpT>
static LogicalResult lowerAtomic(OpT op, const DeviceTarget &target) {
  if (failed(verifyAtomicType(op, op.getMemref().getType())))
    return failure();

  Element element(op, op.getMemref(), op.getIndices(), getOrder(op),
                  getScope(op, target.scopes));
  if constexpr (std::is_same_v<OpT, memref::StoreOp>)
    element.store(op.getValue());
  else if constexpr (std::is_same_v<OpT, memref::LoadOp>)
    op.replaceAllUsesWith(element.load());
  else if constexpr (std::is_same_v<OpT, memref::AtomicRMWOp>)
    op.replaceAllUsesWith(element.combine(op.getKind(), op.getValue(), target));
  else
    op.replaceAllUsesWith(lowerGeneric(op, element));
  op.erase();
  return success();
}

static void renameScope(LLVM::FenceOp fence, const SyncScopes &scopes) {
  StringRef name = fence.getSyncscope().value_or("");
  name = llvm::StringSwitch<StringRef>(name)
             .Case("workgroup", scopes.workgroup)
             .Case("device", scopes.device)
             .Default(scopes.system);
  fence.setSyncscope(name.empty() ? std::nullopt : std::optional(name));
}

LogicalResult kin::lowerAtomics(gpu::GPUModuleOp module,
                                const DeviceTarget &target) {
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    return TypeSwitch<Operation *, LogicalResult>(op)
        .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
            [&](auto atomic) { return lowerAtomic(atomic, target); })
        .Case<memref::LoadOp, memref::StoreOp>([&](auto access) {
          if (!op->hasAttr(KinDialect::kOrderAttrName) &&
              !op->hasAttr(KinDialect::kScopeAttrName))
            return success();
          return lowerAtomic(access, target);
        })
        .Case([&](LLVM::FenceOp fence) {
          renameScope(fence, target.scopes);
          return success();
        })
        .Default(success());
  });
  return failure(result.wasInterrupted());
}
