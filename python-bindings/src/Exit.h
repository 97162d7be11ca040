//===- Exit.h - Daemon threads while Python exits ---------------*- C++ -*-===//

#ifndef KIN_PYTHON_EXIT_H
#define KIN_PYTHON_EXIT_H

#include <nanobind/nanobind.h>

namespace kin {

/// Call it once, when the extension is loaded.
void watchForExit();

/// Has the process exit with the status 1, where it would have had 0.
void failAtExit();

/// While it lives, this thread may compile or run code without the GIL, so the
/// process does not tear down the libraries that do that.
class NativeWork {
public:
  NativeWork();
  NativeWork(const NativeWork &) = delete;
  NativeWork &operator=(const NativeWork &) = delete;
  ~NativeWork();
};

/// Takes the GIL from within native work. If Python has gone, it never returns.
nanobind::gil_scoped_acquire retakeGIL();

/// Whether Python is exiting while another thread is in native work. That
/// thread may hold a device for any time, so nothing should be freed on one.
bool isExitingDuringWork();

} // namespace kin

#endif // KIN_PYTHON_EXIT_H
