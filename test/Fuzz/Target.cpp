//===- Target.cpp - What the fuzzers feed ---------------------------------===//

#include "Target.h"

using namespace mlir;
using namespace mlir::kin;

std::unique_ptr<fuzz::Target> fuzz::Target::create(StringRef name) {
  auto *create = StringSwitch<std::unique_ptr<Target> (*)()>(name)
                     .Case("cache", createCacheTarget)
                     .Case("input", createInputTarget)
                     .Case("npy", createNpyTarget)
                     .Case("programs", createProgramTarget)
                     .Case("syntax", createSyntaxTarget)
                     .Default(nullptr);
  if (create)
    return create();
  llvm::errs() << "unknown target '" << name
               << "'; the targets are cache, input, npy, programs and syntax\n";
  return nullptr;
}

void fuzz::require(bool holds, const Twine &promise) {
  if (holds)
    return;
  llvm::errs() << "broken promise: " << promise << '\n';
  std::abort();
}
