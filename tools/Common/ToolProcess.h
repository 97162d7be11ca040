//===- ToolProcess.h - How a tool's process behaves -------------*- C++ -*-===//

#ifndef KIN_TOOLS_COMMON_TOOLPROCESS_H
#define KIN_TOOLS_COMMON_TOOLPROCESS_H

#include "llvm/Support/InitLLVM.h"

#include <array>
#include <csignal>

namespace mlir::kin {

/// Sets up the signals of a tool, so that a stack overflow and a write past the
/// limit on a file's size are errors, and no output is left half-written. Make
/// one in `main`.
class ToolProcess {
public:
  /// An overflow of this thread's stack, or of a worker's of Kin's pool, prints
  /// `message` and exits with status 1. Generated code checks its own stack, so
  /// this is for the compiler and for external functions.
  ToolProcess(int &argc, char **&argv, const char *message);
  ToolProcess(const ToolProcess &) = delete;
  ToolProcess &operator=(const ToolProcess &) = delete;
  ~ToolProcess();

private:
  llvm::InitLLVM init;
  /// LLVM's report of any other crash runs on it too.
  std::array<char, 256 << 10> signalStack;
  stack_t previousStack = {};
};

} // namespace mlir::kin

#endif // KIN_TOOLS_COMMON_TOOLPROCESS_H
