//===- Arith.cpp - Corrections to the arith dialect -----------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::kin;
using Order = arith::CmpFPredicate;
using Rounding = arith::RoundingMode;

static unsigned getWidth(Type type) {
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth();
}

/// `element` in the shape of `like`.
static Type shapeLike(Value like, Type element) {
  auto shaped = dyn_cast<ShapedType>(like.getType());
  return shaped ? shaped.clone(element) : element;
}

static Value toBits(Emitter &b, Value x) {
  return arith::BitcastOp::create(
      b, shapeLike(x, b.getIntegerType(getWidth(x.getType()))), x);
}

static Value isSignSet(Emitter &b, Value x) {
  return b.compare(Emitter::Predicate::slt, toBits(b, x), 0);
}

static Value compare(Emitter &b, Order order, Value x, Value y) {
  return arith::CmpFOp::create(b, order, x, y);
}

/// Rounds to nearest, and then steps to a neighbour if `mode` wants that one.
/// LLVM takes the mode for a promise about the processor's, and ignores it.
static Value truncate(Emitter &b, Value x, Type type, Rounding mode) {
  auto widen = [&](Value narrow) -> Value {
    return arith::ExtFOp::create(b, x.getType(), narrow);
  };
  Value nearest = arith::TruncFOp::create(b, type, x);
  if (mode == Rounding::to_nearest_even)
    return nearest;
  Value bits = toBits(b, nearest), one = b.integer(bits.getType(), 1);
  Value smaller = arith::BitcastOp::create(b, type, b.sub(bits, one));
  Value larger = arith::BitcastOp::create(b, type, b.add(bits, one));
  Value size = math::AbsFOp::create(b, x);
  Value rounded = math::AbsFOp::create(b, widen(nearest));
  Value raised =
      b.select(compare(b, Order::OLT, rounded, size), larger, nearest);
  Value lowered =
      b.select(compare(b, Order::OGT, rounded, size), smaller, nearest);
  if (mode == Rounding::toward_zero)
    return lowered;
  if (mode == Rounding::upward)
    return b.select(isSignSet(b, x), lowered, raised);
  if (mode == Rounding::downward)
    return b.select(isSignSet(b, x), raised, lowered);
  Value isTie =
      compare(b, Order::OEQ, arith::SubFOp::create(b, widen(raised), x),
              arith::SubFOp::create(b, x, widen(nearest)));
  return b.select(isTie, raised, nearest);
}

/// Replaces the bits of `n` that `f32` would round away with one that says
/// whether any is set. LLVM goes through `f32` to `bf16`, and so rounds twice.
static Value keepStickyBit(Emitter &b, Value n, bool isSigned) {
  Type type = n.getType();
  Value size = isSigned ? math::AbsIOp::create(b, n) : n;
  // Of 20 bits or fewer, none is lost.
  Value extra = b.sub(b.integer(type, getWidth(type) - 20),
                      math::CountLeadingZerosOp::create(b, size));
  Value one = b.integer(type, 1);
  Value unit = arith::ShLIOp::create(b, one, b.max(extra, b.zero(type)));
  Value low = b.both(n, b.sub(unit, one));
  return b.select(b.equal(low, 0), n, b.either(b.sub(n, low), unit));
}

/// LLVM ends the process on a maximum or a minimum of floats beyond 64 bits.
static Value emitExtremum(Emitter &b, Value x, Value y, bool isMaximum) {
  Value isLess = b.select(compare(b, Order::OEQ, x, y), isSignSet(b, x),
                          compare(b, Order::OLT, x, y));
  Value chosen = isMaximum ? b.select(isLess, y, x) : b.select(isLess, x, y);
  Value notANumber = arith::AddFOp::create(b, x, y);
  return b.select(compare(b, Order::UNO, x, y), notANumber, chosen);
}

