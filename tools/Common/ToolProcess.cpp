//===- ToolProcess.cpp - How a tool's process behaves ---------------------===//

#include "ToolProcess.h"

#include "Support/OutputFiles.h"

using namespace mlir::kin;

ToolProcess::ToolProcess(int &argc, char **&argv, const char *overflowMessage)
    : init(argc, argv), guard(overflowMessage) {
  // LLVM would report it as a crash. Without it, the write fails.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  OutputFiles::discardOnSignals();
}
