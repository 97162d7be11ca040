//===- Functions.cpp - The math functions under test ----------------------===//

#include "Functions.h"

#include <cmath>

using namespace mlir::kin::test;

#define UNARY(OP, ...)                                                         \
  Function {                                                                   \
    #OP, "%r = math." #OP " %x $F : $T", Second::None,                         \
        [](mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr) {                           \
          return mpfr_##OP(r, x, MPFR_RNDN);                                   \
        },                                                                     \
        [](double x, double) { return OP(x); },                                \
        [](float x, float) { return OP##f(x); }, __VA_ARGS__                   \
  }

/// MPFR takes the reciprocal root of -0 to be +inf, unlike IEEE 754.
static int exactRsqrt(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr) {
  return mpfr_zero_p(x) ? mpfr_ui_div(r, 1, x, MPFR_RNDN)
                        : mpfr_rec_sqrt(r, x, MPFR_RNDN);
}

static int exactAtan2(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y) {
  return mpfr_atan2(r, x, y, MPFR_RNDN);
}

static int exactPow(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y) {
  return mpfr_pow(r, x, y, MPFR_RNDN);
}

static int exactRem(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y) {
  return mpfr_fmod(r, x, y, MPFR_RNDN);
}

template <int N>
static Function constantPower(llvm::StringRef name) {
  return {name,
          "%n = arith.constant $[" + std::to_string(N) + "$] : $I\n" +
              "%r = math.fpowi %x, %n $F : $T, $I",
          Second::None,
          [](mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr) {
            return mpfr_pow_si(r, x, N, MPFR_RNDN);
          },
          [](double x, double) { return pow(x, N); },
          [](float x, float) { return powf(x, N); },
          -4,
          4};
}

llvm::ArrayRef<Function> mlir::kin::test::getFunctions() {
  static const Function functions[] = {
      UNARY(acos, -1, 1),
      UNARY(acosh, 1, 10),
      UNARY(asin, -1, 1),
      UNARY(asinh, -10, 10),
      UNARY(atan, -10, 10),
      {"atan2", "%r = math.atan2 %x, %y $F : $T", Second::Float, exactAtan2,
       atan2, atan2f, -10, 10},
      UNARY(atanh, -1, 1),
      UNARY(cbrt, -10, 10),
      UNARY(cos, -10, 10),
      UNARY(cosh, -10, 10),
      UNARY(erf, -3, 3),
      UNARY(erfc, -3, 6, 1.5),
      UNARY(exp, -10, 10),
      UNARY(exp2, -10, 10),
      UNARY(expm1, -3, 3),
      {"fpowi",
       "%n = arith.fptosi %y : $T to $I\n"
       "%r = math.fpowi %x, %n $F : $T, $I",
       Second::IntegerExponent, exactPow, pow, powf, -10, 10},
      constantPower<-11>("x^-11"),
      constantPower<3>("x^3"),
      constantPower<4>("x^4"),
      UNARY(log, 0, 10),
      UNARY(log10, 0, 10),
      UNARY(log1p, -1, 3),
      UNARY(log2, 0, 10),
      {"powf", "%r = math.powf %x, %y $F : $T", Second::Exponent, exactPow, pow,
       powf, 0, 10},
      {"remf", "%r = arith.remf %x, %y $F : $T", Second::Float, exactRem, fmod,
       fmodf, -10, 10, 0},
      {"rsqrt", "%r = math.rsqrt %x $F : $T", Second::None, exactRsqrt,
       [](double x, double) { return 1 / sqrt(x); },
       [](float x, float) { return 1 / sqrtf(x); }, 0, 10},
      UNARY(sin, -10, 10),
      UNARY(sinh, -10, 10),
      UNARY(sqrt, 0, 10, 0.5),
      UNARY(tan, -10, 10),
      UNARY(tanh, -4, 4),
  };
  return functions;
}
