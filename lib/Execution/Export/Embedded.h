//===- Embedded.h - Files that the compiler carries -------------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_EMBEDDED_H
#define KIN_EXECUTION_EXPORT_EMBEDDED_H

#include "Execution/Compile/SystemLinker.h"

namespace mlir::kin {

/// `libKinRuntime.a`.
StringRef getRuntimeArchive();
GlobalSymbols listRuntimeSymbols();

/// `kin-c/Error.h`.
StringRef getErrorHeader();

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_EMBEDDED_H
