//===- Backend.cpp - The interface of a code generator --------------------===//

#include "kin/Backend/GPUBackend.h"

#include "kin/Dialect/Extensions.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;

Backend::~Backend() = default;

static const Backend *lookupByName(MLIRContext *context, StringRef name) {
  for (const std::shared_ptr<Backend> &backend :
       getExtensions(context).backends)
    if (backend->getName() == name)
      return backend.get();
  return nullptr;
}

const Backend *kin::lookupBackend(MLIRContext *context,
                                  const HardwareNode &node) {
  return lookupByName(context, node.getBackend());
}

LogicalResult kin::addBackend(MLIRContext *context,
                              std::unique_ptr<Backend> backend) {
  if (lookupByName(context, backend->getName()))
    return emitError(UnknownLoc::get(context), "back end '")
           << backend->getName() << "' already exists";
  for (const HardwareSpec &spec : backend->getHardware())
    if (failed(addHardware(context, spec)))
      return failure();

  // The pipeline is built while passes run, when no dialect can be loaded.
  OpPassManager pm(ModuleOp::getOperationName());
  backend->buildDevicePipeline(pm);
  DialectRegistry needed;
  pm.getDependentDialects(needed);
  if (const GPUBackend *gpu = backend->asGPU())
    gpu->getDependentDialects(needed);
  context->appendDialectRegistry(needed);
  for (StringRef dialect : needed.getDialectNames())
    context->getOrLoadDialect(dialect);

  getExtensions(context).backends.push_back(std::move(backend));
  return success();
}
