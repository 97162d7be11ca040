//===- LowerLaunch.cpp - kin.launch as runtime calls ----------------------===//
//
// Threads share the groups, in row-major order, and vector lanes share the work
// items of each. A kernel that has no use for groups is a loop over its range.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToParallel/Lowerings.h"

#include "Codegen/Checks.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToParallel/ElementLoop.h"
#include "Transforms/Vectorize/Loops.h"
#include "Conversion/KinToParallel/LowestFailure.h"
#include "Transforms/Kernels/HostKernel.h"
#include "Transforms/Kernels/Segments.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// The lanes that a kernel is taken to fill, in choosing a grain.
static constexpr int64_t kAssumedLanes = 8;

/// Emits the groups of `chunk`, and returns whether a work item can fail.
static FailureOr<bool> emitChunk(const Outliner &outliner, Emitter &b,
                                 func::FuncOp kernel,
                                 const LaunchValues &launch, Chunk chunk,
                                 bool checksArrival) {
  auto noteItem = [&](Emitter &at, ValueRange globalIds) {
    storeField(at, chunk.indexAddress,
               at.toI64(toNumber(at, globalIds, launch.range)), 0);
  };
  // If the groups' memory cannot be had, their first item is the one to fail.
  Values first = toPosition(b, chunk.begin, launch.numGroups);
  for (auto [id, size] : llvm::zip_equal(first, launch.local))
    id = b.mul(id, size);
  noteItem(b, first);

  FailureOr<GroupCode> code =
      splitKernel(b, kernel, launch, chunk.begin, chunk.end, checksArrival);
  if (failed(code))
    return failure();
  for (auto array : b.getBlock()->getOps<memref::AllocOp>())
    insertChecks(array);

  Values local = llvm::map_to_vector(
      code->dims, [&](size_t dim) { return launch.local[dim]; });
  bool canFail = false;
  for (scf::ParallelOp loop : code->itemLoops)
    canFail |=
        lowerItemLoop(outliner, loop, local, [&](Emitter &at, ValueRange ids) {
          Values globalIds = code->origin;
          for (auto [dim, id] : llvm::zip_equal(code->dims, ids))
            globalIds[dim] = at.add(globalIds[dim], id);
          noteItem(at, globalIds);
        });
  return canFail;
}

static LogicalResult emitGroups(const Outliner &outliner, Emitter &b,
                                LaunchOp op, func::FuncOp kernel,
                                bool checksArrival) {
  LaunchValues launch(b, op, kernel);
  Value grain = b.ceilDiv(b.index(chooseGrain(kernel.front(), kAssumedLanes)),
                          b.max(b.product(launch.local), b.index(1)));
  FailureOr<bool> canFail;
  Closure groups = outliner.outline(
      b, launch.getAll(), [&](Emitter &inner, IRMapping &mapping, Chunk chunk) {
        canFail = emitChunk(outliner, inner, kernel, launch.remap(mapping),
                            chunk, checksArrival);
      });
  if (failed(canFail))
    return failure();

  bool isInItemOrder =
      llvm::all_of(ValueRange(launch.local).drop_back(),
                   [](Value size) { return isOneInteger(size); });
  if (*canFail && !isInItemOrder)
    emitGroupsWithLowestFailure(outliner, b, groups, launch, grain);
  else
    outliner.emitParallelFor(b, getFunctionValue(b, groups.body),
                             groups.environment, b.product(launch.numGroups),
                             grain);
  return success();
}

LogicalResult kin::lowerLaunch(const Outliner &outliner, LaunchOp op,
                               bool checksArrival) {
  OwningOpRef<func::FuncOp> kernel =
      prepareKernel(op, outliner.getSymbols().getTable(), outliner.getInliner(),
                    &outliner.getNode());
  if (!kernel)
    return failure();
  Emitter b(op);
  if (!needsGroups(*kernel, op)) {
    scf::ParallelOp loop = emitRangeLoop(b, *kernel, op);
    lowerParallel(outliner, loop);
    loop.erase();
    return success();
  }
  LogicalResult result = success();
  emitUnlessEmpty(b, op, [&] {
    result = emitGroups(outliner, b, op, *kernel, checksArrival);
  });
  return result;
}
