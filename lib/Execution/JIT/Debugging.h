//===- Debugging.h - Shows loaded code to gdb and perf ----------*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_DEBUGGING_H
#define KIN_EXECUTION_JIT_DEBUGGING_H

#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"

namespace mlir::kin {

/// Registers what `layer` links with gdb's interface for JIT code, and lists
/// its functions in the file where perf looks for them, /tmp/perf-PID.map.
llvm::Error showToDebuggers(llvm::orc::ObjectLinkingLayer &layer);

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_DEBUGGING_H
