//===- CompileGPU.cpp - Compiles each gpu.module --------------------------===//

#include "Transforms/Backends/Passes.h"

#include "Cache/CachedStep.h"
#include "Codegen/LoweringPass.h"
#include "Dispatch/Sites.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::kin;

/// What a device must have to run the code of `module`.
static ArrayAttr findNeeds(gpu::GPUModuleOp module) {
  BodyScanner scanner({});
  llvm::SmallSetVector<StringRef, 3> names;
  for (Operation &op : module.getOps())
    for (auto [capability, user] : scanner.scan(&op).needs)
      names.insert(getCapabilityName(capability));
  return Builder(module.getContext()).getStrArrayAttr(names.getArrayRef());
}

namespace {
struct CompileGPUPass : PassWrapper<CompileGPUPass, LoweringPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CompileGPUPass)

  CompileGPUPass() = default;
  CompileGPUPass(const CompileGPUPass &other)
      : PassWrapper(other), cache(other.cache) {}

  StringRef getArgument() const override { return "kin-compile-gpu"; }
  StringRef getDescription() const override {
    return "Turns each gpu.module into a gpu.binary, with its back end";
  }

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    for (auto code :
         llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
      if (failed(compile(code, hardware)))
        return failure();
    return success();
  }

  LogicalResult compile(gpu::GPUModuleOp module,
                        const ModuleHardware &hardware);
  gpu::ObjectAttr getObject(gpu::GPUModuleOp module,
                            const ModuleHardware &hardware,
                            const HardwareNode &node,
                            const GPUBackend &backend);

  CacheOptions cache;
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

gpu::ObjectAttr CompileGPUPass::getObject(gpu::GPUModuleOp module,
                                          const ModuleHardware &hardware,
                                          const HardwareNode &node,
                                          const GPUBackend &backend) {
  DeviceOptions options{format, std::nullopt, dump};
  if (inlineThreshold >= 0)
    options.inlineThreshold = inlineThreshold;
  CachedStep step(module, hardware, cache, options, {"device"});
  if (auto parts = step.load())
    return cast_if_present<gpu::ObjectAttr>(
        parseAttribute(parts->front(), &getContext()));

  OpPassManager pm(gpu::GPUModuleOp::getOperationName());
  backend.buildModulePipeline(pm, node, options);
  if (failed(runPipeline(pm, module)))
    return nullptr;
  gpu::ObjectAttr object = backend.serialize(module, node, options);
  if (object && cache.isEnabled())
    step.store({llvm::to_string(object)});
  return object;
}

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

  ArrayAttr needs = findNeeds(module);
  gpu::ObjectAttr object = getObject(module, hardware, node, *backend);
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
                                                const DeviceOptions &options,
                                                const CacheOptions &cache) {
  auto pass = std::make_unique<CompileGPUPass>();
  pass->cache = cache;
  pass->only = backend.str();
  pass->format = options.format;
  if (options.inlineThreshold)
    pass->inlineThreshold =
        static_cast<int>(std::min<unsigned>(*options.inlineThreshold, INT_MAX));
  pass->dump = options.dumpDirectory;
  return pass;
}
