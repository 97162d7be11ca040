//===- CompilerTool.h - What kin-run and kin-compile share ------*- C++ -*-===//

#ifndef KIN_TOOLS_COMMON_COMPILERTOOL_H
#define KIN_TOOLS_COMMON_COMPILERTOOL_H

#include "Tracing.h"
#include "kin/Execution/DiagnosticPrinter.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::kin {

/// The flags of both tools. Each derives its own from it, in the same category.
struct CompilerFlags {
  template <typename T>
  using Flag = llvm::cl::opt<T>;
  using List = llvm::cl::list<std::string>;
  using Help = llvm::cl::desc;
  using Meta = llvm::cl::value_desc;

  /// A shared LLVM has options of its own with these names. Call it first.
  static void releaseNames();

  /// Exits on `--help`, and on a flag that it cannot read.
  void parse(int argc, char **argv, StringRef overview);
  /// Emits an error if the flags contradict one another.
  LogicalResult verify(Location nowhere) const;
  /// Emits an error if `output` is a file that the command reads code from.
  LogicalResult verifyOutput(StringRef output, Location nowhere) const;
  /// Whether reading the module would wait for a user to type it.
  bool lacksFile() const;
  bool hasPlugins() const {
    return !dialectPlugins.empty() || !passPlugins.empty();
  }
  /// All but the hardware.
  LoweringOptions getLoweringOptions() const;

  Tracing tracing;
  llvm::cl::OptionCategory category{"Options"};
  llvm::cl::cat in{category};

  Flag<std::string> file{llvm::cl::Positional, Help("FILE"),
                         llvm::cl::init("-"), in};
  Flag<std::string> offload{
      "offload", Help("Move to this hardware the work that it can do"),
      Meta("name"), in};
  List offloadOps{"offload-ops",
                  Help("The ops and loops that --offload may move, or none"),
                  Meta("op,..."), llvm::cl::CommaSeparated, in};
  List libraries{"libraries", Help("MLIR files whose overloads are added"),
                 Meta("file,..."), llvm::cl::CommaSeparated, in};
  List sharedLibraries{"shared-libs",
                       Help("Libraries that define external functions"),
                       Meta("file,..."), llvm::cl::CommaSeparated, in};
  Flag<bool> check{"check", Help("Check the bounds of every access"), in};
  Flag<bool> explain{"explain",
                     Help("Say what was chosen, offloaded and vectorized"), in};
  Flag<bool> debug{"g", Help("Give host code line tables, for gdb and perf"),
                   in};
  Flag<bool> noCache{"no-cache", Help("Neither use nor keep cached code"), in};
  Flag<unsigned> inlineThreshold{
      "inline-threshold",
      Help("The cost up to which device functions are inlined"), Meta("cost"),
      in};
  Flag<std::string> dump{"dump", Help("Save the device code after each stage"),
                         Meta("folder"), in};
  List dialectPlugins{"load-dialect-plugin",
                      Help("A plugin with dialects, providers or back ends"),
                      Meta("file"), in};
  List passPlugins{"load-pass-plugin", Help("A plugin with passes"),
                   Meta("file"), in};
  Flag<std::string> pipeline{"pass-pipeline",
                             Help("Passes to run on the module before Kin's"),
                             Meta("pipeline"), in};
};

/// A context with every dialect, whose diagnostics go to the terminal, and the
/// timers that the command line asks for. A process has one.
class CompilerContext {
public:
  explicit CompilerContext(StringLiteral tool);
  ~CompilerContext() { Tracing::printStatistics(); }

  Location getNowhere() { return UnknownLoc::get(&context); }
  TimingScope &getTiming() { return timing; }
  /// Emits an error if one cannot be loaded.
  LogicalResult loadPlugins(const CompilerFlags &flags);
  /// The input, after `--pass-pipeline`. Emits an error and returns null on
  /// failure.
  OwningOpRef<ModuleOp> load(const CompilerFlags &flags);

private:
  DefaultTimingManager timers;
  TimingScope timing;
  MLIRContext context;
  llvm::SourceMgr sources;
  DiagnosticPrinter printer;
};

} // namespace mlir::kin

#endif // KIN_TOOLS_COMMON_COMPILERTOOL_H
