//===- ExpandArrays.cpp - The pass kin-expand-arrays ----------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Transforms/Arrays/Arrays.h"

namespace mlir::kin {
#define GEN_PASS_DEF_EXPANDARRAYSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
struct ExpandArraysPass : kin::impl::ExpandArraysPassBase<ExpandArraysPass> {
  LogicalResult runOnModule(ModuleOp module, const ModuleHardware &) override {
    expandShapes(module);
    module.walk(expandBroadcast);
    expandCounts(module);
    return success();
  }
};
} // namespace
