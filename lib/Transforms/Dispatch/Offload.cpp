//===- Offload.cpp - --kin-offload ----------------------------------------===//

#include "kin/Transforms/Passes.h"

#include "Dispatch/Devices.h"
#include "Transforms/Dispatch/Modules.h"
#include "Transforms/Dispatch/Obstacles.h"
#include "Transforms/Dispatch/ApplyMoves.h"
#include "kin/Backend/GPUBackend.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OFFLOADPASS
#include "kin/Transforms/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
class Offloader {
public:
  Offloader(InstanceGraph &graph, const HardwareNode &target,
            ArrayRef<OperationName> ops, bool inherited, bool explain)
      : graph(graph), target(target), ops(ops), inherited(inherited),
        explain(explain), obstacles(graph) {}

  void run();

private:
  bool runsOnHost(const Instance &instance);
  bool isSite(const Edge &edge);
  std::optional<Report> checkChoice(const Instance &from, const Edge &moved);
  std::optional<Report> findReasonToStay(Instance &from, const Edge &edge,
                                         Edge &moved);
  Instance *decide(Instance &from, size_t number);

  InstanceGraph &graph;
  const HardwareNode &target;
  ArrayRef<OperationName> ops;
  bool inherited;
  bool explain;
  Obstacles obstacles;
  SmallVector<Move> moves;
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

bool Offloader::isSite(const Edge &edge) {
  if (!edge.site || edge.isSettled || isa<SpecializeOp>(edge.site->op))
    return false;
  if (edge.site->kind == Site::Kind::Call)
    return graph.getSelector().hasCandidates(edge.site->callee);
  return edge.site->kind != Site::Kind::Reference;
}

/// Why a call gains nothing from moving.
std::optional<Report> Offloader::checkChoice(const Instance &from,
                                             const Edge &moved) {
  Location loc = moved.site->op->getLoc();
  if (moved.choice.outcome != Outcome::Overloaded)
    return Report(loc, concat(target.getName(), " has no overload for it"));
  const HardwareNode &level = *moved.choice.level;
  if (inherited || !graph.getSelector().isWithin(*from.hardware, level))
    return std::nullopt;
  return Report(loc, concat(target.getName(), " would choose the overload on ",
                            level.getName(), ", which the host can see too"));
}

std::optional<Report>
Offloader::findReasonToStay(Instance &from, const Edge &edge, Edge &moved) {
  Operation *op = edge.site->op;
  auto stay = [&](const auto &...parts) {
    return Report(op->getLoc(), concat(parts...));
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

  moved = graph.connect(from, *edge.site, &target);
  if (moved.error)
    return *moved.error;
  if (!edge.site->isArraySite()) {
    if (std::optional<Report> reason = checkChoice(from, moved))
      return reason;
  } else if (!edge.site->isKernelSite()) {
    if (std::optional<Report> reason = obstacles.findIn(op, target))
      return reason;
  }
  if (lookupGPUBackend(op->getContext(), target))
    if (std::string why = getWhyNotTransferable(
            FunctionType::get(op->getContext(), op->getOperandTypes(),
                              op->getResultTypes()),
            target);
        !why.empty())
      return stay(why);
  if (!moved.target)
    return obstacles.findInPlainOp(moved, op->getLoc());
  const Instance *callee = moved.target;
  if (callee->kind == Instance::Kind::Forwarder)
    callee = callee->edges.front().target;
  if (callee->hardware && callee->hardware != &target)
    return stay("its callee is pinned to ", callee->hardware->getName());
  if (std::optional<Report> reason = findUnlinked(*callee, target))
    return reason;
  if (const Report *obstacle = obstacles.findBeneath(*moved.target))
    return *obstacle;
  return std::nullopt;
}

/// Returns what the site will call.
Instance *Offloader::decide(Instance &from, size_t number) {
  const Edge &edge = from.edges[number];
  Edge moved;
  std::optional<Report> reason = findReasonToStay(from, edge, moved);
  if (!reason)
    moves.push_back({&from, number});

  if (explain) {
    Location loc = edge.site->op->getLoc();
    Report report(loc, formatCalleeAndTypes(edge.call));
    if (reason) {
      report.message += concat(" stays on ", edge.call.hardware->getName(),
                               ": ", reason->message);
      if (reason->location != loc)
        report.addNote(reason->location, "the obstacle is here");
      llvm::append_range(report.notes, reason->notes);
    } else if (moved.choice.outcome == Outcome::Overloaded &&
               !isa<KernelOp>(moved.choice.match->candidate->overload)) {
      report.message += concat(" moves to ", target.getName(),
                               ", which chooses the overload on ",
                               moved.choice.level->getName());
      report.addNote(moved.choice.match->candidate->overload->getLoc(),
                     "the overload is here");
    } else {
      report.message +=
          concat(" moves to ", target.getName(), ", since it can run there");
    }
    report.emit(DiagnosticSeverity::Remark);
  }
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
      if (Instance *callee =
              isHost && isSite(edge) ? decide(instance, number) : edge.target)
        reached.insert(callee);
  }
  applyMoves(graph, moves, reached.getArrayRef(), target);
}

namespace {
struct OffloadPass : kin::impl::OffloadPassBase<OffloadPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addLibraryDialects(registry, libraries);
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

  auto offload = [&](ModuleOp module) {
    std::unique_ptr<Program> program = Program::load(module, libraries);
    if (!program)
      return failure();
    const HardwareNode *from = program->getHardware().lookupOption(host);
    const HardwareNode *to =
        from ? program->getHardware().lookupOption(hardware) : nullptr;
    if (!to)
      return failure();
    InstanceGraph graph(*program, *from, names);
    Offloader(graph, *to, names, inherited, explain).run();
    return success();
  };
  if (failed(forEachModule(getOperation(), offload)))
    signalPassFailure();
}
