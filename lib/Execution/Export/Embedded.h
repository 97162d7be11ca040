//===- Embedded.h - The runtime that the compiler carries -------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_EMBEDDED_H
#define KIN_EXECUTION_EXPORT_EMBEDDED_H

#include "Execution/Compile/SystemLinker.h"

namespace mlir::kin {

/// `libKinRuntime.a` for `triple`; empty if Kin was built without one.
StringRef getRuntimeArchive(const llvm::Triple &triple);
GlobalSymbols listRuntimeSymbols();

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_EMBEDDED_H
