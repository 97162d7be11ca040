//===- MapsToLoops.cpp - The pass kin-maps-to-loops -----------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/Callee.h"
#include "Codegen/Complex/ComplexToReal.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/ParallelLoops.h"
#include "Conversion/KinToLoops/Launches.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {
#define GEN_PASS_DEF_MAPSTOLOOPSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// The elements that one iteration of an ordered reduction combines.
static constexpr int64_t kBlockSize = 2048;

namespace {
/// Emits the loops of one map or reduction.
struct LoopEmitter {
  void emitMap(MapOp op);
  Value emitCommutativeReduce(ReduceOp op);
  Value emitOrderedReduce(ReduceOp op);
  Values markCall(Operation *callee);
  Values call(ValueRange arguments);
  void parallelNest(ValueRange shape, function_ref<void(ValueRange)> body);

  DispatchSite site;
  bool crossesHardware;
  Emitter b{site};
};
} // namespace

/// Keeps a callee that runs on other hardware out of line.
Values LoopEmitter::markCall(Operation *callee) {
  if (auto call = dyn_cast<func::CallOp>(callee))
    call.setNoInline(crossesHardware);
  return callee->getResults();
}

Values LoopEmitter::call(ValueRange arguments) {
  return markCall(buildCallee(b, site, arguments));
}

void LoopEmitter::parallelNest(ValueRange shape,
                               function_ref<void(ValueRange)> body) {
  if (shape.empty())
    return body({});
  Value zero = b.index(0), one = b.index(1);
  scf::ParallelOp::create(
      b, Values(shape.size(), zero), shape, Values(shape.size(), one),
      [&](OpBuilder &, Location, ValueRange position) { body(position); });
}

void LoopEmitter::emitMap(MapOp op) {
  Values shape = checkMapShapes(b, op, Reporting::Assert);
  checkMapOutputs(b, op, Reporting::Assert, /*hasHeap=*/true);
  SmallVector<InputCopy> copies = copyClobberedInputs(
      b, op, [&](Value input) { return cloneOnHeap(b, input); });
  parallelNest(shape, [&](ValueRange position) {
    markCall(applyCallee(b, op, loadInputs(b, op, position), position));
  });
  for (auto [isCopy, copy] : copies)
    b.ifThen(isCopy, [&] { memref::DeallocOp::create(b, copy); });
}

Value LoopEmitter::emitCommutativeReduce(ReduceOp op) {
  Values shape = b.sizes(op.getInput());
  Value zero = b.index(0), one = b.index(1);
  auto body = [&](OpBuilder &, Location, ValueRange position, ValueRange) {
    Value element = memref::LoadOp::create(b, op.getInput(), position);
    Block &combiner = scf::ReduceOp::create(b, element).getRegion(0).front();
    b.setInsertionPointToStart(&combiner);
    scf::ReduceReturnOp::create(b, call(combiner.getArguments()).front());
  };
  return scf::ParallelOp::create(b, Values(shape.size(), zero), shape,
                                 Values(shape.size(), one), op.getInit(), body)
      .getResult(0);
}

/// `scf.reduce` may reorder, so a parallel loop folds each block of consecutive
/// elements, and a serial loop then folds the blocks' results.
Value LoopEmitter::emitOrderedReduce(ReduceOp op) {
  Values shape = b.sizes(op.getInput());
  auto loadFlat = [&](Value flat) -> Value {
    return memref::LoadOp::create(b, op.getInput(), b.delinearize(flat, shape));
  };
  Value one = b.index(1), blockSize = b.index(kBlockSize);
  auto fold = [&](Value first, Value begin, Value end,
                  function_ref<Value(Value)> load) {
    return b
        .forLoop(begin, end, one, first,
                 [&](Value i, ValueRange total) {
                   return call({total.front(), load(i)});
                 })
        .front();
  };

  Value count = b.product(shape), numBlocks = b.ceilDiv(count, blockSize);
  Value partials = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, op.getType()), numBlocks);
  parallelNest(numBlocks, [&](ValueRange block) {
    Value begin = b.mul(block.front(), blockSize);
    Value first = loadFlat(begin);
    Values seeded = b.ifElse(
        b.equal(begin, 0), [&] { return call({op.getInit(), first}); },
        [&] { return Values{first}; });
    Value next = b.add(begin, one), end = b.min(b.add(begin, blockSize), count);
    memref::StoreOp::create(b, fold(seeded.front(), next, end, loadFlat),
                            partials, block);
  });
  auto loadPartial = [&](Value i) -> Value {
    return memref::LoadOp::create(b, partials, i);
  };
  Values result = b.ifElse(
      b.equal(count, 0), [&] { return Values{op.getInit()}; },
      [&] {
        return Values{
            fold(loadPartial(b.index(0)), one, numBlocks, loadPartial)};
      });
  memref::DeallocOp::create(b, partials);
  return result.front();
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static void lowerSite(DispatchSite site, const HardwareNode &around,
                      const HardwareNode &placement) {
  LoopEmitter emitter{site, &placement != &around};
  if (auto reduce = dyn_cast<ReduceOp>(*site))
    reduce.replaceAllUsesWith(isCommutative(reduce) &&
                                      reduce.getInput().getType().getRank() > 0
                                  ? emitter.emitCommutativeReduce(reduce)
                                  : emitter.emitOrderedReduce(reduce));
  else
    emitter.emitMap(cast<MapOp>(*site));
  site.erase();
}

static LogicalResult lowerModule(ModuleOp module,
                                 const ModuleHardware &hardware) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    const HardwareNode &around = hardware.getHardware(function);
    WalkResult result = function->walk([&](Operation *op) -> WalkResult {
      if (auto forall = dyn_cast<scf::ForallOp>(op))
        return expandForall(forall);
      if (!isa<MapOp, ReduceOp>(op))
        return success();
      const HardwareNode &placement = getPlacement(op, hardware);
      if (&placement != &around && placement.has(Capability::OwnMemory))
        return emitCannotLower(op)
               << " on " << placement.getName() << " to loops on "
               << around.getName() << ", since they do not share memory";
      lowerSite(cast<DispatchSite>(op), around, placement);
      return success();
    });
    if (result.wasInterrupted())
      return failure();
    expandKinComplexOps(function);
  }
  return success();
}

namespace {
struct MapsToLoopsPass : kin::impl::MapsToLoopsPassBase<MapsToLoopsPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    return failure(failed(lowerModule(module, hardware)) ||
                   failed(lowerLaunchesToLoops(module, hardware, check)));
  }
};
} // namespace
