//===- kin-run.cpp - Compiles a module and runs it ------------------------===//

#include "../CacheFlags.h"
#include "kin-c/Runtime.h"
#include "kin/Execution/DiagnosticPrinter.h"
#include "kin/Execution/Machine.h"
#include "kin/Execution/Run.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {
struct Flags {
  kin::RunOptions getRunOptions() const;

  cl::OptionCategory category{"Options"};
  cl::cat in{category};

  cl::opt<std::string> file{cl::Positional, cl::desc("FILE"), cl::init("-"),
                            in};
  cl::opt<std::string> entry{"entry", cl::desc("The function to run (main)"),
                             cl::value_desc("name"), cl::init("main"), in};
  cl::opt<std::string> hardware{"hardware",
                                cl::desc("Where the entry runs (native)"),
                                cl::value_desc("name"), in};
  cl::opt<std::string> offload{
      "offload", cl::desc("Move the calls that this hardware serves to it"),
      cl::value_desc("name"), in};
  cl::list<std::string> offloadOps{
      "offload-ops", cl::desc("Plain ops that --offload may move"),
      cl::value_desc("op,..."), cl::CommaSeparated, in};
  cl::list<std::string> libraries{
      "libraries", cl::desc("MLIR files whose overloads are added"),
      cl::value_desc("file,..."), cl::CommaSeparated, in};
  cl::list<std::string> sharedLibraries{
      "shared-libs", cl::desc("Libraries that define external functions"),
      cl::value_desc("file,..."), cl::CommaSeparated, in};
  cl::list<std::string> inputs{
      "input",
      cl::desc("The next argument: a number, a nested list or a .npy file"),
      cl::value_desc("value"), in};
  cl::list<std::string> outputs{"output",
                                cl::desc("The .npy file for the next result"),
                                cl::value_desc("file"), in};
  cl::opt<int32_t> threads{
      "threads", cl::desc("Threads to use (KIN_NUM_THREADS, or every CPU)"),
      cl::value_desc("count"), in};
  cl::opt<int32_t> repeat{"repeat",
                          cl::desc("Run this often, and print timings"),
                          cl::value_desc("count"), in};
  cl::opt<bool> check{"check", cl::desc("Check the bounds of every access"),
                      in};
  cl::opt<bool> explain{
      "explain", cl::desc("Say what was chosen, offloaded and vectorized"), in};
  cl::opt<std::string> saveObject{
      "save-object", cl::desc("Save the machine code, to disassemble it"),
      cl::value_desc("file"), in};
  cl::opt<bool> noCache{"no-cache",
                        cl::desc("Neither use nor keep cached code"), in};
  cl::opt<unsigned> inlineThreshold{
      "inline-threshold",
      cl::desc("The cost up to which device functions are inlined"),
      cl::value_desc("cost"), in};
  cl::opt<std::string> dump{"dump",
                            cl::desc("Save the device code after each stage"),
                            cl::value_desc("folder"), in};
  cl::opt<bool> listDevices{"list-devices",
                            cl::desc("List this machine's CPUs and devices; "
                                     "--explain says why one is missing"),
                            in};
};
} // namespace

kin::RunOptions Flags::getRunOptions() const {
  kin::RunOptions options;
  options.entry = entry;
  options.lowering.hardware = hardware;
  options.lowering.offload = offload;
  options.lowering.ops = {offloadOps.begin(), offloadOps.end()};
  options.lowering.libraries = {libraries.begin(), libraries.end()};
  options.lowering.check = check;
  options.lowering.explain = explain;
  if (inlineThreshold.getNumOccurrences() > 0)
    options.lowering.device.inlineThreshold = inlineThreshold;
  options.lowering.device.dumpDirectory = dump;
  if (!noCache)
    options.lowering.cache = kin::chooseCache(category);
  options.inputs = {inputs.begin(), inputs.end()};
  options.outputs = {outputs.begin(), outputs.end()};
  options.sharedLibraries = {sharedLibraries.begin(), sharedLibraries.end()};
  options.objectFile = saveObject;
  options.repeat = repeat;
  return options;
}

static LogicalResult checkFlags(const Flags &flags, Location nowhere) {
  for (const cl::opt<int32_t> *count : {&flags.threads, &flags.repeat})
    if (count->getNumOccurrences() > 0 && *count < 1)
      return emitError(nowhere)
             << "--" << count->ArgStr << " must be at least 1, not "
             << count->getValue();
  if (!flags.offloadOps.empty() && flags.offload.empty())
    return emitError(nowhere, "--offload-ops needs --offload");
  if (!flags.listDevices && flags.file.getNumOccurrences() == 0 &&
      llvm::sys::Process::StandardInIsUserInput())
    return emitError(nowhere, "no file to run; see --help");
  return success();
}

static LogicalResult listDevices(ModuleOp module, bool explain) {
  std::optional<kin::ModuleHardware> hardware =
      kin::ModuleHardware::get(module);
  if (!hardware)
    return failure();
  kin::printDevices(module, *hardware, explain, llvm::outs());
  return success();
}

static LogicalResult run(const Flags &flags) {
  DefaultTimingManager timers;
  applyDefaultTimingManagerCLOptions(timers);
  TimingScope timing = timers.getRootScope();
  TimingScope phase = timing.nest("Parse");
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  kin::registerKin(registry);
  MLIRContext context(registry);
  llvm::SourceMgr sources;
  kin::DiagnosticPrinter printer("kin-run", sources, &context);

  Location nowhere = UnknownLoc::get(&context);
  if (failed(checkFlags(flags, nowhere)))
    return failure();
  OwningOpRef<ModuleOp> module =
      flags.listDevices && flags.file.getNumOccurrences() == 0
          ? ModuleOp::create(nowhere)
          : kin::loadModule(flags.file, sources, &context);
  if (!module)
    return failure();
  phase.stop();
  if (flags.listDevices)
    return listDevices(*module, flags.explain);

  PassManager pm(&context);
  if (failed(applyPassManagerCLOptions(pm)))
    return failure();
  pm.enableTiming(timing);
  kin_set_num_threads(flags.threads);
  return kin::runModule(*module, flags.getRunOptions(), pm, timing);
}

/// LLVM's back end gives up like this on an instruction that the CPU lacks.
static void reportFatalError(void *, const char *reason, bool) {
  llvm::errs() << "kin-run: error: in LLVM: " << reason << '\n';
  // This removes the outputs that are not yet written.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("kin-run crashed. If the program may be out of bounds, "
                        "--check says where.\n");
  llvm::install_fatal_error_handler(reportFatalError);

  // A shared LLVM has options of its own with these names.
  for (StringRef name : {"inline-threshold", "threads"})
    if (cl::Option *taken = cl::getRegisteredOptions().lookup(name))
      taken->removeArgument();
  Flags flags;
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(
      argc, argv, "Compiles a function of an MLIR file, and runs it\n");
  return failed(run(flags)) ? 1 : 0;
}
