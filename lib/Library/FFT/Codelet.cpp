//===- Codelet.cpp - Short transforms as straight-line code ---------------===//
//
// A length is split into factors until each is prime. A small prime uses the
// definition, and a large one Rader's algorithm. So 12 points become three
// transforms of 4 and four of 3. Every root of unity is a constant.
//
//===----------------------------------------------------------------------===//

#include "Library/FFT/Arithmetic.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

/// From this prime on, Rader's two transforms take fewer operations than the
/// sums of the definition.
static constexpr int64_t kSmallestRaderPrime = 29;

/// The definition, with each input and each output paired with its mirror
/// image, which shares its cosines and negates its sines.
static Points emitOddLength(Arithmetic &a, ArrayRef<Point> x) {
  int64_t n = x.size();
  Points sums, differences, y(n);
  y[0] = x[0];
  for (int64_t j = 1; j <= n / 2; ++j) {
    sums.push_back(a.add(x[j], x[n - j]));
    differences.push_back(a.sub(x[j], x[n - j]));
    y[0] = a.add(y[0], sums.back());
  }
  for (int64_t k = 1; k <= n / 2; ++k) {
    Point cosines = x[0], sines;
    for (int64_t j = 1; j <= n / 2; ++j) {
      Constant root = getRoot(n, j * k);
      cosines = a.scale(sums[j - 1], root.real(), cosines);
      sines = a.scale(differences[j - 1], root.imag(), sines);
    }
    sines = a.timesI(sines);
    y[k] = a.add(cosines, sines);
    y[n - k] = a.sub(cosines, sines);
  }
  return y;
}

/// Rader: in the order of a generator's powers, all but the first element of a
/// prime length is a cyclic convolution.
static Points emitRader(Arithmetic &a, ArrayRef<Point> x) {
  int64_t n = x.size(), cycle = n - 1;
  SmallVector<int64_t> powers = getGeneratorPowers(n);
  auto getInversePower = [&](int64_t q) { return powers[(cycle - q) % cycle]; };
  Points signal;
  SmallVector<Constant> filter;
  for (int64_t q : llvm::seq(cycle)) {
    signal.push_back(x[powers[q]]);
    filter.push_back(getRoot(n, getInversePower(q)) / Constant(cycle));
  }

  Points spectrum = emitCodelet(a, signal), y(n);
  y[0] = a.add(x[0], spectrum[0]);
  for (auto [z, factor] : llvm::zip(spectrum, transformConstants(filter)))
    z = a.mul(z, factor);
  spectrum[0] = a.add(spectrum[0], x[0]);
  for (auto [q, z] : llvm::enumerate(emitCodelet(a, swapAll(spectrum))))
    y[getInversePower(q)] = z.swap();
  return y;
}

/// `rows` transforms, and then transforms of length `rows` across them. If the
/// two lengths are coprime, the order of Good and Thomas needs no twiddles.
static Points emitSplit(Arithmetic &a, ArrayRef<Point> x, int64_t rows) {
  int64_t n = x.size(), columns = n / rows;
  bool isCoprime = std::gcd(rows, columns) == 1;
  SmallVector<Points> byColumn(columns);
  for (int64_t row : llvm::seq(rows)) {
    Points line;
    for (int64_t j : llvm::seq(columns))
      line.push_back(x[(j * rows + row * (isCoprime ? columns : 1)) % n]);
    for (auto [k, z] : llvm::enumerate(emitCodelet(a, line)))
      byColumn[k].push_back(isCoprime ? z : a.mul(z, getRoot(n, row * k)));
  }
  for (Points &line : byColumn)
    line = emitCodelet(a, line);

  Points y;
  for (int64_t k : llvm::seq(n))
    y.push_back(byColumn[k % columns][isCoprime ? k % rows : k / columns]);
  return y;
}

Points fft::emitCodelet(Arithmetic &a, ArrayRef<Point> x) {
  int64_t n = x.size();
  if (n == 1)
    return {x[0]};
  if (n == 2)
    return {a.add(x[0], x[1]), a.sub(x[0], x[1])};
  int64_t prime = getPrimeFactors(n).front();
  if (prime == n)
    return n < kSmallestRaderPrime ? emitOddLength(a, x) : emitRader(a, x);

  int64_t power = prime;
  while (n % (power * prime) == 0)
    power *= prime;
  if (power < n)
    return emitSplit(a, x, power);
  // A transform of 4 has no multiplications.
  return emitSplit(a, x, prime == 2 && n > 4 ? 4 : prime);
}
