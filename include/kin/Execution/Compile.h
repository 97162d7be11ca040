//===- Compile.h - Compiling a module ahead of time -------------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILE_H
#define KIN_EXECUTION_COMPILE_H

#include "kin/Pipelines/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"

#include <functional>
#include <string>
#include <vector>

namespace mlir {
class PassManager;
class TimingScope;
} // namespace mlir

namespace mlir::kin {

struct CompileOptions {
  /// "llvm", "obj", "shared", "header", or a format of a `GPUBackend`.
  std::string format;
  /// The path `-` is standard output.
  std::string output = "-";
  /// The nodes that public functions are compiled for, in place of
  /// `lowering.hardware`. Of several CPUs, the deepest that the machine runs is
  /// chosen at load time.
  std::vector<std::string> hardware;
  /// A C identifier that starts every exported name.
  std::string prefix;
  LoweringOptions lowering;
  /// What a shared object links with, for its external functions.
  std::vector<std::string> sharedLibraries;
  /// If set, it may instrument each pass manager before passes are added.
  std::function<LogicalResult(PassManager &)> preparePasses;
};

/// The C identifier that is nearest to the stem of `path`.
std::string getDefaultPrefix(StringRef path);

/// Compiles `module`, which is left as it was, and writes the output whole or
/// not at all. Each phase is timed under `timing`. Emits an error on failure.
LogicalResult compileModule(ModuleOp module, const CompileOptions &options,
                            TimingScope &timing);

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_H
