//===- Offload.cpp - The pass kin-offload ---------------------------------===//
//
// For each site in the host's code, offload asks the resolver what the site
// would call with `on target`. It moves if that is worthwhile, and if all the
// code beneath it can run there. The pass only writes the `on`; resolve does
// the rest:
//
//   %y = math.sin %x        ==>   %y = kin.dispatch "math.sin"(%x) on dpu
//   scf.parallel ... {}     ==>   scf.parallel ... {} {kin.hardware = dpu}
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/Passes.h"

#include "Dialect/Assignment.h"
#include "Dispatch/Devices.h"
#include "Dispatch/Spellings.h"
#include "Transforms/Dispatch/Offload.h"
#include "kin/Backend/GPUBackend.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/Statistic.h"

#include <mutex>

namespace mlir::kin {
#define GEN_PASS_DEF_OFFLOADPASS
#include "kin/Transforms/Passes.h.inc"
} // namespace mlir::kin

#define DEBUG_TYPE "kin-offload"
STATISTIC(NumMoved, "Sites moved to the target");
STATISTIC(NumStayed, "Sites left on the host");

using namespace mlir;
using namespace mlir::kin;

/// In `ops`, it names no op, and so keeps every linalg op and loop on the host.
static constexpr StringLiteral kNoOps = "none";

/// The ops with regions that `ops` may name.
static constexpr StringLiteral kRegionOps[] = {
    "affine.for",    "affine.parallel", "linalg.generic", "linalg.map",
    "linalg.reduce", "scf.for",         "scf.forall",     "scf.parallel"};

/// The reasons that the warning of an idle offload gives.
static constexpr size_t kMaxReasonsShown = 3;

namespace {
/// What the offload of one module has come to.
struct Tally {
  /// Whether any site is on the target now.
  bool isUsed = false;
  /// Why the first few stayed.
  SmallVector<Report, 0> stays;
};

/// What a site would be on the target.
struct Attempt {
  Edge edge;
  /// Those of the sites in it, if it is a region.
  SmallVector<Edge, 0> nested;
};

struct Offloader {
  void run();
  bool runsOnHost(const Instance &instance);
  bool isMovable(const Edge &edge);
  bool isAllowed(Operation *op) const {
    return ops.empty() || llvm::is_contained(ops, op->getName().getStringRef());
  }
  std::optional<Report> findReasonNotToTry(Instance &from, const Edge &edge);
  std::optional<Report> checkArrays(Operation *op, TypeRange types);
  std::optional<Report> checkRegion(Instance &from, size_t number,
                                    Attempt &attempt);
  std::optional<Report> checkCall(Instance &from, const Site &site,
                                  const Edge &moved);
  std::optional<Report> findReasonToStay(Instance &from, size_t number,
                                         Attempt &attempt);
  Report describeDecision(const Edge &edge, const Edge &moved,
                          const std::optional<Report> &reason);
  size_t decideSite(Instance &from, size_t number);
  void reach(const Instance &from, const Edge &edge);

  InstanceGraph &graph;
  const HardwareNode &target;
  ArrayRef<std::string> ops;
  bool inherited;
  bool explain;
  Tally &tally;
  Obstacles obstacles{graph};
  SmallVector<Move> moves{};
  SetVector<Instance *> reached{};
  /// What the iterations of the host's parallel work call.
  DenseSet<const Instance *> perItem{};
};
} // namespace

static bool isOnDevice(Type type) {
  auto array = dyn_cast<BaseMemRefType>(type);
  return array && array.getMemorySpace();
}

/// Whether `op` works on whole arrays, and so is worth moving by itself.
static bool isArrayOp(Operation *op) {
  return isPlaceable(op) ||
         llvm::is_contained({"linalg", "tosa"},
                            op->getName().getDialectNamespace());
}

static bool isPlainLoop(Operation *op) {
  return isa<affine::AffineForOp, scf::ForOp>(op);
}

