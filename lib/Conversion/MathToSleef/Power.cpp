//===- Power.cpp - Powers and roots ---------------------------------------===//

#include "Conversion/MathToSleef/Routines.h"

#include "Codegen/ExactMath.h"
#include "Conversion/MathToSleef/Coefficients.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <cmath>
#include <numbers>

namespace mlir::kin::hostmath {

/// The constant in every lane of `n`. It sees through what vectorizing and
/// widening add, or else scalar and vector code would choose differently.
static std::optional<double> getConstant(Num n) {
  Value value = n;
  while (isa_and_present<vector::BroadcastOp, vector::ExtractOp, arith::ExtFOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);

  APInt integer;
  if (matchPattern(value, m_ConstantInt(&integer)))
    return integer.signedRoundToDouble();
  APFloat number(0.0);
  if (matchPattern(value, m_ConstantFloat(&number)))
    return number.convertToDouble();
  return std::nullopt;
}

static Num multiplyOut(Num x, int n) {
  if (n == 0)
    return x.constant(1);
  if (n == 1)
    return x;
  if (n < 0)
    return 1 / multiplyOut(x, -n);
  Num root = multiplyOut(x, n / 2);
  Num square = root * root;
  return n % 2 ? square * x : square;
}

/// x^n for n >= 2, keeping what each product rounds off. It needs FMA.
static DoubleWord multiplyOutExactly(Num x, int n) {
  if (n == 2)
    return multiplyExactly(x, x);
  bool isOdd = n % 2;
  DoubleWord part = multiplyOutExactly(x, isOdd ? n - 1 : n / 2);
  DoubleWord product = multiplyExactly(part.high, isOdd ? x : part.high);
  Num slope = isOdd ? x : part.high + part.high;
  return {product.high, mulAdd(part.low, slope, product.low)};
}

/// |x|^y as 2^(y log2 |x|), in f64, which has bits to spare for an f32 result.
static Num emitWidePow(Num x, Num y) {
  Num logarithm = callSleef("log2", toF64(abs(x)), "u35");
  Num power = callSleef("exp2", toF64(y) * logarithm, "u35");
  return convert(power, x.getElementType());
}

static Num callPow(Num x, Num y) {
  if (x.isF32()) {
    // SLEEF's takes twice as long, but knows the signs and special values.
    Num usual = emitWidePow(x, y);
    Num isRare = isNaN(usual);
    isRare = isRare | !(x > 0);
    return patchLanes(usual, isRare,
                      [&] { return callSleef("pow", {x, y}, "u10"); });
  }
  // SLEEF's error grows with the result's exponent, to over 1 ULP, and it
  // overflows too early. The C sleef has neither fault.
  Num usual = callSleef("pow", {x, y}, "u10");
  Num size = abs(usual);
  Num isTiny = size < 0x1p-200;
  isTiny = isTiny & (size > 0);
  return patchLanes(usual, isTiny | (size > 0x1p200),
                    [&] { return x.emit<LLVM::PowOp>(x, y); });
}

namespace {
/// log(x) = k log(2) + `high` + `low` + log(1 + `r`), where the middle terms
/// come from a table, and `r` is exact and below 2^-7.
struct TableLog {
  Num k, high, low, r;
};
} // namespace

static TableLog reduceByTable(Num x) {
  constexpr int kInverseBits = 20;
  NearOne reduced(x);
  Num entry = (reduced.distance >> 44) & 254;
  Num high = fromBits(lookUp("__kin_logarithms", kLogarithms, entry));
  Num packed = lookUp("__kin_logarithms", kLogarithms, entry | 1);
  Num low = fromBits(packed & -(1 << kInverseBits));
  Num inverse = fromBits(packed << (64 - kInverseBits));
  return {reduced.k, high, low, mulAdd(reduced.z, inverse, -1)};
}

/// y log(x), and its exponential. For f32, they are computed in f64.
static std::pair<Num, Num> computeSinglePow(Num x, Num y) {
  auto [k, high, low, r] = reduceByTable(x);
  Num factor = mulAdd(r, evaluateInParallel(r, kPowSeriesF32), -0.5);
  Num sum = mulAdd(k, std::numbers::ln2, high) + r;
  Num exponent = y * mulAdd(r * r, factor, sum);
  Binades binades(exponent);
  Num rest = mulAdd(binades.getCount(), -std::numbers::ln2, exponent);
  Num series = evaluateInParallel(rest, kExpF32);
  Num square = rest * rest;
  Num reduced = mulAdd(square, series, 1 + rest);
  return {exponent, reduced * binades.getPower(0)};
}

/// For f64, the logarithm is kept to 68 bits, since the exponential magnifies
/// its error by up to 700.
static std::pair<Num, Num> computeDoublePow(Num x, Num y) {
  auto [k, logHigh, logLow, r] = reduceByTable(x);
  SplitLn2 ln2 = getSplitLn2(x);
  Num base = mulAdd(k, ln2.high, logHigh);
  Num sum = base + r;
  Num half = -0.5 * r;
  Num high = mulAdd(half, r, sum);
  Num low = mulAdd(k, ln2.low, logLow);
  low = low + ((base - sum) + r);
  low = low + mulAdd(half, r, sum - high);
  Num series = evaluateInParallel(r, kPowSeriesF64);
  low = mulAdd(r * r * r, series, low);
  DoubleWord exponent = multiplyExactly(y, high);
  return {exponent.high,
          emitUsualExp(exponent.high, mulAdd(y, low, exponent.low))};
}

static Num emitTablePow(Num x, Num y) {
  if (!hasFMA(x))
    return callPow(x, y);
  Num wide = toF64(x);
  auto [exponent, usual] =
      (x.isF32() ? computeSinglePow : computeDoublePow)(wide, toF64(y));
  Num isInRange = abs(exponent) < 690;
  Num isUsual = isInRange & isPositiveNormal(wide);
  return patchLanes(convert(usual, x.getElementType()), !isUsual,
                    [&] { return callPow(x, y); });
}

/// `x` to a constant whole power, if multiplying can be accurate enough.
static std::optional<Num> tryMultiplying(Num x, Num exponent) {
  constexpr int kLargest = 1024;
  std::optional<double> constant = getConstant(exponent);
  if (!constant || std::trunc(*constant) != *constant ||
      std::abs(*constant) > kLargest)
    return std::nullopt;
  // Each factor after the first costs up to 1 ULP, or half if it is the only
  // one. Below -1, a product could overflow although the result does not.
  int n = static_cast<int>(*constant);
  if (n >= -1 && n <= (x.getBuilder().isApproximate() ? 4 : 2))
    return multiplyOut(x, n);
  if (x.isF32())
    return convert(multiplyOut(toF64(x), n), x.getElementType());
  if (!hasFMA(x))
    return std::nullopt;

  auto [high, low] = multiplyOutExactly(x, std::abs(n));
  Num usual = n > 0 ? high + low : 1 / high;
  if (n < 0) {
    Num error = mulAdd(-usual, low, mulAdd(-usual, high, 1));
    usual = mulAdd(usual, error, usual);
  }
  // Towards the ends of the range, the low parts underflow.
  Num size = abs(high);
  Num isAboveLimit = size > 0x1p-900;
  return patchLanes(usual, !(isAboveLimit & (size < 0x1p900)),
                    [&] { return callPow(x, x.constant(n)); });
}

Num emitPow(Num x, Num y) {
  if (std::optional<Num> product = tryMultiplying(x, y))
    return *product;
  return emitTablePow(x, y);
}

static Num integerToF64(Num n) {
  return n.castTo<arith::SIToFPOp>(n.getBuilder().getF64Type());
}

/// Makes up for what `n` lost when it became `y`. If `power`, which is `x` to
/// the `y`, is still in range, `x` is so near 1 that one term of a series does.
static Num restoreLowBits(Num power, Num x, Num n, Num y) {
  Num wasRounded = abs(y) > 0x1p53 - 1;
  return patchLanes(power, wasRounded & isNormal(power), [&] {
    Num low = n & 1023;
    Num lost = integerToF64(n - low) - y;
    lost = lost + integerToF64(low);
    return power + power * (lost * (x - 1));
  });
}

static Num callPowI(Num x, Num n) {
  Num y = integerToF64(n);
  Num magnitude = x.isF32() ? emitWidePow(x, y) : callPow(abs(x), y);
  if (!x.isF32() && n.getElementType().getIntOrFloatBitWidth() > 54)
    magnitude = restoreLowBits(magnitude, abs(x), n, y);
  magnitude = select(isEqual(n, 0), 1, magnitude);
  // The sign comes from `n` itself, which may be even once it is a float.
  Num withSign = copySign(magnitude, x);
  return select(isOdd(n), withSign, magnitude);
}

/// The product of two pairs, without what their low parts make together.
static DoubleWord multiply(DoubleWord a, DoubleWord b) {
  DoubleWord product = multiplyExactly(a.high, b.high);
  return {product.high,
          mulAdd(a.high, b.low, mulAdd(a.low, b.high, product.low))};
}

static DoubleWord square(DoubleWord a) {
  DoubleWord product = multiplyExactly(a.high, a.high);
  return {product.high, mulAdd(a.high + a.high, a.low, product.low)};
}

/// x^`count` by repeated squaring, in f64. With `isExact`, in twice that.
static DoubleWord raise(Num x, Num count, bool isExact) {
  Num zero = x.constant(0);
  Num first = select(isOdd(count), x, 1);
  Nums last = loopWhilePositive(
      {first, zero, x, zero, count >> 1}, [&](const Nums &state) -> Nums {
        DoubleWord result = {state[0], state[1]}, base = {state[2], state[3]};
        base = isExact ? square(base) : DoubleWord{base.high * base.high, zero};
        DoubleWord next = isExact ? multiply(result, base)
                                  : DoubleWord{result.high * base.high, zero};
        Num takes = isOdd(state[4]);
        Num high = select(takes, next.high, result.high);
        Num low = select(takes, next.low, result.low);
        return {high, low, base.high, base.low, state[4] >> 1};
      });
  return {last[0], last[1]};
}

Num emitFPowI(Num x, Num n) {
  constexpr int kMaxCountBits = 10;
  if (std::optional<Num> product = tryMultiplying(x, n))
    return *product;
  NumBuilder &b = x.getBuilder();
  if (n.getElementType().isIndex() ||
      n.getElementType().getIntOrFloatBitWidth() < 64)
    n = {b, b.castInteger(n, withElementType(n.getType(), b.getI64Type()))};
  if (!hasFMA(x) && !x.isF32())
    return callPowI(x, n);

  Num isNegative = n < 0;
  Num count = select(isNegative, 0 - n, n);
  auto [high, low] =
      raise(toF64(x), count & ((1 << kMaxCountBits) - 1), !x.isF32());
  Num usual = x.isF32() ? high : high + low;
  usual = patchLanes(usual, isNegative, [&] {
    Num inverse = 1 / high;
    Num error = mulAdd(-inverse, low, mulAdd(-inverse, high, 1));
    return mulAdd(inverse, error, inverse);
  });
  // Towards the ends of the range, the low parts underflow.
  Num size = abs(high);
  Num isAboveLimit = size > 0x1p-900;
  Num isUsual = isAboveLimit & (size < 0x1p900);
  isUsual = isUsual & isEqual(count >> kMaxCountBits, 0);
  return patchLanes(convert(usual, x.getElementType()), !isUsual, [&] {
    return convert(callPowI(x, n), x.getElementType());
  });
}

Num emitRsqrt(Num x) {
  // The two roundings of the plain formula add up to 1.5 ULP.
  if (x.getBuilder().isApproximate())
    return 1 / sqrt(x);
  if (x.isF32())
    return convert(1 / sqrt(toF64(x)), x.getElementType());

  // A subnormal's leading bits are not where keepLeadingBits looks.
  Num isTiny = x < 0x1p-1000;
  Num scaled = select(isTiny, x * 0x1p100, x);
  Num estimate = 1 / sqrt(scaled);

  // With e = 1 - x y^2, whose large part is exact, the root is y / sqrt(1 - e).
  Num y = keepLeadingBits(estimate, 17);
  Num high = keepLeadingBits(scaled, 19);
  Num largePart = mulAdd(high * y, -y, 1);
  Num e = mulAdd((high - scaled) * y, y, largePart);
  Num series = mulAdd(mulAdd(e, 5.0 / 16, 3.0 / 8), e, 0.5);
  Num root = mulAdd(y * e, series, y);
  root = select(isNaN(root), estimate, root);
  return select(isTiny, root * 0x1p50, root);
}

} // namespace mlir::kin::hostmath
