//===- Host.h - The back end for CPUs ---------------------------*- C++ -*-===//

#ifndef KIN_BACKEND_HOST_H
#define KIN_BACKEND_HOST_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::kin {

/// Adds the back end `host`, and the upstream interfaces that it lowers with.
void registerHostBackend(DialectRegistry &registry);

} // namespace mlir::kin

#endif // KIN_BACKEND_HOST_H
