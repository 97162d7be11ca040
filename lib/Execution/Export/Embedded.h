//===- Embedded.h - Files that the compiler carries -------------*- C++ -*-===//
//-*-===//

#ifndef KIN_EXECUTION_EXPORT_EMBEDDED_H
#define KIN_EXECUTION_EXPORT_EMBEDDED_H

#include "mlir/Support/LLVM.h"

namespace mlir::kin {

/// `libKinRuntime.a`.
StringRef getRuntimeArchive();

/// `kin-c/Error.h`.
StringRef getErrorHeader();

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_EMBEDDED_H
