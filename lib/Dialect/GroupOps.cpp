//===- GroupOps.cpp - What a group does together --------------------------===//

#include "Dialect/Combiner.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::kin;

LogicalResult GroupMemoryOp::verify() {
  MemRefType type = getType();
  auto space =
      dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace());
  if (!space || space.getValue() != gpu::AddressSpace::Workgroup)
    return emitOpError(
               "must give an array in #gpu.address_space<workgroup>, not ")
           << type;
  if (!type.getLayout().isIdentity())
    return emitOpError("cannot give an array with a layout");
  if (getDynamicSizes().size() != type.getNumDynamicDims())
    return emitOpError("needs a size for each '?' in ")
           << type << ", but has " << getDynamicSizes().size();
  auto kernel = (*this)->getParentOfType<KernelOp>();
  if (kernel &&
      !cast<ItemType>(kernel.getFunctionType().getInput(0)).getGrouped())
    return emitOpError("needs a kernel that takes a !kin.nd_item, since a "
                       "!kin.item has no group");
  return success();
}

static LogicalResult verifyWidth(Operation *op) {
  Type type = op->getResult(0).getType();
  if (!type.isIntOrFloat() || type.getIntOrFloatBitWidth() <= 64)
    return success();
  return op->emitOpError("needs a number of at most 64 bits, not ") << type;
}

template <typename OpT>
static LogicalResult verifyCombining(OpT op) {
  if (op.getCombiner() == Combiner::Exchange)
    return op.emitOpError("cannot use 'exchange', which is only for atomics");
  return failure(failed(verifyCombiner(op, op.getCombiner(), op.getType())) ||
                 failed(verifyWidth(op)));
}

LogicalResult GroupReduceOp::verify() { return verifyCombining(*this); }

LogicalResult GroupScanOp::verify() { return verifyCombining(*this); }

LogicalResult GroupBroadcastOp::verify() {
  ItemType item = getItem().getType();
  if (getSource().size() != item.getRank())
    return emitOpError("needs a local id for each dimension of ")
           << item << ", but has " << getSource().size();
  return verifyWidth(*this);
}
