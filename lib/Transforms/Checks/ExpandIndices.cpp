//===- ExpandIndices.cpp - The pass kin-expand-indices --------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Transforms/Checks/BoundsChecks.h"

namespace mlir::kin {
#define GEN_PASS_DEF_EXPANDINDICESPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

static void expand(WrapIndexOp op) {
  Emitter b(op);
  Value index = op.getIndex(), size = op.getSize();
  Value position =
      b.select(b.compare(Predicate::slt, index, 0), b.add(index, size), index);
  if (!op.getUnchecked())
    checkInBounds(b, b.compare(Predicate::ult, position, size), op.getDim(),
                  index, size);
  op.replaceAllUsesWith(position);
  op.erase();
}

namespace {
struct ExpandIndicesPass : kin::impl::ExpandIndicesPassBase<ExpandIndicesPass> {
  LogicalResult runOnModule(ModuleOp module, const ModuleHardware &) override {
    module.walk(expand);
    return success();
  }
};
} // namespace
