//===- Passes.h - Options, passes and pipelines -------------------*- C -*-===//

#ifndef KIN_C_PASSES_H
#define KIN_C_PASSES_H

#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The settings of Kin's pipelines and tools. Each starts at its default. A
/// function that takes them keeps a copy.
typedef struct KinOptions {
  void *ptr;
} KinOptions;

MLIR_CAPI_EXPORTED KinOptions kinOptionsCreate(void);
MLIR_CAPI_EXPORTED void kinOptionsDestroy(KinOptions options);

/// The hardware of public functions.
MLIR_CAPI_EXPORTED void kinOptionsSetHardware(KinOptions options,
                                              MlirStringRef hardware);
/// The hardware to offload to.
MLIR_CAPI_EXPORTED void kinOptionsSetOffload(KinOptions options,
                                             MlirStringRef hardware);
/// A plain op that offload may move.
MLIR_CAPI_EXPORTED void kinOptionsAddOffloadOp(KinOptions options,
                                               MlirStringRef name);
/// A file whose overloads are added.
MLIR_CAPI_EXPORTED void kinOptionsAddLibrary(KinOptions options,
                                             MlirStringRef path);
/// A shared library that defines external functions.
MLIR_CAPI_EXPORTED void kinOptionsAddSharedLibrary(KinOptions options,
                                                   MlirStringRef path);
MLIR_CAPI_EXPORTED void kinOptionsSetCheck(KinOptions options, bool check);
MLIR_CAPI_EXPORTED void kinOptionsSetExplain(KinOptions options, bool explain);
/// Gives host code line tables, and shows code that is run to gdb and perf.
MLIR_CAPI_EXPORTED void kinOptionsSetDebug(KinOptions options, bool debug);
/// Makes code that is run poll for the handler of `kin_set_interrupt_handler`.
MLIR_CAPI_EXPORTED void kinOptionsSetInterruptible(KinOptions options,
                                                   bool interruptible);
/// Whether compiled code is kept in `KIN_CACHE_DIR`, as the tools keep it. It
/// is, by default.
MLIR_CAPI_EXPORTED void kinOptionsSetCache(KinOptions options, bool cache);
/// The format of device code, such as "ptx".
MLIR_CAPI_EXPORTED void kinOptionsSetDeviceFormat(KinOptions options,
                                                  MlirStringRef format);
MLIR_CAPI_EXPORTED void kinOptionsSetInlineThreshold(KinOptions options,
                                                     unsigned threshold);
/// A folder for the device code after each stage.
MLIR_CAPI_EXPORTED void kinOptionsSetDumpDirectory(KinOptions options,
                                                   MlirStringRef path);

/// Makes Kin's and upstream's passes known to `mlirParsePassPipeline`, which
/// reaches every option of each. Any thread may call it, any number of times.
MLIR_CAPI_EXPORTED void kinRegisterAllPasses(void);

/// The caller owns a pass until it adds it to a pass manager.
MLIR_CAPI_EXPORTED MlirPass kinCreateOffloadPass(KinOptions options,
                                                 bool inherited);
MLIR_CAPI_EXPORTED MlirPass kinCreateResolvePass(KinOptions options,
                                                 bool keepOverloads);

/// Each adds a stage, and those before it, to a pass manager for modules.
MLIR_CAPI_EXPORTED void kinBuildToLoopsPipeline(MlirOpPassManager pm,
                                                KinOptions options);
MLIR_CAPI_EXPORTED void kinBuildToParallelPipeline(MlirOpPassManager pm,
                                                   KinOptions options);
MLIR_CAPI_EXPORTED void kinBuildToGPUPipeline(MlirOpPassManager pm,
                                              KinOptions options);
/// `backend` is such as "spirv".
MLIR_CAPI_EXPORTED void kinBuildToBackendPipeline(MlirOpPassManager pm,
                                                  MlirStringRef backend,
                                                  KinOptions options);
MLIR_CAPI_EXPORTED void kinBuildToLLVMPipeline(MlirOpPassManager pm,
                                               KinOptions options);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_PASSES_H
