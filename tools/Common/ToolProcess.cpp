//===- ToolProcess.cpp - How a tool's process behaves ---------------------===//

#include "ToolProcess.h"

#include "Support/OutputFiles.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <cstring>
#include <ucontext.h>
#include <unistd.h>

using namespace mlir::kin;

// A signal handler takes no argument of ours.
static const char *overflowMessage;
static struct sigaction previousAction;

static uintptr_t getStackPointer(const ucontext_t &context) {
#ifdef __x86_64__
  return context.uc_mcontext.gregs[REG_RSP];
#else
  return context.uc_mcontext.sp;
#endif
}

/// A thread's signal stack lies at the start of its own stack. So all that is
/// between this frame and the interrupted one should have been stack.
static bool isOverflow(const siginfo_t &info, const ucontext_t &context) {
  // A function may touch this much below its stack pointer.
  constexpr uintptr_t kRedZoneBytes = 256;
  auto fault = reinterpret_cast<uintptr_t>(info.si_addr);
  return info.si_code > 0 &&
         fault >= getStackPointer(context) - kRedZoneBytes &&
         fault < reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

static void handleFault(int signal, siginfo_t *info, void *context) {
  if (!isOverflow(*info, *static_cast<ucontext_t *>(context))) {
    sigaction(signal, &previousAction, nullptr);
    // A real fault happens again by itself.
    if (info->si_code <= 0)
      std::ignore = raise(signal);
    return;
  }
  // Of several threads that overflow, one speaks.
  static std::atomic_flag isExiting;
  while (isExiting.test_and_set())
    pause();
  std::ignore =
      write(STDERR_FILENO, overflowMessage, std::strlen(overflowMessage));
  // This removes the outputs that are not yet written.
  llvm::sys::RunInterruptHandlers();
  _exit(1);
}

ToolProcess::ToolProcess(int &argc, char **&argv, const char *message)
    : init(argc, argv) {
  overflowMessage = message;
  stack_t stack = {};
  stack.ss_sp = signalStack.data();
  stack.ss_size = signalStack.size();
  sigaltstack(&stack, &previousStack);

  struct sigaction action = {};
  action.sa_sigaction = handleFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previousAction);

  // LLVM would report it as a crash. Without it, the write fails.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  OutputFiles::discardOnSignals();
}

ToolProcess::~ToolProcess() {
  sigaction(SIGSEGV, &previousAction, nullptr);
  sigaltstack(&previousStack, nullptr);
}
