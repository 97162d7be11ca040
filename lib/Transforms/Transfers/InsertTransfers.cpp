//===- InsertTransfers.cpp - The pass kin-insert-transfers ----------------===//
//
// A step is a launch, a map, a reduction or a call that runs on a device with
// memory of its own. This pass makes the host's arrays resident there:
//
//   kin.map @f ins(%a) outs(%t) on gpu      %A, %T, %B = views of gpu.alloc
//   kin.map @g ins(%t) outs(%b) on gpu      gpu.memcpy %A, %a
//                                     ==>   kin.map @f ins(%A) outs(%T) on gpu
//                                           kin.map @g ins(%T) outs(%B) on gpu
//                                           gpu.memcpy %b, %B
//
// Residents moves constants and temporaries there for good. For the other
// arrays, LiveRanges decides for how long each is resident, DeviceBuffer lays
// the arrays out, and Copies emits the uploads and downloads that are needed.
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Dispatch/Devices.h"
#include "Transforms/Transfers/Copies.h"
#include "Transforms/Transfers/Residents.h"
#include "kin/Backend/GPUBackend.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {
#define GEN_PASS_DEF_INSERTTRANSFERSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
struct TransferInserter {
  LogicalResult run();
  bool isGPU(const HardwareNode &node) const {
    return !lookupDriver(module->getContext(), node).empty();
  }
  LogicalResult wrapExport(func::FuncOp function);

  DeviceAttr getStepDevice(Operation *op);
  WalkResult lowerDeviceMemoryOp(Operation *op);
  LogicalResult runOnFunction(FunctionOpInterface function);

  ModuleOp module;
  const ModuleHardware &hardware;
  bool explain;
  SymbolTable symbols{module};
  AccessAnalysis accesses{};
  SmallVector<gpu::MemcpyOp> downloads{};
};
} // namespace

/// Only the host can be called from outside, so a host function takes the name.
LogicalResult TransferInserter::wrapExport(func::FuncOp function) {
  auto wrapper = cast<func::FuncOp>(function->cloneWithoutRegions());
  markLowered(wrapper, hardware.getCPU(function));
  std::string name = function.getName().str();
  do
    name += "_device";
  while (symbols.lookup(name));
  if (failed(symbols.rename(function, name)))
    return function.emitError(
        "cannot give this function a host function that calls it");
  function.setPrivate();
  symbols.insert(wrapper, function->getIterator());

  auto b = OpBuilder::atBlockEnd(wrapper.addEntryBlock());
  auto call = func::CallOp::create(b, wrapper.getLoc(), function,
                                   wrapper.getArguments());
  call.setNoInline(true);
  func::ReturnOp::create(b, wrapper.getLoc(), call.getResults());
  return success();
}

DeviceAttr TransferInserter::getStepDevice(Operation *op) {
  const HardwareNode *node = getGPU(op, symbols, hardware);
  if (!node)
    return nullptr;
  if (auto device = op->getAttrOfType<DeviceAttr>(KinDialect::kDeviceAttrName))
    return device;
  for (Value operand : op->getOperands())
    if (DeviceAttr device = getOperandDevice(operand))
      return device;
  MLIRContext *context = op->getContext();
  return DeviceAttr::get(
      context,
      HardwareAttr::get(context, getDeviceNode(context, *node).getName()), 0);
}

/// Turns an allocation, a copy or a deallocation that the user wrote on a
/// device's array into its op of the GPU dialect.
WalkResult TransferInserter::lowerDeviceMemoryOp(Operation *op) {
  if (!isa<memref::AllocOp, memref::CopyOp, memref::DeallocOp, gpu::AllocOp,
           gpu::MemcpyOp>(op))
    return success();
  auto types = llvm::to_vector(
      llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()));
  DeviceAttr device = findDevice(types);
  if (!device || !isGPU(hardware.lookup(device.getHardware())))
    return success();
  if (std::string why =
          getWhyNotTransferable(types, hardware.lookup(device.getHardware()));
      !why.empty())
    return emitError(op->getLoc(), why);
  if (isa<memref::AllocOp, gpu::AllocOp>(op) &&
      !cast<MemRefType>(op->getResultTypes()[0]).getLayout().isIdentity())
    return emitError(op->getLoc(),
                     "cannot allocate an array with a layout on a device");

  IRRewriter rewriter(op);
  Type noToken;
  if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    rewriter.replaceOpWithNewOp<gpu::MemcpyOp>(
        op, noToken, ValueRange(), copy.getTarget(), copy.getSource());
  } else if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
    rewriter.replaceOpWithNewOp<gpu::AllocOp>(
        op, alloc.getType(), noToken, ValueRange(), alloc.getDynamicSizes(),
        ValueRange());
  } else if (isa<memref::DeallocOp>(op)) {
    rewriter.replaceOpWithNewOp<gpu::DeallocOp>(op, noToken, ValueRange(),
                                                op->getOperand(0));
  }
  return success();
}

static LogicalResult verifyTransferable(Operation *step,
                                        const HardwareNode &node) {
  // A gpu.func may see a device's array in any memory space.
  SmallVector<Type> operands;
  for (Value operand : step->getOperands())
    if (!isa<gpu::LaunchFuncOp>(step) || !getOperandDevice(operand))
      operands.push_back(operand.getType());
  if (llvm::any_of(step->getResultTypes(),
                   llvm::IsaPred<BaseMemRefType, TensorType>))
    return emitError(step->getLoc(), "code on ")
           << node.getName() << " cannot return an array";
  std::string why = getWhyNotTransferable(operands, node);
  return why.empty() ? success() : emitError(step->getLoc(), why);
}

LogicalResult TransferInserter::runOnFunction(FunctionOpInterface function) {
  bool hasSteps = false;
  if (failed(visitUntilFailure(function, [&](Operation *op) {
        const HardwareNode *node = getGPU(op, symbols, hardware);
        hasSteps |= node != nullptr;
        return node ? verifyTransferable(op, *node) : success();
      })))
    return failure();
  auto deviceOf = [&](Operation *op) { return getStepDevice(op); };
  if (failed(adoptDeviceArrays(function, deviceOf, accesses)))
    return failure();
  if (hasSteps) {
    placeConstants(function, deviceOf, symbols, explain);
    placeTemporaries(function, deviceOf, accesses, explain);
    downloads.append(emitCopies(planLiveRanges(function, deviceOf, accesses),
                                symbols, explain));
  }
  WalkResult result =
      function->walk([&](Operation *op) { return lowerDeviceMemoryOp(op); });
  return failure(result.wasInterrupted());
}

LogicalResult TransferInserter::run() {
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (function.isPublic() && !function.isExternal() &&
        isGPU(hardware.getHardware(function)) && failed(wrapExport(function)))
      return failure();
  for (FunctionOpInterface function : getHostFunctions(module, hardware))
    if (failed(runOnFunction(function)))
      return failure();
  serializeSharedDownloads(module, downloads, explain);
  return success();
}

namespace {
struct InsertTransfersPass
    : kin::impl::InsertTransfersPassBase<InsertTransfersPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    return TransferInserter{module, hardware, explain}.run();
  }
};
} // namespace
