//===- Vectorizer.cpp - Ops without regions, on vector lanes --------------===//

#include "Transforms/Vectorize/BlockVectorizer.h"

#include "Analysis/MayFail.h"
#include "Codegen/HostCode.h"
#include "Transforms/Vectorize/Division.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

SmallVector<Lanes> kin::vectorize(Emitter &b, const VectorPlan &plan,
                                  int64_t width, ArrayRef<Lanes> arguments,
                                  Value count,
                                  function_ref<void(Value)> onFailure) {
  assert(!plan.getObstacle() && "the block must stay scalar");
  return BlockVectorizer(b, plan, width, count).run(arguments, onFailure);
}

BlockVectorizer::BlockVectorizer(Emitter &b, const VectorPlan &plan,
                                 int64_t width, Value count)
    : b(b), plan(plan), uniformity(plan.getUniformity()), width(width),
      count(count) {
  if (containsOp<CheckOp>(plan.getBody()))
    failures.emplace(b, count);
}

SmallVector<Lanes> BlockVectorizer::run(ArrayRef<Lanes> arguments,
                                        function_ref<void(Value)> onFailure) {
  Block &body = plan.getBody();
  for (auto [argument, value] : llvm::zip_equal(body.getArguments(), arguments))
    lanes[argument] = value;
  emitBlock(body);
  if (failures)
    failures->raise(onFailure);
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return Lanes::varying(getParts(value)); });
}

SmallVector<Value, 2> BlockVectorizer::getParts(Value value) {
  return kin::getParts(b, lanes.at(value), width);
}

bool BlockVectorizer::canTrap(Operation *op) {
  return isa<memref::LoadOp, memref::StoreOp>(op) || mayTrap(op);
}

void BlockVectorizer::emitBlock(Block &block) {
  Location outer = b.getLoc();
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    emitOp(&op);
  }
  b.setLoc(outer);
}

void BlockVectorizer::emitOp(Operation *op) {
  if (const InterleaveGroup *group = plan.getInterleaveGroups().lookup(op)) {
    if (op == group->ops[group->anchor])
      emitInterleaveGroup(*group);
    return;
  }
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) {
        uniformity.isDivergent(op) ? emitDivergentIf(branch)
                                   : emitUniformIf(branch);
      })
      .Case([&](scf::ForOp loop) { emitFor(loop); })
      .Case([&](scf::WhileOp loop) { emitWhile(loop); })
      .Case([&](CheckOp check) { emitCheck(check); })
      .Case([&](memref::AllocaOp alloca) { emitAlloca(alloca); })
      .Case([&](memref::StoreOp store) { emitStore(store); })
      .Case([&](ub::PoisonOp poison) {
        // Poison could reach a mask, and from there a branch, so use zero.
        lanes[poison] = Lanes::uniform(b.zero(poison.getType()));
      })
      .Default([&](Operation *) {
        if (needsScalarization(op))
          emitScalarized(op);
        else if (op->getNumResults() == 0 ||
                 uniformity.isUniform(op->getResult(0)))
          emitUniform(op);
        else if (uniformity.get(op->getResult(0)) == Variation::Linear)
          emitLinear(op);
        else if (auto load = dyn_cast<memref::LoadOp>(op))
          emitLoad(load);
        else if (canTrap(op))
          emitDivision(op);
        else
          emitLanewise(op);
      });
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

void BlockVectorizer::emitUniform(Operation *op) {
  auto clone = [&] {
    IRMapping mapping;
    for (Value operand : op->getOperands())
      mapping.map(operand, getUniform(operand));
    return Values(b.clone(*op, mapping)->getResults());
  };
  // The check that guards this op may just have stopped every lane.
  unflatten(op->getResults(),
            failures && canTrap(op)
                ? b.ifElse(b.any(getActive()), clone,
                           [&] { return getZeros(op->getResults()); })
                : clone());
}

Lanes BlockVectorizer::addLanes(const Lanes &left, const Lanes &right) {
  if (!left.first || !right.first)
    return Lanes::varying(b.add(kin::getParts(b, left, width).front(),
                                kin::getParts(b, right, width).front()));
  Value stride = left.stride ? left.stride : right.stride;
  if (left.stride && right.stride)
    stride = b.add(left.stride, right.stride);
  return Lanes::linear(b.add(left.first, right.first), stride);
}

Lanes BlockVectorizer::scaleLanes(const Lanes &lanes, Value factor) {
  if (!lanes.first)
    return Lanes::varying(
        b.mul(lanes.parts.front(),
              kin::getParts(b, Lanes::uniform(factor), width).front()));
  return Lanes::linear(b.mul(lanes.first, factor),
                       lanes.stride ? b.mul(lanes.stride, factor) : nullptr);
}

/// Overflow flags are dropped, since the first lane may not be active.
void BlockVectorizer::emitLinear(Operation *op) {
  Value result = op->getResult(0);
  Type type = result.getType();
  Lanes left = lanes.at(op->getOperand(0));
  if (op->getNumOperands() == 1) {
    lanes[result] = Lanes::linear(b.castInteger(left.first, type),
                                  b.castInteger(left.stride, type));
    return;
  }
  Lanes right = lanes.at(op->getOperand(1));
  if (isa<arith::MulIOp>(op)) {
    lanes[result] = left.stride ? scaleLanes(left, right.first)
                                : scaleLanes(right, left.first);
    return;
  }
  if (isa<arith::SubIOp>(op))
    right = scaleLanes(right, b.integer(type, -1));
  lanes[result] = addLanes(left, right);
}

/// A copy of the scalar `op` that works on the vectors `operands`.
static Operation *cloneOnVectors(Emitter &b, Operation *op,
                                 ValueRange operands) {
  auto shape = cast<VectorType>(operands.front().getType());
  Operation *clone = b.clone(*op);
  clone->setOperands(operands);
  for (Value result : clone->getResults())
    result.setType(shape.clone(result.getType()));
  return clone;
}

void BlockVectorizer::emitLanewise(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    unflatten(op->getResults(), blend(getVector(select.getCondition()),
                                      getParts(select.getTrueValue()),
                                      getParts(select.getFalseValue())));
    return;
  }
  Values operands;
  for (Value operand : op->getOperands())
    llvm::append_range(operands, getParts(operand));
  if (isa<complex::CreateOp, complex::ReOp>(op))
    unflatten(op->getResults(), operands);
  else if (isa<complex::ImOp>(op))
    unflatten(op->getResults(), operands.back());
  else
    unflatten(op->getResults(), cloneOnVectors(b, op, operands)->getResults());
}

void BlockVectorizer::emitDivision(Operation *op) {
  Value active = getActive(), dividend = getVector(op->getOperand(0));
  Value one = b.integer(dividend.getType(), 1);
  dividend = b.select(active, dividend, one);
  Value divisor = b.select(active, getVector(op->getOperand(1)), one);
  unflatten(op->getResults(), divideLanes(b, op, dividend, divisor, [&] {
              return cloneOnVectors(b, op, {dividend, divisor})->getResult(0);
            }));
}

void BlockVectorizer::emitCheck(CheckOp op) {
  assert(failures && "the constructor looks for checks");
  Value failed = intersect(getActive(), b.negate(getVector(op.getCondition())));
  failures->record(op, failed, [&] {
    return llvm::map_to_vector(op.getValues(),
                               [&](Value value) { return getVector(value); });
  });
}
