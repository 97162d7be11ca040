//===- DeviceBinary.cpp - The device code of a module, alone --------------===//

#include "Execution/Export/DeviceBinary.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;

SmallVector<StringRef> kin::getDeviceFormats(MLIRContext *context,
                                             const HardwareTree &tree) {
  SetVector<StringRef> formats;
  for (const HardwareNode *node : tree.getNodes())
    if (const GPUBackend *backend = lookupGPUBackend(context, *node))
      formats.insert_range(backend->getFormats());
  return llvm::to_vector(formats);
}

static StringRef getHardwareName(Operation *op) {
  auto mark = op->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName);
  return mark ? StringRef(mark.getName()) : StringRef();
}

FailureOr<StringRef> kin::compileDeviceCode(ModuleOp module,
                                            const HardwareTree &tree,
                                            const LoweringOptions &options,
                                            PassManager &pm) {
  StringRef format = options.device.format;
  SetVector<StringRef> backends;
  SmallVector<StringRef> nodes;
  for (const HardwareNode *node : tree.getNodes()) {
    const GPUBackend *backend = lookupGPUBackend(module.getContext(), *node);
    if (!backend || !llvm::is_contained(backend->getFormats(), format))
      continue;
    backends.insert(backend->getName());
    nodes.push_back(node->getName());
  }

  // A binary that the input already holds may be in any format.
  DenseSet<StringAttr> given;
  module.walk([&](gpu::BinaryOp op) { given.insert(op.getSymNameAttr()); });
  for (StringRef backend : backends)
    buildToBackendPipeline(pm, backend, options);
  if (failed(pm.run(module)))
    return failure();
  SmallVector<gpu::BinaryOp> binaries;
  module.walk([&](gpu::BinaryOp op) {
    if (!given.contains(op.getSymNameAttr()))
      binaries.push_back(op);
  });

  if (binaries.empty())
    return emitError(module.getLoc(), "there is no device code to emit as ")
           << format << "; place some on one of " << llvm::join(nodes, ", ")
           << ", with --offload, 'on' or kin.specialize";
  if (binaries.size() > 1)
    return emitError(module.getLoc(), "one ")
           << format << " file holds the code of one node, but there is code "
           << "for "
           << llvm::join(llvm::map_to_vector(binaries, getHardwareName),
                         " and ")
           << "; place it all on one, or use --emit=shared";
  return cast<gpu::ObjectAttr>(binaries.front().getObjects()[0])
      .getObject()
      .getValue();
}
