//===- Overlap.cpp - Whether arrays share memory, as IR -------------------===//
//
// Cheap tests settle nearly every case, and a search runs only after them:
//
//   a[:4]   and a[4:]     Their spans of addresses do not meet.
//   a[0::2] and a[1::2]   They take turns within a period of two elements.
//   a[0::2] and a[1::3]   Only a search finds that both hold a[4].
//
//===----------------------------------------------------------------------===//

#include "Codegen/Maps/Overlap.h"

#include "Analysis/ViewSources.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Whether an element of one array shares a byte with an element of another
/// that is at an earlier, the same or a later position.
struct Collisions {
  Value earlier, same, later;
};
} // namespace

Footprint::Footprint(Emitter &b, Value array)
    : elementBytes(
          b.index(getElementBytes(getElementTypeOrSelf(array)).value_or(1))),
      sizes(b.sizes(array)), strides(b.strides(array)) {
  Value offset = memref::ExtractStridedMetadataOp::create(b, array).getOffset();
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(b, array);
  first = b.add(base, b.mul(offset, elementBytes));
  begin = first;
  end = b.add(first, elementBytes);
  Value zero = b.index(0), one = b.index(1);
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    stride = b.mul(stride, elementBytes);
    Value span = b.mul(b.sub(size, one), stride);
    begin = b.add(begin, b.min(span, zero));
    end = b.add(end, b.max(span, zero));
  }
}

Values kin::getBroadcastStrides(Emitter &b, Value array, size_t rank) {
  Values sizes = b.sizes(array);
  Value zero = b.index(0);
  Values strides(rank - sizes.size(), zero);
  for (auto [size, stride] : llvm::zip_equal(sizes, b.strides(array)))
    strides.push_back(b.select(b.equal(size, 1), zero, stride));
  return strides;
}

Value kin::andThen(Emitter &b, Value condition, function_ref<Value()> next) {
  return b
      .ifElse(
          condition, [&] { return Values{next()}; },
          [&] { return Values{b.boolean(false)}; })
      .front();
}

static Value getOffset(Emitter &b, ValueRange position, ValueRange strides) {
  Value offset = b.index(0);
  for (auto [index, stride] : llvm::zip_equal(position, strides))
    offset = b.add(b.mul(index, stride), offset);
  return offset;
}

//===----------------------------------------------------------------------===//
// Cheap tests
//===----------------------------------------------------------------------===//

static Value hasElements(Emitter &b, const Footprint &array) {
  return b.compare(Emitter::Predicate::ne, b.product(array.sizes), 0);
}

Value kin::mayOverlap(Emitter &b, Value first, Value second) {
  if (!mayOverlap(first, second))
    return b.boolean(false);
  Footprint x(b, first), y(b, second);
  Value below = b.less(x.begin, y.end), above = b.less(y.begin, x.end);
  Value meet = b.both(below, above);
  return b.both(meet, hasElements(b, y));
}

Value kin::mayOverlapItself(Emitter &b, Value array) {
  if (cast<MemRefType>(array.getType()).getLayout().isIdentity())
    return b.boolean(false);
  Footprint x(b, array);
  Value zero = b.index(0), one = b.index(1);
  Values steps = llvm::map_to_vector(
      x.strides, [&](Value stride) { return b.abs(stride); });

  Value result = b.boolean(false);
  for (auto [dim, size, step] : llvm::enumerate(x.sizes, steps)) {
    Value reach = x.elementBytes;
    for (auto [other, otherSize, otherStep] : llvm::enumerate(x.sizes, steps)) {
      if (other == dim)
        continue;
      Value span = b.mul(b.sub(otherSize, one), otherStep);
      reach = b.add(reach, b.select(b.less(step, otherStep), zero, span));
    }
    Value isStepped = b.less(one, size);
    result = b.either(result, b.both(isStepped, b.less(step, reach)));
  }
  return b.both(hasElements(b, x), result);
}

/// Whether two arrays take turns within one period of bytes, as the columns of
/// a matrix and the parts of a complex array do.
static Value areInterleaved(Emitter &b, const Footprint &x,
                            const Footprint &y) {
  Value zero = b.index(0), period = b.index(INT64_MAX);
  Values steps;
  for (const Footprint *array : {&x, &y}) {
    for (auto [size, stride] : llvm::zip_equal(array->sizes, array->strides)) {
      Value step = b.abs(stride);
      step = steps.emplace_back(b.select(b.equal(size, 1), zero, step));
      period = b.select(b.equal(step, 0), period, b.min(step, period));
    }
  }
  Value isBelow = b.less(x.first, y.first);
  Value gap = b.rem(b.abs(b.sub(x.first, y.first)), period);
  Value lower = b.select(isBelow, x.elementBytes, y.elementBytes);
  Value upper = b.select(isBelow, y.elementBytes, x.elementBytes);
  Value clearsLower = b.compare(Emitter::Predicate::sge, gap, lower);
  Value result = b.both(clearsLower, b.compare(Emitter::Predicate::sle,
                                               b.add(gap, upper), period));
  for (Value step : steps)
    result = b.both(b.equal(b.rem(step, period), 0), result);
  return result;
}

static Value mayShareBytes(Emitter &b, Value first, Value second) {
  return andThen(b, mayOverlap(b, first, second), [&] {
    Footprint x(b, first), y(b, second);
    return b.negate(areInterleaved(b, x, y));
  });
}

