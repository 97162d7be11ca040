//===- Pipelines.cpp - The stages of lowering -----------------------------===//

#include "kin/Pipelines/Pipelines.h"

#include "Conversion/KinToParallel/OutlineParallel.h"
#include "Corrections/Corrections.h"
#include "Transforms/Backends/Passes.h"
#include "kin/Conversion/Passes.h"
#include "kin/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::kin;

OffloadPassOptions kin::getOffloadOptions(const LoweringOptions &options) {
  OffloadPassOptions offload;
  if (!options.offload.empty())
    offload.hardware = options.offload;
  offload.host = options.hardware;
  offload.ops.assign(options.ops.begin(), options.ops.end());
  offload.libraries.assign(options.libraries.begin(), options.libraries.end());
  offload.explain = options.explain;
  return offload;
}

ResolvePassOptions kin::getResolveOptions(const LoweringOptions &options) {
  ResolvePassOptions resolve;
  resolve.hardware = options.hardware;
  resolve.libraries.assign(options.libraries.begin(), options.libraries.end());
  resolve.explain = options.explain;
  return resolve;
}

namespace {
/// Building a pipeline cannot fail, so this reports its bad options.
struct RefuseOptionsPass : PassWrapper<RefuseOptionsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RefuseOptionsPass)

  explicit RefuseOptionsPass(StringRef message) : message(message) {}

  void runOnOperation() override {
    emitError(UnknownLoc::get(&getContext()), message);
    signalPassFailure();
  }

  std::string message;
};
} // namespace

/// Empty if nothing is wrong.
static StringRef findProblem(const LoweringOptions &options) {
  if (!options.ops.empty() && options.offload.empty())
    return "the option 'ops' needs 'offload', the hardware that they move to";
  return options.cache.error;
}

/// Nothing may fold or inline before this, or an overloaded op could vanish.
void kin::buildDispatchPipeline(OpPassManager &pm,
                                const LoweringOptions &options) {
  if (StringRef problem = findProblem(options); !problem.empty())
    pm.addPass(std::make_unique<RefuseOptionsPass>(problem));
  LowerTosaPassOptions tosa;
  tosa.hardware = options.hardware;
  tosa.offload = options.offload;
  tosa.ops.assign(options.ops.begin(), options.ops.end());
  tosa.libraries.assign(options.libraries.begin(), options.libraries.end());
  pm.addPass(createLowerTosaPass(tosa));
  if (!options.offload.empty()) {
    pm.addPass(createFindParallelLoopsPass());
    pm.addPass(createOffloadPass(getOffloadOptions(options)));
  }
  pm.addPass(createResolvePass(getResolveOptions(options)));
  pm.addPass(createAssignHardwarePass({options.hardware, options.host}));
  pm.addPass(createOutlinePlacedPass());
}

static void addChecks(OpPassManager &pm, const LoweringOptions &options) {
  // A library's or a generic overload's body may have brought more of it.
  pm.addPass(createLowerTosaPass());
  pm.addPass(createCorrectOpsPass());
  pm.addPass(createOutlineConstantsPass());
  pm.addPass(createFusePass({.explain = options.explain}));
  pm.addPass(createFuseArraysPass({.explain = options.explain}));
  pm.addPass(createExpandArraysPass());
  pm.addPass(createBufferizePass());
  pm.addPass(createExpandIndicesPass());
  // Checks go on the plainest ops, and in before the vectorizer masks them.
  pm.addPass(createExpandToLoopsPass());
  pm.addPass(createAffineToSCFPass());
  pm.addPass(createExpandAssignmentsPass());
  pm.addPass(createExpandAllocationsPass());
  pm.addPass(createInsertChecksPass({.bounds = options.check}));
}

static void addGPU(OpPassManager &pm, const LoweringOptions &options) {
  pm.addPass(createSimplifyPass({.devices = true}));
  pm.addPass(createGenerateDeviceStepsPass({.explain = options.explain}));
  pm.addPass(createInsertTransfersPass({.explain = options.explain}));
  pm.addPass(createOutlineGPUPass());
}

static void addParallel(OpPassManager &pm, const LoweringOptions &options) {
  pm.addPass(createSplitKernelsPass({.check = options.check}));
  pm.addPass(createSimplifyPass({.explain = options.explain}));
  pm.addPass(createVersionLoopsPass());
  pm.addPass(createScheduleLoopsPass({.explain = options.explain}));
  if (options.profile)
    pm.addPass(createInsertTimersPass());
  addOutliningPasses(pm, options.explain);
}

static void addHostToLLVM(OpPassManager &pm, const LoweringOptions &options) {
  if (options.interruptible)
    pm.addPass(createInsertPollsPass());
  pm.addPass(createLowerLinkedCallsPass());
  pm.addPass(createUseArenaPass());
  pm.addPass(createExpandForHostPass());
  pm.addPass(createExpandAccessesPass());
  pm.addPass(createMathToSleefPass());
  pm.addPass(createExpandVectorsPass());
  // Only a flat function can return from wherever a check fails.
  pm.addPass(createSCFToBranchesPass());
  pm.addPass(createHostToLLVMPass());
  if (options.debug)
    pm.addPass(createAddLineTablesPass());
}

