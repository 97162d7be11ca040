//===- CompileGPU.cpp - Compiles each gpu.module --------------------------===//

#include "Pipelines/CompileGPU.h"

#include "Conversion/Common/HostCode.h"
#include "Dispatch/Sites.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;

/// What a device must have to run the code of `module`.
static ArrayAttr findNeeds(gpu::GPUModuleOp module) {
  Scanner scanner({});
  llvm::SmallSetVector<StringRef, 3> names;
  for (Operation &op : module.getOps())
    for (auto [capability, user] : scanner.scan(&op).needs)
      names.insert(getCapabilityName(capability));
  return Builder(module.getContext()).getStrArrayAttr(names.getArrayRef());
}

namespace {
struct CompileGPUPass : PassWrapper<CompileGPUPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CompileGPUPass)

  CompileGPUPass() = default;
  CompileGPUPass(const CompileGPUPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "kin-compile-gpu"; }
  StringRef getDescription() const override {
    return "Turns each gpu.module into a gpu.binary, with its back end";
  }

  void runOnOperation() override {
    if (failed(forEachModule(getOperation(), [&](auto module, auto &hardware) {
          for (auto code : llvm::make_early_inc_range(
                   module.template getOps<gpu::GPUModuleOp>()))
            if (failed(compile(code, hardware)))
              return failure();
          return success();
        })))
      signalPassFailure();
  }

  LogicalResult compile(gpu::GPUModuleOp module,
                        const ModuleHardware &hardware);

  Option<std::string> only{
      *this, "backend", llvm::cl::desc("Compile only this back end's modules")};
  Option<std::string> format{*this, "format",
                             llvm::cl::desc("One of the back end's formats")};
  Option<int> inlineThreshold{
      *this, "inline-threshold", llvm::cl::init(-1),
      llvm::cl::desc("The cost up to which device functions are inlined")};
  Option<std::string> dump{
      *this, "dump", llvm::cl::desc("A folder for the code after each stage")};
};
} // namespace

LogicalResult CompileGPUPass::compile(gpu::GPUModuleOp module,
                                      const ModuleHardware &hardware) {
  auto mark =
      module->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName);
  if (!mark)
    return emitError(module.getLoc(),
                     "a gpu.module needs 'kin.hardware' to say what it is for");
  const HardwareNode &node = hardware.lookup(mark);
  if (!only.empty() && node.getBackend() != only)
    return success();
  const GPUBackend *backend = lookupGPUBackend(&getContext(), node);
  if (!backend)
    return emitError(module.getLoc(), "cannot compile a gpu.module for ")
           << node.getName() << ", which has no back end for the GPU dialect";
  SmallVector<StringRef> formats = backend->getFormats();
  if (!format.empty() && !llvm::is_contained(formats, format))
    return emitError(module.getLoc(), "code for ")
           << node.getName() << " cannot be emitted as '" << format
           << "', only as " << llvm::join(formats, " or ");

  DeviceOptions options{format, std::nullopt, dump};
  if (inlineThreshold >= 0)
    options.inlineThreshold = inlineThreshold;
  ArrayAttr needs = findNeeds(module);
  OpPassManager pm(gpu::GPUModuleOp::getOperationName());
  backend->buildModulePipeline(pm, node, options);
  if (failed(runPipeline(pm, module)))
    return failure();
  gpu::ObjectAttr object = backend->serialize(module, node, options);
  if (!object)
    return failure();

  OpBuilder builder(module);
  auto binary =
      gpu::BinaryOp::create(builder, module.getLoc(), module.getName(), nullptr,
                            ArrayRef<Attribute>(object));
  binary->setAttr(KinDialect::kHardwareAttrName, mark);
  if (!needs.empty())
    binary->setAttr(KinDialect::kNeedsAttrName, needs);
  module.erase();
  return success();
}

std::unique_ptr<Pass> kin::createCompileGPUPass(StringRef backend,
                                                const DeviceOptions &options) {
  auto pass = std::make_unique<CompileGPUPass>();
  pass->only = backend.str();
  pass->format = options.format;
  if (options.inlineThreshold)
    pass->inlineThreshold = static_cast<int>(*options.inlineThreshold);
  pass->dump = options.dumpDirectory;
  return pass;
}
