//===- Overlap.h - Overlap of arrays, in upstream ops alone -----*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLOOPS_OVERLAP_H
#define KIN_CONVERSION_KINTOLOOPS_OVERLAP_H

#include "Conversion/Common/Emitter.h"

namespace mlir::kin {

/// An `i1` that is false only if two strided memrefs share no byte.
Value mayOverlap(Emitter &b, Value first, Value second);

/// An `i1` that is true exactly if any two elements of `arrays` share a byte.
Value findOverlap(Emitter &b, ValueRange arrays);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLOOPS_OVERLAP_H
