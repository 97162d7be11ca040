//===- TeamTransform.cpp - Complex transforms by a team -------------------===//
//
// Stockham's algorithm factors the length into radices, and makes a pass for
// each. A member computes whole butterflies in registers, and between passes
// the team exchanges points through group memory. So 512 points, 8 for each of
// 64 members, take three passes of radix 8 and two exchanges. A length with a
// large prime factor first becomes a convolution whose length is a power of
// two.
//
//===----------------------------------------------------------------------===//

#include "Library/FFT/Team.h"

#include "Library/FFT/Plan.h"
#include "llvm/Support/Debug.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

#define DEBUG_TYPE "kin-fft"

/// One pass of Stockham's algorithm, which joins transforms of length `span`,
/// `radix` at a time. The members share its butterflies as they share elements.
/// So if `radix` divides a share, the first pass finds its inputs in registers,
/// and the last leaves its outputs there.
static SmallVector<HeldPoint> emitPass(Team &team, ArrayRef<HeldPoint> held,
                                       int64_t length, int64_t span,
                                       int64_t radix) {
  Emitter &b = team.b;
  SmallVector<Position> butterflies = team.getShare(length / radix), wanted;
  for (Position butterfly : butterflies)
    for (int64_t q : llvm::seq(radix))
      wanted.push_back(butterfly + q * (length / radix));
  Points inputs = team.exchange(held, wanted, length);

  FactorTable twiddles(team.a, getTwiddles(span, radix));
  SmallVector<HeldPoint> outputs;
  for (auto [number, butterfly] : llvm::enumerate(butterflies)) {
    auto [group, k] = butterfly.divide(b, span);
    Points x(ArrayRef(inputs).slice(number * radix, radix));
    for (int64_t q : llvm::seq<int64_t>(1, radix))
      x[q] = twiddles.multiply(x[q], k + (q - 1) * span);
    // A butterfly past the last one has outputs past the end.
    Position start = group.times(b, span * radix).plus(b, k);
    for (auto [q, z] : llvm::enumerate(emitCodelet(team.a, x)))
      outputs.push_back({start + q * span, z});
  }
  return outputs;
}

static Points emitMixedRadix(Team &team, ArrayRef<Point> share,
                             int64_t length) {
  SmallVector<Position> positions = team.getShare(length);
  SmallVector<HeldPoint> held = team.place(share);
  int64_t span = 1;
  // With a radix of 2, more passes would cost more than idle members do.
  int64_t largest = std::clamp<int64_t>(positions.size(), 4, kMaxPerItem);
  for (int64_t radix : chooseRadices(length, largest)) {
    LLVM_DEBUG(llvm::dbgs()
               << "a team of " << team.getSize() << " makes a pass of radix "
               << radix << " over " << length << " points\n");
    held = emitPass(team, held, length, span, radix);
    span *= radix;
  }
  return team.exchange(held, positions, length);
}

/// Bluestein: between two multiplications by a chirp, a transform of any length
/// is a convolution with that chirp, which can be padded to a power of two.
static Points emitBluestein(Team &team, ArrayRef<Point> share, int64_t length) {
  int64_t padded = getPaddedLength(length);
  SmallVector<Constant> chirpValues, filterValues(padded);
  for (int64_t n : llvm::seq(length)) {
    chirpValues.push_back(getRoot(2 * length, n * n));
    filterValues[n] = filterValues[(padded - n) % padded] =
        std::conj(chirpValues.back()) / Constant(padded);
  }
  FactorTable chirp(team.a, std::move(chirpValues));
  FactorTable filter(team.a, transformConstants(filterValues));

  SmallVector<Position> positions = team.getShare(padded);
  Points values(positions.size());
  for (auto [z, x, position] : llvm::zip(values, share, positions))
    z = team.a.select(position.isWithin(team.b, 0, length),
                      chirp.multiply(x, position), {});
  values = emitMixedRadix(team, values, padded);
  for (auto [z, position] : llvm::zip_equal(values, positions))
    z = filter.multiply(z, position).swap();
  values = emitMixedRadix(team, values, padded);
  values.truncate(share.size());
  for (auto [z, position] : llvm::zip(values, positions))
    z = chirp.multiply(z.swap(), position);
  return values;
}

Points fft::emitTeamTransform(Team &team, ArrayRef<Point> share,
                              int64_t length) {
  return needsBluestein(length) ? emitBluestein(team, share, length)
                                : emitMixedRadix(team, share, length);
}
