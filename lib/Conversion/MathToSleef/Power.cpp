//===- Power.cpp - Powers and roots ---------------------------------------===//

#include "Conversion/MathToSleef/Routines.h"

#include "Codegen/ExactMath.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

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
  return callPow(x, y);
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

Num emitFPowI(Num x, Num n) {
  if (std::optional<Num> product = tryMultiplying(x, n))
    return *product;
  if (n.getElementType().isIndex())
    n = n.castTo<arith::IndexCastOp>(n.getBuilder().getI64Type());
  Num y = integerToF64(n);
  Num magnitude = x.isF32() ? emitWidePow(x, y) : callPow(abs(x), y);
  if (!x.isF32() && n.getElementType().getIntOrFloatBitWidth() > 54)
    magnitude = restoreLowBits(magnitude, abs(x), n, y);
  magnitude = select(isEqual(n, 0), 1, magnitude);
  // The sign comes from `n` itself, which may be even once it is a float.
  Num withSign = copySign(magnitude, x);
  return select(isOdd(n), withSign, magnitude);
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
