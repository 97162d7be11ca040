//===- LaneChoice.cpp - Which loop of a nest gets lanes -------------------===//

#include "Transforms/Parallelize/Schedule.h"

#include "Analysis/Cost.h"
#include "Analysis/LoopAccesses.h"
#include "Analysis/Reductions.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/TypeSizes.h"
#include "Corrections/Corrections.h"
#include "Transforms/Parallelize/Independence.h"
#include "Transforms/Simplify/ScalarBody.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;
using cpu::CPUDialect;

// Costs are in issue slots, of which a cycle has about four.

/// The trips of a loop whose bounds only the run can tell.
static constexpr double kAssumedTrips = 48, kWindowTrips = 16;
static constexpr double kCallCost = 200;
/// A trip that adds to a float takes at least the latency of that addition.
static constexpr double kRecurrenceCost = 12;
/// Part of a mispredicted branch.
static constexpr double kBranchCost = 5;
/// Half of the slots can take vector instructions.
static constexpr double kVectorOpCost = 2;
/// For each lane.
static constexpr double kGatherCost = 4, kScatterCost = 8;
/// Lanes that leave a loop at different trips wait for the last.
static constexpr double kDivergenceFactor = 1.6;
/// What LLVM's vectorizer gains on a simple reduction.
static constexpr double kReductionGain = 4;
/// The part of a search for a maximum that still runs in order.
static constexpr double kUnskippedShare = 0.4;
/// The model is rough, so lanes must promise a clear gain.
static constexpr double kMinGain = 1.2;
/// Each lane that walks a row of its own takes a way of the cache.
static constexpr int64_t kMaxRowLanes = 8;
static constexpr int64_t kMaxCost = int64_t{1} << 30;

static bool isLoop(Operation *op) {
  return isa<scf::ForOp, scf::ParallelOp, scf::WhileOp>(op);
}

static double getTrips(Operation *loop) {
  auto plain = dyn_cast<scf::ForOp>(loop);
  std::optional<uint64_t> trips =
      plain ? getConstantTrips(plain) : std::nullopt;
  if (trips)
    return static_cast<double>(*trips);
  // Both ends of a window, or of a tile, move with the loop around it.
  auto outer = loop->getParentOfType<LoopLikeOpInterface>();
  auto moves = [&](Value bound) {
    return !isDefinedOutside(bound, outer) &&
           !bound.getDefiningOp<memref::LoadOp>();
  };
  return plain && outer && moves(plain.getLowerBound()) &&
                 moves(plain.getUpperBound())
             ? kWindowTrips
             : kAssumedTrips;
}

static double getOpCost(Operation *op) {
  if (isa<arith::IndexCastOp, arith::BitcastOp>(op))
    return 0;
  return std::min(static_cast<double>(estimateCost(op)), kCallCost);
}

/// The longest chain of float ops from `variable` to its next value.
static double getChainLatency(scf::ForOp loop, BlockArgument variable) {
  DenseMap<Value, double> ready = {{variable, 0}};
  for (Operation &op : loop.getBody()->without_terminator()) {
    std::optional<double> start;
    for (Value operand : op.getOperands())
      if (auto found = ready.find(operand); found != ready.end())
        start = std::max(start.value_or(0), found->second);
    if (!start)
      continue;
    bool isSlow = isa<arith::AddFOp, arith::DivFOp, arith::MulFOp,
                      arith::SubFOp, math::FmaOp>(op);
    for (Value result : op.getResults())
      ready[result] = *start + (isSlow ? kRecurrenceCost : 0);
  }
  return ready.lookup(loop.getTiedLoopYieldedValue(variable)->get());
}

/// The least that a trip of `loop` can cost.
static double getLatency(Operation *loop) {
  if (isa<scf::ParallelOp>(loop) ||
      llvm::none_of(loop->getResultTypes(),
                    llvm::IsaPred<FloatType, ComplexType>))
    return 0;
  double latency = kRecurrenceCost;
  if (auto plain = dyn_cast<scf::ForOp>(loop))
    for (BlockArgument variable : plain.getRegionIterArgs())
      if (isa<FloatType>(variable.getType()))
        latency = std::max(latency, getChainLatency(plain, variable));
  return latency;
}

