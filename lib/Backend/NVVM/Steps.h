//===- Steps.h - The parts of the NVVM back end -----------------*- C++ -*-===//

#ifndef KIN_BACKEND_NVVM_STEPS_H
#define KIN_BACKEND_NVVM_STEPS_H

#include "Conversion/GPUToLLVM/GPUToLLVM.h"
#include "kin/Backend/GPUBackend.h"
#include "llvm/IR/Module.h"

namespace mlir::kin::nvvm {

inline constexpr StringLiteral kTriple = "nvptx64-nvidia-cuda";

/// NVIDIA's address spaces, scopes and patterns.
DeviceTarget describeTarget();

/// Writes as inline PTX each `atomicrmw` that is not relaxed or whose scope is
/// the system, since LLVM 22 drops both from that instruction.
void spellOrderedAtomics(llvm::Module &module);

/// Writes every atomic access and fence as inline PTX.
void spellAllAtomics(llvm::Module &module);

/// Prints `module` as the LLVM 7 that libNVVM reads. It fails, and names the
/// obstacle, if the module holds anything that has no exact equivalent there.
llvm::Expected<std::string> printLegacyIR(llvm::Module &module);

/// `GPUBackend::serialize`, for a chip that is known.
gpu::ObjectAttr serialize(gpu::GPUModuleOp module, StringRef chip,
                          const DeviceOptions &options);

} // namespace mlir::kin::nvvm

#endif // KIN_BACKEND_NVVM_STEPS_H
