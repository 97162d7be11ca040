//===- Tool.h - Runs a vendor's program -------------------------*- C++ -*-===//

#ifndef KIN_SUPPORT_TOOL_H
#define KIN_SUPPORT_TOOL_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace mlir::kin {

/// Among a tool's arguments, these stand for the paths of its files.
inline constexpr StringLiteral kToolInput = "<input>";
inline constexpr StringLiteral kToolOutput = "<output>";

/// The path of the program `name`, in the first of `folders` that has it, or
/// else on `PATH`.
std::optional<std::string> findTool(StringRef name,
                                    ArrayRef<StringRef> folders = {});

/// A path in `TMPDIR` for `mkstemp` and its like. Upstream's temporary files
/// would take a `%` in that folder's name for a wildcard.
std::string getTemporaryPattern();

/// Runs a program in a child process, with no shell, on a temporary file that
/// holds `input` and ends in `.<extension>`. Returns what it wrote to
/// `kToolOutput`. An error names the program and carries what it printed.
llvm::Expected<std::string> runTool(StringRef program,
                                    ArrayRef<StringRef> arguments,
                                    StringRef input, StringRef extension);

} // namespace mlir::kin

#endif // KIN_SUPPORT_TOOL_H
