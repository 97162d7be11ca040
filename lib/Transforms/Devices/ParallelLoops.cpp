//===- ParallelLoops.cpp - Finds the loops that a device launches ---------===//
//
// The analysis is the host's, and so is the scheme: one test of ranges and
// overlaps chooses between a copy with no checks that it decides, and the loop
// as it was. Here the first is a launch, and the second one work item.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Devices/DeviceSteps.h"

#include "Analysis/Cost.h"
#include "Analysis/MayFail.h"
#include "Analysis/Reductions.h"
#include "Analysis/ViewSources.h"
#include "Codegen/HostCode.h"
#include "Codegen/Inliner.h"
#include "Codegen/ParallelLoops.h"
#include "Dialect/Assignment.h"
#include "Dispatch/Report.h"
#include "Transforms/Parallelize/Independence.h"
#include "Transforms/Parallelize/Schedule.h"
#include "Transforms/Simplify/LoopForms.h"
#include "Transforms/Simplify/RangeFolds.h"

using namespace mlir;
using namespace mlir::kin;

/// A plain loop that costs less is not worth a launch.
static constexpr int64_t kMinCost = 256;
/// A grid has this many dimensions.
static constexpr size_t kMaxDimensions = 3;

static Block &getBody(Operation *loop) { return loop->getRegion(0).front(); }

namespace {
/// What makes a loop's iterations independent.
struct Plan {
  /// Returns why they must run in order, or nothing. It makes `loop` the copy
  /// that may rely on `test`.
  FailureOr<std::string> analyze(Operation *loop, LoopTest &test);
  bool canShare(Operation *loop, Operation *store, StringRef kind) const;
  void removeSharing(Operation *loop) const;
  void makeParallel(Operation *loop) const;

  /// Null if the device is not known yet, nor what the loop will be given.
  const HardwareNode *node;
  AccessAnalysis analysis{};
  Sharing sharing{};
  /// The loops within it that are independent too, each in the one before.
  SmallVector<Operation *> inner{};
};
} // namespace

/// The one loop in `loop`, if all else there may be repeated by each item.
static Operation *findOnlyInnerLoop(Operation *loop) {
  Operation *found = nullptr;
  for (Operation &op : getBody(loop).without_terminator()) {
    if (isMemoryEffectFree(&op) && op.getNumRegions() == 0)
      continue;
    if (found || !isa<scf::ForOp, scf::ParallelOp>(op) ||
        op.getNumResults() > 0)
      return nullptr;
    found = &op;
  }
  return loop->getNumResults() == 0 ? found : nullptr;
}

/// Whether items can do without a shared array that `store` writes: an integer
/// total is updated atomically, and a private scratch array is made by each.
bool Plan::canShare(Operation *loop, Operation *store, StringRef kind) const {
  Value array = getAccessedMemRef(store);
  if (kind == "scratch")
    return node && array.getDefiningOp<memref::AllocaOp>() &&
           array.getDefiningOp()->getNumOperands() == 0 &&
           llvm::all_of(array.getUsers(), [&](Operation *user) {
             return loop->getParentOp()->isAncestor(user);
           });
  Type type = getElementTypeOrSelf(array);
  return type.isInteger(32) ||
         (type.isInteger(64) && (!node || node->has(Capability::Atomics64)));
}

FailureOr<std::string> Plan::analyze(Operation *loop, LoopTest &test) {
  if (auto plain = dyn_cast<scf::ForOp>(loop)) {
    if (loop->hasAttr(KinDialect::kSerialAttrName))
      return std::string("it is marked to run on one thread");
    if (!hasSignedIndex(plain))
      return std::string("its counter is not a signed index");
    if (findUnreduced(plain))
      return std::string("each iteration needs a value from the one before");
    if (estimateCost(loop) < kMinCost)
      return std::string("it is too short to be worth a launch");
  }
  {
    Ranges ranges(loop);
    foldRanges(loop, ranges);
    test.assumptions = ranges.getAssumptions();
  }
  Ranges ranges(loop);
  ranges.assume(test.assumptions);
  FailureOr<Sharing> found =
      findSharing(cast<LoopLikeOpInterface>(loop), ranges, analysis, test,
                  /*mayPrivatize=*/true);
  if (failed(found))
    return failure();
  sharing = *found;
  if (sharing.dependence)
    return cast<NameLoc>(sharing.dependence).getName().str();
  for (auto [store, kind] : sharing.privateStores)
    if (!canShare(loop, store, kind))
      return std::string(kind == "scratch"
                             ? "its iterations share a scratch array"
                             : "its iterations update the same floats");

  // A failure's index must stay that of the outer loop.
  if (!sharing.privateStores.empty() || mayFail(getBody(loop)))
    return std::string();
  for (Operation *next = findOnlyInnerLoop(loop);
       next && inner.size() + 1 < kMaxDimensions;
       next = findOnlyInnerLoop(next)) {
    auto plain = dyn_cast<scf::ForOp>(next);
    if (plain ? !hasSignedIndex(plain) : !isPrange(next))
      break;
    found = findSharing(cast<LoopLikeOpInterface>(next), ranges, analysis, test,
                        /*mayPrivatize=*/false);
    if (failed(found))
      return failure();
    if (found->dependence)
      break;
    inner.push_back(next);
  }
  return std::string();
}