/// The side of `op` that nearly always runs, if it guards a fast copy.
static Block *getFastSide(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || !branch.elseBlock())
    return nullptr;
  // Folding may have swapped the two.
  auto isSlow = [](Block *side) {
    Operation *last = side->getTerminator()->getPrevNode();
    return last && last->hasAttr(KinDialect::kSettledAttrName);
  };
  if (isSlow(branch.elseBlock()))
    return branch.thenBlock();
  return isSlow(branch.thenBlock()) ? branch.elseBlock() : nullptr;
}

//===----------------------------------------------------------------------===//
// The cost of lanes
//===----------------------------------------------------------------------===//

namespace {
/// Estimates one run of a plan's body.
struct VectorCost {
  double get(Block &block);
  double get(Operation *op);
  double getAccessCost(Operation *op);
  bool isContiguous(Operation *op) const;

  const VectorPlan &plan;
  const HardwareNode &cpu;
  int64_t width;
  const Uniformity &uniformity = plan.getUniformity();
  /// Whether an inner loop gathers or scatters.
  bool walksRows = false;
};
} // namespace

bool VectorCost::isContiguous(Operation *op) const {
  MemRefType type = getAccessedMemRef(op).getType();
  ValueRange indices = getAccessIndices(op);
  auto differs = [&](Value index) { return !uniformity.isUniform(index); };
  if (llvm::count_if(indices, differs) != 1)
    return false;
  size_t dim = llvm::find_if(indices, differs) - indices.begin();
  int64_t stride = type.getStridesAndOffset().first[dim];
  bool isLast = dim + 1 == indices.size();
  if (stride != 1 && !(isLast && ShapedType::isDynamic(stride)))
    return false;
  if (uniformity.get(indices[dim]) == Variation::Varying)
    return isLast && uniformity.isNearlyLinear(indices[dim]);
  std::optional<Polynomial> slope =
      expandPolynomial(indices[dim]).getSlope(plan.getBody().getArgument(0));
  return slope && (*slope == 1 || *slope == 2);
}

double VectorCost::getAccessCost(Operation *op) {
  Value array = getAccessedMemRef(op);
  int64_t bytes = getElementBytes(getElementTypeOrSelf(array)).value_or(8);
  double registers = std::max(
      static_cast<double>(width * bytes * 8) / cpu.getVectorBits(), 1.0);
  bool isUniform = llvm::all_of(getAccessIndices(op), [&](Value index) {
    return uniformity.isUniform(index);
  });
  if (isUniform && !Uniformity::isPrivate(array))
    return kVectorOpCost;
  if (isUniform || isContiguous(op))
    return registers * kVectorOpCost * (isa<memref::StoreOp>(op) ? 2 : 1);
  if (plan.getInterleaveGroups().lookup(op))
    return registers * kVectorOpCost * 4;
  walksRows |= op->getParentOfType<LoopLikeOpInterface>() != nullptr;
  return static_cast<double>(width) *
         (isa<memref::StoreOp>(op) ? kScatterCost : kGatherCost);
}

double VectorCost::get(Operation *op) {
  if (getAccessedMemRef(op))
    return getAccessCost(op);
  if (Block *fast = getFastSide(op); fast && !uniformity.isDivergent(op))
    return get(*fast);
  if (op->getNumRegions() > 0) {
    double cost = kVectorOpCost;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        cost += get(block);
    if (!isLoop(op))
      return cost;
    return std::max(cost, getLatency(op)) * getTrips(op) *
           (uniformity.isDivergent(op) ? kDivergenceFactor : 1);
  }

  int64_t bits = 0;
  for (Value value : concatValues(op->getOperands(), op->getResults()))
    if (uniformity.get(value) == Variation::Varying)
      bits = std::max(bits, 8 * getElementBytes(value.getType()).value_or(8));
  if (bits == 0)
    return getOpCost(op);
  double registers =
      std::max(static_cast<double>(width * bits) / cpu.getVectorBits(), 1.0);
  double own = getOpCost(op);
  if (isa<CheckOp>(op))
    return 4 * kVectorOpCost;
  // A divider is no wider than two lanes, and integers go through floats.
  if (own > 1 && own < kCallCost / 4)
    return own * static_cast<double>(width) *
           (isa<FloatType>(op->getResultTypes().front()) ? 0.25 : 0.6);
  return own * registers * (own > 1 ? 1.5 : kVectorOpCost);
}

