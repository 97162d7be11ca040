//===- Team.cpp - The work items that share a transform -------------------===//

#include "Library/FFT/Team.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

//===----------------------------------------------------------------------===//
// Position
//===----------------------------------------------------------------------===//

Value Position::emit(Emitter &b) const {
  return variable ? b.add(variable, b.index(offset)) : b.index(offset);
}

Position Position::plus(Emitter &b, Position other) const {
  Value sum = variable ? variable : other.variable;
  if (variable && other.variable)
    sum = b.add(variable, other.variable);
  return {sum, offset + other.offset, first + other.first, last + other.last};
}

Position Position::times(Emitter &b, int64_t factor) const {
  return {variable ? b.mul(variable, b.index(factor)) : variable,
          offset * factor, std::min(first * factor, last * factor),
          std::max(first * factor, last * factor)};
}

std::pair<Position, Position> Position::divide(Emitter &b,
                                               int64_t divisor) const {
  int64_t least = first / divisor, most = last / divisor;
  if (least == most)
    return {constant(least), *this + -least * divisor};
  // Positions that are whole divisors apart get the same division.
  Value dividend = b.add(variable, b.index(offset % divisor));
  return {{b.div(dividend, b.index(divisor)), offset / divisor, least, most},
          below(b.rem(dividend, b.index(divisor)), divisor)};
}

Position Position::clamp(Emitter &b, int64_t end) const {
  if (first >= 0 && last < end)
    return *this;
  if (last <= 0 || first >= end - 1)
    return constant(last <= 0 ? 0 : end - 1);
  // As an unsigned number, a negative position is past the end too.
  return below(b.createOrFold<arith::MinUIOp>(emit(b), b.index(end - 1)), end);
}

Value Position::isWithin(Emitter &b, int64_t begin, int64_t end) const {
  if (last < begin || first >= end)
    return b.boolean(false);
  if (first >= begin && last < end)
    return b.boolean(true);
  return b.compare(Emitter::Predicate::ult, (*this + -begin).emit(b),
                   end - begin);
}

//===----------------------------------------------------------------------===//
// FactorTable
//===----------------------------------------------------------------------===//

Point FactorTable::multiply(Point z, Position position) {
  Emitter &b = a.getEmitter();
  position = position.clamp(b, values.size());
  if (!position.variable)
    return a.mul(z, values[position.offset]);
  if (!array)
    array = a.addTable(values);
  Value index = position.emit(b);
  auto loadPart = [&](int64_t row) -> Value {
    return memref::LoadOp::create(b, array, ValueRange{b.index(row), index});
  };
  return a.mul(z, Point{loadPart(0), loadPart(1)});
}

//===----------------------------------------------------------------------===//
// Team
//===----------------------------------------------------------------------===//

SmallVector<Position> Team::getShare(int64_t length) const {
  SmallVector<Position> share;
  for (int64_t offset = 0; offset < length; offset += getSize())
    share.push_back(member + offset);
  return share;
}

SmallVector<HeldPoint> Team::place(ArrayRef<Point> share) const {
  SmallVector<HeldPoint> elements;
  for (auto [slot, value] : llvm::enumerate(share))
    elements.push_back({member + slot * getSize(), value});
  return elements;
}

void Team::wait() { BarrierOp::create(b, item); }

static Value emitIndex(Emitter &b, Position position, const Slice &slice) {
  Value index = position.plus(b, slice.start).emit(b);
  if (!slice.isShuffled)
    return index;
  Value banks = b.index(Slice::kBanks);
  return b.createOrFold<arith::XOrIOp>(index,
                                       b.rem(b.div(index, banks), banks));
}

void Team::write(ArrayRef<HeldPoint> elements, const Slice &slice) {
  for (const HeldPoint &element : elements) {
    auto store = [&] {
      a.store(element.value, slice.array,
              emitIndex(b, element.position, slice));
    };
    Value exists = element.position.isWithin(b, 0, slice.length);
    if (element.isHeld)
      exists = b.both(exists, element.isHeld);
    if (matchPattern(exists, m_One()))
      store();
    else
      b.ifThen(exists, store);
  }
}

Point Team::read(Position position, const Slice &slice) {
  return a.load(slice.array,
                emitIndex(b, position.clamp(b, slice.length), slice));
}

Points Team::exchange(ArrayRef<HeldPoint> held, ArrayRef<Position> wanted,
                      int64_t length) {
  Points values(wanted.size());
  SmallVector<size_t> missing;
  for (auto [slot, position] : llvm::enumerate(wanted)) {
    const HeldPoint *own = llvm::find_if(held, [&](const HeldPoint &element) {
      return element.position.variable == position.variable &&
             element.position.offset == position.offset;
    });
    if (own != held.end())
      values[slot] = own->value;
    else if (position.last >= 0 && position.first < length)
      missing.push_back(slot);
  }
  if (missing.empty())
    return values;

  int64_t chunk = llvm::divideCeilSigned(
      length, llvm::divideCeilSigned(length, scratch.length));
  for (int64_t begin = 0; begin < length; begin += chunk) {
    int64_t count = std::min(chunk, length - begin);
    SmallVector<HeldPoint> shifted(held);
    for (HeldPoint &element : shifted)
      element.position = element.position + -begin;
    wait();
    write(shifted, scratch.resize(count));
    wait();
    for (size_t slot : missing) {
      Position position = wanted[slot] + -begin;
      if (position.last < 0 || position.first >= count)
        continue;
      Point z = read(position, scratch.resize(count));
      values[slot] = values[slot].re ? a.select(position.isWithin(b, 0, count),
                                                z, values[slot])
                                     : z;
    }
  }
  return values;
}

Point Team::send(Point value, int64_t from, int64_t to) {
  if (from == to)
    return value;
  return exchange(HeldPoint{member + -from, value}, Position::constant(0), 1)
      .front();
}
