//===- Interchange.cpp - Orders a parallel loop's dimensions --------------===//
//
// Lanes run across the last dimension, so that should be the one along which
// arrays are contiguous. A kernel that takes CUDA's x for the row has it first:
//
//   scf.parallel (%j, %i) { a[%i, %j] }   =>   scf.parallel (%i, %j) { ... }
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Schedule.h"

#include "Analysis/LoopAccesses.h"
#include "Analysis/MayFail.h"
#include "Analysis/Polynomial.h"

using namespace mlir;
using namespace mlir::kin;

/// What an access in an inner loop counts for.
static constexpr int64_t kInnerWeight = 8;

/// Whether the next value of `counter` has `access` take the next element.
static bool isContiguous(Operation *access, Value counter) {
  SmallVector<int64_t> strides =
      getAccessedMemRef(access).getType().getStridesAndOffset().first;
  bool moves = false;
  for (auto [index, stride] :
       llvm::zip_equal(getAccessIndices(access), strides)) {
    std::optional<Polynomial> slope = expandPolynomial(index).getSlope(counter);
    if (slope == Polynomial(0))
      continue;
    if (slope != Polynomial(1) || stride != 1)
      return false;
    moves = true;
  }
  return moves;
}

void kin::interchange(scf::ParallelOp loop) {
  // A failure is that of the first iteration, in the order that was written.
  if (loop.getNumLoops() < 2 || loop.getNumResults() > 0 ||
      mayFail(*loop.getBody()))
    return;
  SmallVector<Value> counters = loop.getInductionVars();
  SmallVector<int64_t> scores(counters.size());
  loop.walk([&](Operation *op) {
    auto array = getAccessedMemRef(op);
    if (!array || !array.getType().isStrided())
      return;
    bool isInner = op->getParentOfType<LoopLikeOpInterface>() != loop;
    for (auto [counter, score] : llvm::zip_equal(counters, scores))
      if (isContiguous(op, counter))
        score += isInner ? kInnerWeight : 1;
  });
  size_t best = llvm::max_element(scores) - scores.begin();
  size_t last = scores.size() - 1;
  if (scores[best] == scores[last])
    return;

  for (const MutableOperandRange &bounds :
       {loop.getLowerBoundMutable(), loop.getUpperBoundMutable(),
        loop.getStepMutable()}) {
    Value moved = bounds[best].get();
    bounds[best].set(bounds[last].get());
    bounds[last].set(moved);
  }
  SmallVector<OpOperand *> uses(
      llvm::make_pointer_range(counters[best].getUses()));
  counters[last].replaceAllUsesWith(counters[best]);
  for (OpOperand *use : uses)
    use->set(counters[last]);
}
