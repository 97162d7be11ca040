//===- Run.h - Running a module as kin-run does -----------------*- C++ -*-===//

#ifndef KIN_EXECUTION_RUN_H
#define KIN_EXECUTION_RUN_H

#include "kin/Pipelines/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace mlir {
class PassManager;
class TimingScope;
} // namespace mlir

namespace mlir::kin {

struct RunOptions {
  std::string entry = "main";
  LoweringOptions lowering;
  /// For each argument, text or the path of a `.npy` file. Here and in
  /// `outputs`, `-` is the standard stream.
  std::vector<std::string> inputs;
  /// For each result, the path of a `.npy` file. With none, results are
  /// printed.
  std::vector<std::string> outputs;
  std::vector<std::string> sharedLibraries;
  /// If not empty, where the machine code is saved.
  std::string objectFile;
  /// If not zero, the entry runs this often, and timings go to standard error.
  unsigned repeat = 0;
};

/// Compiles an entry of `module` with `pm`, calls it, and prints or saves its
/// results. Each phase is timed under `timing`. Emits an error on failure.
LogicalResult runModule(ModuleOp module, const RunOptions &options,
                        PassManager &pm, TimingScope &timing);

} // namespace mlir::kin

#endif // KIN_EXECUTION_RUN_H