static bool isInParallelLoop(Operation *op) {
  for (op = op->getParentOp(); op; op = op->getParentOp())
    if (!isPlainLoop(op) && (isPlaceable(op) || isa<scf::ForallOp>(op)) &&
        !op->hasAttr(KinDialect::kDependenceAttrName))
      return true;
  return false;
}

bool Offloader::runsOnHost(const Instance &instance) {
  Selector &selector = graph.getSelector();
  return instance.hardware && instance.hardware != &target &&
         !instance.guarded &&
         selector.isWithin(*instance.hardware, graph.getHardware());
}

bool Offloader::isMovable(const Edge &edge) {
  if (!edge.site || edge.needsNoSearch || isa<SpecializeOp>(edge.site->op))
    return false;
  Operation *op = edge.site->op;
  // It goes where the region around it does.
  if (!graph.getSelector().isWithin(*edge.caller, graph.getHardware()))
    return false;
  if (edge.site->kind == Site::Kind::Region)
    return !isPlainLoop(op) || op->hasAttr(KinDialect::kIndependentAttrName) ||
           op->hasAttr(KinDialect::kDependenceAttrName);
  if (edge.site->kind == Site::Kind::Call)
    return graph.getSelector().hasCandidates(edge.site->callee);
  return edge.site->kind != Site::Kind::Reference;
}

/// What keeps a site where it is, whatever the target has.
std::optional<Report> Offloader::findReasonNotToTry(Instance &from,
                                                    const Edge &edge) {
  Operation *op = edge.site->op;
  auto stay = [&](const auto &...parts) {
    return Report(op->getLoc(), parts...);
  };
  if (llvm::any_of(op->getOperandTypes(), isOnDevice) ||
      llvm::any_of(op->getResultTypes(), isOnDevice))
    return stay("one of its arrays is already on a device");
  if (edge.isPlaced)
    return stay("its hardware is named explicitly");
  if (edge.isNext)
    return stay("'next' continues its caller's search");
  if (op->hasAttr(KinDialect::kStaysAttrName))
    return stay("it is marked to stay");
  // With an `on`, an intrinsic's op would no longer mean itself.
  bool isLiteral = edge.site->kind == Site::Kind::Region
                       ? op->hasAttr(KinDialect::kLiteralAttrName) ||
                             from.body->hasAttr(KinDialect::kLiteralAttrName) ||
                             isa<IntrinsicOp>(from.body)
                       : edge.isLiteral;
  if (isLiteral && (!edge.site->isArraySite() || isa<IntrinsicOp>(from.body)))
    return stay("it is never dispatched");

  if (isArrayOp(op) || isAssignment(op)) {
    if (!isAllowed(op))
      return stay("'ops' does not name it");
    if (from.body->hasAttr(KinDialect::kStaysAttrName))
      return stay("its function is marked to stay");
    if (op->hasAttr(KinDialect::kSerialAttrName))
      return stay("it is marked to run on one thread");
    if (auto why =
            op->getAttrOfType<StringAttr>(KinDialect::kDependenceAttrName))
      return stay(why.getValue());
  } else if (edge.site->kind == Site::Kind::PlainOp &&
             (ops.empty() || !isAllowed(op))) {
    return stay("it is a plain op that 'ops' does not name");
  }
  if (isAssignment(op) && (perItem.contains(&from) || isInParallelLoop(op)))
    return stay("it is part of parallel work that stays");
  if (target.getBackend().empty() && target.getDriver().empty())
    return stay(target.getName(), " has no back end");
  return std::nullopt;
}

/// Why arrays of `types` cannot go to the target and back.
std::optional<Report> Offloader::checkArrays(Operation *op, TypeRange types) {
  if (lookupDriver(op->getContext(), target).empty())
    return std::nullopt;
  std::string why =
      getWhyNotTransferable(llvm::map_to_vector(types, getBufferType), target);
  return why.empty() ? std::nullopt : std::optional(Report(op->getLoc(), why));
}

