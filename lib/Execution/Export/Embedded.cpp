//===- Embedded.cpp - Files that the compiler carries ---------------------===//
//
// They are inside it so that it can be moved, and can never meet another
// version's runtime.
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

StringRef kin::getErrorHeader() {
  return
#include "ErrorHeader.inc"
      ;
}
