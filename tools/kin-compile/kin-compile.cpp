//===- kin-compile.cpp - Compiles a module ahead of time ------------------===//

#include "../Common/CompilerTool.h"
#include "../Common/ToolProcess.h"
#include "../Common/Tools.h"
#include "kin/Execution/Compile.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/Path.h"

using namespace mlir;

namespace {
struct CompileFlags : kin::CompilerFlags {
  std::string getFormat() const;
  kin::CompileOptions getCompileOptions() const;

  Flag<std::string> output{"o", Help("The output (standard output)"),
                           Meta("file"), llvm::cl::init("-"), in};
  Flag<std::string> emit{
      "emit",
      Help("llvm, obj, shared, header, or a format of device code such as "
           "ptx (by the output's extension)"),
      Meta("format"), in};
  List hardware{"hardware",
                Help("Where public functions run (cpu); of several CPUs, the "
                     "deepest is chosen at load time"),
                Meta("name,..."), llvm::cl::CommaSeparated, in};
  Flag<std::string> prefix{
      "prefix", Help("What exported names start with (the file's stem)"),
      Meta("name"), in};
};
} // namespace

std::string CompileFlags::getFormat() const {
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

kin::CompileOptions CompileFlags::getCompileOptions() const {
  kin::CompileOptions options;
  options.format = getFormat();
  options.output = output;
  options.hardware = {hardware.begin(), hardware.end()};
  options.prefix = prefix.getNumOccurrences() > 0 ? prefix.getValue()
                                                  : kin::getDefaultPrefix(file);
  options.lowering = getLoweringOptions();
  options.sharedLibraries = {sharedLibraries.begin(), sharedLibraries.end()};
  options.preparePasses = applyPassManagerCLOptions;
  return options;
}

static LogicalResult checkFlags(const CompileFlags &flags, Location nowhere) {
  if (flags.lacksFile())
    return emitError(nowhere, "no file to compile; see --help");
  if (flags.getFormat().empty())
    return emitError(nowhere, "say what to write with --emit; see --help");
  return failure(failed(flags.verifyOutput(flags.output, nowhere)) ||
                 failed(flags.verify(nowhere)));
}

static LogicalResult run(const CompileFlags &flags) {
  kin::CompilerContext compiler("kin-compile");
  if (failed(checkFlags(flags, compiler.getNowhere())) ||
      failed(compiler.loadPlugins(flags)))
    return failure();
  OwningOpRef<ModuleOp> module = compiler.load(flags);
  return failure(!module ||
                 failed(kin::compileModule(*module, flags.getCompileOptions(),
                                           compiler.getTiming())));
}

int kinCompileMain(int argc, char **argv) {
  kin::ToolProcess process(
      argc, argv,
      "kin-compile: error: stack overflow: the input is nested too deeply\n");
  llvm::setBugReportMsg("kin-compile crashed.\n");
  CompileFlags::releaseNames();
  CompileFlags flags;
  flags.parse(argc, argv, "Compiles an MLIR file ahead of time\n");
  return failed(run(flags)) ? 1 : 0;
}
