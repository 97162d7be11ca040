//===- ElementLoop.cpp - A thread's loop over elements --------------------===//

#include "Conversion/KinToParallel/ElementLoop.h"

#include "Analysis/Cost.h"
#include "Transforms/Vectorize/VectorPlan.h"
#include "kin/Dialect/CPU/CPU.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-cpu"

using namespace mlir;
using namespace mlir::kin;

ElementLoop::ElementLoop(const Outliner &outliner, ScalarBody scalar,
                         std::optional<int64_t> trips)
    : body(std::move(scalar)), trips(trips) {
  Operation *site = outliner.getSite();
  lanes = site->getAttrOfType<IntegerAttr>(cpu::CPUDialect::kLanesAttrName);
  if (lanes && lanes.getInt() == 1) {
    width = 1;
    grain = site->hasAttr(cpu::CPUDialect::kBlocksAttrName)
                ? 1
                : chooseGrain(body.getBlock(), 1);
  } else {
    VectorPlan plan(body.getBlock(), Variation::Linear, /*mustGain=*/!lanes);
    width = lanes ? lanes.getInt() : plan.chooseWidth(outliner.getCPU(), trips);
    grain = plan.chooseGrain(outliner.getCPU(), width);
  }
  LLVM_DEBUG(llvm::dbgs() << "  chunks of at least " << grain
                          << " elements, in multiples of " << width << "\n");
}

void ElementLoop::emit(Emitter &b, Value begin, Value end, ValueRange arguments,
                       function_ref<void(Value)> storeIndex) const {
  auto loop = cpu::SimdOp::create(b, begin, end);
  loop.setLanesAttr(lanes);
  if (trips >= 0)
    loop.setExpectedTrips(trips);
  OpBuilder::InsertionGuard guard(b);
  body.emit(b, addBlock(b, loop.getRegion(), b.getIndexType()).getArguments(),
            arguments);
  cpu::YieldOp::create(b);
  storeIndex(addBlock(b, loop.getOnFailure(), b.getIndexType()).getArgument(0));
  cpu::YieldOp::create(b);
}
