//===- Execute.cpp - The generated body of @fft.execute -------------------===//

#include "Library/FFT/Execute.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

/// Which of the group's transforms the item works on.
static Position getBatch(const Plan &plan, const Operands &operands) {
  return Position::below(operands.y, plan.fftsPerBlock);
}

Team fft::makeTeam(Arithmetic &a, const Request &request,
                   const Operands &operands) {
  const Plan &plan = request.plan;
  int64_t capacity = request.getScratchCapacity();
  Slice scratch = {operands.group,
                   getBatch(plan, operands).times(a.getEmitter(), capacity),
                   capacity};
  scratch.isShuffled = request.hardware->has(Capability::OwnMemory) &&
                       capacity % Slice::kBanks == 0;
  return {a, operands.item, Position::below(operands.x, plan.getStride()),
          scratch};
}

//===----------------------------------------------------------------------===//
// Private arrays
//===----------------------------------------------------------------------===//

static Points readPrivate(Team &team, Value array, Signal signal) {
  Points share;
  for (int64_t slot : llvm::seq(team.getShare(signal.length).size())) {
    Point z = team.a.load(array, team.b.index(signal.isReal ? slot / 2 : slot));
    share.push_back(signal.isReal ? Point{slot % 2 == 0 ? z.re : z.im, {}} : z);
  }
  return share;
}

/// Joins the real parts of neighbours.
static Points pairUp(ArrayRef<Point> reals) {
  Points pairs((reals.size() + 1) / 2);
  for (auto [slot, x] : llvm::enumerate(reals))
    (slot % 2 == 0 ? pairs[slot / 2].re : pairs[slot / 2].im) = x.re;
  return pairs;
}

static void writePrivate(Team &team, Points share, Value array, Signal signal) {
  if (signal.isReal)
    share = pairUp(share);
  for (auto [slot, z] : llvm::enumerate(share))
    team.a.store(z, array, team.b.index(slot));
}

//===----------------------------------------------------------------------===//
// Group memory
//===----------------------------------------------------------------------===//

static Points readGroup(Team &team, Position batch, Signal signal) {
  Emitter &b = team.b;
  Value array = team.getScratch().array;
  Position start = batch.times(b, signal.length);
  Points share;
  for (Position position : team.getShare(signal.length)) {
    if (!signal.isReal) {
      share.push_back(team.read(position, {array, start, signal.length}));
      continue;
    }
    auto [pair, part] =
        position.clamp(b, signal.length).plus(b, start).divide(b, 2);
    Point z = team.a.load(array, pair.emit(b));
    share.push_back(team.a.select(part.is(b, 0), {z.re, {}}, {z.im, {}}));
  }
  return share;
}

/// An element of the array holds two reals, which two items have computed. For
/// an odd size they may even be of two transforms, so the whole group pairs
/// them up as one team.
static void writeGroupReals(Team &team, ArrayRef<Point> share, Position batch,
                            Value item, int64_t length) {
  Emitter &b = team.b;
  int64_t numTeams = batch.last + 1, total = numTeams * length;
  Slice all = {team.getScratch().array, Position::constant(0), total};
  Team group(team.a, item,
             batch.times(b, team.getSize()).plus(b, team.getMember()), all);

  SmallVector<HeldPoint> held = team.place(share);
  Position start = batch.times(b, length);
  for (HeldPoint &element : held)
    element = {element.position.plus(b, start),
               {element.value.re, {}},
               element.position.isWithin(b, 0, length)};
  SmallVector<Position> wanted;
  for (Position pair : group.getShare((total + 1) / 2))
    for (int64_t part : {0, 1})
      wanted.push_back(pair.times(b, 2) + part);
  Points pairs = pairUp(group.exchange(held, wanted, total));
  group.wait();
  group.write(group.place(pairs), all.resize((total + 1) / 2));
}

void fft::emitExecute(Emitter &b, const Request &request,
                      const Operands &operands, Core core) {
  const Plan &plan = request.plan;
  Arithmetic a(b, operands.module, plan.precision, *request.hardware);
  Team team = makeTeam(a, request, operands);
  Signal output = plan.getOutput();
  if (request.form != Form::Shared) {
    Points share = readPrivate(team, operands.own, plan.getInput());
    return writePrivate(team, emitTransform(team, plan, share, core),
                        operands.own, output);
  }

  Position batch = getBatch(plan, operands);
  team.wait();
  Points share =
      emitTransform(team, plan, readGroup(team, batch, plan.getInput()), core);
  if (output.isReal) {
    writeGroupReals(team, share, batch, operands.item, output.length);
  } else {
    team.wait();
    team.write(team.place(share),
               {operands.group, batch.times(b, output.length), output.length});
  }
  team.wait();
}