/// Why the target cannot generate the loop or the linalg op of a site.
std::optional<Report> Offloader::checkRegion(Instance &from, size_t number,
                                             Attempt &attempt) {
  ArrayRef<Site> sites = from.summary->sites;
  Operation *op = sites[number].op;
  auto stay = [&](const auto &...parts) {
    return Report(op->getLoc(), parts...);
  };

  if (perItem.contains(&from) || isInParallelLoop(op))
    return stay("it is part of parallel work that stays");
  if (isScalarWork(op))
    return stay("it has one element, and its inputs are on the host");
  if (target.getBackend().empty())
    return findObstacle(op, target);

  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  TypeRange types = ValueRange(inputs.getArrayRef());
  if (llvm::any_of(types, isOnDevice) || graph.getScanner().scan(op).deviceOp)
    return stay("one of its arrays is already on a device");
  if (std::optional<Report> reason = checkArrays(op, types))
    return reason;
  Site region = {Site::Kind::Region, op, nullptr, sites[number].region};
  if (Edge whole = graph.resolveSite(from, region, {&target}); whole.error)
    return *whole.error;
  for (const Site &site : sites.drop_front(number + 1)) {
    if (!op->isProperAncestor(site.op))
      break;
    attempt.nested.push_back(
        graph.resolveSite(from, site, {.around = &target}));
  }
  return obstacles.findInRegion(from, op, target, attempt.nested);
}

/// Why the choice of `moved` cannot, or need not, run on the target.
std::optional<Report> Offloader::checkCall(Instance &from, const Site &site,
                                           const Edge &moved) {
  Operation *op = site.op;
  auto stay = [&](const auto &...parts) {
    return Report(op->getLoc(), parts...);
  };
  if (moved.error)
    return *moved.error;
  if (moved.target && moved.target->kind == Instance::Kind::Guarded) {
    ArrayRef<Edge> edges = moved.target->edges;
    const Edge &otherwise = edges[Instance::Otherwise];
    if (edges[Instance::Guard].error)
      return *edges[Instance::Guard].error;
    if (auto reason = checkCall(from, site, edges[Instance::Winner]))
      return reason;
    if (otherwise.call.hardware != &target)
      return std::nullopt;
    if (otherwise.choice.outcome != Outcome::Default || !isPlaceable(op))
      return checkCall(from, site, otherwise);
    Attempt generated;
    return checkRegion(from, &site - from.summary->sites.data(), generated);
  }

  if (site.isArraySite()) {
    if (!site.isKernelSite() || target.getBackend().empty())
      if (std::optional<Report> reason = findObstacle(op, target))
        return reason;
  } else if (moved.choice.outcome != Outcome::Overloaded) {
    return stay(target.getName(), " has no overload for it");
  } else if (const HardwareNode &level = *moved.choice.level;
             !inherited && !isPlaceable(op) &&
             graph.getSelector().isWithin(*from.hardware, level)) {
    return stay(target.getName(), " would choose the overload on ",
                level.getName(), ", which the host can see too");
  } else if (target.getBackend().empty() && level.getDriver().empty()) {
    return findObstacle(op, target);
  }
  if (std::optional<Report> reason =
          checkArrays(op, llvm::to_vector(llvm::concat<Type>(
                              op->getOperandTypes(), op->getResultTypes()))))
    return reason;
  if (!moved.target)
    return findPlainOpObstacle(moved, op->getLoc());

  const Instance *callee = moved.target;
  if (callee->kind == Instance::Kind::Thunk)
    callee = callee->edges.front().target;
  if (callee->hardware && callee->hardware != &target)
    return stay("its callee is pinned to ", callee->hardware->getName());
  if (std::optional<Report> reason = findMissingDefinition(*callee, target))
    return reason;
  if (const Report *obstacle =
          obstacles.findBeneath(*moved.target, site.isArraySite()))
    return *obstacle;
  return std::nullopt;
}