void Plan::removeSharing(Operation *loop) const {
  DenseSet<Value> made;
  for (auto [store, name] : sharing.privateStores) {
    Value array = getAccessedMemRef(store);
    std::optional<ReductionKind> kind = arith::symbolizeAtomicRMWKind(name);
    if (!kind) {
      if (!made.insert(array).second || !isDefinedOutside(array, loop))
        continue;
      Value own = OpBuilder::atBlockBegin(&getBody(loop))
                      .clone(*array.getDefiningOp())
                      ->getResult(0);
      array.replaceUsesWithIf(own, [&](OpOperand &use) {
        return loop->isAncestor(use.getOwner());
      });
      continue;
    }
    // From the identity, the update computes just its term.
    Operation *load = findUpdatedLoad(store);
    Emitter b(load);
    load->replaceAllUsesWith(
        ValueRange(emitIdentity(b, *kind, getElementTypeOrSelf(array))));
    load->erase();
    b.setInsertionPoint(store);
    memref::AtomicRMWOp::create(b, *kind, store->getOperand(0), array,
                                getAccessIndices(store));
    store->erase();
  }
}

void Plan::makeParallel(Operation *loop) const {
  removeSharing(loop);
  loop->removeAttr(KinDialect::kPrangeAttrName);
  hoistInvariants(loop);
  SmallVector<Operation *> nest = {loop};
  for (Operation *next : inner) {
    if (!llvm::all_of(next->getOperands(), [&](Value bound) {
          return isDefinedOutside(bound, loop);
        }))
      break;
    nest.push_back(next);
  }
  auto plain = dyn_cast<scf::ForOp>(loop);
  if (!plain && nest.size() == 1)
    return;

  // Both kinds of loop have their bounds and their step first.
  std::array<Values, 3> bounds;
  for (Operation *each : nest)
    for (auto [list, operand] : llvm::zip(bounds, each->getOperands()))
      list.push_back(operand);
  Emitter b(loop);
  auto parallel = scf::ParallelOp::create(
      b, bounds[0], bounds[1], bounds[2],
      plain ? ValueRange(plain.getInitArgs()) : ValueRange(),
      [](OpBuilder &, Location, ValueRange, ValueRange) {});
  parallel.getBody()->clear();
  b.setInsertionPointToEnd(parallel.getBody());
  IRMapping mapping;
  SmallVector<ReductionKind> kinds;
  for (auto [number, total] :
       llvm::enumerate(getBody(loop).getArguments().drop_front())) {
    kinds.push_back(*matchReduction(plain, number));
    mapping.map(total, emitIdentity(b, kinds.back(), total.getType()));
  }
  for (auto [each, counter] :
       llvm::zip_equal(nest, parallel.getInductionVars())) {
    mapping.map(getBody(each).getArgument(0), counter);
    for (Operation &op : getBody(each).without_terminator())
      if (!llvm::is_contained(nest, &op))
        b.clone(op, mapping);
  }
  auto reduce = scf::ReduceOp::create(
      b, lookupAll(mapping, getBody(loop).getTerminator()->getOperands()));
  for (auto [combiner, kind] : llvm::zip_equal(reduce.getReductions(), kinds)) {
    b.setInsertionPointToEnd(&combiner.front());
    scf::ReduceReturnOp::create(
        b, arith::getReductionOp(kind, b, b.getLoc(), combiner.getArgument(0),
                                 combiner.getArgument(1)));
  }
  loop->replaceAllUsesWith(parallel);
  loop->erase();
}

/// `values`, and all that is computed from them.
static SetVector<Value> findDependents(SetVector<Value> values) {
  for (size_t next = 0; next < values.size(); ++next)
    for (Operation *user : values[next].getUsers())
      values.insert_range(user->getResults());
  return values;
}

