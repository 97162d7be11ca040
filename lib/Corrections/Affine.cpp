//===- Affine.cpp - The affine dialect to scf and arith -------------------===//
//
// Upstream's `ceildiv` negates its dividend, which overflows, and a constant
// divisor below 1 leaves it with a null value. So each map is evaluated here,
// and upstream lowers ops whose maps are identities.
//
//===----------------------------------------------------------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::kin;

/// The remainder that has the divisor's sign.
static Value emitModulo(Emitter &b, Value dividend, Value divisor) {
  Value rest = b.createOrFold<arith::RemSIOp>(dividend, divisor);
  Value zero = b.index(0);
  Value isOpposite =
      b.select(b.less(divisor, zero), b.less(zero, rest), b.less(rest, zero));
  return b.select(isOpposite, b.add(rest, divisor), rest);
}

static Value evaluate(Emitter &b, AffineExpr expr, ValueRange dims,
                      ValueRange symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return b.index(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value left = evaluate(b, binary.getLHS(), dims, symbols);
  Value right = evaluate(b, binary.getRHS(), dims, symbols);
  int64_t known = getConstantIntValue(right).value_or(0);
  bool isPowerOf2 = known > 0 && llvm::isPowerOf2_64(known);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return b.add(left, right);
  case AffineExprKind::Mul:
    return b.createOrFold<arith::MulIOp>(left, right,
                                         arith::IntegerOverflowFlags::nsw);
  case AffineExprKind::CeilDiv:
    return b.createOrFold<arith::CeilDivSIOp>(left, right);
  case AffineExprKind::FloorDiv:
    return isPowerOf2 ? b.createOrFold<arith::ShRSIOp>(
                            left, b.index(llvm::Log2_64(known)))
                      : b.createOrFold<arith::FloorDivSIOp>(left, right);
  default:
    return isPowerOf2 ? b.both(left, b.index(known - 1))
                      : emitModulo(b, left, right);
  }
}

static void evaluateMaps(Operation *op) {
  Emitter b(op);
  auto evaluateAll = [&](AffineMap map, ValueRange inputs) {
    Values results;
    for (AffineExpr expr : map.getResults())
      results.push_back(evaluate(b, expr, inputs.take_front(map.getNumDims()),
                                 inputs.drop_front(map.getNumDims())));
    return std::pair(results, b.getMultiDimIdentityMap(results.size()));
  };

  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    auto [lower, lowerMap] =
        evaluateAll(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
    auto [upper, upperMap] =
        evaluateAll(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
    loop.setLowerBound(lower, lowerMap);
    loop.setUpperBound(upper, upperMap);
  } else if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    auto [lower, lowerMap] =
        evaluateAll(loop.getLowerBoundsMap(), loop.getLowerBoundsOperands());
    auto [upper, upperMap] =
        evaluateAll(loop.getUpperBoundsMap(), loop.getUpperBoundsOperands());
    loop.setLowerBounds(lower, lowerMap);
    loop.setUpperBounds(upper, upperMap);
  } else if (auto choice = dyn_cast<affine::AffineIfOp>(op)) {
    IntegerSet set = choice.getIntegerSet();
    auto [sides, map] =
        evaluateAll(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                   set.getConstraints(), b.getContext()),
                    choice.getOperands());
    choice.setConditional(
        IntegerSet::get(sides.size(), 0, map.getResults(), set.getEqFlags()),
        sides);
  } else if (auto attr = op->getAttrOfType<AffineMapAttr>("map");
             attr && op->getInherentAttr("map")) {
    // In every other op, the map's inputs are the last operands.
    unsigned count = attr.getValue().getNumInputs();
    auto [results, map] =
        evaluateAll(attr.getValue(), op->getOperands().take_back(count));
    op->setOperands(op->getNumOperands() - count, count, results);
    op->setAttr("map", AffineMapAttr::get(map));
  }
}

static bool isAffine(Operation *op) {
  return isa_and_present<affine::AffineDialect>(op->getDialect());
}

LogicalResult kin::lowerAffine(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isAffine(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  llvm::for_each(ops, evaluateMaps);

  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  return convertSelected(root, std::move(patterns), isAffine);
}
