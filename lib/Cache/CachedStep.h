//===- CachedStep.h - A step of compilation that may be skipped -*- C++ -*-===//

#ifndef KIN_CACHE_CACHEDSTEP_H
#define KIN_CACHE_CACHEDSTEP_H

#include "Cache/Cache.h"
#include "kin/Backend/GPUBackend.h"
#include "kin/Dialect/ModuleHardware.h"

#include <atomic>

namespace mlir::kin {

/// One step that takes resolved IR to code. Its key covers the IR with its
/// locations, the files that it links, the tree of hardware, the tools of the
/// back ends that it names, and the build of the compiler.
class CachedStep {
public:
  /// `settings` stands for whatever else shapes the result. The step is not
  /// cached if it would dump, or if a back end does not list its tools.
  CachedStep(Operation *input, const ModuleHardware &hardware,
             const CacheOptions &options, const DeviceOptions &device,
             ArrayRef<std::string> settings);

  /// What an earlier run stored. If there is nothing, the step must be run.
  std::optional<std::vector<std::string>> load();

  /// Stores the result, unless a later run could not repeat this one: the step
  /// emitted a diagnostic, or a file changed under it.
  void store(ArrayRef<StringRef> parts);

private:
  std::string describeFiles() const;

  MLIRContext *context;
  std::optional<Cache> cache;
  std::string key;
  std::vector<std::string> linkedFiles;
  std::vector<std::string> tools;
  /// `describeFiles` before the step.
  std::string files;
  std::atomic<bool> hasEmittedDiagnostic = false;
  std::optional<ScopedDiagnosticHandler> listener;
};

} // namespace mlir::kin

#endif // KIN_CACHE_CACHEDSTEP_H
