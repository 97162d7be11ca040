//===- Tracing.h - --debug-only and --stats ---------------------*- C++ -*-===//

#ifndef KIN_TOOLS_COMMON_TRACING_H
#define KIN_TOOLS_COMMON_TRACING_H

#include "llvm/Support/CommandLine.h"

namespace mlir::kin {

/// Makes LLVM's `--debug-only` and `--stats` work for Kin's own code, even if
/// LLVM was built without them. Make one before the command line is parsed.
class Tracing {
public:
  Tracing();

  /// Prints the statistics, if they were asked for.
  static void printStatistics();

private:
  std::optional<llvm::cl::list<std::string>> debugOnly;
};

} // namespace mlir::kin

#endif // KIN_TOOLS_COMMON_TRACING_H
