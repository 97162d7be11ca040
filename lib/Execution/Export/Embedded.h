//===- Embedded.h - The runtime that the compiler carries -------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_EMBEDDED_H
#define KIN_EXECUTION_EXPORT_EMBEDDED_H

#include "Execution/Compile/SystemLinker.h"

namespace mlir::kin {

/// `libKinRuntime.a`.
StringRef getRuntimeArchive();
GlobalSymbols listRuntimeSymbols();

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_EMBEDDED_H