void kin::correctArithOp(Operation *op) {
  if (op->getNumResults() == 0 || isa<TensorType>(op->getResultTypes()[0]))
    return;
  Emitter b(op);
  Type type = op->getResultTypes()[0], element = getElementTypeOrSelf(type);
  if (auto cast = dyn_cast<arith::TruncFOp>(op);
      cast && cast.getRoundingmode() &&
      isa<BFloat16Type, Float16Type, Float32Type, Float64Type>(element)) {
    cast.replaceAllUsesWith(
        truncate(b, cast.getIn(), type, *cast.getRoundingmode()));
    cast.erase();
  } else if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) && element.isBF16() &&
             getWidth(op->getOperandTypes()[0]) > 24) {
    op->setOperand(
        0, keepStickyBit(b, op->getOperand(0), isa<arith::SIToFPOp>(op)));
  } else if (isa<arith::MaximumFOp, arith::MinimumFOp>(op) &&
             getWidth(type) > 64) {
    op->getResult(0).replaceAllUsesWith(emitExtremum(
        b, op->getOperand(0), op->getOperand(1), isa<arith::MaximumFOp>(op)));
    op->erase();
  } else if (auto add = dyn_cast<arith::AddUIExtendedOp>(op);
             add && element.isIndex()) {
    // Upstream asks LLVM for a sum of type `index`.
    Value sum = b.add(add.getLhs(), add.getRhs());
    add->replaceAllUsesWith(
        Values{sum, b.compare(Emitter::Predicate::ult, sum, add.getLhs())});
    add.erase();
  }
}

/// Counts the midpoints between numbers of the type that the operand has
/// passed. Upstream rounds ties up, and loses the sign below 1.
static LogicalResult expandTruncationToF4(arith::TruncFOp op,
                                          PatternRewriter &rewriter) {
  if (!isa<Float4E2M1FNType>(getElementTypeOrSelf(op.getType())))
    return failure();
  static constexpr double kNumbers[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
  Emitter b(op.getLoc(), rewriter);
  Value x = op.getIn(), isNegative = isSignSet(b, x);
  Value size = math::AbsFOp::create(b, x);
  auto passes = [&](Order order, double limit) {
    FloatAttr attr = b.getFloatAttr(getElementTypeOrSelf(x), limit);
    return compare(b, order, size,
                   createScalarOrSplatConstant(b, b.getLoc(), x.getType(),
                                               attr.getValue()));
  };
  Rounding mode = op.getRoundingmode().value_or(Rounding::to_nearest_even);
  Type codes = shapeLike(x, b.getIntegerType(4));
  Value code = b.zero(codes);
  for (int i : llvm::seq<int>(1, std::size(kNumbers))) {
    double below = kNumbers[i - 1], above = kNumbers[i];
    Value reaches;
    if (mode == Rounding::to_nearest_even || mode == Rounding::to_nearest_away)
      reaches = passes(mode == Rounding::to_nearest_even && i % 2 ? Order::UGT
                                                                  : Order::UGE,
                       (below + above) / 2);
    else if (mode == Rounding::toward_zero)
      reaches = passes(Order::UGE, above);
    else
      reaches = b.select(mode == Rounding::downward ? isNegative
                                                    : b.negate(isNegative),
                         passes(Order::UGT, below), passes(Order::UGE, above));
    code = b.select(reaches, b.integer(codes, i), code);
  }
  code = b.select(isNegative, b.either(code, b.integer(codes, 8)), code);
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(), code);
  return success();
}

/// Upstream takes the least number of this type, 2^-127, for zero.
static LogicalResult expandExtensionOfE8(arith::ExtFOp op,
                                         PatternRewriter &rewriter) {
  Value x = op.getIn();
  if (!isa<Float8E8M0FNUType>(getElementTypeOrSelf(x)))
    return failure();
  Emitter b(op.getLoc(), rewriter);
  Type words = shapeLike(x, b.getI32Type());
  Value exponent = arith::ExtUIOp::create(b, words, toBits(b, x));
  Value bits = arith::ShLIOp::create(b, exponent, b.integer(words, 23));
  // The first bit of the fraction makes one end subnormal, and the other NaN.
  Value isEnd = b.either(b.equal(exponent, 0), b.equal(exponent, 255));
  bits = b.select(isEnd, b.either(bits, b.integer(words, 1 << 22)), bits);
  Value result =
      arith::BitcastOp::create(b, shapeLike(x, b.getF32Type()), bits);
  if (getWidth(op.getType()) > 32)
    result = arith::ExtFOp::create(b, op.getType(), result);
  else if (getWidth(op.getType()) < 32)
    result = arith::TruncFOp::create(b, op.getType(), result);
  rewriter.replaceOp(op, result);
  return success();
}

void kin::populateSmallFloatExpansions(RewritePatternSet &patterns) {
  arith::populateExpandF4E2M1Patterns(patterns);
  arith::populateExpandF8E8M0Patterns(patterns);
  arith::populateExpandScalingExtTruncPatterns(patterns);
  patterns.add(expandTruncationToF4, /*benefit=*/2);
  patterns.add(expandExtensionOfE8, /*benefit=*/2);
}
