//===- Placements.cpp - Carries each op's hardware through fusion ---------===//
//
// Upstream's rewrites drop an op's attributes, but hand its location on to the
// ops that replace it. So while they run, the location holds the hardware.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tensors/Tensors.h"

#include "Codegen/HostCode.h"
#include "Dispatch/Sites.h"

using namespace mlir;
using namespace mlir::kin;

/// The metadata of a location that has been wrapped: a `#kin.hardware`, or this
/// for an op that stays where its function runs.
static Attribute getStaysTag(MLIRContext *context) {
  return StringAttr::get(context, KinDialect::kStaysAttrName);
}

Attribute kin::getPlacementTag(Location loc) {
  auto fused = dyn_cast<FusedLoc>(loc);
  Attribute tag = fused ? fused.getMetadata() : nullptr;
  return isa_and_present<HardwareAttr>(tag) ||
                 tag == getStaysTag(loc.getContext())
             ? tag
             : nullptr;
}

Location kin::withoutPlacement(Location loc) {
  return getPlacementTag(loc) ? cast<FusedLoc>(loc).getLocations().front()
                              : loc;
}

void kin::withPlacementsKept(Operation *function,
                             function_ref<void()> rewrite) {
  if (!containsOpIf(*function, isPlaced))
    return rewrite();
  MLIRContext *context = function->getContext();
  function->walk([&](Operation *op) {
    if (!isa<linalg::LinalgOp, linalg::SoftmaxOp>(op))
      return;
    Attribute hardware =
        op->removeDiscardableAttr(KinDialect::kHardwareAttrName);
    op->setLoc(FusedLoc::get(context, ArrayRef(op->getLoc()),
                             hardware ? hardware : getStaysTag(context)));
  });
  rewrite();
  function->walk([&](Operation *op) {
    Attribute tag = getPlacementTag(op->getLoc());
    op->setLoc(withoutPlacement(op->getLoc()));
    for (Region &region : op->getRegions())
      for (BlockArgument argument : region.getArguments())
        argument.setLoc(withoutPlacement(argument.getLoc()));
    if (!tag || !isa<linalg::LinalgOp, linalg::SoftmaxOp>(op))
      return;
    if (isa<HardwareAttr>(tag))
      op->setDiscardableAttr(KinDialect::kHardwareAttrName, tag);
    else
      op->setDiscardableAttr(KinDialect::kStaysAttrName,
                             UnitAttr::get(context));
  });
}
