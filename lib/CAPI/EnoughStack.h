//===- EnoughStack.h - Compiling for a thread with little stack -*- C++ -*-===//

#ifndef KIN_CAPI_ENOUGHSTACK_H
#define KIN_CAPI_ENOUGHSTACK_H

#include "kin-c/Runtime.h"
#include "llvm/Support/ProgramStack.h"

namespace mlir::kin {

/// Runs `work`, on a thread of its own if this one's stack is small. MLIR and
/// LLVM recurse, and never check their stack.
inline void runWithEnoughStack(llvm::function_ref<void()> work) {
  constexpr size_t kMinBytes = 1 << 20, kUsualBytes = 8 << 20;
  if (kin_stack_left() >= kMinBytes)
    work();
  else
    llvm::runOnNewStack(kUsualBytes, work);
}

} // namespace mlir::kin

#endif // KIN_CAPI_ENOUGHSTACK_H