bool kin::walksData(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return false;
  SetVector<Value> outer, inner;
  outer.insert(loop.getInductionVar());
  bool hasSerialPass = false;
  auto mayBeLarge = [&](Operation *each) {
    auto plain = dyn_cast<scf::ForOp>(each);
    if (!plain)
      return isa<linalg::LinalgOp, ReduceOp, scf::ParallelOp>(each) ||
             (isa<MapOp>(each) && !getSources(cast<MapOp>(each)).empty());
    inner.insert(plain.getInductionVar());
    hasSerialPass |= static_cast<bool>(findUnreduced(plain));
    return estimateCost(*plain.getBody()) >= kMinCost;
  };
  if (containsOpIf(*loop.getBody(), mayBeLarge))
    return false;
  outer = findDependents(outer);
  inner = findDependents(inner);
  return containsOpIf(*loop.getBody(), [&](Operation *each) {
    auto load = dyn_cast<memref::LoadOp>(each);
    return load && outer.contains(load) &&
           (hasSerialPass || !inner.contains(load));
  });
}

std::string kin::findReasonForOrder(Operation *loop) {
  hoistInvariants(loop);
  LoopTest test(loop);
  std::string reason = "its iterations collide";
  // The lowering reports a collision, wherever the loop runs.
  captureError(loop->getContext(), [&] {
    reason = Plan{nullptr}.analyze(loop, test).value_or(reason);
  });
  return reason;
}

namespace {
struct Parallelizer {
  LogicalResult visitInner(Operation *op);
  LogicalResult visit(Operation *loop);

  const HardwareNode &node;
  function_ref<bool(Operation *)> needsHost;
};
} // namespace

/// Keeps `loop` in order, with the reason for a warning to give.
static Operation *keepInOrder(Operation *loop, StringRef reason) {
  if (auto parallel = dyn_cast<scf::ParallelOp>(loop))
    loop = serialize(parallel);
  loop->setAttr(KinDialect::kDependenceAttrName,
                StringAttr::get(loop->getContext(), reason));
  return loop;
}

LogicalResult Parallelizer::visit(Operation *loop) {
  if (containsOpIf(*loop, needsHost))
    return visitInner(keepInOrder(loop, "it needs the host, as to allocate"));
  if (isa<scf::ParallelOp>(loop) && !isPrange(loop)) {
    if (loop->hasAttr(KinDialect::kSerialAttrName) && loop->getNumResults() > 0)
      keepInOrder(loop, "it is marked to run on one thread");
    return success();
  }

  hoistInvariants(loop);
  Emitter b(loop);
  scf::IfOp branch = duplicateInBranch(loop, b.boolean(true));
  Operation *fast = std::exchange(loop, &branch.elseBlock()->front());

  LoopTest test(branch);
  Plan plan{&node};
  FailureOr<std::string> reason = plan.analyze(fast, test);
  if (failed(reason))
    return failure();
  if (!reason->empty()) {
    replaceParentWith(*branch.elseBlock());
    loop = keepInOrder(loop, *reason);
    if (!walksData(loop))
      return visitInner(loop);
    loop->setAttr(KinDialect::kInOrderAttrName, b.getUnitAttr());
    return success();
  }
  if (test.empty()) {
    plan.makeParallel(fast);
    replaceParentWith(*branch.thenBlock());
    return success();
  }
  b.setInsertionPoint(branch);
  branch.getConditionMutable().assign(test.emit(b));
  plan.makeParallel(fast);
  // Without results, it stays a parallel loop, whose failure has an index.
  if (isPrange(loop) && loop->getNumResults() > 0)
    loop = serialize(cast<scf::ParallelOp>(loop));
  loop->removeAttr(KinDialect::kPrangeAttrName);
  loop->setAttr(KinDialect::kSerialAttrName, b.getUnitAttr());
  loop->setAttr(KinDialect::kSettledAttrName, b.getUnitAttr());
  return success();
}

LogicalResult Parallelizer::visitInner(Operation *op) {
  SmallVector<Operation *> loops;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (isa<linalg::LinalgOp>(inner) ||
        inner->hasAttr(KinDialect::kSettledAttrName))
      return WalkResult::skip();
    if (inner == op || !isa<scf::ForOp, scf::ParallelOp>(inner))
      return WalkResult::advance();
    loops.push_back(inner);
    return WalkResult::skip();
  });
  return success(llvm::all_of(
      loops, [&](Operation *loop) { return succeeded(visit(loop)); }));
}

LogicalResult kin::parallelizeLoops(func::FuncOp function,
                                    const HardwareNode &node,
                                    function_ref<bool(Operation *)> needsHost) {
  return Parallelizer{node, needsHost}.visitInner(function);
}
