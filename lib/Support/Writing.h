//===- Writing.h - Writes that fail with an error ---------------*- C++ -*-===//

#ifndef KIN_SUPPORT_WRITING_H
#define KIN_SUPPORT_WRITING_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::kin {

/// While it lives, a write past the limit on a file's size fails as one to a
/// full disk does, where `SIGXFSZ` would end the process. It covers this thread
/// and the programs that it starts, and leaves the process's handlers alone.
class FileSizeSignalBlocker {
public:
  FileSizeSignalBlocker();
  FileSizeSignalBlocker(const FileSizeSignalBlocker &) = delete;
  FileSizeSignalBlocker &operator=(const FileSizeSignalBlocker &) = delete;
  ~FileSizeSignalBlocker();

private:
  bool wasBlocked;
};

/// Writes `parts` to the file `descriptor`, and closes it.
std::error_code writeAndClose(int descriptor, ArrayRef<StringRef> parts);

/// Flushes C's standard output and then LLVM's. If either has lost something
/// since the last call, the error is "cannot <action>: " and why.
llvm::Error flushStandardOutput(const Twine &action);

} // namespace mlir::kin

#endif // KIN_SUPPORT_WRITING_H
