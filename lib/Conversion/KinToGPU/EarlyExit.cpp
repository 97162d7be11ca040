//===- EarlyExit.cpp - Skips the code after a failure ---------------------===//
//
// A failed item cannot compute the conditions that lead to later barriers, and
// its group cannot use what it never wrote. So between a check and the next
// barrier, or the next control flow that holds one, the items agree on whether
// any has failed. From there they all go on, or all skip their work:
//
//   check(ok); a()        if ok: a()
//   barrier()        ->   else: flag = True       # in group memory
//   b()                   barrier()
//                         if not flag: b()
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/DeviceFailures.h"

#include "Codegen/HostCode.h"
#include "Conversion/KinToGPU/GroupMemory.h"
#include "Corrections/Corrections.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-gpu"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumAgreements, "Barriers at which a group learns of a failure");

static Value loadStatus(Emitter &b, Value state) {
  return memref::LoadOp::create(b, state, b.index(0));
}

static Value emitHasStopped(Emitter &b, Value state) {
  return b.compare(Emitter::Predicate::ne, loadStatus(b, state), 0);
}

//===----------------------------------------------------------------------===//
// Leaving a region
//===----------------------------------------------------------------------===//

/// Turns the `scf` around `points` into `cf`, up to `region`.
static LogicalResult lowerParentsToBranches(ArrayRef<Operation *> points,
                                            Region &region) {
  DenseSet<Operation *> around;
  for (Operation *point : points) {
    for (Operation *op = point; op->getParentRegion() != &region;) {
      op = op->getParentOp();
      if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
               scf::ExecuteRegionOp>(op))
        return emitError(point->getLoc(), "cannot lower a check inside '")
               << op->getName() << "' for a device";
      around.insert(op);
    }
  }
  if (around.empty())
    return success();
  return lowerToBranches(region.getParentOp(),
                         [&](Operation *op) { return around.contains(op); });
}

/// Ends the emitter's block here, with a branch to `exit` if `hasStopped`.
static void branchIf(Emitter &b, Value hasStopped, Block *exit) {
  Block *before = b.getInsertionBlock();
  Block *after = before->splitBlock(b.getInsertionPoint());
  b.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(b, hasStopped, exit, after);
}

/// Leaves `region` through a new `Terminator` after each exit that is taken.
/// Returns the block of that terminator.
template <typename Terminator>
static FailureOr<Block *> addExit(Region &region, TypeRange results,
                                  Value state, const Exits &exits) {
  SmallVector<Operation *> points;
  region.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!exits.contains(op))
      return WalkResult::advance();
    points.push_back(op);
    return WalkResult::skip();
  });
  if (failed(lowerParentsToBranches(points, region)))
    return failure();

  Emitter b(region.getLoc(), region.getContext());
  Block *exit = b.createBlock(&region, region.end());
  Terminator::create(
      b, llvm::map_to_vector(results, [&](Type type) { return b.zero(type); }));
  for (Operation *point : points) {
    b.setLoc(point->getLoc());
    b.setInsertionPointAfter(point);
    branchIf(b,
             exits.at(point) == Exit::IfTaken
                 ? cast<scf::IfOp>(point).getCondition()
                 : emitHasStopped(b, state),
             exit);
  }
  return exit;
}

LogicalResult kin::returnOnFailure(func::FuncOp function, Value state,
                                   const Exits &exits) {
  return addExit<func::ReturnOp>(function.getBody(), function.getResultTypes(),
                                 state, exits);
}

//===----------------------------------------------------------------------===//
// Stopping a group
//===----------------------------------------------------------------------===//

namespace {
struct GroupStopper {
  /// Guards the ops of `block`, which all the items of a group enter together.
  /// `mayDisagree` says if one may have failed since they last agreed.
  LogicalResult guardBlock(Block &block, bool mayDisagree);
  void emitAgreement(Operation *before);
  LogicalResult guardOps(ArrayRef<Operation *> ops, Operation *end);

  gpu::GPUFuncOp kernel;
  Value state;
  Exits exits;
  /// Two flags in group memory, and which one this item uses next. They take
  /// turns, so that none is written while a slower item may still read it.
  Value flags{}, turn{};
};
} // namespace

