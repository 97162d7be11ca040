//===- ScheduleLoops.cpp - The pass kin-schedule-loops --------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Analysis/LoopAccesses.h"
#include "Analysis/MayFail.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Corrections/Corrections.h"
#include "Transforms/Parallelize/Schedule.h"
#include "kin/Dialect/CPU/CPU.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-schedule-loops"

namespace mlir::kin {
#define GEN_PASS_DEF_SCHEDULELOOPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;
using cpu::CPUDialect;

STATISTIC(NumWithLanes, "Loops that got lanes");
STATISTIC(NumWithThreads, "Plain loops that got threads");

/// A loop with fewer trips leaves the threads to one within it.
static constexpr uint64_t kMinThreadedTrips = 8;

namespace {
/// The decisions for one loop. All are made before any is carried out.
struct Decision {
  Operation *loop;
  LaneChoice lanes;
  /// The cost of an iteration, if a plain loop gets threads.
  Value cost{};
};

struct Scheduler {
  void decide(Operation *loop, std::optional<Obstacle> noThreads,
              Operation *vectorized);
  std::optional<Obstacle> findThreadObstacle(Operation *loop);
  void say(Operation *loop, const Twine &yes, const Twine &no,
           const std::optional<Obstacle> &obstacle);
  void report(const Decision &decision,
              const std::optional<Obstacle> &noThreads);
  void apply(const Decision &decision);

  const HardwareNode &cpu;
  bool explain;
  AccessAnalysis analysis{};
  LaneChooser chooser{cpu, analysis};
  /// Outer loops come first.
  SmallVector<Decision> decisions{};
  /// The copies of one loop mostly have the same remarks.
  DenseSet<std::pair<Location, StringAttr>> said{};
};
} // namespace

/// The outermost loops within `op`.
static SmallVector<Operation *> getInnerLoops(Operation *op) {
  SmallVector<Operation *> loops;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (inner == op || !isOwnLoop(inner))
      return WalkResult::advance();
    loops.push_back(inner);
    return WalkResult::skip();
  });
  return loops;
}

std::optional<Obstacle> Scheduler::findThreadObstacle(Operation *op) {
  Location loc = op->getLoc();
  auto loop = dyn_cast<scf::ForOp>(op);
  if (op->hasAttr(CPUDialect::kDependenceAttrName) || isa<scf::WhileOp>(op) ||
      (loop && !op->hasAttr(CPUDialect::kIndependentAttrName) &&
       !op->hasAttr(CPUDialect::kPrivatizableAttrName)))
    return chooser.choose(op).obstacle;
  if (op->hasAttr(KinDialect::kSerialAttrName))
    return Obstacle{loc, "it is marked as serial"};
  if (!loop)
    return std::nullopt;
  if (Value variable = findUnreduced(loop))
    return isa<FloatType>(variable.getType())
               ? describeRecurrence(
                     loop, "each iteration needs a float from the one before, "
                           "and regrouping would change its bits")
               : describeRecurrence(loop);
  if (mayFail(*loop.getBody()) &&
      !LoopAccesses(loop, analysis).isFailureInvisible()) {
    loop.walk([&](CheckOp check) { loc = check.getLoc(); });
    return Obstacle{loc, "if it failed, later iterations would have written "
                         "to an array that outlives it"};
  }
  std::optional<uint64_t> trips = getConstantTrips(loop);
  if (trips && *trips < kMinThreadedTrips)
    return Obstacle{loc, "it has too few iterations"};
  return std::nullopt;
}

void Scheduler::say(Operation *loop, const Twine &yes, const Twine &no,
                    const std::optional<Obstacle> &obstacle) {
  std::string text =
      obstacle ? (no + ": " + obstacle->reason).str() : yes.str();
  if (!said.insert({loop->getLoc(), StringAttr::get(loop->getContext(), text)})
           .second)
    return;
  InFlightDiagnostic remark = emitRemark(loop->getLoc(), "the loop " + text);
  if (obstacle && obstacle->loc != loop->getLoc())
    remark.attachNote(obstacle->loc) << "the obstacle is here";
}