std::optional<Report> Offloader::findReasonToStay(Instance &from, size_t number,
                                                  Attempt &attempt) {
  const Site &site = *from.edges[number].site;
  if (auto reason = findReasonNotToTry(from, from.edges[number]))
    return reason;
  Edge &moved = attempt.edge = graph.resolveSite(from, site, {&target});
  if (!moved.error && isPlaceable(site.op) && !moved.choice.match)
    return checkRegion(from, number, attempt);
  std::optional<Report> reason = checkCall(from, site, moved);
  if (!reason || !moved.choice.isGuarded || site.isArraySite())
    return reason;
  // What a false guard leads to may be no reason to move.
  moved =
      graph.resolveSite(from, site, {&target, /*isPlacedWhileGuarded=*/true});
  return checkCall(from, site, moved);
}

/// Says that the site of `edge` stays for `reason`, or else becomes `moved`.
Report Offloader::describeDecision(const Edge &edge, const Edge &moved,
                                   const std::optional<Report> &reason) {
  Operation *op = edge.site->op;
  Report report(op->getLoc(), edge.call.callee
                                  ? formatCalleeAndTypes(edge.call)
                                  : concat('"', op->getName(), '"'));
  const Match *match = moved.choice.match;
  if (reason) {
    report.message += concat(" stays on ", edge.call.hardware->getName(), ": ",
                             reason->message);
    if (reason->location != op->getLoc())
      report.addNote(reason->location, "the obstacle is here");
    llvm::append_range(report.notes, reason->notes);
  } else if (!match || isa<KernelOp>(match->candidate->overload)) {
    report.message +=
        concat(" moves to ", target.getName(), ", since it can run there");
  } else {
    report.message += concat(
        " moves to ", target.getName(),
        moved.isPlacedWhileGuarded ? " if a guard holds" : "",
        ", which chooses the overload on ", moved.choice.level->getName());
    report.addNote(match->candidate->overload->getLoc(),
                   "the overload is here");
  }

  if (!moved.call.callee || moved.error || moved.choice.level == &target)
    return report;
  Resolution there = graph.getSelector().explain(moved.call);
  llvm::erase_if(there.verdicts, [](const Verdict &verdict) {
    return verdict.kind != Verdict::Kind::Rejected &&
           verdict.kind != Verdict::Kind::GuardedOut;
  });
  llvm::append_range(report.notes, toReport(there, op->getLoc()).notes);
  return report;
}

void Offloader::reach(const Instance &from, const Edge &edge) {
  tally.isUsed |= edge.call.hardware && edge.isPlaced &&
                  graph.getSelector().isWithin(target, *edge.call.hardware);
  if (!edge.target)
    return;
  reached.insert(edge.target);
  if (perItem.contains(&from) ||
      (edge.site &&
       (edge.site->isArraySite() || isInParallelLoop(edge.site->op))))
    perItem.insert(edge.target);
}

/// Decides whether a site moves, and returns how many go with it.
size_t Offloader::decideSite(Instance &from, size_t number) {
  const Edge &edge = from.edges[number];
  Attempt attempt;
  std::optional<Report> reason = findReasonToStay(from, number, attempt);
  const Edge &moved = attempt.edge;
  ++(reason ? NumStayed : NumMoved);
  LLVM_DEBUG(llvm::dbgs() << describeDecision(edge, moved, reason).message
                          << "\n");
  if (explain)
    describeDecision(edge, moved, reason).emit(DiagnosticSeverity::Remark);
  if (reason) {
    if (tally.stays.size() < kMaxReasonsShown)
      tally.stays.push_back(describeDecision(edge, moved, reason));
    reach(from, edge);
    return 0;
  }
  moves.push_back({&from, number,
                   isPlaceable(edge.site->op) && !moved.choice.match,
                   moved.isPlacedWhileGuarded});
  reach(from, moved);
  for (const Edge &inner : attempt.nested)
    reach(from, inner);
  return attempt.nested.size();
}

