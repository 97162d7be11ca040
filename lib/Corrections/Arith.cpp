//===- Arith.cpp - Corrections to the arith dialect -----------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Num.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::formula;
using Order = arith::CmpFPredicate;
using Rounding = arith::RoundingMode;

static Num isSignSet(Num x) { return toBits(x) < 0; }

/// Rounds to nearest, and then steps to a neighbour if `mode` wants that one.
/// LLVM takes the mode for a promise about the processor's, and ignores it.
static Num truncate(Num x, Type element, Rounding mode) {
  auto widen = [&](Num narrow) { return convert(narrow, x.getElementType()); };
  Num nearest = convert(x, element);
  if (mode == Rounding::to_nearest_even)
    return nearest;
  Num bits = toBits(nearest), size = abs(x), rounded = abs(widen(nearest));
  Num smaller = (bits - 1).castTo<arith::BitcastOp>(element);
  Num larger = (bits + 1).castTo<arith::BitcastOp>(element);
  Num raised = select(rounded < size, larger, nearest);
  Num lowered = select(rounded > size, smaller, nearest);
  if (mode == Rounding::toward_zero)
    return lowered;
  if (mode == Rounding::upward)
    return select(isSignSet(x), lowered, raised);
  if (mode == Rounding::downward)
    return select(isSignSet(x), raised, lowered);
  Num isTie = isEqual(widen(raised) - x, x - widen(nearest));
  return select(isTie, raised, nearest);
}

/// Replaces the bits of `n` that `f32` would round away with one that says
/// whether any is set. LLVM goes through `f32` to `bf16`, and so rounds twice.
static Value keepStickyBit(Emitter &b, Value n, bool isSigned) {
  Type type = n.getType();
  Value size = isSigned ? math::AbsIOp::create(b, n) : n;
  // Of 20 bits or fewer, none is lost.
  Value extra = b.sub(b.integer(type, getBitWidth(type) - 20),
                      math::CountLeadingZerosOp::create(b, size));
  Value one = b.integer(type, 1);
  Value unit = arith::ShLIOp::create(b, one, b.max(extra, b.zero(type)));
  Value low = b.both(n, b.sub(unit, one));
  return b.select(b.equal(low, 0), n, b.either(b.sub(n, low), unit));
}

/// LLVM ends the process on a maximum or a minimum of floats beyond 64 bits.
static Num emitExtremum(Num x, Num y, bool isMaximum) {
  Num isLess = select(isEqual(x, y), isSignSet(x), x < y);
  Num chosen = isMaximum ? select(isLess, y, x) : select(isLess, x, y);
  return select(compare(Order::UNO, x, y), x + y, chosen);
}

void kin::correctArithOp(Operation *op) {
  if (op->getNumResults() == 0 || isa<TensorType>(op->getResultTypes()[0]))
    return;
  NumBuilder b(op);
  auto operand = [&](unsigned number) {
    return Num(b, op->getOperand(number));
  };
  auto replace = [&](const Values &results) {
    IRRewriter(op).replaceOp(op, results);
  };
  Type element = getElementTypeOrSelf(op->getResultTypes()[0]);
  if (auto cast = dyn_cast<arith::TruncFOp>(op);
      cast && cast.getRoundingmode() &&
      isa<BFloat16Type, Float16Type, Float32Type, Float64Type>(element)) {
    replace({truncate(operand(0), element, *cast.getRoundingmode())});
  } else if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) && element.isBF16() &&
             getBitWidth(op->getOperandTypes()[0]) > 24) {
    op->setOperand(0, keepStickyBit(b, operand(0), isa<arith::SIToFPOp>(op)));
  } else if (isa<arith::MaximumFOp, arith::MinimumFOp>(op) &&
             getBitWidth(element) > 64) {
    replace({emitExtremum(operand(0), operand(1), isa<arith::MaximumFOp>(op))});
  } else if (isa<arith::AddUIExtendedOp>(op) && element.isIndex()) {
    // Upstream asks LLVM for a sum of type `index`.
    Value sum = b.add(operand(0), operand(1));
    replace({sum, b.compare(Emitter::Predicate::ult, sum, op->getOperand(0))});
  }
}

/// Counts the midpoints between numbers of the type that the operand has
/// passed. Upstream rounds ties up, and loses the sign below 1.
static LogicalResult expandTruncationToF4(arith::TruncFOp op,
                                          PatternRewriter &rewriter) {
  if (!isa<Float4E2M1FNType>(getElementTypeOrSelf(op.getType())))
    return failure();
  static constexpr double kNumbers[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
  NumBuilder b(op, rewriter.getListener());
  Num x(b, op.getIn()), isNegative = isSignSet(x), size = abs(x);
  Rounding mode = op.getRoundingmode().value_or(Rounding::to_nearest_even);
  auto reaches = [&](int i) {
    double below = kNumbers[i - 1], above = kNumbers[i];
    bool roundsTieDown = mode == Rounding::to_nearest_even && i % 2;
    if (mode == Rounding::to_nearest_even || mode == Rounding::to_nearest_away)
      return compare(roundsTieDown ? Order::UGT : Order::UGE, size,
                     (below + above) / 2);
    Num isAtLeast = compare(Order::UGE, size, above);
    if (mode == Rounding::toward_zero)
      return isAtLeast;
    return select(mode == Rounding::downward ? isNegative : !isNegative,
                  compare(Order::UGT, size, below), isAtLeast);
  };
  Num code(b, b.zero(withElementType(x.getType(), b.getIntegerType(4))));
  for (int i : llvm::seq<int>(1, std::size(kNumbers)))
    code = select(reaches(i), i, code);
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(
      op, op.getType(), select(isNegative, code | 8, code));
  return success();
}

/// Upstream takes the least number of this type, 2^-127, for zero.
static LogicalResult expandExtensionOfE8(arith::ExtFOp op,
                                         PatternRewriter &rewriter) {
  if (!isa<Float8E8M0FNUType>(getElementTypeOrSelf(op.getIn())))
    return failure();
  NumBuilder b(op, rewriter.getListener());
  Num exponent = toBits({b, op.getIn()}).castTo<arith::ExtUIOp>(b.getI32Type());
  Num bits = exponent << 23;
  // The first bit of the fraction makes one end subnormal, and the other NaN.
  Num isEnd = isEqual(exponent, 0) | isEqual(exponent, 255);
  Num result = fromBits(select(isEnd, bits | (1 << 22), bits));
  rewriter.replaceOp(
      op, Value(convert(result, getElementTypeOrSelf(op.getType()))));
  return success();
}

void kin::populateSmallFloatExpansions(RewritePatternSet &patterns) {
  arith::populateExpandF4E2M1Patterns(patterns);
  arith::populateExpandF8E8M0Patterns(patterns);
  arith::populateExpandScalingExtTruncPatterns(patterns);
  patterns.add(expandTruncationToF4, /*benefit=*/2);
  patterns.add(expandExtensionOfE8, /*benefit=*/2);
}
