//===- StackGuard.h - An error in place of a stack overflow -----*- C++ -*-===//

#ifndef KIN_TOOLS_COMMON_STACKGUARD_H
#define KIN_TOOLS_COMMON_STACKGUARD_H

#include <array>
#include <csignal>

namespace mlir::kin {

/// While it lives, an overflow of this thread's stack, or of a worker's of
/// Kin's pool, prints a message and exits with status 1. Generated code checks
/// its own stack, so this is for the compiler and for external functions. Make
/// one after `InitLLVM`.
class StackGuard {
public:
  explicit StackGuard(const char *message);
  StackGuard(const StackGuard &) = delete;
  StackGuard &operator=(const StackGuard &) = delete;
  ~StackGuard();

private:
  /// LLVM's report of any other crash runs on it too.
  std::array<char, 256 << 10> signalStack;
  stack_t previousStack = {};
};

} // namespace mlir::kin

#endif // KIN_TOOLS_COMMON_STACKGUARD_H
