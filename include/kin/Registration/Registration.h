//===- Registration.h - Installs all of Kin ---------------------*- C++ -*-===//

#ifndef KIN_REGISTRATION_REGISTRATION_H
#define KIN_REGISTRATION_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::kin {

/// Adds the dialect, with every back end and target that Kin has.
void registerKin(DialectRegistry &registry);

/// Makes Kin's passes and pipelines available by name, as in `kin-opt`.
void registerKinPasses();

} // namespace mlir::kin

#endif // KIN_REGISTRATION_REGISTRATION_H
