//===- ExpandLinalg.cpp - Linalg ops to checked loops ---------------------===//

#include "Transforms/Loops/Expansions.h"

#include "Codegen/Checks.h"
#include "Codegen/HostCode.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// Below this many iterations, threads cannot repay the code that they need.
static constexpr int64_t kMinParallelIterations = 4096;

static void checkShapes(linalg::LinalgOp op) {
  Emitter b(op);
  Values extents, first, last;
  Value isEmpty = b.boolean(false);
  for (Range range : op.createLoopRanges(b, op.getLoc())) {
    Value extent = getValueOrCreateConstantIndexOp(b, op.getLoc(), range.size);
    extents.push_back(extent);
    first.push_back(b.index(0));
    last.push_back(b.sub(extent, b.index(1)));
    isEmpty = b.either(b.equal(extent, 0), isEmpty);
  }

  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Values sizes = b.sizes(operand.get());
    for (auto [dim, expr, size] : llvm::enumerate(map.getResults(), sizes)) {
      std::string mismatch =
          ("shape mismatch in " + op->getName().getStringRef() + ": operand " +
           Twine(operand.getOperandNumber() + 1) +
           " has size {0} in dimension " + Twine(dim))
              .str();
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        Value extent = extents[loop.getPosition()];
        emitCheck(b, ErrorCode::Shape, b.equal(size, extent),
                  mismatch + ", where the others need {1}", {size, extent});
        continue;
      }
      // A window, as in a convolution, must fit at both ends of the loops.
      for (ValueRange corner : {ValueRange(first), ValueRange(last)}) {
        Value index =
            affine::expandAffineExpr(b, op.getLoc(), expr, corner, {});
        if (!index)
          continue;
        Value fits = b.compare(Emitter::Predicate::ult, index, size);
        emitCheck(b, ErrorCode::Shape, b.either(isEmpty, fits),
                  mismatch + ", but is accessed at {1}", {size, index});
      }
    }
  }
}

static bool isWorthThreads(linalg::LinalgOp op) {
  // Effects in the body, such as printing, keep their order.
  if (!llvm::all_of(*op.getBlock(), [](Operation &inner) {
        return isMemoryEffectFree(&inner);
      }))
    return false;
  int64_t iterations = 1;
  for (int64_t extent : op.getStaticLoopRanges())
    if (ShapedType::isDynamic(extent) ||
        (iterations *= std::min(extent, kMinParallelIterations)) >=
            kMinParallelIterations)
      return true;
  return false;
}

LogicalResult kin::expandLinalgOp(linalg::LinalgOp op) {
  checkShapes(op);
  IRRewriter rewriter(op);
  if (failed(isWorthThreads(op) ? linalg::linalgOpToParallelLoops(rewriter, op)
                                : linalg::linalgOpToLoops(rewriter, op)))
    return emitCannotLower(op) << " to loops";
  rewriter.eraseOp(op);
  return success();
}

/// Normalizes the row at `position`, whose entry `axis` is ignored.
static void emitSoftmaxRow(Emitter &b, linalg::SoftmaxOp op, Values position,
                           Value length) {
  auto type = cast<FloatType>(getElementTypeOrSelf(op.getInput()));
  auto forEach = [&](Value initial, function_ref<Value(Value)> body) {
    return b
        .forLoop(b.index(0), length, b.index(1), initial,
                 [&](Value i, ValueRange carried) {
                   position[op.getDimension()] = i;
                   return Values{body(carried.front())};
                 })
        .front();
  };
  auto load = [&](Value array) {
    return memref::LoadOp::create(b, array, position);
  };
  auto store = [&](Value value) {
    memref::StoreOp::create(b, value, op.getOutput(), position);
  };

  // With the largest element taken off, no power overflows.
  Value lowest = arith::ConstantFloatOp::create(
      b, type,
      APFloat::getLargest(type.getFloatSemantics(), /*Negative=*/true));
  Value largest = forEach(lowest, [&](Value soFar) {
    return arith::MaxNumFOp::create(b, soFar, load(op.getInput()));
  });
  Value sum = forEach(b.zero(type), [&](Value soFar) {
    Value power = math::ExpOp::create(
        b, arith::SubFOp::create(b, load(op.getInput()), largest));
    store(power);
    return arith::AddFOp::create(b, soFar, power);
  });
  forEach(sum, [&](Value divisor) {
    store(arith::DivFOp::create(b, load(op.getOutput()), divisor));
    return divisor;
  });
}

void kin::expandSoftmax(linalg::SoftmaxOp op) {
  Type element = getElementTypeOrSelf(op.getInput());
  if (!op.hasPureBufferSemantics() || !isa<FloatType>(element) ||
      getElementTypeOrSelf(op.getOutput()) != element)
    return;
  Emitter b(op);
  Values shape = b.sizes(op.getInput());
  for (auto [size, outputSize] :
       llvm::zip_equal(shape, b.sizes(op.getOutput())))
    emitCheck(b, ErrorCode::Shape, b.equal(size, outputSize),
              "shape mismatch in linalg.softmax: the input has size {0} where "
              "the output has {1}",
              {size, outputSize});
  Value length = std::exchange(shape[op.getDimension()], b.index(1));
  b.loopNest(shape, [&](ValueRange position) {
    emitSoftmaxRow(b, op, position, length);
  });
  op.erase();
}
