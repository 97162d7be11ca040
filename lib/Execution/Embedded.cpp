//===- Embedded.cpp - Files of the build that the compiler carries --------===//
//
// They are inside it so that it can be moved, and can never meet another
// version's runtime.
//
//===----------------------------------------------------------------------===//

#include "Execution/Embedded.h"

#include "llvm/ADT/StringRef.h"

using namespace mlir;

// clang-format off
#define KIN_EMBED(name, path)                                                  \
  asm(".pushsection .rodata\n"                                                 \
      ".balign 16\n"                                                           \
      #name "Begin: .incbin \"" path "\"\n"                                    \
      #name "End:\n"                                                           \
      ".popsection");                                                          \
  extern "C" [[gnu::visibility("hidden")]] const char name##Begin[], name##End[]
// clang-format on

KIN_EMBED(kinRuntime, KIN_RUNTIME_ARCHIVE);
KIN_EMBED(kinErrorHeader, KIN_ERROR_HEADER);

StringRef kin::getRuntimeArchive() {
  return {kinRuntimeBegin,
          static_cast<size_t>(kinRuntimeEnd - kinRuntimeBegin)};
}

StringRef kin::getErrorHeader() {
  return {kinErrorHeaderBegin,
          static_cast<size_t>(kinErrorHeaderEnd - kinErrorHeaderBegin)};
}
