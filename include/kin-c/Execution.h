//===- Execution.h - Compiling and calling ------------------------*- C -*-===//
//
// Neither way of compiling changes its module. The functions of kin-c/Runtime.h
// in this library serve the code that it has loaded.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_C_EXECUTION_H
#define KIN_C_EXECUTION_H

#include "kin-c/Passes.h"
#include "kin-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Receives the time of one phase, whose parts follow it at the next depth. The
/// last is "Total".
typedef void (*KinTimingCallback)(MlirStringRef phase, unsigned depth,
                                  double seconds, void *userData);

/// Has each compilation with `options` report its phases when it ends, on its
/// own thread. Null turns that off.
MLIR_CAPI_EXPORTED void kinOptionsSetTimingCallback(KinOptions options,
                                                    KinTimingCallback callback,
                                                    void *userData);

/// Lets `kinFunctionCompile` use the data of a constant `dense_resource` where
/// it is, and not a copy. The data must then outlive the function, unchanged.
MLIR_CAPI_EXPORTED void kinOptionsSetBorrowResources(KinOptions options,
                                                     bool borrow);

/// Does what `kin-compile --emit=format --prefix=prefix -o path` does.
MLIR_CAPI_EXPORTED MlirLogicalResult kinCompileToFile(MlirModule module,
                                                      MlirStringRef format,
                                                      MlirStringRef prefix,
                                                      MlirStringRef path,
                                                      KinOptions options);

/// A function and all that it reaches, loaded into this process. It does not
/// need its module or its context.
typedef struct KinFunction {
  void *ptr;
} KinFunction;

/// Compiles the `func.func` called `name` for this machine. Its types are those
/// that an export can have, and it has its own copy of the globals.
MLIR_CAPI_EXPORTED KinFunction kinFunctionCompile(MlirModule module,
                                                  MlirStringRef name,
                                                  KinOptions options);

/// The same for `count` functions, which share one copy of the globals. It
/// fills `functions`, with nulls on failure. Each is destroyed by itself, in
/// any order.
MLIR_CAPI_EXPORTED MlirLogicalResult kinFunctionCompileTogether(
    MlirModule module, intptr_t count, const MlirStringRef *names,
    KinOptions options, KinFunction *functions);

/// No call may be running. The file of an error's location goes with it.
MLIR_CAPI_EXPORTED void kinFunctionDestroy(KinFunction function);

static inline bool kinFunctionIsNull(KinFunction function) {
  return !function.ptr;
}

/// Calls it as an export is called, from any thread, and returns a `kin_code`.
/// `values` holds the address of each argument and then of each result. An
/// array of rank N is a data pointer, N `int64_t` sizes, and N strides in
/// elements. `error` may be null.
MLIR_CAPI_EXPORTED int kinFunctionCall(KinFunction function,
                                       void *const *values, kin_error *error);

/// The same, but a result that is a view of an argument is not copied, and must
/// not be released. `lenders` gets that argument's position for each result, or
/// else -1.
MLIR_CAPI_EXPORTED int kinFunctionCallLending(KinFunction function,
                                              void *const *values,
                                              int64_t *lenders,
                                              kin_error *error);

enum {
  /// The result is the caller's, to release.
  KinLenderNone = -1,
  /// It is in a global, which lives as long as the function, or in other memory
  /// that is neither an argument's nor from this call.
  KinLenderStatic = -2
};

/// The same, but no result is copied. `lenders` gets, for each, the position in
/// `values` of the argument or the earlier result that it is a view of, or one
/// of the constants above.
MLIR_CAPI_EXPORTED int kinFunctionCallSharing(KinFunction function,
                                              void *const *values,
                                              int64_t *lenders,
                                              kin_error *error);

/// An argument or a result. Its strings live as long as its function.
typedef struct KinSlot {
  /// As the source spells the type, and its scalar or its element.
  MlirStringRef type;
  MlirStringRef element;
  /// -1 for a scalar.
  int64_t rank;
  /// What its `#kin.device` names; empty if it has none.
  MlirStringRef hardware;
  /// Empty for the host's memory.
  MlirStringRef driver;
  int64_t ordinal;
  /// Whether it is an argument whose elements the function may write.
  bool isWritten;
} KinSlot;

MLIR_CAPI_EXPORTED intptr_t kinFunctionGetNumArguments(KinFunction function);
MLIR_CAPI_EXPORTED intptr_t kinFunctionGetNumResults(KinFunction function);
/// The results follow the arguments.
MLIR_CAPI_EXPORTED KinSlot kinFunctionGetSlot(KinFunction function,
                                              intptr_t position);

/// Whether a call is sure to end after a few operations: it reaches no loop,
/// recursion, device or external code.
MLIR_CAPI_EXPORTED bool kinFunctionIsBrief(KinFunction function);

/// Machine code that takes the `values` of `kinFunctionCall`.
typedef void (*KinDirectEntry)(void **values);

/// A quicker way to call a brief function of real numbers that cannot fail, and
/// null for any other. It is valid while the function lives.
MLIR_CAPI_EXPORTED KinDirectEntry
kinFunctionGetDirectEntry(KinFunction function);

/// Releases the data of an array that a call returned, on the host or a device.
/// Accepts null. The function may have been destroyed.
MLIR_CAPI_EXPORTED void kinArrayFree(void *data);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_EXECUTION_H
