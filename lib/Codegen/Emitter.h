//===- Emitter.h - A builder for arithmetic and control flow ----*- C++ -*-===//

#ifndef KIN_CODEGEN_EMITTER_H
#define KIN_CODEGEN_EMITTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::kin {

using Values = SmallVector<Value>;

/// Builds `arith` and `scf` at one location, folding as it goes. Callbacks run
/// with the insertion point inside their region, and return what it yields.
class Emitter : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Predicate = arith::CmpIPredicate;

  /// Inserts before `op`, at its location.
  explicit Emitter(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  /// An integer or index constant; a vector gets it in every lane.
  Value integer(Type type, int64_t value);
  Value index(int64_t value) { return integer(getIndexType(), value); }
  Value boolean(bool value) { return integer(getI1Type(), value ? -1 : 0); }
  Value zero(Type type);

  Value add(Value a, Value b) { return createOrFold<arith::AddIOp>(a, b); }
  Value sub(Value a, Value b) { return createOrFold<arith::SubIOp>(a, b); }
  Value mul(Value a, Value b) { return createOrFold<arith::MulIOp>(a, b); }
  Value min(Value a, Value b) { return createOrFold<arith::MinSIOp>(a, b); }
  Value max(Value a, Value b) { return createOrFold<arith::MaxSIOp>(a, b); }
  Value abs(Value a) { return max(a, sub(integer(a.getType(), 0), a)); }
  /// The divisions are unsigned.
  Value div(Value a, Value b) { return createOrFold<arith::DivUIOp>(a, b); }
  Value rem(Value a, Value b) { return createOrFold<arith::RemUIOp>(a, b); }
  Value ceilDiv(Value a, Value b) {
    return createOrFold<arith::CeilDivUIOp>(a, b);
  }

  Value compare(Predicate predicate, Value a, Value b) {
    return createOrFold<arith::CmpIOp>(predicate, a, b);
  }
  Value compare(Predicate predicate, Value a, int64_t b) {
    return compare(predicate, a, integer(a.getType(), b));
  }
  Value equal(Value a, Value b) { return compare(Predicate::eq, a, b); }
  Value equal(Value a, int64_t b) { return compare(Predicate::eq, a, b); }
  Value less(Value a, Value b) { return compare(Predicate::slt, a, b); }
  Value both(Value a, Value b) { return createOrFold<arith::AndIOp>(a, b); }
  Value either(Value a, Value b) { return createOrFold<arith::OrIOp>(a, b); }
  Value negate(Value a) {
    return createOrFold<arith::XOrIOp>(a, integer(a.getType(), -1));
  }
  Value select(Value condition, Value a, Value b) {
    return createOrFold<arith::SelectOp>(condition, a, b);
  }
  /// Whether `flags`, an `i1` or a vector of them, is set anywhere.
  Value any(Value flags);

  /// Converts between integer and index types, or vectors of them, as signed.
  Value castInteger(Value value, Type type);
  Value toI64(Value value) { return castInteger(value, getI64Type()); }
  /// Converts between numbers of any kind, keeping the low bits.
  Value castBits(Value value, Type type);
  /// The bits of a number, as an integer of its width.
  Value toBits(Value value);

  /// The sizes of a ranked memref or tensor.
  Values sizes(Value array);
  /// The strides of a strided memref, in elements.
  Values strides(Value memref);
  Value product(ValueRange factors);
  /// The row-major number of `position` in `shape`, and its inverse. Neither
  /// reads the first size, so a number past the end keeps its excess there.
  Value linearize(ValueRange position, ValueRange shape);
  Values delinearize(Value number, ValueRange shape);

  void ifThen(Value condition, function_ref<void()> body);
  Values ifElse(Value condition, function_ref<Values()> thenBody,
                function_ref<Values()> elseBody);

  void forLoop(Value begin, Value end, Value step,
               function_ref<void(Value)> body);
  Values forLoop(Value begin, Value end, Value step, ValueRange initial,
                 function_ref<Values(Value, ValueRange)> body);
  /// Visits every position of `shape` in row-major order.
  void loopNest(ValueRange shape, function_ref<void(ValueRange)> body);
  /// The same, carrying values from `initial`, which `body` takes second.
  Values loopNest(ValueRange shape, ValueRange initial,
                  function_ref<Values(ValueRange, ValueRange)> body);

  /// Clones the ops of `block`, and returns its terminator's operands.
  Values cloneBlock(Block &block, ValueRange arguments, IRMapping &mapping);
};

/// What `mapping` makes of each of `values`; the value itself if it has no
/// entry.
Values lookupAll(const IRMapping &mapping, ValueRange values);

} // namespace mlir::kin

#endif // KIN_CODEGEN_EMITTER_H
