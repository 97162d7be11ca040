//===- Steps.h - The parts of the NVVM back end -----------------*- C++ -*-===//

#ifndef KIN_BACKEND_NVVM_STEPS_H
#define KIN_BACKEND_NVVM_STEPS_H

#include "kin/Backend/GPUBackend.h"
#include "llvm/IR/Module.h"

namespace mlir::kin::nvvm {

inline constexpr StringLiteral kTriple = "nvptx64-nvidia-cuda";

/// Writes as inline PTX each `atomicrmw` that is not relaxed or whose scope is
/// the system, since LLVM 22 drops both from that instruction.
void spellOrderedAtomics(llvm::Module &module);

/// Writes every atomic access and fence as inline PTX.
void spellAllAtomics(llvm::Module &module);

/// Rewrites what is newer than LLVM 7, where it can be done exactly, and keeps
/// libNVVM from fusing arithmetic that lacks the flag `contract`. The module
/// is then fit only for printing.
void replaceNewOps(llvm::Module &module);

/// Whether libNVVM has the intrinsic `function`, with the same meaning.
bool isLegacyIntrinsic(const llvm::Function &function);

/// Prints `module` as the LLVM 7 that libNVVM reads. It fails, and names the
/// obstacle, if the module holds anything that has no exact equivalent there.
llvm::Expected<std::string> printLegacyIR(llvm::Module &module);

/// `GPUBackend::serialize`, for a chip that is known.
gpu::ObjectAttr serialize(gpu::GPUModuleOp module, StringRef chip,
                          unsigned driverVersion, const DeviceOptions &options);

} // namespace mlir::kin::nvvm

#endif // KIN_BACKEND_NVVM_STEPS_H
