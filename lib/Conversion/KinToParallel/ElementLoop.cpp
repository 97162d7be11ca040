//===- ElementLoop.cpp - A loop over independent elements -----------------===//

#include "Conversion/KinToParallel/ElementLoop.h"

#include "Analysis/Cost.h"
#include "Transforms/Vectorize/Vectorizer.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::kin;

/// The instructions that make a hand-off worth its microsecond or two, most of
/// which goes on moving data between the cores' caches.
static constexpr int64_t kHandOffCost = 16384;

int64_t kin::chooseGrain(Block &block, int64_t lanes) {
  return std::max<int64_t>(kHandOffCost * lanes / (estimateCost(block) + 1), 1);
}

static SmallVector<Variation> getVariations(Block &block) {
  SmallVector<Variation> variations(block.getNumArguments(),
                                    Variation::Uniform);
  variations.front() = Variation::Linear;
  return variations;
}

ElementLoop::ElementLoop(const Outliner &outliner, ScalarBody scalar,
                         std::optional<int64_t> longestRange)
    : body(std::move(scalar)),
      plan(body.getBlock(), getVariations(body.getBlock())) {
  int64_t lanesPerRegister = 1;
  if (!plan.getObstacle()) {
    width = plan.chooseWidth(outliner.getCPU());
    while (width > 2 && longestRange && width / 2 >= *longestRange)
      width /= 2;
    lanesPerRegister =
        std::min(width, plan.getLanesPerRegister(outliner.getCPU()));
  }
  // A chunk of less than a vector would cost as much as a whole one.
  grain = llvm::divideCeilSigned(chooseGrain(body.getBlock(), lanesPerRegister),
                                 width) *
          width;
}

/// There is no scalar remainder: the last trip runs the same instructions under
/// a mask, so an element's bits cannot depend on where a range happens to end.
void ElementLoop::emit(Emitter &b, Value begin, Value end, ValueRange arguments,
                       function_ref<void(Value)> noteIndex) const {
  std::optional<int64_t> length = getConstantIntValue(b.sub(end, begin));
  bool isWhole = length && *length % width == 0;
  b.forLoop(begin, end, b.index(width), [&](Value i) {
    if (plan.getObstacle()) {
      if (canFail())
        noteIndex(i);
      Values all = {i};
      llvm::append_range(all, arguments);
      body.emit(b, all);
      return;
    }
    SmallVector<Lanes> all = {Lanes::linear(i, b.index(1))};
    llvm::append_range(all, llvm::map_range(arguments, Lanes::uniform));
    Value count = b.index(width);
    vectorize(b, plan, width, all,
              isWhole ? count : b.min(b.sub(end, i), count),
              [&](Value lane) { noteIndex(b.add(i, lane)); });
  });
}
