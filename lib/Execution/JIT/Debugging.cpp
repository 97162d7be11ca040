//===- Debugging.cpp - Shows loaded code to gdb and perf ------------------===//

#include "Execution/JIT/Debugging.h"

#include "llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h"
#include "llvm/Support/FormatVariadic.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

static Error appendToPerfMap(jitlink::LinkGraph &graph) {
  std::string lines;
  for (jitlink::Symbol *symbol : graph.defined_symbols())
    if (symbol->isCallable() && symbol->hasName()) {
      StringRef name = *symbol->getName();
      name.consume_back(".kin");
      lines += formatv("{0:x-} {1:x-} {2}\n", symbol->getAddress().getValue(),
                       symbol->getSize(),
                       name.take_until([](char c) { return c == '\n'; }));
    }

  // Anyone may write to the folder, so a link there is not followed.
  std::string path = formatv("/tmp/perf-{0}.map", getpid());
  int file = open(path.c_str(),
                  O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0)
    return createFileError(path, errnoAsErrorCode());
  raw_fd_ostream os(file, /*shouldClose=*/true, /*unbuffered=*/true);
  os << lines;
  std::error_code problem = os.error();
  os.clear_error();
  return problem ? createFileError(path, problem) : Error::success();
}

namespace {
struct PerfMapPlugin : orc::ObjectLinkingLayer::Plugin {
  void modifyPassConfig(orc::MaterializationResponsibility &,
                        jitlink::LinkGraph &,
                        jitlink::PassConfiguration &passes) override {
    // A call within a section does not keep its callee's symbol alive.
    passes.PrePrunePasses.emplace_back(jitlink::markAllSymbolsLive);
    passes.PostFixupPasses.emplace_back(appendToPerfMap);
  }
  Error notifyFailed(orc::MaterializationResponsibility &) override {
    return Error::success();
  }
  Error notifyRemovingResources(orc::JITDylib &, orc::ResourceKey) override {
    return Error::success();
  }
  void notifyTransferringResources(orc::JITDylib &, orc::ResourceKey,
                                   orc::ResourceKey) override {}
};
} // namespace

Error mlir::kin::showToDebuggers(orc::ObjectLinkingLayer &layer) {
  Error error = Error::success();
  layer.addPlugin(std::make_shared<orc::ELFDebugObjectPlugin>(
      layer.getExecutionSession(), /*RequireDebugSections=*/false,
      /*AutoRegisterCode=*/true, error));
  layer.addPlugin(std::make_shared<PerfMapPlugin>());
  return error;
}
