//===- LaneMemory.h - Loads and stores for vector lanes ---------*- C++ -*-===//
//
// The vector dialect cannot serve here: it needs a unit stride in the type,
// packs i1 into bits where a memref holds bytes, and has no complex elements.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_VECTORIZE_LANEMEMORY_H
#define KIN_TRANSFORMS_VECTORIZE_LANEMEMORY_H

#include "Transforms/Vectorize/Vectorizer.h"

namespace mlir::kin {

/// Up to this many strided lanes are faster one by one than by a gather or a
/// scatter, and have a register each for their addresses.
inline constexpr int64_t kMaxSingleAccesses = 8;

/// The lanes that take part in an access.
struct LaneMask {
  Value lanes;
  /// An `i1` that is true only if every lane is on. A plain access is then
  /// used, since masked ones are slow before AVX-512.
  Value isFull;
  /// If it is set, the lanes that are on are this many first ones, at least
  /// one.
  Value count = nullptr;
};

/// Accesses the elements of one array, at an offset for each lane.
class LaneMemory {
public:
  /// `memref` is strided, and its elements are of a lane type.
  LaneMemory(Emitter &b, Value memref, int64_t width);

  /// `offsets` count elements from the array's first.
  Lanes load(const Lanes &offsets, LaneMask mask);
  /// With `streams`, whole aligned vectors are stored past the cache.
  void store(ValueRange parts, const Lanes &offsets, LaneMask mask,
             bool streams);

  /// Loads `length` consecutive elements from each lane's offset on, and
  /// returns the parts of each in turn. They are not `i1` or `index`.
  Values loadRows(const Lanes &offsets, LaneMask mask, int64_t length);
  void storeRows(ValueRange parts, const Lanes &offsets, LaneMask mask);

private:
  // Transpose.cpp
  Values getRowAddresses(const Lanes &offsets, LaneMask mask, int64_t length);
  void forEachPiece(const Lanes &offsets, LaneMask mask, int64_t length,
                    function_ref<void(int64_t, VectorType, ValueRange)> visit);

  // LaneMemory.cpp
  Values access(const Lanes &offsets, LaneMask mask,
                function_ref<Values(Value)> contiguous,
                function_ref<Values(Value)> scattered);
  Values loadContiguous(Value address, LaneMask mask);
  Values loadAlternate(Value offset, Value count);
  bool goesOneByOne(const Lanes &offsets, LaneMask mask) const;
  Value getLaneAddress(const Lanes &offsets, int64_t lane, Value count);
  Value loadPart(Value address, int64_t part);
  Values loadEach(const Lanes &offsets, Value count);
  Values loadSame(Value offset);
  void storeEach(ValueRange parts, const Lanes &offsets);
  void storeContiguous(ValueRange parts, Value address, LaneMask mask,
                       bool streams);
  Value getAddress(Value offset);
  Type getStoredElementType() const;
  Values deinterleave(Value whole);
  Value getPartAddresses(Value addresses, int64_t part);
  Value interleave(ValueRange parts);

  Emitter &b;
  int64_t width;
  Value base;
  /// A part of an element as it is in registers, and in memory.
  VectorType partType, storedType;
  int64_t numParts = 1;
  uint32_t alignment;
};

/// The vectors of `lanes`, whichever form it is in.
SmallVector<Value, 2> getParts(Emitter &b, const Lanes &lanes, int64_t width);

/// The vector 0, 1, 2, ... of the integer or index type `type`.
Value getLaneNumbers(Emitter &b, Type type, int64_t width);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_LANEMEMORY_H
