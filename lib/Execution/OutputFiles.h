//===- OutputFiles.h - Files written whole or not at all --------*- C++ -*-===//

#ifndef KIN_EXECUTION_OUTPUTFILES_H
#define KIN_EXECUTION_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::kin {

/// A set of files that are all replaced, or all left as they were. Each is
/// written beside its destination, and moved there by `commit`. A device or a
/// pipe cannot be replaced, so it is written directly, as is standard output,
/// whose path is `-`.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  /// Discards whatever was not committed.
  ~OutputFiles();

  /// Returns the stream for `path`, which lives as long as this object.
  llvm::Expected<llvm::raw_fd_ostream *> open(StringRef path);

  /// Closes the streams and moves the files into place.
  llvm::Error commit();

private:
  struct File {
    std::error_code install();
    void uninstall();

    /// As the user spelt it.
    std::string path;
    /// With symbolic links followed.
    std::string destination;
    /// Empty if the destination is written directly.
    std::string temporary;
    /// A second name for the file that was replaced, if there was one.
    std::string backup;
    std::unique_ptr<llvm::raw_fd_ostream> stream;
  };

  std::vector<File> files;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_OUTPUTFILES_H
