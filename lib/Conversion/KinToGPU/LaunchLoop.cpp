//===- LaunchLoop.cpp - A call of a parallel loop, as a grid --------------===//
//
// Each work item repeats the ops before the loop, and then runs one iteration.
// The host repeats those of them that the bounds need:
//
//   func.func @f(%a) {               %n = memref.dim %a
//     %n = memref.dim %a        ->   kin.launch over %n items, each running
//     scf.parallel (%i) to (%n)        %n = memref.dim %a; the body for %i
//   }
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Codegen/HostCode.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/ParallelLoops.h"
#include "Conversion/KinToGPU/DeviceFailures.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-gpu"

using namespace mlir;
using namespace mlir::kin;

/// The parallel loop that is all that `function` does, if there is one.
static scf::ParallelOp findOnlyLoop(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() || function.getNumResults() != 0)
    return nullptr;
  Block &block = function.front();
  auto loop = dyn_cast_if_present<scf::ParallelOp>(
      block.getTerminator()->getPrevNode());
  if (!loop || loop.getNumResults() != 0)
    return nullptr;
  bool canRepeat =
      std::all_of(block.begin(), loop->getIterator(),
                  [](Operation &op) { return isMemoryEffectFree(&op); });
  return canRepeat ? loop : nullptr;
}

/// The ops that compute the bounds, in order, if the host can run them all.
static std::optional<SmallVector<Operation *>>
findBounds(scf::ParallelOp loop) {
  DenseSet<Value> needed(loop->operand_begin(), loop->operand_end());
  SmallVector<Operation *> ops;
  for (Operation *op = loop->getPrevNode(); op; op = op->getPrevNode()) {
    if (llvm::none_of(op->getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    bool isArithmetic = isa<arith::ArithDialect>(op->getDialect()) &&
                        llvm::none_of(op->getOperands(), isArray);
    if (!isArithmetic && !isa<memref::DimOp>(op))
      return std::nullopt;
    needed.insert_range(op->getOperands());
    ops.push_back(op);
  }
  return llvm::to_vector(llvm::reverse(ops));
}

static void buildKernel(Emitter &b, scf::ParallelOp loop, Value item,
                        ValueRange arguments) {
  FailureIndex index(b);
  Block &block = *loop->getBlock();
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : llvm::make_range(block.begin(), loop->getIterator()))
    b.clone(op, mapping);

  Values trips = countTrips(b, loop, mapping);
  Value flat = IdOp::create(b, Level::Global, item, 0);
  b.ifThen(b.less(flat, b.product(trips)), [&] {
    index.set(b, flat);
    Values position;
    for (auto [trip, begin, step] : llvm::zip_equal(
             b.delinearize(flat, trips), loop.getLowerBound(), loop.getStep()))
      position.push_back(
          b.add(mapping.lookup(begin), b.mul(trip, mapping.lookup(step))));
    b.cloneBlock(*loop.getBody(), position, mapping);
  });
}

bool kin::launchLoop(func::CallOp op, Launcher &launcher) {
  func::FuncOp callee = launcher.getCallees().front();
  scf::ParallelOp loop = findOnlyLoop(callee);
  auto bounds = loop ? findBounds(loop) : std::nullopt;
  LLVM_DEBUG(llvm::dbgs() << "a call of @" << callee.getName() << " runs as "
                          << (bounds ? "a grid" : "one work item") << "\n");
  if (!bounds)
    return false;

  Emitter b(op);
  IRMapping mapping;
  mapping.map(callee.getArguments(), op.getOperands());
  for (Operation *bound : *bounds)
    b.clone(*bound, mapping);
  int64_t items = launcher.getGroupItems();
  Value groups =
      b.ceilDiv(b.product(countTrips(b, loop, mapping)), b.index(items));
  launcher.launch(b, groups, items, op.getOperands(),
                  [&](Emitter &inner, Value item, ValueRange own) {
                    buildKernel(inner, loop, item, own);
                  });
  return true;
}
