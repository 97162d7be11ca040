//===- Real.cpp - Real and inverse transforms, around a core --------------===//

#include "Library/FFT/Execute.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

namespace {
/// Each method takes a member's share of one sequence and returns its share of
/// another. A natural spectrum has the elements 0 to `half`.
class RealTransform {
public:
  RealTransform(Team &team, const Plan &plan, Core core)
      : team(team), a(team.a), b(team.b), plan(plan), core(core),
        half(plan.size / 2) {}

  Complexes emitForward(ArrayRef<Complex> samples);
  Complexes emitInverse(Complexes spectrum);

private:
  Complexes truncate(Complexes share, int64_t length);
  Complexes mirror(ArrayRef<Complex> natural, int64_t about, int64_t length);
  Complexes append(Complexes share, Complex last);
  Complexes pack(Complexes natural);
  Complexes extend(ArrayRef<Complex> natural);
  Complexes recombine(ArrayRef<Complex> share, int64_t length, int64_t sign);

  Team &team;
  Arithmetic &a;
  Emitter &b;
  const Plan &plan;
  Core core;
  int64_t half;
};
} // namespace

Complexes RealTransform::truncate(Complexes share, int64_t length) {
  share.truncate(team.getShare(length).size());
  return share;
}

/// For each `k` of a share of `length`, the conjugate of the element `about -
/// k` of a natural spectrum.
Complexes RealTransform::mirror(ArrayRef<Complex> natural, int64_t about,
                                int64_t length) {
  SmallVector<Position> wanted;
  for (Position k : team.getShare(length))
    wanted.push_back(k.times(b, -1) + about);
  return llvm::map_to_vector(
      team.exchange(team.place(natural), wanted, half + 1),
      [&](Complex z) { return a.conjugate(z); });
}

/// The first and last elements are real, so the first can hold both.
Complexes RealTransform::pack(Complexes natural) {
  Complex last = team.send({natural.back().re, {}}, half % team.getSize(), 0);
  Complex &first = natural.front();
  first = a.select(team.getMember().is(b, 0), {first.re, last.re}, first);
  return truncate(std::move(natural), half);
}

/// Adds the first member's `last`, as the element `half`.
Complexes RealTransform::append(Complexes share, Complex last) {
  last = team.send(last, 0, half % team.getSize());
  SmallVector<Position> positions = team.getShare(half + 1);
  share.resize(positions.size());
  share.back() = a.select(positions.back().is(b, half), last, share.back());
  return share;
}

/// The second half of a full spectrum mirrors the first.
Complexes RealTransform::extend(ArrayRef<Complex> natural) {
  Complexes full = mirror(natural, plan.size, plan.size);
  for (auto [z, own] : llvm::zip(full, team.place(natural)))
    z = a.select(own.position.isWithin(b, 0, half + 1), own.value, z);
  return full;
}

/// Goes between a natural spectrum and that of the folded samples, which is the
/// even samples' plus `i` times the odd ones'. `sign` is 1 toward the natural
/// one, which comes out doubled, and -1 away from it.
Complexes RealTransform::recombine(ArrayRef<Complex> share, int64_t length,
                                   int64_t sign) {
  SmallVector<Constant> roots;
  for (int64_t k : llvm::seq(length))
    roots.push_back(getRoot(plan.size, sign * k) * Constant(0, -sign));
  Table twiddles(a, std::move(roots));

  Complexes result = mirror(share, half, length);
  for (auto [z, x, k] : llvm::zip(result, share, team.getShare(length)))
    z = a.add(a.add(x, z), twiddles.multiply(a.sub(x, z), k));
  return result;
}

Complexes RealTransform::emitForward(ArrayRef<Complex> samples) {
  Complexes spectrum = core(team, samples);
  if (plan.isFolded()) {
    // The folded spectrum is periodic, so its element `half` is its first.
    spectrum = recombine(append(spectrum, spectrum.front()), half + 1, 1);
    for (Complex &z : spectrum)
      z = a.scale(z, 0.5);
  }
  if (plan.layout == ComplexLayout::Full)
    return plan.isFolded() ? extend(spectrum) : spectrum;
  spectrum = truncate(std::move(spectrum), half + 1);
  return plan.layout == ComplexLayout::Packed ? pack(spectrum) : spectrum;
}

Complexes RealTransform::emitInverse(Complexes spectrum) {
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

Complexes fft::emitTransform(Team &team, const Plan &plan, Complexes input,
                             Core core) {
  if (plan.kind == Kind::R2C)
    return RealTransform(team, plan, core).emitForward(input);
  if (plan.kind == Kind::C2R)
    return RealTransform(team, plan, core).emitInverse(std::move(input));
  if (plan.direction == Direction::Inverse)
    return swapAll(core(team, swapAll(input)));
  return core(team, input);
}
