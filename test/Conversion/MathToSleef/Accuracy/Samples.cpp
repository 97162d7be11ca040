//===- Samples.cpp - Arguments, and the errors of results -----------------===//

#include "Samples.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <utility>

using namespace mlir::kin::test;

static_assert(std::numeric_limits<long double>::digits >= 64,
              "true values need more bits than an f64 has");

/// For each binade of `T`, a number about as near to a multiple of pi/2 as any:
/// m 2^e, where m is the denominator of a convergent of 2^e / (pi/2).
template <typename T>
static std::vector<T> findNearMultiplesOfHalfPi() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> found;
  mpfr_t rest;
  mpfr_init2(rest, Limits::max_exponent + 4 * Limits::digits);
  for (int e = 1 - Limits::digits; e <= Limits::max_exponent - Limits::digits;
       ++e) {
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_ui_div(rest, 2, rest, MPFR_RNDN);
    mpfr_mul_2si(rest, rest, e, MPFR_RNDN);
    double previous = 0;
    for (double m = 1; m < std::ldexp(1.0, Limits::digits);) {
      mpfr_frac(rest, rest, MPFR_RNDN);
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      double term = std::floor(mpfr_get_d(rest, MPFR_RNDZ));
      previous = std::exchange(m, term * m + previous);
    }
    found.push_back(std::ldexp(previous, e));
  }
  mpfr_clear(rest);
  return found;
}

namespace {
template <typename T>
class Generator {
  using Limits = std::numeric_limits<T>;
  static constexpr int kLeastExponent = Limits::min_exponent - Limits::digits;

public:
  Generator(const Function &function, uint64_t seed)
      : function(function), engine(seed) {}

  std::vector<std::pair<T, T>> generate(size_t count) {
    std::vector<std::pair<T, T>> pairs;
    for (T x : getSpecials()) {
      if (function.second == Second::None)
        pairs.emplace_back(x, 0);
      else
        for (T y : getSpecials())
          pairs.emplace_back(x, fitSecond(y));
    }
    // SLEEF's pow is 1.2 ULP off here, and on too few others to be drawn.
    if (function.second == Second::Exponent)
      pairs.emplace_back(0x1.7f5cb86d9b08ap-1, 0x1.20fec04c9ff5ap+11);
    static const std::vector<T> multiples = findNearMultiplesOfHalfPi<T>();
    if (function.second == Second::None)
      for (T x : multiples)
        pairs.emplace_back(sign() * x, 0);
    while (pairs.size() < count) {
      T x = drawFirst();
      pairs.emplace_back(x, fitSecond(drawSecond(x)));
    }
    std::shuffle(pairs.begin(), pairs.end(), engine);
    return pairs;
  }

private:
  static std::vector<T> getSpecials() {
    std::vector<T> values;
    for (T value : {T(0), Limits::denorm_min(), Limits::min(), T(0.5),
                    1 - Limits::epsilon() / 2, T(1), 1 + Limits::epsilon(),
                    T(2), T(3), 1 / Limits::epsilon() + 1, Limits::max(),
                    Limits::infinity(), Limits::quiet_NaN()})
      values.insert(values.end(), {value, -value});
    return values;
  }

  double uniform(double low, double high) {
    return low + (high - low) * std::ldexp(engine() >> 11, -53);
  }
  int pick(int low, int high) { return low + engine() % (high - low + 1); }
  double sign() { return pick(0, 1) ? 1 : -1; }
  double inBinades(int low, int high) {
    return sign() * std::ldexp(uniform(1, 2), pick(low, high));
  }
  /// At any distance from `point`, down to the last bit.
  double near(double point) {
    return point + point * inBinades(-Limits::digits, -2);
  }