void Offloader::run() {
  // A moved call takes its callee away from the host, so what is reached is
  // only known as the decisions are made.
  reached.insert_range(graph.getRoots());
  for (size_t next = 0; next < reached.size();) {
    Instance &instance = *reached[next++];
    graph.explore(instance);
    bool isHost = runsOnHost(instance);
    tally.isUsed |= instance.hardware == &target;
    for (size_t number = 0; number < instance.edges.size(); ++number)
      if (isHost && isMovable(instance.edges[number]))
        number += decideSite(instance, number);
      else
        reach(instance, instance.edges[number]);
  }
  applyMoves(graph, moves, reached.getArrayRef(), target);
}

static void warnOfNoMoves(Location loc, StringRef target,
                          ArrayRef<Report> stays) {
  Report warning(stays.empty() ? loc : stays.front().location,
                 "nothing is offloaded to ", target, ": ",
                 stays.empty()
                     ? "the program has no call with an overload, and no map, "
                       "launch, linalg op or loop with independent iterations"
                     : stays.front().message);
  for (const Report &stay : stays) {
    if (&stay != stays.begin())
      warning.addNote(stay.location, stay.message);
    llvm::append_range(warning.notes, stay.notes);
  }
  warning.emit(DiagnosticSeverity::Warning);
}

namespace {
struct OffloadPass : kin::impl::OffloadPassBase<OffloadPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addOverloadFileDialects(registry, libraries);
  }

  FailureOr<SmallVector<OperationName>> getPlainOps();
  void runOnOperation() override;
};
} // namespace

/// Those of `ops` that can be overloaded.
FailureOr<SmallVector<OperationName>> OffloadPass::getPlainOps() {
  MLIRContext *context = &getContext();
  SmallVector<OperationName> names;
  for (StringRef name : ops) {
    // A dialect that is known but not loaded has no op in this module.
    StringRef dialect = name.split('.').first;
    if (name == kNoOps || llvm::is_contained(kRegionOps, name) ||
        (!context->getLoadedDialect(dialect) &&
         context->getDialectRegistry().getDialectAllocator(dialect)))
      continue;
    auto callee = OpNameAttr::get(context, name);
    if (failed(verifyOpCallee(getOperation().getLoc(), callee)))
      return failure();
    names.push_back(callee.getOperationName());
  }
  return names;
}

void OffloadPass::runOnOperation() {
  FailureOr<SmallVector<OperationName>> names = getPlainOps();
  if (failed(names))
    return signalPassFailure();

  std::mutex mutex;
  DenseMap<Operation *, Tally> tallies;
  auto offload = [&](Program &program) {
    const HardwareNode *from = program.getHardware().lookupOption(host);
    const HardwareNode *to =
        from ? program.getHardware().lookupOption(hardware) : nullptr;
    if (!to)
      return failure();
    InstanceGraph graph(program, *from, ArrayRef(*names));
    bool isRewritten = rewriteSpellings(graph, {to, ops, explain});
    Tally tally;
    Offloader{graph, *to, ops, inherited, explain, tally}.run();
    if (isRewritten)
      program.importOverloads({});
    std::scoped_lock lock(mutex);
    tallies[program.getModule()] = std::move(tally);
    return success();
  };
  if (failed(forEachProgram(getOperation(), libraries, offload)))
    return signalPassFailure();

  Tally all;
  getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    op->removeDiscardableAttr(KinDialect::kIndependentAttrName);
    op->removeDiscardableAttr(KinDialect::kDependenceAttrName);
    if (auto own = tallies.find(op); own != tallies.end()) {
      all.isUsed |= own->second.isUsed;
      llvm::append_range(all.stays, own->second.stays);
    }
  });
  if (!all.isUsed)
    warnOfNoMoves(getOperation().getLoc(), StringRef(hardware).lower(),
                  ArrayRef(all.stays).take_front(kMaxReasonsShown));
}
