//===- Team.h - The work items that share a transform -----------*- C++ -*-===//
//
// The code of a block transform is written for one member of a team, who knows
// its positions only as ranges. In a team of one every position is a constant,
// so the same code gives a thread transform that touches no memory.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_LIBRARY_FFT_TEAM_H
#define KIN_LIBRARY_FFT_TEAM_H

#include "Library/FFT/Arithmetic.h"

namespace mlir::kin::fft {

/// The index `variable + offset`, which is from `first` to `last` in the team.
struct Position {
  static Position constant(int64_t n) { return {nullptr, n, n, n}; }
  /// `variable` is from 0 to below `count`.
  static Position below(Value variable, int64_t count) {
    return {count == 1 ? nullptr : variable, 0, 0, count - 1};
  }
  Position operator+(int64_t n) const {
    return {variable, offset + n, first + n, last + n};
  }

  Value emit(Emitter &b) const;
  Position plus(Emitter &b, Position other) const;
  Position times(Emitter &b, int64_t factor) const;
  /// The quotient and the remainder. No part of this may be negative.
  std::pair<Position, Position> divide(Emitter &b, int64_t divisor) const;
  /// The nearest position from 0 to below `end`.
  Position clamp(Emitter &b, int64_t end) const;
  /// Whether this is from `begin` to below `end`; a constant if that is known.
  Value isWithin(Emitter &b, int64_t begin, int64_t end) const;
  Value is(Emitter &b, int64_t n) const { return isWithin(b, n, n + 1); }

  /// Null for a constant.
  Value variable;
  int64_t offset;
  int64_t first;
  int64_t last;
};

/// An element of a sequence, as one member holds it.
struct HeldPoint {
  Position position;
  Point value;
  /// If this is given and false, the member holds nothing.
  Value isHeld = nullptr;
};

/// Constants that are looked up by position.
class FactorTable {
public:
  FactorTable(Arithmetic &a, SmallVector<Constant> values)
      : a(a), values(std::move(values)) {}

  /// `z` times the entry at `position`, or the nearest entry if there is none.
  Point multiply(Point z, Position position);

private:
  Arithmetic &a;
  SmallVector<Constant> values;
  Value array;
};

/// The part of an array that holds a sequence, or can.
struct Slice {
  Slice resize(int64_t count) const {
    return {array, start, count, isShuffled};
  }

  Value array;
  Position start;
  int64_t length;
  /// Elements are reordered within rows of `kBanks`, so that those a power of
  /// two apart lie in different banks of a GPU's group memory.
  bool isShuffled = false;

  static constexpr int64_t kBanks = 16;
};

/// A member's share of a sequence is the elements `member + i * size`. The last
/// may lie past the end, and then has a value that means nothing.
class Team {
public:
  /// A team of one needs no `item` and no `scratch`.
  Team(Arithmetic &a, Value item, Position member, Slice scratch)
      : a(a), b(a.getEmitter()), item(item), member(member), scratch(scratch) {}

  int64_t getSize() const { return member.last + 1; }
  Position getMember() const { return member; }
  const Slice &getScratch() const { return scratch; }

  /// The positions of a member's share of `length` elements.
  SmallVector<Position> getShare(int64_t length) const;
  /// Gives the values of a share their positions.
  SmallVector<HeldPoint> place(ArrayRef<Point> share) const;

  /// Waits for the whole group, of which the team may be a part.
  void wait();

  /// The elements at `wanted` of a sequence of `length` that the members hold
  /// between them. It takes several rounds if the scratch is shorter than that.
  Points exchange(ArrayRef<HeldPoint> held, ArrayRef<Position> wanted,
                  int64_t length);
  /// Gives the member `to` the `value` of the member `from`.
  Point send(Point value, int64_t from, int64_t to);

  /// Stores those of `elements` that lie within `slice`.
  void write(ArrayRef<HeldPoint> elements, const Slice &slice);
  /// What it gives for a position outside `slice` means nothing.
  Point read(Position position, const Slice &slice);

  Arithmetic &a;
  Emitter &b;

private:
  Value item;
  Position member;
  Slice scratch;
};

/// The forward transform of `length` elements, from and to each member's share.
Points emitTeamTransform(Team &team, ArrayRef<Point> share, int64_t length);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_TEAM_H
