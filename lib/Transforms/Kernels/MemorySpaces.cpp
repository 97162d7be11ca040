//===- MemorySpaces.cpp - The host has one address space ------------------===//

#include "Transforms/Kernels/MemoryModel.h"

#include "kin/Backend/Backend.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static gpu::AddressSpaceAttr getAddressSpace(BaseMemRefType type) {
  return dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace());
}

LogicalResult kin::eraseAddressSpaces(ModuleOp module,
                                      const ModuleHardware &hardware) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BaseMemRefType type) -> std::optional<Type> {
    if (!getAddressSpace(type))
      return std::nullopt;
    return withDevice(type, nullptr);
  });
  auto erase = [&](Operation *op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true,
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
  };

  SymbolTableCollection symbols;
  auto visit = [&](Operation *op) -> WalkResult {
    auto read = dyn_cast<memref::GetGlobalOp>(op);
    if (auto space = read ? getAddressSpace(read.getType()) : nullptr) {
      if (space.getValue() != gpu::AddressSpace::Global)
        return emitError(op->getLoc(), "on the host a global cannot be in ")
               << space << "; use kin.group_memory or memref.alloca";
      erase(symbols.lookupSymbolIn(module, read.getNameAttr()));
    }
    erase(op);
    if (auto cast = dyn_cast<memref::MemorySpaceCastOp>(op);
        cast && cast.getType() == cast.getSource().getType()) {
      cast.replaceAllUsesWith(cast.getSource());
      cast.erase();
    }
    return success();
  };
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (hardware.getHardware(function).getBackend() != kHostBackend)
      continue;
    if (function->walk(visit).wasInterrupted())
      return failure();
  }
  return success();
}