double VectorCost::get(Block &block) {
  double cost = 0;
  for (Operation &op : block.without_terminator())
    cost += get(&op);
  return cost;
}

/// A loop with little to do gains nothing from more than one vector of its
/// widest elements, and would leave more iterations for scalar code.
static int64_t chooseWidth(const VectorPlan &plan, const HardwareNode &cpu,
                           Operation *loop, double scalarCost) {
  std::optional<int64_t> trips;
  if (auto plain = dyn_cast<scf::ForOp>(loop); plain && getConstantTrips(plain))
    trips = std::min<uint64_t>(*getConstantTrips(plain), INT64_MAX);
  int64_t width = plan.chooseWidth(cpu, trips);
  VectorCost cost{plan, cpu, width};
  cost.get(plan.getBody());
  if (cost.walksRows)
    return std::min(width, kMaxRowLanes);
  if (scalarCost >= kCallCost / 4)
    return width;
  int64_t widest = 2;
  plan.getBody().walk([&](Operation *op) {
    if (auto array = getAccessedMemRef(op))
      widest = std::max(
          widest,
          getElementBytes(array.getType().getElementType()).value_or(8));
  });
  return std::min(width, std::max<int64_t>(kCacheLineBytes / widest, 4));
}

//===----------------------------------------------------------------------===//
// The choice
//===----------------------------------------------------------------------===//

double LaneChooser::getScalarCost(Block &block, const Fission *only) {
  double cost = 0;
  for (Operation &op : block.without_terminator()) {
    if (only && !only->isSerial(&op) && !only->isMixed(&op))
      continue;
    if (isLoop(&op)) {
      cost += choose(&op).cost * getTrips(&op);
    } else if (Block *fast = getFastSide(&op)) {
      cost += getScalarCost(*fast);
    } else if (op.getNumRegions() > 0) {
      cost += kBranchCost;
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          cost += getScalarCost(inner,
                                only && only->isMixed(&op) ? only : nullptr) /
                  2;
    } else {
      cost += getOpCost(&op);
    }
  }
  return cost;
}

/// A check that fails stops its own lane and the later ones, but cannot take
/// back what they have stored. Returns a check that follows a store.
static Operation *findLateCheck(Operation *loop, const LoopAccesses &accesses) {
  DenseSet<Operation *> stores;
  for (Value array : accesses.written)
    for (const ArrayAccess &access : accesses.arrays.find(array)->second)
      if (access.writes && !findAllocation(array))
        stores.insert(access.op);
  auto isStore = [&](Operation *op) { return stores.contains(op); };
  bool hasStored = false;
  Operation *late = nullptr;
  loop->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    hasStored |= isLoop(op) ? containsOpIf(*op, isStore) : isStore(op);
    if (hasStored && isa<CheckOp>(op) && !late)
      late = op;
  });
  return late;
}

std::optional<Obstacle> LaneChooser::findObstacle(scf::ForOp loop) {
  if (auto why = loop->getAttrOfType<NameLoc>(CPUDialect::kDependenceAttrName))
    return Obstacle{why.getChildLoc(), why.getName().str()};
  if (loop->hasAttr(CPUDialect::kPrivatizableAttrName))
    return Obstacle{loop.getLoc(), "its iterations share an array"};
  if (!loop->hasAttr(CPUDialect::kIndependentAttrName))
    return Obstacle{loop.getLoc(), "it is too large to analyze, or holds "
                                   "parallel work of its own"};
  if (Operation *check = findLateCheck(loop, LoopAccesses(loop, analysis)))
    return Obstacle{check->getLoc(), "a check may fail after a store"};
  return std::nullopt;
}

