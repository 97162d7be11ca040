//===- Wrap.h - Between C handles and C++ objects ---------------*- C++ -*-===//

#ifndef KIN_CAPI_WRAP_H
#define KIN_CAPI_WRAP_H

#include "kin-c/Execution.h"
#include "kin-c/Hardware.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

namespace mlir::kin {

/// What a `KinOptions` holds.
struct COptions {
  LoweringOptions lowering;
  std::vector<std::string> sharedObjects;
  bool borrowsResources = false;
  KinTimingCallback reportTiming = nullptr;
  void *timingData = nullptr;
};

/// Emits an error, and returns null, if `tree` has no node called `name`.
const HardwareNode *lookupOrReport(MLIRContext *context,
                                   const HardwareTree &tree, StringRef name);

} // namespace mlir::kin

DEFINE_C_API_PTR_METHODS(KinHardware, const mlir::kin::HardwareNode)
DEFINE_C_API_PTR_METHODS(KinOptions, mlir::kin::COptions)

#endif // KIN_CAPI_WRAP_H
