//===- Overlap.cpp - Overlap of arrays, in upstream ops alone -------------===//

#include "Codegen/Maps/Overlap.h"

#include "Codegen/TypeSizes.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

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
  isEmpty = b.equal(b.product(sizes), 0);
}

Value kin::mayOverlap(Emitter &b, Value first, Value second) {
  if (LocalAliasAnalysis().alias(first, second).isNo())
    return b.boolean(false);
  Footprint x(b, first), y(b, second);
  Value below = b.less(x.begin, y.end), above = b.less(y.begin, x.end);
  return b.both(b.both(below, above), b.negate(b.either(x.isEmpty, y.isEmpty)));
}

Value kin::mayOverlapItself(Emitter &b, Value array) {
  if (cast<MemRefType>(array.getType()).getLayout().isIdentity())
    return b.boolean(false);
  Footprint x(b, array);
  Value zero = b.index(0), one = b.index(1);
  Values steps;
  for (Value stride : x.strides)
    steps.push_back(b.max(stride, b.sub(zero, stride)));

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
  return b.both(result, b.negate(x.isEmpty));
}

/// Marks each byte of `arrays` in a table, and tells if one was marked twice.
/// The arrays are not empty, and their extents meet, so the table is no larger.
static Value markBytes(Emitter &b, ValueRange arrays) {
  SmallVector<Footprint, 2> footprints;
  for (Value array : arrays)
    footprints.emplace_back(b, array);
  Value begin = b.min(footprints.front().begin, footprints.back().begin);
  Value size =
      b.sub(b.max(footprints.front().end, footprints.back().end), begin);

  // The entry after the last byte's holds the answer.
  Value zero = b.index(0), one = b.index(1), entries = b.add(size, one);
  Value marks = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, b.getI1Type()), entries);
  b.forLoop(zero, entries, one, [&](Value i) {
    memref::StoreOp::create(b, b.boolean(false), marks, i);
  });
  for (const Footprint &x : footprints) {
    Values shape = x.sizes, strides = x.strides;
    shape.push_back(x.elementBytes);
    strides.push_back(one);
    b.loopNest(shape, [&](ValueRange position) {
      Value byte = b.sub(x.first, begin);
      for (auto [index, stride] : llvm::zip_equal(position, strides))
        byte = b.add(byte, b.mul(index, stride));
      Value wasMarked = memref::LoadOp::create(b, marks, byte);
      memref::StoreOp::create(b, b.boolean(true), marks,
                              b.select(wasMarked, size, byte));
    });
  }
  Value found = memref::LoadOp::create(b, marks, size);
  memref::DeallocOp::create(b, marks);
  return found;
}

Value kin::findOverlap(Emitter &b, ValueRange arrays) {
  Value found = b.boolean(false);
  auto search = [&](Value isPossible, ValueRange suspects) {
    Values result = b.ifElse(
        isPossible, [&] { return Values{markBytes(b, suspects)}; },
        [&] { return Values{b.boolean(false)}; });
    found = b.either(found, result.front());
  };
  for (auto [number, array] : llvm::enumerate(arrays)) {
    search(mayOverlapItself(b, array), array);
    for (Value earlier : arrays.take_front(number))
      search(mayOverlap(b, earlier, array), {earlier, array});
  }
  return found;
}
