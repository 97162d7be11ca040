//===- Mutations.h - Small random changes to an input -----------*- C++ -*-===//

#ifndef KIN_TEST_FUZZ_MUTATIONS_H
#define KIN_TEST_FUZZ_MUTATIONS_H

#include "mlir/Support/LLVM.h"

#include <string>

namespace mlir::kin::fuzz {

/// Changes, repeats or drops some bytes.
std::string mutateBytes(StringRef input, uint32_t seed);

/// Changes, repeats or drops some words, numbers or punctuation.
std::string mutateTokens(StringRef input, uint32_t seed);

/// Changes MLIR text in a way that often leaves it valid: another operand,
/// type, size or hardware, or a line that is moved, dropped or put in a region.
std::string mutateProgram(StringRef input, uint32_t seed);

} // namespace mlir::kin::fuzz

#endif // KIN_TEST_FUZZ_MUTATIONS_H
