//===- Bufferize.cpp - The pass kin-bufferize -----------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Transforms/Tensors/Tensors.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"

namespace mlir::kin {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::kin;

static LogicalResult verifyBufferizable(Operation *op) {
  auto hasNoBuffer = [](Type type) {
    return isa<TensorType>(getBufferType(type));
  };
  if (Type type = findType(op, hasNoBuffer))
    return emitCannotLower(op) << ": no memref can hold " << type;
  if (findType(op, llvm::IsaPred<TensorType>) &&
      !isa<BufferizableOpInterface>(op))
    return emitCannotLower(op) << " on tensors: it has no form on buffers";
  return success();
}

/// Whether `result` could share its buffer with an `earlier` result, or be one
/// that a loop carries, and that could otherwise be a temporary.
static bool needsCopy(Value result, DenseSet<Value> &earlier) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                         tensor::ReshapeOp>(result.getDefiningOp()))
    result = result.getDefiningOp()->getOperand(0);
  Operation *op = result.getDefiningOp();
  return !earlier.insert(result).second ||
         isa_and_present<arith::SelectOp, scf::ForOp, scf::IfOp,
                         scf::IndexSwitchOp, scf::WhileOp>(op);
}

/// No argument is written, and each result is a new array.
static void protectBoundary(FunctionOpInterface function) {
  Builder builder(function.getContext());
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<TensorType>(type) &&
        !function.getArgAttr(number, BufferizationDialect::kWritableAttrName))
      function.setArgAttr(number, BufferizationDialect::kWritableAttrName,
                          builder.getBoolAttr(false));
  function->walk([](func::ReturnOp op) {
    Emitter b(op);
    DenseSet<Value> earlier;
    for (OpOperand &result : op->getOpOperands())
      if (auto type = dyn_cast<RankedTensorType>(result.get().getType());
          type && needsCopy(result.get(), earlier))
        result.set(AllocTensorOp::create(b, type, {}, result.get()));
  });
}

/// A slice that was computed in place is inserted into the same elements.
static bool isSameView(Value first, Value second) {
  auto left = first.getDefiningOp<memref::SubViewOp>(),
       right = second.getDefiningOp<memref::SubViewOp>();
  return first == second ||
         (left && right && left.getType() == right.getType() &&
          isSameView(left.getSource(), right.getSource()) &&
          left.isSameAs(right, isEqualConstantIntOrValue));
}

static OneShotBufferizationOptions getOptions() {
  OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferizeFunctionBoundaries = true;
  options.setFunctionBoundaryTypeConversion(LayoutMapOption::IdentityLayoutMap);
  // Loops and branches then carry dense arrays, whose strides are known.
  options.unknownTypeConverterFn = [](TensorType type, Attribute space,
                                      const BufferizationOptions &) {
    return getMemRefTypeWithStaticIdentityLayout(type, space);
  };
  // Unlike a memref.copy, this gets lanes and threads, and can be fused.
  options.memCpyFn = [](OpBuilder &b, Location loc, Value from, Value to) {
    if (!isa<MemRefType>(from.getType()) || !isa<MemRefType>(to.getType()))
      memref::CopyOp::create(b, loc, from, to);
    else
      linalg::CopyOp::create(b, loc, from, to)
          ->setAttr(KinDialect::kCheckedAttrName, b.getUnitAttr());
    return success();
  };
  return options;
}

namespace {
struct BufferizePass : kin::impl::BufferizePassBase<BufferizePass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SmallVector<FunctionOpInterface> functions;
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware)) {
      if (!hasTensors(function))
        continue;
      if (failed(visitUntilFailure(function, verifyBufferizable)))
        return failure();
      protectBoundary(function);
      markOwnMemRefs(function);
      functions.push_back(function);
    }
    auto declaresTensors = [](func::FuncOp function) {
      return function.isExternal() && hasTensors(function);
    };
    if (functions.empty() &&
        llvm::none_of(module.getOps<func::FuncOp>(), declaresTensors))
      return success();
    BufferizationState state;
    if (failed(runOneShotModuleBufferize(module, getOptions(), state)))
      return failure();
    for (FunctionOpInterface function : functions) {
      function->walk([](linalg::CopyOp copy) {
        if (isSameView(copy.getInputs()[0], copy.getOutputs()[0]))
          copy.erase();
      });
      if (failed(deallocate(function)))
        return failure();
    }
    return success();
  }
};
} // namespace