/// A barrier, after which either every item of the group runs or none does.
void GroupStopper::emitAgreement(Operation *before) {
  ++NumAgreements;
  LLVM_DEBUG(llvm::dbgs() << "the group agrees before " << before->getName()
                          << "\n");
  Emitter b(before);
  Type flag = b.getI32Type();
  if (!flags) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(state);
    flags = kernel.addWorkgroupAttribution(getGroupArrayType(flag, 2),
                                           kernel.getLoc());
    turn = memref::AllocaOp::create(b, MemRefType::get({}, b.getIndexType()));
    memref::StoreOp::create(b, b.index(0), turn);
    Value clear = b.zero(flag);
    for (int64_t position : {0, 1})
      memref::StoreOp::create(b, clear, flags, b.index(position));
    gpu::BarrierOp::create(b);
  }
  Value position = memref::LoadOp::create(b, turn);
  memref::StoreOp::create(b, b.sub(b.index(1), position), turn);
  Value status = loadStatus(b, state), isRunning = b.equal(status, 0);
  b.ifThen(b.negate(isRunning), [&] {
    memref::StoreOp::create(b, b.integer(flag, -1), flags, position);
  });
  gpu::BarrierOp::create(b);
  // Only the flag decides, so that a branch on the status is plainly uniform.
  Value goesOn = b.equal(memref::LoadOp::create(b, flags, position), 0);
  Value stopped = b.select(isRunning, b.integer(status.getType(), -1), status);
  Value agreed = b.select(goesOn, b.zero(status.getType()), stopped);
  memref::StoreOp::create(b, agreed, state, b.index(0));
}

/// Whether `op` is safe whatever the checks before it have found. Upstream
/// marks some divisions pure, although they can trap.
static bool isSafeAfterFailure(Operation *op) {
  return isPure(op) && op->getNumRegions() == 0 &&
         !isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
              math::IPowIOp>(op);
}

/// Moves `ops`, which come before `end`, into a region that only a running item
/// enters, and that it leaves when it fails.
LogicalResult GroupStopper::guardOps(ArrayRef<Operation *> ops,
                                     Operation *end) {
  // What can do no harm stays outside, so that it need not be yielded.
  SetVector<Operation *> guarded;
  auto isGuarded = [&](Value value) {
    return guarded.contains(value.getDefiningOp());
  };
  for (Operation *op : ops)
    if (!isa<memref::AllocaOp>(op) &&
        (!isSafeAfterFailure(op) || llvm::any_of(op->getOperands(), isGuarded)))
      guarded.insert(op);
  if (guarded.empty())
    return success();

  Block *block = end->getBlock();
  auto isOutside = [&](OpOperand &use) {
    return !guarded.contains(block->findAncestorOpInBlock(*use.getOwner()));
  };
  Values escaping;
  for (Operation *op : guarded)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUses(), isOutside))
        escaping.push_back(result);

  Emitter b(guarded.front()->getLoc(), end);
  auto region =
      scf::ExecuteRegionOp::create(b, TypeRange(ValueRange(escaping)));
  for (auto [inner, outer] : llvm::zip_equal(escaping, region.getResults()))
    inner.replaceUsesWithIf(outer, isOutside);
  Block *entry = b.createBlock(&region.getRegion());
  auto yield = scf::YieldOp::create(b, escaping);
  for (Operation *op : guarded)
    op->moveBefore(yield);

  FailureOr<Block *> exit = addExit<scf::YieldOp>(
      region.getRegion(), region.getResultTypes(), state, exits);
  if (failed(exit))
    return failure();
  b.setInsertionPointToStart(entry);
  branchIf(b, emitHasStopped(b, state), *exit);
  return success();
}

LogicalResult GroupStopper::guardBlock(Block &block, bool mayDisagree) {
  SmallVector<Operation *> pending;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(block.without_terminator()))) {
    bool isCollective = containsOp<gpu::BarrierOp, gpu::ShuffleOp>(*op);
    bool mayFail = containsOpIf(
        *op, [&](Operation *inner) { return exits.contains(inner); });
    if (isCollective && std::exchange(mayDisagree, false)) {
      if (failed(guardOps(std::exchange(pending, {}), op)))
        return failure();
      emitAgreement(op);
      if (isa<gpu::BarrierOp>(op)) {
        op->erase();
        continue;
      }
    }
    if (isCollective && mayFail) {
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          if (failed(guardBlock(inner, isa<scf::ForOp, scf::WhileOp>(op))))
            return failure();
      exits[op] = Exit::ReadStatus;
    }
    mayDisagree |= mayFail;
    pending.push_back(op);
  }

  Operation *terminator = block.getTerminator();
  if (failed(guardOps(pending, terminator)))
    return failure();
  if (auto condition = dyn_cast<scf::ConditionOp>(terminator)) {
    if (mayDisagree)
      emitAgreement(terminator);
    Emitter b(terminator);
    condition.getConditionMutable().assign(b.select(
        emitHasStopped(b, state), b.boolean(false), condition.getCondition()));
  }
  return success();
}

LogicalResult kin::stopOnFailure(gpu::GPUFuncOp kernel, Value state,
                                 Exits exits) {
  return GroupStopper{kernel, state, std::move(exits)}.guardBlock(
      kernel.front(), /*mayDisagree=*/false);
}
