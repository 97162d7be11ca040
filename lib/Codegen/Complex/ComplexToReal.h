//===- ComplexToReal.h - Complex functions as real arithmetic ---*- C++ -*-===//

#ifndef KIN_CODEGEN_COMPLEX_COMPLEXTOREAL_H
#define KIN_CODEGEN_COMPLEX_COMPLEXTOREAL_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::kin {

/// Rewrites the complex dialect's ops in `root`, and `kin.complex`, to work on
/// the parts. That leaves `complex.create`, `re`, `im` and `constant`, with
/// `arith`, `math` and `scf`.
void expandComplexOps(Operation *root);

/// The same for `kin.complex` alone.
void expandKinComplexOps(Operation *root);

} // namespace mlir::kin

#endif // KIN_CODEGEN_COMPLEX_COMPLEXTOREAL_H
