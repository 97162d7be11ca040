//===- GenerateSteps.cpp - The pass kin-generate-steps --------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Corrections/Corrections.h"
#include "Transforms/Loops/Expansions.h"
#include "Transforms/Steps/Contraction.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/SaveAndRestore.h"

#define DEBUG_TYPE "kin-generate-steps"

namespace mlir::kin {
#define GEN_PASS_DEF_GENERATESTEPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

STATISTIC(NumSteps, "Steps generated for linalg ops");
STATISTIC(NumContractions, "Contractions that got a micro-kernel");

static std::string describe(const RowGroup &group) {
  auto names =
      llvm::map_range(group.steps, [](Step step) { return step.describe(); });
  return (group.steps.size() > 1 ? "by rows: " : "") + llvm::join(names, ", ");
}

namespace {
struct FunctionLowering {
  LogicalResult run();
  FailureOr<SmallVector<LinalgOp>> prepareOps();
  void emitStep(Emitter &b, Step step,
                function_ref<void(function_ref<void()>)> wrap);
  void emitGroup(const RowGroup &group);

  FunctionOpInterface function;
  Generator &generator;
  bool explain;
};
} // namespace

/// Leaves, and returns, the ops that steps can hold.
FailureOr<SmallVector<LinalgOp>> FunctionLowering::prepareOps() {
  SmallVector<LinalgOp> found, ops;
  function->walk([&](LinalgOp op) {
    // A pipeline that leaves out devices leaves their ops too.
    if (op.hasPureBufferSemantics() &&
        !op->hasAttr(KinDialect::kHardwareAttrName))
      found.push_back(op);
  });
  for (LinalgOp op : found) {
    if (!canGenerate(op)) {
      if (failed(expandLinalgOp(op, Parallelism::IfLarge)))
        return failure();
      continue;
    }
    llvm::append_range(ops, separateConversions(op));
  }
  return ops;
}

/// `wrap` runs the function that emits the step itself.
void FunctionLowering::emitStep(Emitter &b, Step step,
                                function_ref<void(function_ref<void()>)> wrap) {
  Nest nest(b, step);
  std::optional<Contraction> plan = Contraction::match(nest, generator);
  if (!plan)
    return wrap([&] { emitNest(b, nest, generator); });
  ++NumContractions;
  if (explain)
    emitRemark(step.main.getLoc(), "the contraction has tiles of ")
        << plan->tileRows << "x" << plan->getPanelColumns() << " on "
        << generator.getCPU().getName()
        << (plan->isRightConstant ? ", and its constant is packed once" : "");
  Value panels = emitConstantPanels(b, *plan, generator);
  wrap([&] { emitContraction(b, *plan, panels, generator); });
}

void FunctionLowering::emitGroup(const RowGroup &group) {
  ++NumSteps;
  SmallVector<LinalgOp> members = group.getOps();
  Emitter b(group.steps.front().main->getLoc(), members.back());
  std::string name = describe(group);
  llvm::SaveAndRestore handOff(generator.handOffCost);
  if (members.back()->hasAttr(KinDialect::kSerialAttrName))
    generator.handOffCost = Generator::kSerial;
  if (explain)
    explainStep(b.getLoc(), "the op runs as the step: " + name, members);
  auto outline = [&](function_ref<void()> build) {
    generator.outline(b, "step", build)
        ->setAttr(KinDialect::kStepAttrName, b.getStringAttr(name));
  };
  auto emitTile = [&](ArrayRef<LinalgOp> ops) {
    for (Step step : findSteps(ops)) {
      Emitter inner(step.main.getLoc(), step.getOps().back());
      emitStep(inner, step, [](function_ref<void()> build) { build(); });
    }
    for (LinalgOp op : ops)
      op->erase();
  };
  if (group.steps.size() == 1)
    emitStep(b, group.steps.front(), outline);
  else
    outline([&] { emitRowTiles(b, group, generator, emitTile); });
}

/// Shapes are checked op by op, which mostly asks what is known already.
static void eraseRepeatedChecks(FunctionOpInterface function) {
  IRRewriter rewriter(function.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
  DenseSet<std::pair<Block *, Value>> holds;
  function->walk([&](CheckOp check) {
    if (!holds.insert({check->getBlock(), check.getCondition()}).second)
      check.erase();
  });
}

LogicalResult FunctionLowering::run() {
  eraseRepeatedChecks(function);
  FailureOr<SmallVector<LinalgOp>> ops = prepareOps();
  if (failed(ops))
    return failure();
  SmallVector<ComputedConstant> constants = findConstants(*ops, generator);
  chooseLayouts(*ops, generator);

  llvm::MapVector<Block *, SmallVector<LinalgOp>> blocks;
  for (LinalgOp op : *ops)
    if (!generator.isConstant(op.getDpsInits()[0]))
      blocks[op->getBlock()].push_back(op);
  SmallVector<RowGroup> groups;
  for (const auto &[block, inBlock] : blocks)
    llvm::append_range(groups, findRowGroups(findSteps(inBlock)));
  for (const ComputedConstant &constant : constants)
    for (LinalgOp op : computeOnce(constant, generator))
      groups.push_back({{{op}}});

  shortenLifetimes(function, groups);
  for (const RowGroup &group : groups)
    emitGroup(group);
  for (const RowGroup &group : groups)
    for (LinalgOp op : group.getOps())
      op->erase();
  eraseUnusedTemporaries(function);
  return lowerAffine(function);
}

namespace {
struct GenerateStepsPass : kin::impl::GenerateStepsPassBase<GenerateStepsPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    Generator generator(module);
    for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
      if (!containsOp<LinalgOp>(*function))
        continue;
      generator.setFunction(function, hardware.getHardware(function),
                            hardware.getCPU(function));
      if (failed(FunctionLowering{function, generator, explain}.run()))
        return failure();
    }
    return success();
  }
};
} // namespace
