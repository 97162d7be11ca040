//===- Offload.cpp - The pass kin-offload ---------------------------------===//
//
// For each site in the host's code, offload asks the resolver what the site
// would call with `on target`. It moves if that is worthwhile, and if all the
// code beneath it can run there. The pass only writes the `on`; resolve does
// the rest:
//
//   %y = math.sin %x        ==>   %y = kin.dispatch "math.sin"(%x) on dpu
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/Passes.h"

#include "Dialect/Assignment.h"
#include "Dispatch/Devices.h"
#include "Transforms/Dispatch/Offload.h"
#include "kin/Backend/GPUBackend.h"
#include "llvm/ADT/Statistic.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OFFLOADPASS
#include "kin/Transforms/Passes.h.inc"
} // namespace mlir::kin

#define DEBUG_TYPE "kin-offload"
STATISTIC(NumMoved, "Sites moved to the target");
STATISTIC(NumStayed, "Sites left on the host");

using namespace mlir;
using namespace mlir::kin;

namespace {
struct Offloader {
  void run();
  bool runsOnHost(const Instance &instance);
  bool isMovable(const Edge &edge);
  std::optional<Report> checkProfitable(const Instance &from,
                                        const Edge &moved);
  std::optional<Report> findReasonToStay(Instance &from, const Edge &edge,
                                         Edge &moved);
  Instance *decideSite(Instance &from, size_t number);

  InstanceGraph &graph;
  const HardwareNode &target;
  ArrayRef<OperationName> ops;
  bool inherited;
  bool explain;
  Obstacles obstacles{graph};
  SmallVector<Move> moves{};
};
} // namespace

static bool isOnDevice(Type type) {
  auto array = dyn_cast<BaseMemRefType>(type);
  return array && array.getMemorySpace();
}

bool Offloader::runsOnHost(const Instance &instance) {
  Selector &selector = graph.getSelector();
  return instance.hardware && instance.hardware != &target &&
         selector.isWithin(*instance.hardware, graph.getHardware());
}

bool Offloader::isMovable(const Edge &edge) {
  if (!edge.site || edge.needsNoSearch || isa<SpecializeOp>(edge.site->op) ||
      isAssignment(edge.site->op))
    return false;
  if (edge.site->kind == Site::Kind::Call)
    return graph.getSelector().hasCandidates(edge.site->callee);
  return edge.site->kind != Site::Kind::Reference;
}

/// Why a call gains nothing from moving.
std::optional<Report> Offloader::checkProfitable(const Instance &from,
                                                 const Edge &moved) {
  Location loc = moved.site->op->getLoc();
  if (moved.choice.outcome != Outcome::Overloaded)
    return Report(loc, target.getName(), " has no overload for it");
  const HardwareNode &level = *moved.choice.level;
  if (inherited || !graph.getSelector().isWithin(*from.hardware, level))
    return std::nullopt;
  return Report(loc, target.getName(), " would choose the overload on ",
                level.getName(), ", which the host can see too");
}

std::optional<Report>
Offloader::findReasonToStay(Instance &from, const Edge &edge, Edge &moved) {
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
  // With an `on`, an intrinsic's op would no longer mean itself.
  if (edge.isLiteral &&
      (!edge.site->isArraySite() || isa<IntrinsicOp>(from.body)))
    return stay("it is never dispatched");
  if (edge.site->kind == Site::Kind::PlainOp &&
      !llvm::is_contained(ops, op->getName()))
    return stay("it is a plain op that 'ops' does not name");
  if (target.getBackend().empty())
    return stay(target.getName(), " has no back end");

  moved = graph.resolveSite(from, *edge.site, &target);
  if (moved.error)
    return *moved.error;
  if (!edge.site->isArraySite()) {
    if (std::optional<Report> reason = checkProfitable(from, moved))
      return reason;
  } else if (!edge.site->isKernelSite()) {
    if (std::optional<Report> reason = findObstacle(op, target))
      return reason;
  }
  auto passed = FunctionType::get(op->getContext(), op->getOperandTypes(),
                                  op->getResultTypes());
  if (moved.choice.match && moved.choice.match->isOnBuffers)
    passed = moved.choice.match->type;
  if (lookupGPUBackend(op->getContext(), target))
    if (std::string why = getWhyNotTransferable(passed.getInputs(),
                                                passed.getResults(), target);
        !why.empty())
      return stay(why);
  if (!moved.target)
    return findPlainOpObstacle(moved, op->getLoc());
  const Instance *callee = moved.target;
  if (callee->kind == Instance::Kind::Thunk)
    callee = callee->edges.front().target;
  if (callee->hardware && callee->hardware != &target)
    return stay("its callee is pinned to ", callee->hardware->getName());
  if (std::optional<Report> reason = findMissingDefinition(*callee, target))
    return reason;
  if (const Report *obstacle = obstacles.findBeneath(*moved.target))
    return *obstacle;
  return std::nullopt;
}