void Scheduler::report(const Decision &decision,
                       const std::optional<Obstacle> &noThreads) {
  Operation *loop = decision.loop;
  const LaneChoice &lanes = decision.lanes;
  constexpr StringLiteral kPurposes[] = {
      "", "", ", for the terms that it then combines in order",
      ", to skip the values that are no better"};
  say(loop,
      llvm::formatv("is vectorized: {0} lanes on {1}{2}", lanes.width,
                    cpu.getName(), kPurposes[lanes.kind]),
      "is not vectorized", lanes.obstacle);
  say(loop, "runs on threads when it is large", "stays on one thread",
      noThreads);

  SetVector<std::pair<Location, StringRef>> checks;
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto check = dyn_cast<CheckOp>(op))
      checks.insert({op->getLoc(), stringifyErrorCode(check.getCode())});
    return op != loop && isa<LoopLikeOpInterface>(op) ? WalkResult::skip()
                                                      : WalkResult::advance();
  });
  for (auto [loc, code] : checks)
    emitRemark(loc, "a check for " + code + " remains in the loop");
}

void Scheduler::decide(Operation *loop, std::optional<Obstacle> noThreads,
                       Operation *vectorized) {
  Decision decision = {loop, {}};
  if (vectorized)
    decision.lanes.obstacle = {loop->getLoc(), "an outer loop has the lanes"};
  else
    decision.lanes = chooser.choose(loop);
  // A `prange` loop shares the pool with any that is around it.
  std::optional<Obstacle> obstacle = noThreads;
  if (!noThreads || isa<scf::ParallelOp>(loop))
    obstacle = findThreadObstacle(loop);
  if (auto plain = dyn_cast<scf::ForOp>(loop); plain && !obstacle) {
    Emitter b(loop);
    decision.cost = chooser.emitCost(b, loop);
    std::optional<int64_t> cost = getConstantIntValue(decision.cost);
    std::optional<uint64_t> trips = getConstantTrips(plain);
    if (cost && trips &&
        *trips < static_cast<uint64_t>(kMinThreadedCost / *cost)) {
      obstacle = {loop->getLoc(), "it has too little work"};
      decision.cost = nullptr;
    }
  }
  if (explain)
    report(decision, obstacle);
  LLVM_DEBUG(llvm::dbgs() << loop->getLoc() << ": " << decision.lanes.width
                          << " lanes cost " << decision.lanes.cost
                          << ", against " << decision.lanes.scalarCost << "\n");
  decisions.push_back(decision);

  if (decision.lanes.kind != LaneChoice::Scalar)
    vectorized = loop;
  if (!noThreads && (!obstacle || vectorized))
    noThreads = {loop->getLoc(), obstacle ? "an outer loop has the lanes"
                                          : "an outer loop has the threads"};
  for (Operation *inner : getInnerLoops(loop)) {
    if (noThreads)
      noThreads->loc = inner->getLoc();
    decide(inner, noThreads, vectorized);
  }
}

void Scheduler::apply(const Decision &decision) {
  const LaneChoice &lanes = decision.lanes;
  NumWithLanes += lanes.kind != LaneChoice::Scalar;
  if (isa<scf::ParallelOp>(decision.loop))
    decision.loop->setAttr(
        CPUDialect::kLanesAttrName,
        Builder(decision.loop).getI64IntegerAttr(lanes.width));
  auto plain = dyn_cast<scf::ForOp>(decision.loop);
  if (!plain)
    return;
  SmallVector<scf::ForOp, 2> copies = {plain};
  if (decision.cost) {
    ++NumWithThreads;
    copies = emitBlocks(plain, decision.cost, lanes.width);
  }
  for (scf::ForOp copy : copies) {
    if (lanes.kind == LaneChoice::Across)
      emitAcross(copy, lanes);
    else if (lanes.kind == LaneChoice::Terms)
      Fission(copy).apply(lanes.width);
    else if (lanes.kind == LaneChoice::Skips)
      emitSkips(copy, lanes.width);
  }
}

static void eraseFindings(Operation *function) {
  function->walk([](Operation *op) {
    for (StringRef name :
         {CPUDialect::kIndependentAttrName, CPUDialect::kPrivatizableAttrName,
          CPUDialect::kPrivateAttrName, CPUDialect::kDependenceAttrName,
          KinDialect::kPrangeAttrName})
      op->removeDiscardableAttr(name);
  });
}

namespace {
struct ScheduleLoopsPass : kin::impl::ScheduleLoopsPassBase<ScheduleLoopsPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SetVector<Operation *> elementCode =
        findCallees(SymbolTable(module), isElementLoop);
    for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
      function.walk([](scf::ParallelOp loop) {
        if (isElementLoop(loop))
          interchange(loop);
      });
      Scheduler scheduler{hardware.getCPU(function), explain};
      for (Operation *loop : getInnerLoops(function))
        if (!elementCode.contains(function))
          scheduler.decide(loop, std::nullopt, nullptr);
      for (const Decision &decision : llvm::reverse(scheduler.decisions))
        scheduler.apply(decision);
      eraseFindings(function);
    }
    return success();
  }
};
} // namespace
