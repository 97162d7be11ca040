//===- LaunchCall.cpp - A call from the host to a device ------------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Codegen/TypeSizes.h"
#include "Conversion/KinToGPU/DeviceFailures.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static void launchOneItem(func::CallOp op, Launcher &launcher) {
  Emitter b(op);
  Values arguments = op.getOperands(), results;
  for (Type type : op.getResultTypes())
    arguments.push_back(launcher.allocate(b, {}, type));
  launcher.launch(
      b, b.index(1), 1, arguments, [&](Emitter &b, Value, ValueRange own) {
        FailureIndex none(b);
        auto call =
            func::CallOp::create(b, op.getCalleeAttr(), op.getResultTypes(),
                                 own.take_front(op.getNumOperands()));
        for (auto [result, cell] : llvm::zip_equal(
                 call.getResults(), own.take_back(op.getNumResults())))
          memref::StoreOp::create(b, result, cell);
      });
  for (Value cell : ArrayRef(arguments).take_back(op.getNumResults())) {
    results.push_back(launcher.fetch(b, cell));
    deallocate(b, cell);
  }
  op.replaceAllUsesWith(results);
}

LogicalResult kin::launchCall(func::CallOp op, Launcher &launcher) {
  for (Type type : op.getResultTypes())
    if (!getElementBytes(type))
      return emitError(op.getLoc(), "cannot return ")
             << type << " from a device, which returns numbers and vectors";

  // Only the arrays before the casts still name their device.
  SetVector<Operation *> casts;
  for (OpOperand &operand : op->getOpOperands()) {
    if (auto cast = operand.get().getDefiningOp<memref::MemorySpaceCastOp>();
        cast && getDevice(cast.getSource().getType())) {
      operand.set(cast.getSource());
      casts.insert(cast);
    }
  }

  if (!launchLoop(op, launcher))
    launchOneItem(op, launcher);
  op.erase();
  for (Operation *cast : casts)
    if (cast->use_empty())
      cast->erase();
  return success();
}
