//===- LowerLinkedCalls.cpp - The pass kin-lower-linked-calls -------------===//

#include "kin/Conversion/Passes.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::kin {
#define GEN_PASS_DEF_LOWERLINKEDCALLSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;

namespace {
struct LowerLinkedCallsPass
    : kin::impl::LowerLinkedCallsPassBase<LowerLinkedCallsPass> {
  void runOnOperation() override {}
};
} // namespace
