//===- Embedded.cpp - The runtime that the compiler carries ---------------===//
//
// It is inside the compiler, which can then be moved, and can never meet
// the runtime of another version.
//
//===----------------------------------------------------------------------===//

#include "Execution/Export/Embedded.h"

using namespace mlir;

StringRef kin::getRuntimeArchive() {
  // LLVM reads the objects in place.
  alignas(16) static constexpr char kBytes[] =
#include "RuntimeArchive.inc"
      ;
  return {kBytes, sizeof kBytes - 1};
}

kin::GlobalSymbols kin::listRuntimeSymbols() {
  GlobalSymbols runtime;
  cantFail(runtime.add(llvm::MemoryBufferRef(getRuntimeArchive(), "")));
  return runtime;
}
