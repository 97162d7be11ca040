//===- Wraps.cpp - Splits a loop where an index wraps around --------------===//
//
// `np.roll` reads at `minui(i - s, i - s + n)`, which lanes would have to
// gather. That is `i` plus a constant until the larger of the two passes 0, so
// the loop runs in such stretches, whose loads are contiguous.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Steps/Nest.h"

using namespace mlir;
using namespace mlir::kin;

/// The `linalg.index` that `value` is, plus values from outside `body`; or
/// null.
static Value findCounter(Value value, Block *body) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getBlock() != body)
    return nullptr;
  if (isa<linalg::IndexOp>(op))
    return value;
  return isa<arith::AddIOp, arith::SubIOp>(op) &&
                 op->getOperand(1).getParentBlock() != body
             ? findCounter(op->getOperand(0), body)
             : nullptr;
}

/// Computes such a `value` where its counter is `position`.
static Value emitAt(Emitter &b, Value value, Value position) {
  Operation *op = value.getDefiningOp();
  if (isa<linalg::IndexOp>(op))
    return position;
  Value left = emitAt(b, op->getOperand(0), position);
  return isa<arith::AddIOp>(op) ? b.add(left, op->getOperand(1))
                                : b.sub(left, op->getOperand(1));
}

SmallVector<Nest::Wrap> Nest::findWraps(const Loop &loop) const {
  SmallVector<Wrap> wraps;
  for (auto op : main.body->getOps<arith::MinUIOp>())
    for (auto [index, access] : main.indices)
      if (findCounter(op.getLhs(), main.body) == index &&
          findCounter(op.getRhs(), main.body) == index &&
          loop.strides[access] == 1 &&
          llvm::all_of(reductions, [access = access](const Loop &other) {
            return other.strides[access] == 0;
          }))
        wraps.emplace_back(op, access);
  return wraps;
}

bool Nest::wrapsAlong(const Loop &loop) const {
  return !findWraps(loop).empty();
}

void Nest::forEachStretch(Emitter &b, const Point &point, const Loop &loop,
                          Value count, function_ref<void(Value, Value)> body) {
  auto test = [&](OpBuilder &, Location, ValueRange done) {
    scf::ConditionOp::create(b, b.less(done[0], count), done);
  };
  auto emitStretch = [&](OpBuilder &, Location, ValueRange done) {
    Value one = b.index(1), last = b.sub(b.sub(count, done[0]), one);
    for (auto [op, access] : findWraps(loop)) {
      Value position = b.add(point[access], done[0]);
      Value left = emitAt(b, op->getOperand(0), position),
            right = emitAt(b, op->getOperand(1), position);
      shifts[op] = {access,
                    b.sub(arith::MinUIOp::create(b, left, right), position)};
      last = arith::MinUIOp::create(
          b, last, b.sub(b.index(-1), arith::MaxUIOp::create(b, left, right)));
    }
    Value length = b.add(last, one);
    body(done[0], length);
    shifts.clear();
    scf::YieldOp::create(b, b.add(done[0], length));
  };
  scf::WhileOp::create(b, b.getIndexType(), b.index(0), test, emitStretch);
}
