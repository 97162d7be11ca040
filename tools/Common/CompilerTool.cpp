//===- CompilerTool.cpp - What kin-run and kin-compile share --------------===//

#include "CompilerTool.h"

#include "Support/Errors.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

using namespace mlir;
using namespace mlir::kin;
namespace cl = llvm::cl;

//===----------------------------------------------------------------------===//
// CompilerFlags
//===----------------------------------------------------------------------===//

void CompilerFlags::releaseNames() {
  for (StringRef name : {"inline-threshold", "threads"})
    if (cl::Option *taken = cl::getRegisteredOptions().lookup(name))
      taken->removeArgument();
}

void CompilerFlags::parse(int argc, char **argv, StringRef overview) {
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerMLIRContextCLOptions();
  // --mlir-print-ir-after takes the name of a pass.
  registerKinPasses();
  registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, overview);
}

LogicalResult CompilerFlags::verify(Location nowhere) const {
  if (!offloadOps.empty() && offload.empty())
    return emitError(nowhere, "--offload-ops needs --offload");
  return success();
}

LogicalResult CompilerFlags::verifyOutput(StringRef output,
                                          Location nowhere) const {
  auto isOutput = [&](StringRef input) {
    return llvm::sys::fs::is_regular_file(output) &&
           llvm::sys::fs::equivalent(input, output);
  };
  if (isOutput(file) || llvm::any_of(libraries, isOutput) ||
      llvm::any_of(sharedLibraries, isOutput))
    return emitError(nowhere, "the output '")
           << output << "' would replace the input";
  return success();
}

bool CompilerFlags::lacksFile() const {
  return file.getNumOccurrences() == 0 &&
         llvm::sys::Process::StandardInIsUserInput();
}

/// Whether an option that is not the tool's `own` was given: LLVM's can change
/// the code, and MLIR's ask to see the passes run. Those that time or trace the
/// compiler report on the cache too, so they do not count.
static bool hasUpstreamOption(const cl::OptionCategory &own) {
  return llvm::any_of(cl::getRegisteredOptions(), [&](const auto &entry) {
    const auto &[name, option] = entry;
    return option->getNumOccurrences() > 0 &&
           !llvm::is_contained(option->Categories, &own) &&
           !name.starts_with("mlir-timing") &&
           !llvm::is_contained({"debug-only", "mlir-output-format", "stats"},
                               name);
  });
}

LoweringOptions CompilerFlags::getLoweringOptions() const {
  LoweringOptions options;
  options.offload = offload;
  options.ops = {offloadOps.begin(), offloadOps.end()};
  options.libraries = {libraries.begin(), libraries.end()};
  options.check = check;
  options.explain = explain;
  options.debug = debug;
  if (inlineThreshold.getNumOccurrences() > 0)
    options.device.inlineThreshold = inlineThreshold;
  options.device.dumpDirectory = dump;
  // A plugin's code can change, and no key would show it.
  if (!noCache && !hasPlugins() && !hasUpstreamOption(category))
    options.cache = CacheOptions::fromEnvironment();
  return options;
}

//===----------------------------------------------------------------------===//
// CompilerContext
//===----------------------------------------------------------------------===//

/// LLVM's back end gives up like this on an instruction that the target lacks.
static void reportFatalError(void *tool, const char *reason, bool) {
  llvm::errs() << static_cast<const char *>(tool)
               << ": error: in LLVM: " << reason << '\n';
  // This removes the outputs that are not yet written.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

static TimingScope startTiming(DefaultTimingManager &timers) {
  applyDefaultTimingManagerCLOptions(timers);
  return timers.getRootScope();
}

static DialectRegistry getEveryDialect(TimingScope &timing) {
  TimingScope phase = timing.nest("Register the dialects");
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerKin(registry);
  return registry;
}

CompilerContext::CompilerContext(StringLiteral tool)
    : timing(startTiming(timers)), context(getEveryDialect(timing)),
      printer(tool, sources, &context) {
  llvm::install_fatal_error_handler(reportFatalError,
                                    const_cast<char *>(tool.data()));
}

LogicalResult CompilerContext::loadPlugins(const CompilerFlags &flags) {
  DialectRegistry registry;
  for (const std::string &path : flags.dialectPlugins) {
    llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path);
    if (!plugin)
      return reportError(getNowhere(), plugin.takeError());
    plugin->registerDialectRegistryCallbacks(registry);
  }
  context.appendDialectRegistry(registry);
  for (const std::string &path : flags.passPlugins) {
    llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
    if (!plugin)
      return reportError(getNowhere(), plugin.takeError());
    plugin->registerPassRegistryCallbacks();
  }
  return success();
}

static LogicalResult runPipeline(StringRef text, ModuleOp module) {
  registerTransformsPasses();
  std::string problem;
  llvm::raw_string_ostream os(problem);
  FailureOr<OpPassManager> passes = parsePassPipeline(text, os);
  if (failed(passes))
    return emitError(UnknownLoc::get(module.getContext()), "--pass-pipeline: ")
           << StringRef(problem).trim();
  PassManager pm(module.getContext());
  static_cast<OpPassManager &>(pm) = std::move(*passes);
  return failure(failed(applyPassManagerCLOptions(pm)) ||
                 failed(pm.run(module)));
}

OwningOpRef<ModuleOp> CompilerContext::load(const CompilerFlags &flags) {
  TimingScope phase = timing.nest("Parse");
  OwningOpRef<ModuleOp> module = loadModule(flags.file, sources, &context);
  phase.stop();
  if (module && !flags.pipeline.empty() &&
      failed(runPipeline(flags.pipeline, *module)))
    return nullptr;
  return module;
}
