//===- Embedded.cpp - Files that the compiler carries ---------------------===//
//
// They are inside it so that it can be moved, and can never meet another
// version's runtime.
//
//===----------------------------------------------------------------------===//

#include "Execution/Export/Embedded.h"

#include "llvm/ADT/StringRef.h"

using namespace mlir;

StringRef kin::getRuntimeArchive() {
  // LLVM reads the objects in place.
  alignas(16) static constexpr char kBytes[] =
#include "RuntimeArchive.inc"
      ;
  return {kBytes, sizeof kBytes - 1};
}

StringRef kin::getErrorHeader() {
  return
#include "ErrorHeader.inc"
      ;
}
