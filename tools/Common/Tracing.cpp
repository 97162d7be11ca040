//===- Tracing.cpp - --debug-only and --stats -----------------------------===//

#include "Tracing.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using mlir::kin::Tracing;

Tracing::Tracing() {
#ifndef NDEBUG
  if (cl::getRegisteredOptions().contains("debug-only"))
    return;
  debugOnly.emplace("debug-only",
                    cl::desc("Trace the decisions of these passes"),
                    cl::value_desc("pass"), cl::CommaSeparated);
  debugOnly->setCallback([this](const std::string &) {
    SmallVector<const char *> types;
    for (const std::string &type : *debugOnly)
      types.push_back(type.c_str());
    DebugFlag = true;
    setCurrentDebugTypes(types.data(), types.size());
  });
#endif
}

void Tracing::printStatistics() {
  if (!LLVM_ENABLE_STATS || !AreStatisticsEnabled())
    return;
  PrintStatistics(errs());
  // At exit, LLVM would print them again, or say that it has none.
  cl::getRegisteredOptions().lookup("stats")->reset();
}