Value kin::mayClobber(Emitter &b, Value input, Value output) {
  if (input == output)
    return b.boolean(false);
  return andThen(b, mayShareBytes(b, input, output), [&] {
    Footprint x(b, input), y(b, output);
    Value isSame = b.equal(x.first, y.first);
    isSame = b.both(isSame, b.equal(x.elementBytes, y.elementBytes));
    Values from = getBroadcastStrides(b, input, y.sizes.size());
    Values to = getBroadcastStrides(b, output, y.sizes.size());
    for (auto [own, other] : llvm::zip_equal(from, to))
      isSame = b.both(b.equal(own, other), isSame);
    return b.negate(isSame);
  });
}

Direction kin::findShiftDirection(Emitter &b, Value input, Value output) {
  Value overlaps = mayOverlap(b, input, output);
  Footprint x(b, input), y(b, output);
  if (x.sizes.size() != 1 || y.sizes.size() != 1 ||
      getElementTypeOrSelf(input) != getElementTypeOrSelf(output))
    return {b.negate(overlaps), b.boolean(false)};
  Value isShifted = b.equal(x.strides.front(), y.strides.front());
  Value isAbove = b.less(x.first, y.first);
  Value isAhead = b.equal(isAbove, b.less(b.index(0), y.strides.front()));
  return {b.either(b.negate(overlaps), isShifted), b.both(overlaps, isAhead)};
}

//===----------------------------------------------------------------------===//
// Searches
//===----------------------------------------------------------------------===//

/// Marks each byte of `arrays` in a table, and tells if one was marked twice.
/// The arrays are not empty, and their spans meet, so the table is no larger.
static Value markBytes(Emitter &b, ArrayRef<Footprint> arrays) {
  Value begin = b.min(arrays.front().begin, arrays.back().begin);
  Value size = b.sub(b.max(arrays.front().end, arrays.back().end), begin);

  // The entry after the last byte's holds the answer.
  Value one = b.index(1), entries = b.add(size, one);
  Value marks = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, b.getI1Type()), entries);
  b.loopNest(entries, [&](ValueRange entry) {
    memref::StoreOp::create(b, b.boolean(false), marks, entry);
  });
  for (const Footprint &x : arrays) {
    Values shape = x.sizes, strides = x.strides;
    shape.push_back(x.elementBytes);
    strides.push_back(one);
    Value first = b.sub(x.first, begin);
    b.loopNest(shape, [&](ValueRange position) {
      Value byte = b.add(first, getOffset(b, position, strides));
      Value wasMarked = memref::LoadOp::create(b, marks, byte);
      memref::StoreOp::create(b, b.boolean(true), marks,
                              b.select(wasMarked, size, byte));
    });
  }
  Value found = memref::LoadOp::create(b, marks, size);
  memref::DeallocOp::create(b, marks);
  return found;
}

/// Tries every pair of elements, which needs no memory.
static Collisions findCollisions(Emitter &b, Value array, Value other) {
  Values shape = b.sizes(other);
  auto locate = [&](Value of, Value number) {
    Footprint x(b, of);
    Values position = b.delinearize(number, shape);
    Value offset =
        getOffset(b, position, getBroadcastStrides(b, of, shape.size()));
    Value begin = b.add(x.first, b.mul(offset, x.elementBytes));
    return std::pair(begin, b.add(begin, x.elementBytes));
  };
  Value count = b.product(shape);
  Values found = b.loopNest(
      {count, count}, Values(3, b.boolean(false)),
      [&](ValueRange pair, ValueRange soFar) {
        auto [begin, end] = locate(array, pair[0]);
        auto [otherBegin, otherEnd] = locate(other, pair[1]);
        Value below = b.less(begin, otherEnd);
        Value collide = b.both(below, b.less(otherBegin, end));
        Values orders = {b.less(pair[1], pair[0]), b.equal(pair[1], pair[0]),
                         b.less(pair[0], pair[1])};
        for (auto [order, flag] : llvm::zip_equal(orders, soFar))
          order = b.either(flag, b.both(collide, order));
        return orders;
      });
  return {found[0], found[1], found[2]};
}

/// Whether `array` is stepped along a dimension whose stride is 0.
static Value repeatsElements(Emitter &b, const Footprint &array) {
  Value repeats = b.boolean(false);
  for (auto [size, stride] : llvm::zip_equal(array.sizes, array.strides)) {
    Value isStepped = b.compare(Emitter::Predicate::sgt, size, 1);
    repeats = b.either(b.both(isStepped, b.equal(stride, 0)), repeats);
  }
  return repeats;
}

Value kin::findOverlap(Emitter &b, Value first, Value second, bool hasHeap) {
  Value isPossible =
      first ? mayShareBytes(b, first, second) : mayOverlapItself(b, second);
  return andThen(b, isPossible, [&] {
    Footprint y(b, second);
    auto search = [&] {
      if (hasHeap)
        return first ? markBytes(b, {Footprint(b, first), y}) : markBytes(b, y);
      auto [earlier, same, later] =
          findCollisions(b, first ? first : second, second);
      return first ? b.either(b.either(earlier, same), later) : earlier;
    };
    // An array of stride 0 needs no memory, so it may be too long to search.
    Value repeats = repeatsElements(b, y);
    return b.either(repeats, andThen(b, b.negate(repeats), search));
  });
}

Direction kin::searchDirection(Emitter &b, ValueRange inputs,
                               ValueRange outputs) {
  Value no = b.boolean(false), failsForwards = no, failsBackwards = no;
  for (Value input : inputs) {
    for (Value output : outputs) {
      Values fails = b.ifElse(
          mayClobber(b, input, output),
          [&] {
            Collisions found = findCollisions(b, input, output);
            return Values{found.earlier, found.later};
          },
          [&] { return Values{no, no}; });
      failsForwards = b.either(fails[0], failsForwards);
      failsBackwards = b.either(fails[1], failsBackwards);
    }
  }
  return {b.negate(b.both(failsForwards, failsBackwards)), failsForwards};
}
