//===- Embedded.cpp - The runtime that the compiler carries ---------------===//
//
// It is inside the compiler, which can then be moved, and can never meet
// the runtime of another version.
//
//===----------------------------------------------------------------------===//

#include "Execution/Export/Embedded.h"

using namespace mlir;

// LLVM reads the objects in place.
alignas(16) static constexpr char kNative[] =
#include "RuntimeArchive.inc"
    ;
alignas(16) static constexpr char kAArch64[] = ""
#ifdef KIN_HAS_AARCH64_RUNTIME
#include "AArch64Archive.inc"
#endif
    ;

StringRef kin::getRuntimeArchive(const llvm::Triple &triple) {
  if (!isForeign(triple))
    return {kNative, sizeof kNative - 1};
  return triple.isAArch64() ? StringRef(kAArch64, sizeof kAArch64 - 1) : "";
}

kin::GlobalSymbols kin::listRuntimeSymbols() {
  GlobalSymbols runtime;
  cantFail(
      runtime.add(llvm::MemoryBufferRef({kNative, sizeof kNative - 1}, "")));
  return runtime;
}
