//===- GPUBackend.cpp - A back end for the GPU dialect --------------------===//

#include "kin/Backend/GPUBackend.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr StringLiteral kDeviceDialects[] = {
    "affine", "arith",  "cf",   "complex", "func", "gpu", "index",
    "kin",    "linalg", "math", "memref",  "scf",  "ub",  "vector"};

/// Whether `size` may be a constant once its function is resolved and folded.
static bool mayBeConstant(Value size) {
  SetVector<Value> values;
  values.insert(size);
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *producer = values[next].getDefiningOp();
    if (!producer || !isMemoryEffectFree(producer))
      return false;
    if (!isa<QueryOp>(producer))
      values.insert_range(producer->getOperands());
  }
  return true;
}

StringRef GPUBackend::explainObstacle(Operation *op) {
  if (isa<AllocateOp, ReleaseOp, memref::AllocOp, memref::DeallocOp,
          memref::ReallocOp, gpu::AllocOp, gpu::DeallocOp>(op))
    return "device code has no heap; use a memref.alloca of a constant size, "
           "or pass an array in";
  if (isa<memref::AllocaOp>(op) &&
      !llvm::all_of(op->getOperands(), mayBeConstant))
    return "a private array needs a constant size; use kin.group_memory, or "
           "pass an array in";
  if (isa<LaunchOp, gpu::LaunchOp, gpu::LaunchFuncOp, gpu::MemcpyOp>(op))
    return "only the host gives work to a device; compile this function for a "
           "CPU, and offload from there";
  if (isa<vector::PrintOp, gpu::PrintfOp>(op))
    return "device code cannot print; store the value, and print it on the "
           "host";
  if (isa<func::ConstantOp, func::CallIndirectOp>(op))
    return "device code calls functions only by name";
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedMemRefType>))
    return "device code needs the rank of each array";
  return {};
}

/// Whether `op` sees an array's memory as that of another element type. It goes
/// when both sides are lowered to the same descriptor.
static bool changesOnlyElements(Operation *op) {
  if (!isa<UnrealizedConversionCastOp>(op) || op->getNumOperands() != 1 ||
      op->getNumResults() != 1)
    return false;
  auto from = dyn_cast<MemRefType>(op->getOperand(0).getType());
  auto to = dyn_cast<MemRefType>(op->getResult(0).getType());
  return from && to && from.clone(to.getElementType()) == to;
}

bool GPUBackend::canLower(Operation *op) const {
  if (changesOnlyElements(op))
    return true;
  return llvm::is_contained(kDeviceDialects,
                            op->getName().getDialectNamespace()) &&
         explainObstacle(op).empty();
}

const GPUBackend *kin::lookupGPUBackend(MLIRContext *context,
                                        const HardwareNode &node) {
  const Backend *backend = lookupBackend(context, node);
  return backend ? backend->asGPU() : nullptr;
}

StringRef kin::lookupDriver(MLIRContext *context, const HardwareNode &node) {
  const GPUBackend *backend = lookupGPUBackend(context, node);
  return backend && node.getDriver().empty() ? backend->getDriver()
                                             : node.getDriver();
}
