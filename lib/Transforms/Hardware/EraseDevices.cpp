//===- EraseDevices.cpp - Makes devices' arrays plain ---------------------===//

#include "Transforms/Hardware/EraseDevices.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

void kin::eraseDevices(ModuleOp module,
                       function_ref<bool(DeviceAttr)> shouldErase) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](BaseMemRefType type) -> Type {
    DeviceAttr device = getDevice(type);
    return device && shouldErase(device) ? eraseDevice(type) : type;
  });
  module.walk([&](Operation *op) {
    // Making every op's attributes into a dictionary would be slow.
    replacer.replaceElementsIn(
        op, /*replaceAttrs=*/isa<SymbolOpInterface, SpecializeOp>(op),
        /*replaceLocs=*/false, /*replaceTypes=*/true);
  });
  module.walk([](memref::MemorySpaceCastOp cast) {
    if (cast.getType() == cast.getSource().getType())
      IRRewriter(cast).replaceOp(cast, cast.getSource());
  });
}
