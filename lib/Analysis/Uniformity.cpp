//===- Uniformity.cpp - How values differ from lane to lane ---------------===//

#include "Analysis/Uniformity.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

Uniformity::Uniformity(Block &body, ArrayRef<Variation> arguments) {
  for (auto [argument, variation] :
       llvm::zip_equal(body.getArguments(), arguments))
    widen(argument, variation);
  // Values only widen, and loops carry them back, so repeat until none does.
  while (std::exchange(changed, false))
    body.walk([&](Operation *op) { visit(op); });
}

bool Uniformity::isPrivate(Value memref) {
  return memref.getDefiningOp<memref::AllocaOp>() != nullptr;
}

bool Uniformity::isDivergent(Operation *op) const {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return !isUniform(branch.getCondition());
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return !isUniform(loop.getConditionOp().getCondition());
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop &&
         !(isUniform(loop.getLowerBound()) && isUniform(loop.getUpperBound()) &&
           isUniform(loop.getStep()));
}

bool Uniformity::isNearlyLinear(Value value, int64_t depth) const {
  constexpr int64_t kMaxDepth = 6;
  if (get(value) != Variation::Varying)
    return get(value) == Variation::Linear;
  Operation *op = value.getDefiningOp();
  return depth < kMaxDepth &&
         isa_and_present<arith::AddIOp, arith::SubIOp, arith::AndIOp,
                         arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp,
                         arith::IndexCastOp, arith::IndexCastUIOp,
                         arith::MaxSIOp, arith::MaxUIOp, arith::MinSIOp,
                         arith::MinUIOp, arith::RemSIOp, arith::RemUIOp,
                         arith::SelectOp>(op) &&
         llvm::any_of(
             op->getOperands(),
             [&](Value operand) { return isNearlyLinear(operand, depth + 1); });
}

void Uniformity::widen(Value value, Variation variation) {
  if (variation <= get(value))
    return;
  variations[value] = variation;
  changed = true;
}

void Uniformity::propagate(ValueRange from, ValueRange to, bool isDivergent) {
  for (auto [source, target] : llvm::zip_equal(from, to))
    widen(target,
          isDivergent || isPrivate(source) ? Variation::Varying : get(source));
}

/// Whether `op` commutes with wrapping addition. Widening does not.
static bool keepsStride(Operation *op) {
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    Type from = op->getOperand(0).getType(), to = op->getResult(0).getType();
    return from.isInteger(64) ||
           (to.isInteger() && to.getIntOrFloatBitWidth() <= 64);
  }
  return isa<arith::AddIOp, arith::SubIOp, arith::TruncIOp>(op);
}

Variation Uniformity::classify(Operation *op) const {
  if (isa<GroupReduceOp, GroupBroadcastOp, memref::AllocaOp>(op))
    return Variation::Uniform;
  if (op->getNumRegions() > 0 || llvm::any_of(op->getOperands(), isPrivate) ||
      !(isa<memref::LoadOp>(op) || isMemoryEffectFree(op)))
    return Variation::Varying;

  Variation widest = Variation::Uniform;
  for (Value operand : op->getOperands())
    widest = std::max(widest, get(operand));
  if (widest != Variation::Linear)
    return widest;

  bool isLinear = keepsStride(op);
  if (auto product = dyn_cast<arith::MulIOp>(op))
    isLinear = isUniform(product.getLhs()) || isUniform(product.getRhs());
  return isLinear ? Variation::Linear : Variation::Varying;
}

void Uniformity::visit(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (Region &region : branch->getRegions())
      if (!region.empty())
        propagate(region.front().getTerminator()->getOperands(),
                  op->getResults(), isDivergent(op));
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    propagate(loop.getLowerBound(), loop.getInductionVar(),
              !isUniform(loop.getStep()));
    propagate(loop.getInitArgs(), loop.getRegionIterArgs());
    propagate(loop.getYieldedValues(), loop.getRegionIterArgs());
    propagate(loop.getRegionIterArgs(), op->getResults(), isDivergent(op));
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    // A counter stays uniform among the lanes that are still in the loop, but
    // they leave it at different counts.
    ValueRange forwarded = loop.getConditionOp().getArgs();
    propagate(loop.getInits(), loop.getBeforeArguments());
    propagate(loop.getYieldOp().getResults(), loop.getBeforeArguments());
    propagate(forwarded, loop.getAfterArguments());
    propagate(forwarded, op->getResults(), isDivergent(op));
  } else if (op->getNumResults() > 0) {
    Variation variation = classify(op);
    for (Value result : op->getResults())
      widen(result, variation);
  }
}
