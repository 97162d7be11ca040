//===- Atomics.cpp - What an atomic does to its element -------------------===//

#include "Codegen/Atomics.h"

#include "Dialect/Combiner.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

/// `desired` if `old` has the `expected` bits, and otherwise `old`.
static Value emitSwap(Emitter &b, Value old, Value expected, Value desired) {
  Value isExpected = b.equal(b.toBits(old), expected);
  return arith::SelectOp::create(b, isExpected, desired, old);
}

Value kin::emitAtomicUpdate(Emitter &b, Operation *op, Value old) {
  auto combine = [&](arith::AtomicRMWKind kind, Value value) {
    if (kind == arith::AtomicRMWKind::assign)
      return value;
    return arith::getReductionOp(kind, b, b.getLoc(), old, value);
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](AtomicStoreOp store) { return store.getValue(); })
      .Case([&](AtomicCASOp swap) {
        return emitSwap(b, old, b.toBits(swap.getExpected()), swap.getValue());
      })
      .Case([&](AtomicRMWOp rmw) {
        return combine(*getArithKind(rmw.getCombiner(), rmw.getType()),
                       b.castInteger(rmw.getValue(), old.getType()));
      })
      .Case([&](memref::AtomicRMWOp rmw) {
        return combine(rmw.getKind(), rmw.getValue());
      })
      .Case([&](memref::GenericAtomicRMWOp rmw) {
        IRMapping mapping;
        return b.cloneBlock(rmw.body().front(), old, mapping).front();
      })
      .Default(Value());
}

memref::GenericAtomicRMWOp
kin::createGenericAtomic(Emitter &b, Value array, ValueRange indices,
                         function_ref<Value(Value)> update) {
  auto atomic = memref::GenericAtomicRMWOp::create(b, array, indices);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&atomic.body().front());
  memref::AtomicYieldOp::create(b, update(atomic.getCurrentValue()));
  return atomic;
}

memref::GenericAtomicRMWOp CompareAndSwap::create(Emitter &b, Value array,
                                                  ValueRange indices) const {
  Value bits = b.toBits(expected);
  return createGenericAtomic(b, array, indices, [&](Value old) {
    return emitSwap(b, old, bits, desired);
  });
}

static Value stripBitcast(Value value) {
  auto cast = value.getDefiningOp<arith::BitcastOp>();
  return cast ? cast.getIn() : value;
}

std::optional<CompareAndSwap>
CompareAndSwap::match(memref::GenericAtomicRMWOp op) {
  Value old = op.getCurrentValue();
  Value result = op.body().front().getTerminator()->getOperand(0);
  auto select = result.getDefiningOp<arith::SelectOp>();
  if (!select || select.getFalseValue() != old)
    return std::nullopt;
  auto equal = select.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!equal || equal.getPredicate() != arith::CmpIPredicate::eq)
    return std::nullopt;
  Value found = stripBitcast(equal.getLhs());
  Value expected = stripBitcast(equal.getRhs());
  if (expected == old)
    std::swap(found, expected);
  auto isOutside = [&](Value value) {
    return !op.body().isAncestor(value.getParentRegion());
  };
  if (found != old || !isOutside(expected) || !isOutside(select.getTrueValue()))
    return std::nullopt;
  return CompareAndSwap{expected, select.getTrueValue()};
}
