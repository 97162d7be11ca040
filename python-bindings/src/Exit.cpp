//===- Exit.cpp - Daemon threads while Python exits -----------------------===//
//
// Python does not wait for a daemon thread, which is a danger twice over.
//
// When such a thread next wants the GIL, Python ends it by unwinding its stack.
// Our destructors would then release Python's objects without the GIL, so the
// thread sleeps for good instead, as in Python 3.14.
//
// `exit` then destroys the globals of LLVM and of drivers, which the thread may
// still be using. So it first waits a little for native work to end, and if
// some has not, the process ends without running the other exit handlers.
//
//===----------------------------------------------------------------------===//

#include "Exit.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <thread>
#include <unistd.h>
#include <unwind.h>

using namespace kin;
using namespace std::chrono_literals;

/// Enough for most compilations, and not so long that an exit seems stuck.
static constexpr auto kLongestWait = 1s;

// A thread that starts work and the one that exits each write one of these and
// then read the other, which needs sequential consistency.
static std::atomic<int> numWorking = 0;
static std::atomic<bool> hasExitBegun = false;
static std::atomic<bool> mustFail = false;

[[noreturn]] static void sleepForever() {
  while (true)
    pause();
}

NativeWork::NativeWork() {
  ++numWorking;
  if (!hasExitBegun)
    return;
  --numWorking;
  sleepForever();
}

NativeWork::~NativeWork() { --numWorking; }

nanobind::gil_scoped_acquire kin::retakeGIL() {
  // Python would make the thread a new state, in an interpreter that is freed.
  if (!Py_IsInitialized() && !PyGILState_GetThisThreadState())
    sleepForever();
  return {};
}

bool kin::isExitingDuringWork() {
  return !Py_IsInitialized() && numWorking > 0;
}

void kin::failAtExit() { mustFail = true; }

[[noreturn]] static void exitAtOnce(int status) {
  (void)std::fflush(nullptr);
  _exit(status);
}

static void finishWork(int status, void *) {
  hasExitBegun = true;
  // A handler has no other way to change the status.
  if (mustFail && status == EXIT_SUCCESS)
    exitAtOnce(EXIT_FAILURE);
  auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (numWorking > 0) {
    if (std::chrono::steady_clock::now() > deadline)
      exitAtOnce(status);
    std::this_thread::sleep_for(1ms);
  }
}

void kin::watchForExit() {
  // Handlers run in reverse, and libraries add theirs as they are used. So ours
  // is added when Python has ended.
  Py_AtExit([] { on_exit(finishWork, nullptr); });
  // A child has none of the other threads.
  pthread_atfork(nullptr, nullptr, [] { numWorking = 0; });
}

// Any call of Python may end the thread. Unwinding consults this function
// before it runs a frame's destructors, and the linker's `--wrap` puts it
// between the extension's frames and the C++ library.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" _Unwind_Reason_Code
__real___gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                            _Unwind_Exception *, _Unwind_Context *);

extern "C" _Unwind_Reason_Code __wrap___gxx_personality_v0(
    int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
    _Unwind_Exception *exception, _Unwind_Context *context) {
  if ((actions & _UA_FORCE_UNWIND) && !Py_IsInitialized())
    sleepForever();
  return __real___gxx_personality_v0(version, actions, kind, exception,
                                     context);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
