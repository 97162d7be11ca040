//===- Real.cpp - Real and inverse transforms, around a core --------------===//

#include "Library/FFT/Execute.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

namespace {
/// Each method takes a member's share of one sequence and returns its share of
/// another. A natural spectrum has the elements 0 to `half`.
struct RealTransform {
  Points emitForward(ArrayRef<Point> samples);
  Points emitInverse(Points spectrum);

  Points truncate(Points share, int64_t length);
  Points mirror(ArrayRef<Point> natural, int64_t about, int64_t length);
  Points append(Points share, Point last);
  Points pack(Points natural);
  Points extend(ArrayRef<Point> natural);
  Points recombine(ArrayRef<Point> share, int64_t length, int64_t sign);

  Team &team;
  const Plan &plan;
  Core core;
  Arithmetic &a = team.a;
  Emitter &b = team.b;
  int64_t half = plan.size / 2;
};
} // namespace

Points RealTransform::truncate(Points share, int64_t length) {
  share.truncate(team.getShare(length).size());
  return share;
}

/// For each `k` of a share of `length`, the conjugate of the element `about -
/// k` of a natural spectrum.
Points RealTransform::mirror(ArrayRef<Point> natural, int64_t about,
                             int64_t length) {
  SmallVector<Position> wanted;
  for (Position k : team.getShare(length))
    wanted.push_back(k.times(b, -1) + about);
  return llvm::map_to_vector(
      team.exchange(team.place(natural), wanted, half + 1),
      [&](Point z) { return a.conjugate(z); });
}

/// The first and last elements are real, so the first can hold both.
Points RealTransform::pack(Points natural) {
  Point last = team.send({natural.back().re, {}}, half % team.getSize(), 0);
  Point &first = natural.front();
  first = a.select(team.getMember().is(b, 0), {first.re, last.re}, first);
  return truncate(std::move(natural), half);
}

/// Adds the first member's `last`, as the element `half`.
Points RealTransform::append(Points share, Point last) {
  last = team.send(last, 0, half % team.getSize());
  SmallVector<Position> positions = team.getShare(half + 1);
  share.resize(positions.size());
  share.back() = a.select(positions.back().is(b, half), last, share.back());
  return share;
}

/// The second half of a full spectrum mirrors the first.
Points RealTransform::extend(ArrayRef<Point> natural) {
  Points full = mirror(natural, plan.size, plan.size);
  for (auto [z, own] : llvm::zip(full, team.place(natural)))
    z = a.select(own.position.isWithin(b, 0, half + 1), own.value, z);
  return full;
}

/// Goes between a natural spectrum and that of the folded samples, which is the
/// even samples' plus `i` times the odd ones'. `sign` is 1 toward the natural
/// one, which comes out doubled, and -1 away from it.
Points RealTransform::recombine(ArrayRef<Point> share, int64_t length,
                                int64_t sign) {
  SmallVector<Constant> roots;
  for (int64_t k : llvm::seq(length))
    roots.push_back(getRoot(plan.size, sign * k) * Constant(0, -sign));
  FactorTable twiddles(a, std::move(roots));

  Points result = mirror(share, half, length);
  for (auto [z, x, k] : llvm::zip(result, share, team.getShare(length)))
    z = a.add(a.add(x, z), twiddles.multiply(a.sub(x, z), k));
  return result;
}

Points RealTransform::emitForward(ArrayRef<Point> samples) {
  Points spectrum = core(team, samples);
  if (plan.isFolded()) {
    // The folded spectrum is periodic, so its element `half` is its first.
    spectrum = recombine(append(spectrum, spectrum.front()), half + 1, 1);
    for (Point &z : spectrum)
      z = a.scale(z, 0.5);
  }
  if (plan.layout == ComplexLayout::Full)
    return plan.isFolded() ? extend(spectrum) : spectrum;
  spectrum = truncate(std::move(spectrum), half + 1);
  return plan.layout == ComplexLayout::Packed ? pack(spectrum) : spectrum;
}

Points RealTransform::emitInverse(Points spectrum) {
  if (plan.layout == ComplexLayout::Packed)
    spectrum = append(spectrum, {spectrum.front().im, {}});
  // Whatever is given as the imaginary part of a real element is ignored.
  for (auto [z, k] : llvm::zip(spectrum, team.getShare(half + 1))) {
    Value isLast = plan.size % 2 == 0 ? k.is(b, half) : b.boolean(false);
    z = a.select(b.either(k.is(b, 0), isLast), {z.re, {}}, z);
  }
  if (plan.isFolded())
    spectrum = recombine(spectrum, half, -1);
  else if (plan.layout != ComplexLayout::Full)
    spectrum = extend(spectrum);
  return swapAll(core(team, swapAll(spectrum)));
}

Points fft::emitTransform(Team &team, const Plan &plan, Points input,
                          Core core) {
  if (plan.kind == Kind::R2C)
    return RealTransform{team, plan, core}.emitForward(input);
  if (plan.kind == Kind::C2R)
    return RealTransform{team, plan, core}.emitInverse(std::move(input));
  if (plan.direction == Direction::Inverse)
    return swapAll(core(team, swapAll(input)));
  return core(team, input);
}
