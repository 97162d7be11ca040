//===- Division.h - Integer division on vectors -----------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_DIVISION_H
#define KIN_TRANSFORMS_VECTORIZE_DIVISION_H

#include "Codegen/Emitter.h"

namespace mlir::kin {

/// Applies the scalar division or remainder `op` to vectors on which it cannot
/// trap. No CPU has that instruction, so lanes divide in f64 where that is
/// exact; `divideEachLane` emits the rest.
Value divideLanes(Emitter &b, Operation *op, Value dividend, Value divisor,
                  function_ref<Value()> divideEachLane);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_DIVISION_H
