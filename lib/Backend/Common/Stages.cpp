//===- Stages.cpp - The shared stages, and their dumps --------------------===//

#include "Backend/Common/Stages.h"

#include "Support/OutputFiles.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::kin;

void kin::getDeviceDialects(DialectRegistry &registry) {
  getGPUToLLVMDialects(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

LogicalResult kin::dumpStage(gpu::GPUModuleOp module, StringRef directory,
                             StringRef suffix,
                             function_ref<void(raw_ostream &)> print) {
  if (directory.empty())
    return success();
  std::string name = (module.getName() + "." + suffix).str();
  llvm::replace(name, '/', '_');
  SmallString<128> path(directory);
  llvm::sys::path::append(path, name);
  // If the folder cannot be made, writing the file says so.
  std::ignore = llvm::sys::fs::create_directories(directory);
  if (llvm::Error error = writeOutputFile(path, print))
    return emitError(module.getLoc(), "cannot dump device code to '")
           << path << "': " << errorToErrorCode(std::move(error)).message();
  return success();
}

LogicalResult kin::dumpSource(gpu::GPUModuleOp module, StringRef directory,
                              StringRef suffix) {
  return dumpStage(module, directory, suffix, [&](raw_ostream &os) {
    module->print(os, OpPrintingFlags().useLocalScope());
  });
}

namespace {
struct StepPass : PassWrapper<StepPass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StepPass)

  StringRef getName() const override { return name; }
  StringRef getArgument() const override { return name; }

  void runOnOperation() override {
    if (failed(step(getOperation())))
      signalPassFailure();
  }

  StringRef name;
  std::function<LogicalResult(gpu::GPUModuleOp)> step;
};
} // namespace

void kin::addStep(OpPassManager &pm, StringLiteral name,
                  std::function<LogicalResult(gpu::GPUModuleOp)> step) {
  auto pass = std::make_unique<StepPass>();
  pass->name = name;
  pass->step = std::move(step);
  pm.addPass(std::move(pass));
}

void kin::addDeviceLowering(OpPassManager &pm, const DeviceTarget &target,
                            const DeviceOptions &options) {
  if (!options.dumpDirectory.empty())
    addStep(pm, "kin-dump", [folder = options.dumpDirectory](auto module) {
      return dumpSource(module, folder, "gpu.mlir");
    });
  buildGPUToLLVMPipeline(pm, target);
}