  /// Where some result overflows, underflows or cancels, or an algorithm
  /// changes.
  double drawEdge() {
    double logMax = std::log(double(Limits::max()));
    double logMin = std::log(double(Limits::min()));
    double logLeast = std::log(double(Limits::denorm_min()));
    const double edges[] = {1,
                            0.5,
                            0.75,
                            std::numbers::sqrt2,
                            std::numbers::sqrt2 - 1,
                            std::numbers::sqrt2 / 2 - 1,
                            std::numbers::ln2 / 2,
                            logMax,
                            logMax + std::numbers::ln2,
                            logMin,
                            logLeast,
                            std::sqrt(-logMin),
                            std::sqrt(-logLeast),
                            Limits::max_exponent,
                            kLeastExponent,
                            Limits::min(),
                            std::sqrt(double(Limits::max())),
                            Limits::max()};
    return sign() * edges[pick(0, std::size(edges) - 1)];
  }

  T drawFirst() {
    switch (pick(0, 7)) {
    case 0:
      return inBinades(kLeastExponent, Limits::max_exponent - 1);
    case 1:
      return inBinades(-Limits::digits, Limits::digits);
    case 2:
      return inBinades(-4, 10);
    case 3:
      return near(drawEdge());
    case 4:
      return near(sign());
    case 5:
      return std::round(inBinades(0, 50)) *
             (std::numbers::pi_v<long double> / 2);
    default:
      return uniform(function.low, function.high);
    }
  }

  T drawSecond(T x) {
    if (function.second == Second::None)
      return 0;
    if (pick(0, 3) == 0)
      return drawFirst();
    if (function.second == Second::Float)
      return pick(0, 1) ? x * inBinades(-8, 8)
                        : x / std::round(inBinades(0, Limits::digits));
    // Spreads the powers over every binade, and a little beyond.
    double y = uniform(kLeastExponent - 2, Limits::max_exponent + 2) /
               std::log2(std::abs(double(x)));
    return x < 0 ? std::round(y) : y;
  }

  T fitSecond(T y) const {
    if (function.second != Second::IntegerExponent)
      return y;
    return std::abs(y) < T(0x1p31) ? std::trunc(y) : 0;
  }

  const Function &function;
  std::mt19937_64 engine;
};
} // namespace

template <typename T>
Samples<T>::Samples(const Function &function, size_t count, uint64_t seed) {
  mpfr_t first, second, result;
  mpfr_inits2(64, first, second, result, nullptr);
  for (auto [a, b] : Generator<T>(function, seed).generate(count)) {
    mpfr_set_d(first, a, MPFR_RNDN);
    mpfr_set_d(second, b, MPFR_RNDN);
    bool isExact = function.exact(result, first, second) == 0;
    bool atLimit = !mpfr_regular_p(first) || !mpfr_regular_p(result) ||
                   (function.second != Second::None &&
                    (a == 1 || !mpfr_regular_p(second)));
    x.push_back(a);
    y.push_back(b);
    truths.push_back({mpfr_get_ld(result, MPFR_RNDN), isExact && atLimit});
  }
  mpfr_clears(first, second, result, nullptr);
}

template <typename T>
double Samples<T>::getError(size_t index, T result) const {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  auto [truth, special] = truths[index];
  if (std::isnan(truth) || std::isnan(result))
    return std::isnan(truth) && std::isnan(result) ? 0 : kWrong;
  if (std::signbit(truth) != std::signbit(result))
    return kWrong;
  if (special)
    return truth == result ? 0 : kWrong;

  // Infinity counts as the number after the largest.
  long double overflow = std::ldexp(1.0L, Limits::max_exponent);
  long double expected = std::min(std::abs(truth), overflow);
  long double found = std::min<long double>(std::abs(result), overflow);
  int exponent = std::clamp(std::ilogb(expected), Limits::min_exponent - 1,
                            Limits::max_exponent - 1);
  return std::ldexp(std::abs(found - expected), Limits::digits - 1 - exponent);
}

template class mlir::kin::test::Samples<float>;
template class mlir::kin::test::Samples<double>;
