//===- GPUBackend.cpp - A back end for the GPU dialect --------------------===//

#include "kin/Backend/GPUBackend.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr StringLiteral kDeviceDialects[] = {
    "affine", "arith",  "cf",   "complex", "func", "gpu", "index",
    "kin",    "linalg", "math", "memref",  "scf",  "ub",  "vector"};

bool GPUBackend::canLower(Operation *op) const {
  return llvm::is_contained(kDeviceDialects,
                            op->getName().getDialectNamespace()) &&
         !isa<memref::AllocOp, memref::DeallocOp, memref::ReallocOp>(op);
}

const GPUBackend *kin::lookupGPUBackend(MLIRContext *context,
                                        const HardwareNode &node) {
  const Backend *backend = lookupBackend(context, node);
  return backend ? backend->asGPU() : nullptr;
}
