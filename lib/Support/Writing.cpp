//===- Writing.cpp - Writes that fail with an error -----------------------===//

#include "Support/Writing.h"

#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstdio>

using namespace mlir;
using namespace mlir::kin;

static sigset_t getFileSizeSignal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  return signals;
}

FileSizeSignalBlocker::FileSizeSignalBlocker() {
  sigset_t signals = getFileSizeSignal(), previous;
  pthread_sigmask(SIG_BLOCK, &signals, &previous);
  wasBlocked = sigismember(&previous, SIGXFSZ) == 1;
}

FileSizeSignalBlocker::~FileSizeSignalBlocker() {
  if (wasBlocked)
    return;
  // A failed write has left the signal pending.
  sigset_t signals = getFileSizeSignal();
  timespec noWait = {};
  while (sigtimedwait(&signals, nullptr, &noWait) == SIGXFSZ)
    continue;
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

/// A stream that is destroyed with an error ends the process.
static std::error_code takeError(llvm::raw_fd_ostream &os) {
  std::error_code code = os.error();
  os.clear_error();
  return code;
}

std::error_code kin::writeAndClose(int descriptor, ArrayRef<StringRef> parts) {
  FileSizeSignalBlocker blocker;
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  for (StringRef part : parts)
    os << part;
  os.close();
  return takeError(os);
}

llvm::Error kin::flushStandardOutput(const Twine &action) {
  FileSizeSignalBlocker blocker;
  std::error_code code;
  if (std::fflush(stdout) != 0)
    code = llvm::errnoAsErrorCode();
  else if (std::ferror(stdout))
    code = std::make_error_code(std::errc::io_error);
  std::clearerr(stdout);
  llvm::outs().flush();
  if (llvm::outs().has_error())
    code = takeError(llvm::outs());
  return code ? llvm::createStringError("cannot " + action + ": " +
                                        code.message())
              : llvm::Error::success();
}
