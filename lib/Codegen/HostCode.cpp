//===- HostCode.cpp - Finds the code that the host lowers -----------------===//

#include "Codegen/HostCode.h"

#include "kin/Backend/GPUBackend.h"
using namespace mlir;
using namespace mlir::kin;

LogicalResult kin::forEachModule(
    ModuleOp root,
    function_ref<LogicalResult(ModuleOp, const ModuleHardware &)> visit) {
  for (ModuleOp nested : root.getOps<ModuleOp>())
    if (failed(forEachModule(nested, visit)))
      return failure();
  std::optional<ModuleHardware> hardware = ModuleHardware::get(root);
  return hardware ? visit(root, *hardware) : failure();
}

SmallVector<FunctionOpInterface>
kin::getHostFunctions(ModuleOp module, const ModuleHardware &hardware) {
  SmallVector<FunctionOpInterface> functions;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!function.isExternal() &&
        hardware.getHardware(function).getBackend() == kHostBackend)
      functions.push_back(function);
  return functions;
}

LogicalResult kin::forEachHostFunction(
    ModuleOp root, function_ref<LogicalResult(FunctionOpInterface)> visit) {
  return forEachModule(
      root, [&](ModuleOp module, const ModuleHardware &hardware) {
        for (FunctionOpInterface function : getHostFunctions(module, hardware))
          if (failed(visit(function)))
            return failure();
        return success();
      });
}

bool kin::usesSharedLowering(MLIRContext *context, const HardwareNode &node) {
  return node.getBackend() == kHostBackend || lookupGPUBackend(context, node);
}

LogicalResult
kin::forEachFunction(ModuleOp root,
                     function_ref<LogicalResult(FunctionOpInterface)> visit) {
  return forEachModule(
      root, [&](ModuleOp module, const ModuleHardware &hardware) {
        for (auto function : module.getOps<FunctionOpInterface>())
          if (!function.isExternal() &&
              usesSharedLowering(root.getContext(),
                                 hardware.getHardware(function)) &&
              failed(visit(function)))
            return failure();
        return success();
      });
}

const HardwareNode &kin::getPlacement(Operation *op,
                                      const ModuleHardware &hardware) {
  if (auto site = dyn_cast<DispatchSite>(op); site && site.getHardwareAttr())
    return hardware.lookup(site.getHardwareAttr());
  return hardware.getHardware(op->getParentOfType<FunctionOpInterface>());
}

void kin::markLowered(Operation *function, const HardwareNode &node) {
  MLIRContext *context = function->getContext();
  function->setDiscardableAttr(KinDialect::kHardwareAttrName,
                               HardwareAttr::get(context, node.getName()));
  for (StringRef mark :
       {KinDialect::kResolvedAttrName, KinDialect::kLiteralAttrName})
    function->setDiscardableAttr(mark, UnitAttr::get(context));
}

std::optional<int64_t> kin::getElementBytes(Type type) {
  auto getBits = [](Type scalar) -> int64_t {
    return scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  };
  auto getPaddedBytes = [](int64_t bits) {
    return static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
  };
  if (type.isIntOrIndexOrFloat()) {
    // No scalar is aligned to more than 16 bytes.
    int64_t bits = getBits(type);
    return bits <= 128 ? getPaddedBytes(bits) : (bits + 127) / 128 * 16;
  }
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getPaddedBytes(getBits(complex.getElementType()));
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.isScalable() ||
      !vector.getElementType().isIntOrIndexOrFloat())
    return std::nullopt;
  // Only the last dimension is an LLVM vector; the others are arrays.
  int64_t lanes = vector.getRank() == 0 ? 1 : vector.getShape().back();
  return vector.getNumElements() / lanes *
         getPaddedBytes(lanes * getBits(vector.getElementType()));
}
