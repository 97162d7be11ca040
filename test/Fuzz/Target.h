//===- Target.h - What the fuzzers feed -------------------------*- C++ -*-===//

#ifndef KIN_TEST_FUZZ_TARGET_H
#define KIN_TEST_FUZZ_TARGET_H

#include "mlir/Support/LLVM.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::kin::fuzz {

/// A reader of Kin's, with the promises that it must keep for any input.
class Target {
public:
  virtual ~Target() = default;

  /// Returns null, after listing the names, if no target has `name`.
  static std::unique_ptr<Target> create(StringRef name);

  /// Returns whether Kin accepted `input`. Aborts if it broke a promise.
  virtual bool run(StringRef input) = 0;

  /// A small change to `input`, which depends on the arguments alone.
  virtual std::string mutate(StringRef input, uint32_t seed) const = 0;

  /// Inputs to start from, besides the files that the user names.
  virtual std::vector<std::string> getSeeds() { return {}; }

  /// What a person needs to know, to repeat `run` with Kin's tools.
  virtual std::string describe(StringRef input) const { return ""; }
};

std::unique_ptr<Target> createCacheTarget();
std::unique_ptr<Target> createInputTarget();
std::unique_ptr<Target> createNpyTarget();
std::unique_ptr<Target> createProgramTarget();
std::unique_ptr<Target> createSyntaxTarget();

/// Aborts unless `holds`.
void require(bool holds, const Twine &promise);

} // namespace mlir::kin::fuzz

#endif // KIN_TEST_FUZZ_TARGET_H
