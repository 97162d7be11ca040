//===- Complex.h - Complex functions as real arithmetic ---------*- C++ -*-===//

#ifndef KIN_CONVERSION_COMMON_COMPLEX_H
#define KIN_CONVERSION_COMMON_COMPLEX_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::kin {

/// Rewrites the complex arithmetic in `root` to work on the parts, which leaves
/// `complex.create`, `re`, `im` and `constant`.
void expandComplexOps(Operation *root);

} // namespace mlir::kin

#endif // KIN_CONVERSION_COMMON_COMPLEX_H
