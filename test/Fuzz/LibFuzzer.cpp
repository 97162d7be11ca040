//===- LibFuzzer.cpp - Fuzzing that coverage guides -----------------------===//
//
// Usage: kin-libfuzzer --TARGET [libFuzzer's flags] CORPUS
//
//===----------------------------------------------------------------------===//

#include "Target.h"

using namespace mlir;
using namespace mlir::kin;

static std::unique_ptr<fuzz::Target> target;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  // libFuzzer leaves alone a flag with two dashes.
  target =
      fuzz::Target::create(StringRef(*argc > 1 ? (*argv)[1] : "").ltrim('-'));
  if (!target)
    std::exit(1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  target->run(llvm::toStringRef(ArrayRef(data, size)));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  // libFuzzer's own mutations learn from the comparisons that they see.
  if (seed % 3 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::string next =
      target->mutate(llvm::toStringRef(ArrayRef(data, size)), seed);
  return next.copy(reinterpret_cast<char *>(data), maxSize);
}
// NOLINTEND(readability-identifier-naming)
