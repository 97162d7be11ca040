//===- Diagnostics.h - Diagnostics as plain data ------------------*- C -*-===//

#ifndef KIN_C_DIAGNOSTICS_H
#define KIN_C_DIAGNOSTICS_H

#include "mlir-c/Diagnostics.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Keeps a context's diagnostics while it lives, so that nothing is printed. It
/// must be destroyed before the context.
typedef struct KinDiagnosticLog {
  void *ptr;
} KinDiagnosticLog;

/// A note follows the diagnostic that it belongs to. Later releases may add
/// fields at the end.
typedef struct KinDiagnostic {
  MlirDiagnosticSeverity severity;
  MlirStringRef message;
  /// Empty if it is unknown.
  MlirStringRef file;
  /// From 1; zero if it is unknown.
  unsigned line;
  unsigned column;
} KinDiagnostic;

MLIR_CAPI_EXPORTED KinDiagnosticLog kinDiagnosticLogCreate(MlirContext context);
MLIR_CAPI_EXPORTED void kinDiagnosticLogDestroy(KinDiagnosticLog log);

MLIR_CAPI_EXPORTED intptr_t kinDiagnosticLogGetSize(KinDiagnosticLog log);
/// It is valid until the log is cleared or destroyed.
MLIR_CAPI_EXPORTED const KinDiagnostic *
kinDiagnosticLogGet(KinDiagnosticLog log, intptr_t position);
MLIR_CAPI_EXPORTED void kinDiagnosticLogClear(KinDiagnosticLog log);

/// Prints each as `file:line:column: error: message`, on a line of its own.
MLIR_CAPI_EXPORTED void kinDiagnosticLogPrint(KinDiagnosticLog log,
                                              MlirStringCallback print,
                                              void *userData);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_DIAGNOSTICS_H