/// Whether the terms may run ahead of the serial part, for all a failure shows.
static bool mayRunAhead(scf::ForOp loop, const Fission &fission,
                        AccessAnalysis &analysis) {
  bool termsFail = false, restFails = false;
  loop.walk([&](CheckOp check) {
    Operation *op = check;
    while (op != loop && !fission.isSerial(op))
      op = op->getParentOp();
    (op == loop ? termsFail : restFails) = true;
  });
  return llvm::all_of(
             fission.getPassed(),
             [](Value value) { return isLaneType(value.getType()); }) &&
         ((!termsFail && !restFails) ||
          (termsFail != restFails &&
           LoopAccesses(loop, analysis).isFailureInvisible()));
}

/// Whether LLVM's own vectorizer will take `loop`.
static bool isSimpleReduction(scf::ForOp loop) {
  return loop.getNumResults() > 0 && !findUnreduced(loop) &&
         llvm::all_of(*loop.getBody(), [](Operation &op) {
           return !isa<CheckOp>(op) && !isLoop(&op) &&
                  getOpCost(&op) < kCallCost / 4;
         });
}

Obstacle kin::describeRecurrence(scf::ForOp loop, StringRef reason) {
  for (Value variable : loop.getRegionIterArgs())
    if (auto why = dyn_cast<NameLoc>(variable.getLoc());
        why && why.getName() == kFlowDependence)
      return {why.getChildLoc(), kFlowDependence.str()};
  return {loop.getLoc(), reason.str()};
}

static LaneChoice chooseSkips(scf::ForOp loop, const HardwareNode &cpu,
                              LaneChoice scalar) {
  Builder types(loop);
  SmallVector<Type> leading = {types.getIndexType(),
                               MemRefType::get({}, types.getI1Type())};
  llvm::append_range(leading, loop.getResultTypes());
  ScalarBody body(loop.getLoc(), leading, getCapturedValues(loop.getRegion()),
                  [&](Emitter &b, ValueRange arguments, IRMapping &mapping) {
                    emitProbe(b, loop, arguments[0], arguments.drop_front(2),
                              arguments[1], mapping);
                    return Values();
                  });
  VectorPlan plan(body.getBlock(), Variation::Linear, /*mustGain=*/false);
  if ((scalar.obstacle = plan.getObstacle()))
    return scalar;
  int64_t width = plan.chooseWidth(cpu, std::nullopt);
  double cost = (VectorCost{plan, cpu, width}.get(plan.getBody()) /
                 static_cast<double>(width)) +
                (scalar.cost * kUnskippedShare);
  if (cost * kMinGain < scalar.cost && getTrips(loop) >= kAssumedTrips)
    return {LaneChoice::Skips, width, cost, scalar.cost};
  scalar.obstacle = describeRecurrence(loop);
  return scalar;
}

