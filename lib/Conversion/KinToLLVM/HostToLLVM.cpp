//===- HostToLLVM.cpp - The pass kin-host-to-llvm -------------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/Emitter.h"
#include "Codegen/HostCode.h"
#include "Conversion/KinToLLVM/HostFailures.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::kin {
#define GEN_PASS_DEF_HOSTTOLLVMPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Converts every dialect that has the interface. Checks stay, on `i64`s.
static LogicalResult convertDialects(ModuleOp module) {
  module.walk([](CheckOp check) {
    Emitter b(check);
    for (OpOperand &value : check.getValuesMutable())
      value.set(b.toI64(value.get()));
  });

  MLIRContext *context = module.getContext();
  LowerToLLVMOptions options(context);
  options.useGenericFunctions = true;
  LLVMTypeConverter converter(context, options);
  LLVMConversionTarget target(*context);
  RewritePatternSet patterns(context);
  target.addLegalOp<CheckOp, ModuleOp, TargetOp>();
  // The patterns of other dialects create arith ops.
  SetVector<Dialect *> dialects;
  dialects.insert(context->getLoadedDialect<arith::ArithDialect>());
  module.walk([&](Operation *op) { dialects.insert(op->getDialect()); });

  // Through the interface, each call would search the module for its callee.
  SymbolTableCollection symbols;
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns, &symbols);
  dialects.remove_if([](Dialect *dialect) {
    return isa_and_present<func::FuncDialect, memref::MemRefDialect>(dialect);
  });
  for (Dialect *dialect : dialects)
    if (auto *interface =
            dyn_cast_if_present<ConvertToLLVMPatternInterface>(dialect))
      interface->populateConvertToLLVMConversionPatterns(target, converter,
                                                         patterns);
  return convertAllToLLVM(module, target, converter, std::move(patterns),
                          "to LLVM");
}

/// Gives each function its CPU, and keeps private ones out of the linker's way.
static LogicalResult setTargetAttributes(ModuleOp module,
                                         const ModuleHardware &hardware) {
  Builder b(module.getContext());
  const HardwareNode *first = nullptr;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    const HardwareNode &cpu = hardware.getCPU(function);
    first = first ? first : &cpu;
    if (cpu.getTriple() != first->getTriple())
      return emitError(function.getLoc(),
                       "one module cannot hold code for both ")
             << first->getName() << " and " << cpu.getName();
    if (!function.getTargetCpu())
      function.setTargetCpu(cpu.getChip());
    if (function.isPrivate() &&
        function.getLinkage() == LLVM::Linkage::External)
      function.setLinkage(LLVM::Linkage::Internal);
  }
  if (first)
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    b.getStringAttr(first->getTriple()));
  return success();
}

static void eraseKinAttributes(ModuleOp module) {
  module.walk([](Operation *op) {
    if (isa<TargetOp>(op))
      return op->erase();
    for (NamedAttribute attr : op->getDiscardableAttrDictionary())
      if (isa_and_present<KinDialect>(attr.getNameDialect()))
        op->removeDiscardableAttr(attr.getName());
  });
}

namespace {
struct HostToLLVMPass : kin::impl::HostToLLVMPassBase<HostToLLVMPass> {
  void runOnOperation() override {
    ModuleOp root = getOperation();
    if (failed(convertDialects(root)) ||
        failed(forEachModule(root, [](ModuleOp module, auto &hardware) {
          return failure(failed(lowerHostFailures(module)) ||
                         failed(setTargetAttributes(module, hardware)));
        })))
      return signalPassFailure();
    eraseKinAttributes(root);
  }
};
} // namespace
