//===- Cost.cpp - Rough costs of scalar code ------------------------------===//

#include "Analysis/Cost.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kDivisionCost = 16;
static constexpr int64_t kMathFunctionCost = 80;
/// The instructions that make a hand-off worth its microsecond or two, most of
/// which goes on moving data between the cores' caches.
static constexpr int64_t kHandOffCost = 16384;

int64_t kin::estimateCost(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    if (!trips)
      return kUnboundedCost;
    return static_cast<int64_t>(trips->getLimitedValue(kUnboundedCost)) *
           (estimateCost(*loop.getBody()) + 1);
  }
  if (isa<scf::IfOp>(op)) {
    // Lanes that disagree run both sides.
    int64_t cost = 1;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        cost += estimateCost(block);
    return cost;
  }
  if (op->getNumRegions() > 0 ||
      !(isMemoryEffectFree(op) ||
        isa<memref::LoadOp, memref::StoreOp, memref::AllocaOp, CheckOp,
            Collective, GroupMemoryOp>(op)))
    return kUnboundedCost;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>())
    return 0;
  if (isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
          arith::RemUIOp, arith::CeilDivSIOp, arith::CeilDivUIOp,
          arith::FloorDivSIOp, math::SqrtOp, math::RsqrtOp>(op))
    return kDivisionCost;
  bool isInstruction =
      isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
          math::FloorOp, math::FmaOp, math::RoundEvenOp, math::TruncOp>(op);
  bool isFunction = isa<arith::RemFOp>(op) ||
                    isa_and_present<math::MathDialect>(op->getDialect());
  return isFunction && !isInstruction ? kMathFunctionCost : 1;
}

int64_t kin::estimateCost(Block &block) {
  int64_t cost = 0;
  for (Operation &op : block)
    cost = std::min(cost + estimateCost(&op), kUnboundedCost);
  return cost;
}

int64_t kin::chooseGrain(Block &block, int64_t lanes) {
  return std::max<int64_t>(kHandOffCost * lanes / (estimateCost(block) + 1), 1);
}
