//===- Lanes.cpp - Runs an independent loop on lanes ----------------------===//

#include "Transforms/Parallelize/Schedule.h"

#include "Codegen/Captures.h"
#include "Codegen/ParallelLoops.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// Below this cost for an iteration, masks cost more than scalar code does.
static constexpr double kMinMaskedCost = 24;

void kin::settle(Operation *loop, bool staysScalar) {
  loop->setAttr(KinDialect::kSettledAttrName,
                UnitAttr::get(loop->getContext()));
  if (staysScalar)
    loop->walk([](scf::ForOp inner) { keepRolled(inner); });
}

Value kin::countTrips(Emitter &b, scf::ForOp loop) {
  Value begin = loop.getLowerBound();
  Value span = b.sub(b.max(begin, loop.getUpperBound()), begin);
  // The step has been checked only if the range is not empty.
  Value trips = b.ceilDiv(span, b.max(loop.getStep(), b.index(1)));
  return b.createOrFold<arith::MinUIOp>(trips, b.index(INT64_MAX));
}

Value kin::getCounter(Emitter &b, scf::ForOp loop, Value trip) {
  return b.add(b.mul(trip, loop.getStep()), loop.getLowerBound());
}

void kin::keepRemainder(scf::ForOp loop, Value first, Value count) {
  Emitter b(loop.getLoc(), loop.getBody(), loop.getBody()->begin());
  Value own = loop.getInductionVar();
  auto trip = arith::AddIOp::create(b, own, first);
  own.replaceAllUsesExcept(getCounter(b, loop, trip), trip);
  b.setInsertionPoint(loop);
  loop.setLowerBound(b.index(0));
  loop.setUpperBound(count);
  loop.setStep(b.index(1));
  settle(loop, /*staysScalar=*/true);
}

void kin::emitAcross(scf::ForOp loop, const LaneChoice &choice) {
  Emitter b(loop);
  Value trips = countTrips(b, loop);
  Value rest = b.both(trips, b.index(choice.width - 1));
  // A last vector under a mask pays if enough of its lanes are on.
  auto breakEven = static_cast<int64_t>(static_cast<double>(choice.width) *
                                        choice.cost / choice.scalarCost);
  bool isMasked = choice.scalarCost >= kMinMaskedCost;
  if (isMasked)
    rest = b.select(b.less(b.index(breakEven), rest), b.index(0), rest);
  Value done = b.sub(trips, rest);

  Operation *simd = emitSimd(b, done, choice.width, [&](Value trip) {
    IRMapping mapping;
    b.cloneBlock(*loop.getBody(), getCounter(b, loop, trip), mapping);
  });
  cast<cpu::SimdOp>(simd).setWholeVectors(!isMasked);
  if (isZeroInteger(rest) || (isMasked && breakEven == 0))
    return loop.erase();
  keepRemainder(loop, done, rest);
}
