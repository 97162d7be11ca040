//===- Overlap.h - Overlap of arrays, in upstream ops alone -----*- C++ -*-===//

#ifndef KIN_CODEGEN_MAPS_OVERLAP_H
#define KIN_CODEGEN_MAPS_OVERLAP_H

#include "Codegen/Emitter.h"

namespace mlir::kin {

/// Where an array's elements are, in bytes.
struct Footprint {
  Footprint(Emitter &b, Value array);

  Value elementBytes, first;
  Values sizes, strides;
  /// Every element lies from `begin` up to `end`.
  Value begin, end;
  Value isEmpty;
};

/// False if each stride steps over all that the smaller ones reach, as in any
/// slice or transpose of a dense array.
Value mayOverlapItself(Emitter &b, Value array);

/// An `i1` that is false only if two strided memrefs share no byte.
Value mayOverlap(Emitter &b, Value first, Value second);

/// An `i1` that is true exactly if any two elements of `arrays` share a byte.
Value findOverlap(Emitter &b, ValueRange arrays);

} // namespace mlir::kin

#endif // KIN_CODEGEN_MAPS_OVERLAP_H
