//===- AddLineTables.cpp - The pass kin-add-line-tables -------------------===//

#include "kin/Conversion/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::kin {
#define GEN_PASS_DEF_ADDLINETABLESPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
struct AddLineTablesPass : kin::impl::AddLineTablesPassBase<AddLineTablesPass> {
  void runOnOperation() override {
    // perf knows code only by its symbol, which inlining would take away.
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (!function.isExternal() && !function.getAlwaysInline())
        function.setNoInline(true);

    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};
} // namespace
