//===- OutlineGPU.cpp - The pass kin-outline-gpu --------------------------===//

#include "kin/Conversion/Passes.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINEGPUPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;

namespace {
struct OutlineGPUPass : kin::impl::OutlineGPUPassBase<OutlineGPUPass> {
  void runOnOperation() override {}
};
} // namespace
