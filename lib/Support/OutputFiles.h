//===- OutputFiles.h - Files written whole or not at all --------*- C++ -*-===//

#ifndef KIN_SUPPORT_OUTPUTFILES_H
#define KIN_SUPPORT_OUTPUTFILES_H

#include "Support/Writing.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::kin {

/// A set of files that are all replaced, or all left as they were. Each is
/// written beside its destination, and moved there by `commit`. A device or a
/// pipe cannot be replaced, so it is written directly, as is standard output,
/// whose path is `-`. It belongs to the thread that made it.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  /// Discards whatever was not committed.
  ~OutputFiles();

  /// Has a signal that ends the process discard such files too. That installs
  /// LLVM's signal handlers, so it is for a tool, and not for a library.
  static void discardOnSignals();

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
    bool isClosed = false;
  };

  FileSizeSignalBlocker blocker;
  std::vector<File> files;
};

/// Replaces one file with what `print` gives, whole or not at all.
llvm::Error writeOutputFile(StringRef path,
                            function_ref<void(raw_ostream &)> print);

} // namespace mlir::kin

#endif // KIN_SUPPORT_OUTPUTFILES_H
