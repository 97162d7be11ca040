//===- HostToLLVM.cpp - The pass kin-host-to-llvm -------------------------===//

#include "kin/Conversion/Passes.h"

#include "Conversion/Common/Booleans.h"
#include "Conversion/Common/Emitter.h"
#include "Conversion/Common/HostCode.h"
#include "Conversion/Common/ToLLVM.h"
#include "Conversion/KinToLLVM/Failures.h"
#include "Conversion/KinToLLVM/SignedStrides.h"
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

/// Upstream lowers a generic atomic on floats to a `cmpxchg` of them, but LLVM
/// compares only their bits.
static void exchangeAsIntegers(LLVM::AtomicCmpXchgOp op) {
  auto type = dyn_cast<FloatType>(op.getVal().getType());
  if (!type)
    return;
  Emitter b(op);
  Type bits = b.getIntegerType(type.getWidth());
  for (OpOperand *operand : {&op.getCmpMutable(), &op.getValMutable()})
    operand->set(LLVM::BitcastOp::create(b, bits, operand->get()));
  op.getResult().setType(
      LLVM::LLVMStructType::getLiteral(b.getContext(), {bits, b.getI1Type()}));
  for (Operation *user : op->getUsers()) {
    Value found = user->getResult(0);
    if (found.getType() != type)
      continue;
    found.setType(bits);
    b.setInsertionPointAfter(user);
    auto asFloat = LLVM::BitcastOp::create(b, type, found);
    found.replaceAllUsesExcept(asFloat, asFloat);
  }
}

/// LLVM folds a cast between vectors wrongly, or crashes, unless the width of
/// one's elements divides the other's. So these go through one wide integer.
static void expandUnevenBitcast(LLVM::BitcastOp op) {
  auto from = dyn_cast<VectorType>(op.getArg().getType());
  auto to = dyn_cast<VectorType>(op.getType());
  if (!from || !to || from.isScalable() ||
      !from.getElementType().isIntOrFloat())
    return;
  unsigned fromBits = from.getElementTypeBitWidth();
  unsigned toBits = to.getElementTypeBitWidth();
  if (fromBits % toBits == 0 || toBits % fromBits == 0)
    return;
  Emitter b(op);
  Type wide = b.getIntegerType(from.getNumElements() * fromBits);
  auto constant = [&](Type type, int64_t n) -> Value {
    return LLVM::ConstantOp::create(b, type, n);
  };
  Value bits = constant(wide, 0);
  for (int64_t i : llvm::seq(from.getNumElements())) {
    Value part = LLVM::ExtractElementOp::create(b, op.getArg(),
                                                constant(b.getI64Type(), i));
    part = b.createOrFold<LLVM::BitcastOp>(b.getIntegerType(fromBits), part);
    part = LLVM::ZExtOp::create(b, wide, part);
    bits = LLVM::OrOp::create(
        b, bits, LLVM::ShlOp::create(b, part, constant(wide, i * fromBits)));
  }
  Value result = LLVM::PoisonOp::create(b, to);
  for (int64_t i : llvm::seq(to.getNumElements())) {
    Value part = LLVM::LShrOp::create(b, bits, constant(wide, i * toBits));
    part = LLVM::TruncOp::create(b, b.getIntegerType(toBits), part);
    part = b.createOrFold<LLVM::BitcastOp>(to.getElementType(), part);
    result = LLVM::InsertElementOp::create(b, result, part,
                                           constant(b.getI64Type(), i));
  }
  op.replaceAllUsesWith(result);
  op.erase();
}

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
  populateSignedStridePatterns(converter, patterns);
  SetVector<Dialect *> dialects;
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
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();

  accessBooleansAsBytes(module);
  module.walk(exchangeAsIntegers);
  module.walk(expandUnevenBitcast);

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return verifyConverted(module, target, "to LLVM");
}

/// Gives each function its CPU, and keeps private ones out of the linker's way.
static LogicalResult describeTarget(ModuleOp module,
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

static void removeKin(ModuleOp module) {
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
          return failure(failed(returnFailures(module)) ||
                         failed(describeTarget(module, hardware)));
        })))
      return signalPassFailure();
    removeKin(root);
  }
};
} // namespace
