//===- Polynomial.h - A whole device library --------------------*- C++ -*-===//

#ifndef KIN_TEST_LIBRARY_POLYNOMIAL_POLYNOMIAL_H
#define KIN_TEST_LIBRARY_POLYNOMIAL_POLYNOMIAL_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::kin {
void registerPolynomialLibrary(DialectRegistry &registry);
} // namespace mlir::kin

#endif // KIN_TEST_LIBRARY_POLYNOMIAL_POLYNOMIAL_H
