//===- Numbers.cpp - What the transforms compute while compiling ----------===//

#include "Library/FFT/Numbers.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <numbers>

using namespace mlir;
using namespace mlir::kin;
using fft::Constant;

Constant fft::getRoot(int64_t order, int64_t power) {
  int64_t quarters = 4 * llvm::mod(power, order);
  long double angle =
      std::numbers::pi_v<long double> / 2 * (quarters % order) / order;
  Constant root(std::cos(angle), -std::sin(angle));
  for (int64_t turns = quarters / order; turns > 0; --turns)
    root = {root.imag(), -root.real()};
  return root;
}

SmallVector<Constant> fft::transformConstants(ArrayRef<Constant> values) {
  int64_t n = values.size();
  SmallVector<Constant> result(n);
  if (n % 2 != 0) {
    for (int64_t k : llvm::seq(n))
      for (int64_t j : llvm::seq(n))
        result[k] += values[j] * getRoot(n, j * k);
    return result;
  }
  SmallVector<Constant> sums, differences;
  for (int64_t j : llvm::seq(n / 2)) {
    sums.push_back(values[j] + values[j + n / 2]);
    differences.push_back((values[j] - values[j + n / 2]) * getRoot(n, j));
  }
  sums = transformConstants(sums);
  differences = transformConstants(differences);
  for (int64_t k : llvm::seq(n))
    result[k] = (k % 2 == 0 ? sums : differences)[k / 2];
  return result;
}

SmallVector<int64_t> fft::getPrimeFactors(int64_t n) {
  SmallVector<int64_t> factors;
  for (int64_t prime = 2; n > 1; ++prime)
    for (; n % prime == 0; n /= prime)
      factors.push_back(prime);
  return factors;
}

SmallVector<int64_t> fft::getGeneratorPowers(int64_t prime) {
  for (int64_t candidate = 2;; ++candidate) {
    SmallVector<int64_t> powers = {1};
    while (powers.back() * candidate % prime != 1)
      powers.push_back(powers.back() * candidate % prime);
    if (std::ssize(powers) == prime - 1)
      return powers;
  }
}

SmallVector<int64_t> fft::chooseRadices(int64_t length, int64_t largest) {
  SmallVector<int64_t> radices;
  while (length > 1) {
    int64_t radix = largest;
    while (length % radix != 0)
      --radix;
    if (radix == 1)
      radix = getPrimeFactors(length).front();
    radices.push_back(radix);
    length /= radix;
  }
  return radices;
}

SmallVector<Constant> fft::getTwiddles(int64_t span, int64_t radix) {
  SmallVector<Constant> twiddles;
  for (int64_t q : llvm::seq<int64_t>(1, radix))
    for (int64_t k : llvm::seq(span))
      twiddles.push_back(getRoot(span * radix, q * k));
  return twiddles;
}
