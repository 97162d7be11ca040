//===- kin-compile.cpp - Compiles a module ahead of time ------------------===//

#include "../CacheFlags.h"
#include "kin/Execution/Compile.h"
#include "kin/Execution/DiagnosticPrinter.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {
struct Flags {
  std::string getFormat() const;
  kin::CompileOptions getCompileOptions() const;

  cl::OptionCategory category{"Options"};
  cl::cat in{category};

  cl::opt<std::string> file{cl::Positional, cl::desc("FILE"), cl::init("-"),
                            in};
  cl::opt<std::string> output{"o", cl::desc("The output (standard output)"),
                              cl::value_desc("file"), cl::init("-"), in};
  cl::opt<std::string> emit{
      "emit",
      cl::desc("llvm, obj, shared, header, or a format of device code such as "
               "ptx (by the output's extension)"),
      cl::value_desc("format"), in};
  cl::list<std::string> hardware{
      "hardware",
      cl::desc("Where public functions run (cpu); of several CPUs, the "
               "deepest is chosen at load time"),
      cl::value_desc("name,..."), cl::CommaSeparated, in};
  cl::opt<std::string> prefix{
      "prefix", cl::desc("What exported names start with (the file's stem)"),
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
  cl::opt<bool> check{"check", cl::desc("Check the bounds of every access"),
                      in};
  cl::opt<bool> explain{
      "explain", cl::desc("Say what was chosen, offloaded and vectorized"), in};
  cl::opt<bool> noCache{"no-cache",
                        cl::desc("Neither use nor keep cached code"), in};
  cl::opt<unsigned> inlineThreshold{
      "inline-threshold",
      cl::desc("The cost up to which device functions are inlined"),
      cl::value_desc("cost"), in};
  cl::opt<std::string> dump{
      "dump", cl::desc("A folder for the device code after each stage"),
      cl::value_desc("folder"), in};
};
} // namespace

std::string Flags::getFormat() const {
  if (!emit.empty())
    return emit;
  StringRef extension = llvm::sys::path::extension(output).substr(1);
  return StringSwitch<StringRef>(extension)
      .Case("ll", "llvm")
      .Case("o", "obj")
      .Case("so", "shared")
      .Case("h", "header")
      .Default(extension)
      .str();
}

kin::CompileOptions Flags::getCompileOptions() const {
  kin::CompileOptions options;
  options.format = getFormat();
  options.output = output;
  options.hardware = {hardware.begin(), hardware.end()};
  options.prefix = prefix.getNumOccurrences() > 0 ? prefix.getValue()
                                                  : kin::getDefaultPrefix(file);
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
  options.sharedLibraries = {sharedLibraries.begin(), sharedLibraries.end()};
  options.preparePasses = applyPassManagerCLOptions;
  return options;
}

static LogicalResult checkFlags(const Flags &flags, Location nowhere) {
  if (flags.file.getNumOccurrences() == 0 &&
      llvm::sys::Process::StandardInIsUserInput())
    return emitError(nowhere, "no file to compile; see --help");
  if (flags.getFormat().empty())
    return emitError(nowhere, "say what to write with --emit; see --help");
  if (!flags.offloadOps.empty() && flags.offload.empty())
    return emitError(nowhere, "--offload-ops needs --offload");
  if (llvm::sys::fs::equivalent(flags.file, flags.output))
    return emitError(nowhere, "the output '")
           << flags.output << "' would replace the input";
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
  kin::DiagnosticPrinter printer("kin-compile", sources, &context);

  if (failed(checkFlags(flags, UnknownLoc::get(&context))))
    return failure();
  OwningOpRef<ModuleOp> module = kin::loadModule(flags.file, sources, &context);
  if (!module)
    return failure();
  phase.stop();
  return kin::compileModule(*module, flags.getCompileOptions(), timing);
}

/// LLVM's back end gives up like this on an instruction that the target lacks.
static void reportFatalError(void *, const char *reason, bool) {
  llvm::errs() << "kin-compile: error: in LLVM: " << reason << '\n';
  // This removes the output that is not yet written.
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("kin-compile crashed.\n");
  llvm::install_fatal_error_handler(reportFatalError);

  // A shared LLVM has this one already, for its own inliner.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("inline-threshold"))
    taken->removeArgument();
  Flags flags;
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles an MLIR file ahead of time\n");
  return failed(run(flags)) ? 1 : 0;
}
