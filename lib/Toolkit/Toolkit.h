//===- Toolkit.h - Finds the parts of vendors' toolkits ---------*- C++ -*-===//
//
// Each is looked for only when it is needed, so PTX without math needs none. If
// `KIN_CUDA_HOME` or `KIN_ROCM_HOME` is set, only that folder is searched.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TOOLKIT_TOOLKIT_H
#define KIN_TOOLKIT_TOOLKIT_H

#include "Support/SharedObject.h"
#include "Support/Tool.h"

namespace mlir::kin::cuda {

/// Has the whole process look in `folder` too, after the system's toolkits.
void addHome(StringRef folder);

FoundFile findLibdevice();
FoundFile findPtxas();
FoundFile findJitLink();
FoundFile findLibNVVM();
FoundFile findSharedObject(StringRef name);

/// It stays loaded, since loading it again would be slow.
llvm::Expected<SharedObject> load(FoundFile path);

/// What `function` of `api` says, as the driver would: 13010 for CUDA 13.1.
unsigned getVersion(const SharedObject &api, StringRef function);
llvm::Expected<unsigned> getJitLinkVersion();
std::string formatVersion(unsigned version);

/// 86 for "sm_86", 90 for "sm_90a", or 0 if `chip` is not NVIDIA's.
unsigned parseComputeCapability(StringRef chip);

} // namespace mlir::kin::cuda

namespace mlir::kin::rocm {

/// One of ROCm's files of bitcode for devices, such as "ocml.bc".
FoundFile findBitcode(StringRef name);
/// `ld.lld`.
FoundFile findLinker();

} // namespace mlir::kin::rocm

#endif // KIN_TOOLKIT_TOOLKIT_H
