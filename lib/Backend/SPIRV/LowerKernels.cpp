//===- LowerKernels.cpp - Kernels, barriers and group memory --------------===//

#include "Backend/SPIRV/Legalize/Conventions.h"
#include "Backend/SPIRV/Steps.h"

#include "mlir/Conversion/GPUToLLVMSPV/GPUToLLVMSPVPass.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::opencl;

LLVM::CallOp opencl::callBuiltin(OpBuilder &b, Operation *user,
                                 StringRef symbol, Type result,
                                 ValueRange arguments) {
  auto module = user->getParentOfType<gpu::GPUModuleOp>();
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(symbol);
  if (!callee) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(module.getBody());
    callee = LLVM::LLVMFuncOp::create(
        b, user->getLoc(), symbol,
        LLVM::LLVMFunctionType::get(result,
                                    llvm::to_vector(arguments.getTypes())));
    callee.setCConv(LLVM::CConv::SPIR_FUNC);
    callee.setNoUnwind(true);
    callee.setWillReturn(true);
    // One with no result synchronizes; the others only compute.
    if (isa<LLVM::LLVMVoidType>(result))
      callee.setConvergent(true);
    else
      callee.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
          b.getContext(),
          SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
  }
  auto call = LLVM::CallOp::create(b, user->getLoc(), callee, arguments);
  call.setCConv(callee.getCConv());
  return call;
}

static LLVM::GlobalOp declareGroupVariable(OpBuilder &b, Location loc,
                                           StringRef name, Type type,
                                           LLVM::Linkage linkage) {
  return LLVM::GlobalOp::create(b, loc, type, /*isConstant=*/false, linkage,
                                name, Attribute(), kGroupAlignment, Group);
}

namespace {
/// Upstream's orders group memory alone.
struct LowerBarrier : ConvertOpToLLVMPattern<gpu::BarrierOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(gpu::BarrierOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr int kGroupAndGlobalMemory = 3;
    Value flags = LLVM::ConstantOp::create(
        rewriter, op.getLoc(), rewriter.getI32Type(), kGroupAndGlobalMemory);
    callBuiltin(rewriter, op, mangle("barrier", "j"), getVoidType(), flags);
    rewriter.eraseOp(op);
    return success();
  }
};

struct LowerDynamicMemory : ConvertOpToLLVMPattern<gpu::DynamicSharedMemoryOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(gpu::DynamicSharedMemoryOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op.getLoc();
    auto module = op->getParentOfType<gpu::GPUModuleOp>();
    auto variable = module.lookupSymbol<LLVM::GlobalOp>(kDynamicGroupMemory);
    if (!variable) {
      OpBuilder::InsertionGuard guard(rewriter);
      rewriter.setInsertionPointToStart(module.getBody());
      variable = declareGroupVariable(
          rewriter, loc, kDynamicGroupMemory,
          LLVM::LLVMArrayType::get(rewriter.getI8Type(), 0),
          LLVM::Linkage::External);
    }
    // Its size is not known here, and only its views are used.
    MemRefType empty = op.getType().clone(ArrayRef<int64_t>(int64_t(0)));
    Value address = LLVM::AddressOfOp::create(rewriter, loc, variable);
    rewriter.replaceOp(
        op, {MemRefDescriptor::fromStaticShape(
                rewriter, loc, *getTypeConverter(), empty, address)});
    return success();
  }
};
} // namespace

static void declareVariables(LLVM::LLVMFuncOp kernel) {
  StringAttr name = cast<LLVM::LLVMDialect>(kernel->getDialect())
                        ->getWorkgroupAttributionAttrHelper()
                        .getName();
  BitVector attributions(kernel.getNumArguments());
  for (unsigned i = 0; i < attributions.size(); ++i) {
    auto array =
        kernel.getArgAttrOfType<LLVM::WorkgroupAttributionAttr>(i, name);
    if (!array)
      continue;
    attributions.set(i);
    // PoCL gives each group its own only if the name starts with the
    // kernel's.
    OpBuilder b(kernel);
    LLVM::GlobalOp variable = declareGroupVariable(
        b, kernel.getLoc(), (kernel.getName() + ".group" + Twine(i)).str(),
        LLVM::LLVMArrayType::get(array.getElementType().getValue(),
                                 array.getNumElements().getInt()),
        LLVM::Linkage::Internal);
    if (auto alignment = kernel.getArgAttrOfType<IntegerAttr>(
            i, LLVM::LLVMDialect::getAlignAttrName()))
      variable.setAlignment(
          std::max<uint64_t>(alignment.getInt(), kGroupAlignment));
    b.setInsertionPointToStart(&kernel.front());
    kernel.getArgument(i).replaceAllUsesWith(
        LLVM::AddressOfOp::create(b, kernel.getLoc(), variable));
  }
  if (attributions.none())
    return;
  // `eraseArguments` fails on a function that returns nothing.
  LLVM::LLVMFunctionType type = kernel.getFunctionType();
  function_interface_impl::eraseFunctionArguments(
      kernel, attributions,
      LLVM::LLVMFunctionType::get(
          type.getReturnType(),
          type.getParams().drop_back(attributions.count())));
}

LogicalResult opencl::declareGroupMemory(gpu::GPUModuleOp module) {
  llvm::for_each(module.getOps<LLVM::LLVMFuncOp>(), declareVariables);
  return success();
}

Type opencl::findUnsupportedType(Operation *op) {
  auto isUnsupported = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    auto integer =
        dyn_cast<IntegerType>(vector ? vector.getElementType() : type);
    return (vector && vector.isScalable()) ||
           (integer && integer.getWidth() > 64);
  };
  for (TypeRange types :
       {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())})
    if (auto found = llvm::find_if(types, isUnsupported); found != types.end())
      return *found;
  return nullptr;
}

void opencl::populateKernelPatterns(const LLVMTypeConverter &converter,
                                    RewritePatternSet &patterns) {
  patterns.add<LowerBarrier, LowerDynamicMemory>(converter, /*benefit=*/2);
  populateGpuToLLVMSPVConversionPatterns(converter, patterns);
}

LogicalResult opencl::verifyTypes(gpu::GPUModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    if (Type type = findUnsupportedType(op))
      return emitError(op->getLoc(), "cannot lower '")
             << op->getName() << "' on " << type
             << " to SPIR-V, which has integers of up to 64 bits and vectors "
                "of a "
                "fixed length";
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
