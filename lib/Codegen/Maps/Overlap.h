//===- Overlap.h - Whether arrays share memory, as IR -----------*- C++ -*-===//
//
// Each function emits a test of strided memrefs in upstream ops. The tests are
// listed from the cheapest, and those named `may...` err towards true. Of two
// arrays, the first must broadcast to the shape of the second.
//
// Where a host runs the map, Runtime/Arrays/Overlap.c does this work instead.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_MAPS_OVERLAP_H
#define KIN_CODEGEN_MAPS_OVERLAP_H

#include "Codegen/Emitter.h"

namespace mlir::kin {

/// Where an array's elements are, in bytes.
struct Footprint {
  Footprint(Emitter &b, Value array);

  Value elementBytes, first;
  Values sizes, strides;
  /// Unless the array is empty, every element lies from `begin` up to `end`.
  Value begin, end;
};

/// `condition && next()`.
Value andThen(Emitter &b, Value condition, function_ref<Value()> next);

/// The strides that broadcast `array` to `rank` dimensions.
Values getBroadcastStrides(Emitter &b, Value array, size_t rank);

/// Whether the ranges of addresses that two arrays span meet.
Value mayOverlap(Emitter &b, Value first, Value second);

/// False if each stride steps over all that the smaller ones reach, as in any
/// slice or transpose of a dense array.
Value mayOverlapItself(Emitter &b, Value array);

/// Whether a map may write an element of `input` before it reads it. Beyond
/// `mayOverlap`, it knows interleaved arrays, and two views that are the same.
Value mayClobber(Emitter &b, Value input, Value output);

/// Exactly whether two elements share a byte: one from each array, or both from
/// `second` if `first` is null. If the cheap tests cannot tell, this takes
/// linear time with a heap, and quadratic time without.
Value findOverlap(Emitter &b, Value first, Value second, bool hasHeap);

/// A direction, along row-major order or against it, in which a map reads each
/// element before it writes it. Such a map needs no copy, as with `memmove`.
struct Direction {
  Value exists, isBackwards;
};

/// Finds one if the arrays lie apart, or are one-dimensional and one is the
/// other shifted. It takes constant time.
Direction findShiftDirection(Emitter &b, Value input, Value output);

/// Finds one if there is any. If `mayClobber`, that takes quadratic time.
Direction searchDirection(Emitter &b, ValueRange inputs, ValueRange outputs);

} // namespace mlir::kin

#endif // KIN_CODEGEN_MAPS_OVERLAP_H
