//===- InsertChecks.cpp - The pass kin-insert-checks ----------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Transforms/Checks/BoundsChecks.h"

namespace mlir::kin {
#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
struct InsertChecksPass : kin::impl::InsertChecksPassBase<InsertChecksPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware))
      runOnFunction(function);
    return success();
  }

  void runOnFunction(FunctionOpInterface function) {
    bool wasChecked = function->hasAttr(KinDialect::kCheckedAttrName);
    function->setAttr(KinDialect::kCheckedAttrName,
                      UnitAttr::get(&getContext()));
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
        Emitter b(op);
        emitCheck(b, ErrorCode::Assertion, assertion.getArg(),
                  assertion.getMsg());
        op->erase();
        return WalkResult::skip();
      }
      // Lowering will refuse it.
      if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
        return WalkResult::advance();
      if (!wasChecked)
        insertChecks(op);
      if (bounds)
        insertBoundsChecks(op);
      // These regions may not hold an op with effects.
      return isa<memref::GenericAtomicRMWOp, vector::MaskOp>(op)
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
  }
};
} // namespace
