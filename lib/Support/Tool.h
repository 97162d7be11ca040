//===- Tool.h - Finds and runs vendors' programs ----------------*- C++ -*-===//

#ifndef KIN_SUPPORT_TOOL_H
#define KIN_SUPPORT_TOOL_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/Process.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::kin {

/// Among a tool's arguments, these stand for the paths of its files.
inline constexpr StringLiteral kToolInput = "<input>";
inline constexpr StringLiteral kToolOutput = "<output>";

/// The value of an environment variable; empty if it is not set.
inline std::string getVariable(StringRef name) {
  return llvm::sys::Process::GetEnv(name).value_or("");
}

/// The path of a file, or an error that says where it was looked for.
using FoundFile = llvm::Expected<std::string>;

/// The paths of those of `files` that were found.
std::vector<std::string> keepFound(std::same_as<FoundFile> auto... files) {
  std::vector<std::string> paths;
  ((files ? paths.push_back(*files) : consumeError(files.takeError())), ...);
  return paths;
}

/// The folder `bundle` beside Kin's library, in which a self-contained wheel
/// keeps its programs and libraries. It is empty in any other installation.
StringRef getBundleFolder();

/// The path of the program `name`: in the bundle, or in the first of `folders`
/// that has it, or else on `PATH`.
std::optional<std::string> findTool(StringRef name,
                                    ArrayRef<StringRef> folders = {});

/// A folder in `TMPDIR` that lasts from its first file to the end of this
/// object.
class TemporaryFolder {
public:
  TemporaryFolder() = default;
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  /// Writes the file `name`, and returns its path.
  llvm::Expected<std::string> add(const Twine &name, StringRef contents);
  std::string getPath(const Twine &name) const {
    return (path + "/" + name).str();
  }

private:
  std::string path;
};

/// Runs a program in a child process, with no shell, on a temporary file that
/// holds `input` and ends in `.<extension>`. Returns what it wrote to
/// `kToolOutput`. An error is that of finding the program, or else names it
/// and carries what it printed.
llvm::Expected<std::string> runTool(FoundFile program,
                                    ArrayRef<StringRef> arguments,
                                    StringRef input, StringRef extension);

} // namespace mlir::kin

#endif // KIN_SUPPORT_TOOL_H
