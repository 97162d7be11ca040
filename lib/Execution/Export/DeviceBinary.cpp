//===- DeviceBinary.cpp - The device code of a module, alone --------------===//

#include "Execution/Export/Binaries.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;

static StringRef getHardwareName(Operation *op) {
  auto mark = op->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName);
  return mark ? StringRef(mark.getName()) : StringRef();
}

FailureOr<std::string> kin::buildDeviceBinary(ModuleOp source,
                                              const HardwareTree &tree,
                                              const CompileOptions &options,
                                              TimingScope &timing) {
  MLIRContext *context = source.getContext();
  StringRef format = options.format;
  if (options.hardware.size() > 1)
    return emitError(UnknownLoc::get(context), "--emit=")
           << format << " takes one node as --hardware, not "
           << options.hardware.size();
  LoweringOptions lowering = options.lowering;
  lowering.hardware = options.hardware.empty() ? "" : options.hardware.front();
  lowering.device.format = format;
  PassManager pm(context);
  pm.enableTiming(timing);
  if (options.preparePasses && failed(options.preparePasses(pm)))
    return failure();

  SetVector<StringRef> backends;
  SmallVector<StringRef> nodes;
  for (const HardwareNode *node : tree.getNodes()) {
    const GPUBackend *backend = lookupGPUBackend(context, *node);
    if (!backend || !llvm::is_contained(backend->getFormats(), format))
      continue;
    backends.insert(backend->getName());
    nodes.push_back(node->getName());
  }

  // A binary that the input already holds may be in any format.
  DenseSet<StringAttr> given;
  OwningOpRef<ModuleOp> module = source.clone();
  module->walk([&](gpu::BinaryOp op) { given.insert(op.getSymNameAttr()); });
  for (StringRef backend : backends)
    buildToBackendPipeline(pm, backend, lowering);
  if (failed(pm.run(*module)))
    return failure();
  SmallVector<gpu::BinaryOp> binaries;
  module->walk([&](gpu::BinaryOp op) {
    if (!given.contains(op.getSymNameAttr()))
      binaries.push_back(op);
  });

  if (binaries.empty())
    return emitError(source.getLoc(), "there is no device code to emit as ")
           << format << "; place some on one of " << llvm::join(nodes, ", ")
           << ", with --offload, 'on' or kin.specialize";
  if (binaries.size() > 1)
    return emitError(source.getLoc(), "one ")
           << format << " file holds the code of one node, but there is code "
           << "for "
           << llvm::join(llvm::map_to_vector(binaries, getHardwareName),
                         " and ")
           << "; place it all on one, or use --emit=shared";
  return cast<gpu::ObjectAttr>(binaries.front().getObjects()[0])
      .getObject()
      .str();
}
