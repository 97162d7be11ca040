//===- Resolve.cpp - The pass kin-resolve ---------------------------------===//

#include "kin/Transforms/Passes.h"

#include "Dispatch/Devices.h"
#include "Dispatch/Instantiate.h"
#include "Dispatch/Spellings.h"
#include "Transforms/Dispatch/Descriptors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::kin {
#define GEN_PASS_DEF_RESOLVEPASS
#include "kin/Transforms/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Whether the module itself asks for anything, whatever other files hold.
/// `kin.literal` does not: it only asks to be left alone.
static bool mentionsKin(ModuleOp module, BodyScanner &scanner) {
  auto isMarked = [](Operation *op) {
    return op->hasAttr(KinDialect::kHardwareAttrName) || isMarkedResolved(op);
  };
  return isMarked(module) || llvm::any_of(module, [&](Operation &op) {
           if (isa<ModuleOp>(op))
             return false;
           if (isa<TargetOp, FunctionOp, Overload>(op) || isMarked(&op))
             return true;
           const BodySummary &summary = scanner.scan(&op);
           return summary.genericOp || summary.deviceOp ||
                  summary.opInSymbolTable ||
                  llvm::any_of(summary.sites, [](const Site &site) {
                    return isa<AttributeOp, ConstantOp, DispatchSite>(
                               site.op) ||
                           isPlaced(site.op) ||
                           site.op->hasAttr(KinDialect::kMovesAttrName);
                  });
         });
}

/// Whether a file or a provider serves some call, or declares the hardware.
static bool usesExternalOverloads(InstanceGraph &graph) {
  for (TargetOp target : graph.getProgram().getHardware().getLibraryTargets())
    if (target.getNode().getName() == graph.getHardware().getName())
      return true;
  return llvm::any_of(graph.getExplored(), [&](const Instance *instance) {
    return llvm::any_of(instance->edges, [&](const Edge &edge) {
      return edge.choice.level ||
             (edge.target && edge.target->source &&
              graph.getProgram().needsImport(edge.target->source));
    });
  });
}

/// Gives an account of each site that had a choice to make.
static void explainChoices(InstanceGraph &graph, const Instance &instance) {
  Selector &selector = graph.getSelector();
  for (const Edge &edge : instance.edges) {
    bool isExplicit = edge.site && edge.site->kind == Site::Kind::Dispatch;
    if (!edge.call.callee || edge.error || edge.isLiteral ||
        (!isExplicit && !selector.hasCandidates(edge.call.callee)))
      continue;
    Report report =
        toReport(selector.explain(edge.call, edge.after),
                 edge.site ? edge.site->op->getLoc() : instance.getLoc());
    addCallChain(report, instance);
    report.emit(DiagnosticSeverity::Remark);
  }
}

static LogicalResult emitErrors(ArrayRef<Instance *> instances) {
  // An export fails as a call to it does, and the call is the place to say so.
  DenseSet<std::pair<Attribute, const HardwareNode *>> failedCalls;
  for (const Instance *instance : instances)
    for (const Edge &edge : instance->edges)
      if (edge.error && edge.site)
        failedCalls.insert({edge.call.callee, edge.call.hardware});

  bool hasFailed = false;
  for (const Instance *instance : instances) {
    auto emit = [&](Report report) {
      addCallChain(report, *instance);
      report.emit(DiagnosticSeverity::Error);
      hasFailed = true;
    };
    if (instance->error)
      emit(*instance->error);
    for (const Edge &edge : instance->edges)
      if (edge.error &&
          (edge.site ||
           !failedCalls.contains({edge.call.callee, edge.call.hardware})))
        emit(*edge.error);
  }
  return failure(hasFailed);
}

/// A provider is not told where its call is. So what it makes without a place
/// in the source gets that of its first call, for a failed check to report.
static void locateProvidedCode(ArrayRef<Instance *> instances) {
  for (const Instance *instance : instances)
    if (instance->match && instance->match->candidate->provider)
      instance->body->walk([&](Operation *op) {
        if (!op->getLoc()->findInstanceOf<FileLineColRange>())
          op->setLoc(instance->call);
      });
}

namespace {
struct ResolvePass : kin::impl::ResolvePassBase<ResolvePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addOverloadFileDialects(registry, libraries);
  }

  void runOnOperation() override {
    if (failed(forEachProgram(getOperation(), libraries, [&](Program &program) {
          return resolve(program);
        })))
      signalPassFailure();
  }

  LogicalResult resolve(Program &program) const;
};
} // namespace

LogicalResult ResolvePass::resolve(Program &program) const {
  ModuleOp module = program.getModule();
  const HardwareNode *node = program.getHardware().lookupOption(hardware);
  if (!node)
    return failure();

  InstanceGraph graph(program, *node);
  // The caller may bufferize them, and offload them then.
  if (keepOverloads)
    graph.getSelector().leaveTensorsForLater();
  rewriteSpellings(graph, {.explain = explain});
  for (Instance *root : graph.getRoots())
    graph.explore(*root);
  if (const Instance *runaway = graph.getRunaway()) {
    // Its types are too large to print, and so may other errors' be.
    Report report = *runaway->error;
    addCallChain(report, *runaway->caller, /*showTypes=*/false);
    report.emit(DiagnosticSeverity::Error);
    return failure();
  }

  // Callers first, as a reader follows them.
  SmallVector<Instance *> instances(graph.getExplored().size());
  for (Instance *instance : graph.getExplored())
    instances[instance->number - 1] = instance;
  if (explain)
    for (const Instance *instance : instances)
      explainChoices(graph, *instance);
  // A module that does not use Kin is left exactly as it is.
  bool keepsAny = keepOverloads && !program.getOverloads().empty();
  if (!keepsAny && !mentionsKin(module, graph.getScanner()) &&
      !usesExternalOverloads(graph) && !hasDescriptors(module))
    return success();
  if (failed(emitErrors(instances)))
    return failure();
  bool hasDevices = llvm::any_of(instances, [](const Instance *instance) {
    return instance->summary && instance->summary->deviceOp;
  });
  locateProvidedCode(instances);
  instantiate(graph, keepOverloads);
  if (failed(resolveDescriptors(module, program.getHardware(), keepOverloads)))
    return failure();
  return hasDevices ? verifyDeviceAccesses(module, program.getHardware())
                    : success();
}
