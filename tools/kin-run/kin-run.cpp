//===- kin-run.cpp - Compiles a module and runs it ------------------------===//

#include "../Common/CompilerTool.h"
#include "../Common/ToolProcess.h"
#include "../Common/Tools.h"
#include "Support/Errors.h"
#include "Support/Writing.h"
#include "kin-c/Runtime.h"
#include "kin/Execution/Machine.h"
#include "kin/Execution/Run.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace mlir;

namespace {
struct RunFlags : kin::CompilerFlags {
  kin::RunOptions getRunOptions() const;

  Flag<std::string> entry{"entry", Help("The function to run (main)"),
                          Meta("name"), llvm::cl::init("main"), in};
  Flag<std::string> hardware{"hardware", Help("Where the entry runs (native)"),
                             Meta("name"), in};
  List inputs{"input",
              Help("The next argument: a number, a nested list or a .npy file"),
              Meta("value"), in};
  List outputs{"output", Help("The .npy file for the next result"),
               Meta("file"), in};
  Flag<int32_t> threads{"threads",
                        Help("Threads to use (KIN_NUM_THREADS, or every CPU)"),
                        Meta("count"), in};
  Flag<int32_t> repeat{"repeat", Help("Run this often, and print timings"),
                       Meta("count"), in};
  Flag<bool> profile{"profile", Help("Print the time that each step takes"),
                     in};
  Flag<std::string> saveObject{"save-object",
                               Help("Save the machine code, to disassemble it"),
                               Meta("file"), in};
  Flag<bool> listDevices{"list-devices",
                         Help("List this machine's CPUs and devices; "
                              "--explain says why one is missing"),
                         in};
};
} // namespace

kin::RunOptions RunFlags::getRunOptions() const {
  kin::RunOptions options;
  options.entry = entry;
  options.lowering = getLoweringOptions();
  options.lowering.hardware = hardware;
  options.lowering.profile = profile;
  options.inputs = {inputs.begin(), inputs.end()};
  options.outputs = {outputs.begin(), outputs.end()};
  options.sharedLibraries = {sharedLibraries.begin(), sharedLibraries.end()};
  options.objectFile = saveObject;
  options.repeat = repeat;
  return options;
}

static LogicalResult checkFlags(const RunFlags &flags, Location nowhere) {
  for (const RunFlags::Flag<int32_t> *count : {&flags.threads, &flags.repeat})
    if (count->getNumOccurrences() > 0 && *count < 1)
      return emitError(nowhere)
             << "--" << count->ArgStr << " must be at least 1, not "
             << count->getValue();
  for (StringRef name :
       {"entry", "input", "output", "profile", "repeat", "save-object"})
    if (flags.listDevices &&
        llvm::cl::getRegisteredOptions().lookup(name)->getNumOccurrences() > 0)
      return emitError(nowhere,
                       "--list-devices runs nothing, so it takes no --")
             << name;
  if (!flags.listDevices && flags.lacksFile())
    return emitError(nowhere, "no file to run; see --help");
  for (const std::string &output : flags.outputs)
    if (failed(flags.verifyOutput(output, nowhere)))
      return failure();
  return failure(failed(flags.verifyOutput(flags.saveObject, nowhere)) ||
                 failed(flags.verify(nowhere)));
}

/// The runtime refuses a bad `KIN_NUM_THREADS` in any call, so an empty one
/// finds that out before anything is compiled.
static LogicalResult setThreads(int32_t count, Location nowhere) {
  kin_set_num_threads(count);
  kin_error error;
  if (kin_call([](void *) {}, nullptr, &error) != KIN_OK)
    return emitError(nowhere, error.message);
  return success();
}

static LogicalResult listDevices(ModuleOp module, bool explain) {
  std::optional<kin::ModuleHardware> hardware =
      kin::ModuleHardware::get(module);
  if (!hardware)
    return failure();
  kin::printDevices(module, *hardware, explain, llvm::outs());
  return kin::reportError(UnknownLoc::get(module.getContext()),
                          kin::flushStandardOutput("print the devices"));
}

static LogicalResult run(const RunFlags &flags) {
  kin::CompilerContext compiler("kin-run");
  if (failed(checkFlags(flags, compiler.getNowhere())) ||
      failed(setThreads(flags.threads, compiler.getNowhere())) ||
      failed(compiler.loadPlugins(flags)))
    return failure();
  OwningOpRef<ModuleOp> module =
      flags.listDevices && flags.file.getNumOccurrences() == 0
          ? ModuleOp::create(compiler.getNowhere())
          : compiler.load(flags);
  if (!module)
    return failure();
  if (flags.listDevices)
    return listDevices(*module, flags.explain);

  PassManager pm(module->getContext());
  if (failed(applyPassManagerCLOptions(pm)))
    return failure();
  pm.enableTiming(compiler.getTiming());
  return kin::runModule(*module, flags.getRunOptions(), pm,
                        compiler.getTiming());
}

#ifdef KIN_PLUGIN_HOST
/// A plugin needs the shared MLIR, and this program has a copy of its own. So
/// its twin takes over. Returns only on failure.
static void execPluginHost(char **argv) {
  SmallString<128> path(llvm::sys::fs::getMainExecutable(argv[0], nullptr));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, KIN_PLUGIN_HOST);
  execv(path.c_str(), argv);
  llvm::errs() << "kin-run: error: cannot start '" << path
               << "', which loads plugins: "
               << llvm::errnoAsErrorCode().message() << '\n';
}
#endif

int kinRunMain(int argc, char **argv) {
  kin::ToolProcess process(
      argc, argv,
      "kin-run: error: stack overflow: the input is nested too deeply, or an "
      "external function needs more stack; 'ulimit -s' sets the size\n");
  llvm::setBugReportMsg("kin-run crashed. If the program may be out of bounds, "
                        "--check says where.\n");
  RunFlags::releaseNames();
  RunFlags flags;
  flags.parse(argc, argv, "Compiles a function of an MLIR file, and runs it\n");
#ifdef KIN_PLUGIN_HOST
  if (flags.hasPlugins()) {
    execPluginHost(argv);
    return 1;
  }
#endif
  return failed(run(flags)) ? 1 : 0;
}