/// Says that the site of `edge` stays for `reason`, or else becomes `moved`.
static Report describeDecision(const Edge &edge, const Edge &moved,
                               const std::optional<Report> &reason) {
  Location loc = edge.site->op->getLoc();
  std::string call = formatCalleeAndTypes(edge.call);
  if (reason) {
    Report report(loc, call, " stays on ", edge.call.hardware->getName(), ": ",
                  reason->message);
    if (reason->location != loc)
      report.addNote(reason->location, "the obstacle is here");
    llvm::append_range(report.notes, reason->notes);
    return report;
  }
  call += concat(" moves to ", moved.call.hardware->getName());
  const Match *match = moved.choice.match;
  if (!match || isa<KernelOp>(match->candidate->overload))
    return Report(loc, call, ", since it can run there");
  return Report(loc, call, ", which chooses the overload on ",
                moved.choice.level->getName())
      .addNote(match->candidate->overload->getLoc(), "the overload is here");
}

/// Decides whether a site moves, and returns what it will then call.
Instance *Offloader::decideSite(Instance &from, size_t number) {
  const Edge &edge = from.edges[number];
  Edge moved;
  std::optional<Report> reason = findReasonToStay(from, edge, moved);
  if (!reason)
    moves.push_back({&from, number});
  ++(reason ? NumStayed : NumMoved);
  LLVM_DEBUG(llvm::dbgs() << describeDecision(edge, moved, reason).message
                          << "\n");
  if (explain)
    describeDecision(edge, moved, reason).emit(DiagnosticSeverity::Remark);
  return reason ? edge.target : moved.target;
}

void Offloader::run() {
  // A moved call takes its callee away from the host, so what is reached is
  // only known as the decisions are made.
  SetVector<Instance *> reached(llvm::from_range, graph.getRoots());
  for (size_t next = 0; next < reached.size(); ++next) {
    Instance &instance = *reached[next];
    graph.explore(instance);
    bool isHost = runsOnHost(instance);
    for (auto [number, edge] : llvm::enumerate(instance.edges))
      if (Instance *callee = isHost && isMovable(edge)
                                 ? decideSite(instance, number)
                                 : edge.target)
        reached.insert(callee);
  }
  applyMoves(graph, moves, reached.getArrayRef(), target);
}

namespace {
struct OffloadPass : kin::impl::OffloadPassBase<OffloadPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addOverloadFileDialects(registry, libraries);
  }

  void runOnOperation() override;
};
} // namespace

void OffloadPass::runOnOperation() {
  MLIRContext *context = &getContext();
  SmallVector<OperationName> names;
  for (StringRef name : ops) {
    // A dialect that is known but not loaded has no op in this module.
    StringRef dialect = name.split('.').first;
    if (!context->getLoadedDialect(dialect) &&
        context->getDialectRegistry().getDialectAllocator(dialect))
      continue;
    auto callee = OpNameAttr::get(context, name);
    if (failed(verifyOpCallee(getOperation().getLoc(), callee)))
      return signalPassFailure();
    names.push_back(callee.getOperationName());
  }

  auto offload = [&](Program &program) {
    const HardwareNode *from = program.getHardware().lookupOption(host);
    const HardwareNode *to =
        from ? program.getHardware().lookupOption(hardware) : nullptr;
    if (!to)
      return failure();
    InstanceGraph graph(program, *from, names);
    Offloader{graph, *to, names, inherited, explain}.run();
    return success();
  };
  if (failed(forEachProgram(getOperation(), libraries, offload)))
    signalPassFailure();
}