void kin::buildToLoopsPipeline(OpPassManager &pm,
                               const LoweringOptions &options) {
  buildDispatchPipeline(pm, options);
  pm.addPass(createCorrectOpsPass());
  pm.addPass(createExpandArraysPass());
  pm.addPass(createExpandAssignmentsPass());
  pm.addPass(createExpandIndicesPass());
  pm.addPass(createMapsToLoopsPass({.check = options.check}));
  if (options.check)
    pm.addPass(createInsertChecksPass({.bounds = true}));
}

void kin::buildToParallelPipeline(OpPassManager &pm,
                                  const LoweringOptions &options) {
  buildDispatchPipeline(pm, options);
  addChecks(pm, options);
  pm.addPass(createGenerateStepsPass({.explain = options.explain}));
  addParallel(pm, options);
}

void kin::buildToGPUPipeline(OpPassManager &pm,
                             const LoweringOptions &options) {
  buildDispatchPipeline(pm, options);
  addChecks(pm, options);
  addGPU(pm, options);
}

void kin::buildToBackendPipeline(OpPassManager &pm, StringRef backend,
                                 const LoweringOptions &options) {
  buildToGPUPipeline(pm, options);
  pm.addPass(createCompileGPUPass(backend, options.device, options.cache));
}

void kin::buildToLLVMPipeline(OpPassManager &pm,
                              const LoweringOptions &options) {
  buildDispatchPipeline(pm, options);
  buildResolvedToLLVMPipeline(pm, options);
}

void kin::buildResolvedToLLVMPipeline(OpPassManager &pm,
                                      const LoweringOptions &options) {
  pm.addPass(createLowerDevicesPass());
  addChecks(pm, options);
  addGPU(pm, options);
  pm.addPass(createCompileGPUPass("", options.device, options.cache));
  // It must still see which constants are only uploaded.
  pm.addPass(createGenerateStepsPass({.explain = options.explain}));
  pm.addPass(createLowerDeviceCallsPass({.profile = options.profile}));
  addParallel(pm, options);
  addHostToLLVM(pm, options);
}

namespace {
struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  Option<std::string> hardware{
      *this, "hardware",
      llvm::cl::desc("The hardware of public functions (default: what resolve "
                     "recorded, else cpu)")};
  Option<std::string> offload{*this, "offload",
                              llvm::cl::desc("The hardware to offload to")};
  Option<std::string> host{
      *this, "host",
      llvm::cl::desc("The CPU that runs the code if the hardware is not one")};
  ListOption<std::string> libraries{
      *this, "libraries", llvm::cl::desc("Files whose overloads are added")};
  ListOption<std::string> ops{
      *this, "ops", llvm::cl::desc("Plain ops that offload may move")};
  Option<bool> check{*this, "check",
                     llvm::cl::desc("Make out-of-bounds access an error")};
  Option<bool> explain{
      *this, "explain",
      llvm::cl::desc("Say what was chosen, offloaded and vectorized")};
  Option<bool> debug{*this, "debug",
                     llvm::cl::desc("Give host code line tables")};
  Option<bool> interruptible{
      *this, "interruptible",
      llvm::cl::desc("Make host loops poll for an interrupt")};
  Option<std::string> format{
      *this, "format",
      llvm::cl::desc("The format of device code, such as ptx")};
  Option<unsigned> inlineThreshold{
      *this, "inline-threshold",
      llvm::cl::desc("The cost up to which device functions are inlined")};
  Option<std::string> dump{
      *this, "dump",
      llvm::cl::desc("A folder for the device code after each stage")};

  LoweringOptions get() const {
    DeviceOptions device{format, std::nullopt, dump};
    if (inlineThreshold.hasValue())
      device.inlineThreshold = inlineThreshold;
    return {hardware,
            offload,
            host,
            {libraries.begin(), libraries.end()},
            {ops.begin(), ops.end()},
            check,
            explain,
            debug,
            interruptible,
            device,
            /*profile=*/false,
            /*cache=*/{}};
  }
};
} // namespace

static void registerStage(
    StringRef name, StringRef description,
    const std::function<void(OpPassManager &, const LoweringOptions &)>
        &build) {
  PassPipelineRegistration<PipelineFlags>(
      name, description,
      [build](OpPassManager &pm, const PipelineFlags &flags) {
        build(pm, flags.get());
      });
}

void kin::registerKinPipelines() {
  registerCorrectionPasses();
  registerPass(createLowerDevicesPass);
  registerPass([] { return createCompileGPUPass(); });
  registerStage("kin-to-loops", "Resolve, and lower maps and reductions to scf",
                buildToLoopsPipeline);
  registerStage("kin-to-parallel",
                "Resolve, and run parallel ops as vector loops on Kin's pool",
                buildToParallelPipeline);
  registerStage("kin-to-gpu",
                "Resolve, and turn the work for GPUs into the GPU dialect",
                buildToGPUPipeline);
  registerStage("kin-to-llvm", "Lower a module all the way to the LLVM dialect",
                buildToLLVMPipeline);
}

void kin::registerBackendPipeline(StringRef backend) {
  std::string name = backend.str();
  registerStage("kin-to-" + name,
                "Compile the device code for the back end " + name +
                    " to a gpu.binary",
                [name](OpPassManager &pm, const LoweringOptions &options) {
                  buildToBackendPipeline(pm, name, options);
                });
}