LaneChoice LaneChooser::decide(Operation *loop) {
  LaneChoice scalar;
  for (Region &region : loop->getRegions())
    scalar.cost += getScalarCost(region.front());
  scalar.cost = scalar.scalarCost = std::max(scalar.cost + 1, getLatency(loop));
  auto stayScalar = [&](const Obstacle &obstacle) {
    scalar.obstacle = obstacle;
    return scalar;
  };
  if (isa<scf::WhileOp>(loop))
    return stayScalar(
        {loop->getLoc(), "its trips are not known when it starts"});
  auto plain = dyn_cast<scf::ForOp>(loop);
  if (plain) {
    scalar.obstacle = findObstacle(plain);
  } else if (auto why = loop->getAttrOfType<NameLoc>(
                 CPUDialect::kDependenceAttrName)) {
    scalar.obstacle = {why.getChildLoc(), why.getName().str()};
  }
  if (scalar.obstacle || isElementLoop(loop) ||
      loop->hasAttr(KinDialect::kSettledAttrName))
    return scalar;

  std::optional<Fission> fission;
  if (plain && plain.getNumResults() > 0) {
    fission.emplace(plain);
    if (isSimpleReduction(plain)) {
      scalar.cost = scalar.scalarCost =
          (getScalarCost(*plain.getBody()) + 1) / kReductionGain;
      return stayScalar(
          {loop->getLoc(), "it is a simple reduction, which is left to LLVM"});
    }
    if (isSelection(plain))
      return chooseSkips(plain, cpu, scalar);
    if (!mayRunAhead(plain, *fission, analysis))
      return stayScalar(describeRecurrence(plain));
  }
  SmallVector<Type> leading = {IndexType::get(loop->getContext())};
  for (Value term : fission ? fission->getPassed() : ArrayRef<Value>())
    leading.push_back(MemRefType::get(ShapedType::kDynamic, term.getType()));
  ScalarBody body(
      loop->getLoc(), leading, getCapturedValues(loop->getRegions()),
      [&](Emitter &b, ValueRange arguments, IRMapping &mapping) {
        Value counter = arguments.front();
        if (!fission)
          return b.cloneBlock(loop->getRegion(0).front(), counter, mapping);
        fission->emitTerms(b, counter, mapping, [&](size_t number, Value term) {
          memref::StoreOp::create(b, term, arguments[1 + number], counter);
        });
        return Values();
      });
  VectorPlan plan(body.getBlock(), Variation::Linear, /*mustGain=*/false);
  if ((scalar.obstacle = plan.getObstacle()))
    return scalar;

  LaneChoice lanes = {fission ? LaneChoice::Terms : LaneChoice::Across,
                      chooseWidth(plan, cpu, loop, scalar.cost), 0,
                      scalar.cost};
  auto width = static_cast<double>(lanes.width);
  VectorCost vector{plan, cpu, lanes.width};
  double step = plain && !isOneInteger(plain.getStep()) ? 2 : 1;
  lanes.cost = (vector.get(plan.getBody()) * step + 1) /
               std::clamp(getTrips(loop), 1.0, width);
  if (fission)
    lanes.cost += std::max(getScalarCost(*plain.getBody(), &*fission) +
                               static_cast<double>(fission->getPassed().size()),
                           getLatency(loop));
  if (lanes.cost * kMinGain < scalar.cost)
    return lanes;
  if (fission)
    return stayScalar(describeRecurrence(plain));
  bool hasInnerLanes = containsOpIf(loop->getRegion(0), [&](Operation *op) {
    return isLoop(op) && choose(op).kind != LaneChoice::Scalar;
  });
  return stayScalar(
      {loop->getLoc(), hasInnerLanes ? "lanes pay better in an inner loop"
                                     : "lanes would mostly gather, or wait"});
}

LaneChoice LaneChooser::choose(Operation *loop) {
  if (!choices.contains(loop)) {
    LaneChoice choice = decide(loop);
    choices[loop] = std::move(choice);
  }
  return choices.at(loop);
}

//===----------------------------------------------------------------------===//
// Costs at run time
//===----------------------------------------------------------------------===//

Value LaneChooser::emitCost(Emitter &b, Operation *loop, Operation *root) {
  LaneChoice choice = choose(loop);
  // The estimate has assumed trips for the inner loops. Replace them.
  double fixed = choice.scalarCost;
  Value varying = b.index(0);
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == loop || !isLoop(op))
      return WalkResult::advance();
    auto inner = dyn_cast<scf::ForOp>(op);
    if (!inner || op->hasAttr(KinDialect::kSettledAttrName) ||
        !inner.getInductionVar().getType().isIndex())
      return WalkResult::skip();
    Value trips = b.index(static_cast<int64_t>(
        std::min(getTrips(op), static_cast<double>(kMaxCost))));
    if (llvm::all_of(op->getOperands().take_front(3), [&](Value bound) {
          return isDefinedOutside(bound, root);
        }))
      trips = b.min(countTrips(b, inner), b.index(kMaxCost));
    fixed -= choose(op).cost * getTrips(op);
    Value all = b.mul(trips, emitCost(b, op, root));
    varying = b.min(b.add(all, varying), b.index(kMaxCost));
    return WalkResult::skip();
  });
  auto toInteger = [](double number) {
    return static_cast<int64_t>(
        std::clamp(number, 1.0, static_cast<double>(kMaxCost)));
  };
  Value total = b.add(varying, b.index(toInteger(fixed)));
  total = b.div(total, b.index(toInteger(choice.scalarCost / choice.cost)));
  return b.max(total, b.index(1));
}

Value LaneChooser::emitCost(Emitter &b, Operation *loop) {
  return emitCost(b, loop, loop);
}
