//===- DPU.h - The Dummy Processing Unit ------------------------*- C++ -*-===//

#ifndef KIN_TARGET_DPU_H
#define KIN_TARGET_DPU_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::kin {

/// Adds the hardware `dpu`.
void registerDPU(DialectRegistry &registry);

} // namespace mlir::kin

#endif // KIN_TARGET_DPU_H
