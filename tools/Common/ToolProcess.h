//===- ToolProcess.h - How a tool's process behaves -------------*- C++ -*-===//

#ifndef KIN_TOOLS_COMMON_TOOLPROCESS_H
#define KIN_TOOLS_COMMON_TOOLPROCESS_H

#include "StackGuard.h"
#include "llvm/Support/InitLLVM.h"

namespace mlir::kin {

/// Sets up the signals of a tool, so that a stack overflow and a write past the
/// limit on a file's size are errors, and no output is left half-written. Make
/// one in `main`.
class ToolProcess {
public:
  ToolProcess(int &argc, char **&argv, const char *overflowMessage);

private:
  llvm::InitLLVM init;
  StackGuard guard;
};

} // namespace mlir::kin

#endif // KIN_TOOLS_COMMON_TOOLPROCESS_H
