//===- kin-opt.cpp - mlir-opt with Kin ------------------------------------===//

#include "../Common/ToolProcess.h"
#include "../Common/Tools.h"
#include "../Common/Tracing.h"
#include "Support/Errors.h"
#include "Support/OutputFiles.h"
#include "kin/Dialect/ModuleHardware.h"
#include "kin/Execution/DiagnosticPrinter.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

/// Upstream's option for the input is `-` both by default and if it is named.
static bool isInputNamed() {
  return llvm::any_of(
      llvm::cl::SubCommand::getTopLevel().PositionalOpts,
      [](llvm::cl::Option *option) { return option->getNumOccurrences() > 0; });
}

/// Draws the tree, with the targets of `input` if it was named.
static LogicalResult showHardware(StringRef input, StringRef output,
                                  DialectRegistry &registry) {
  MLIRContext context(registry);
  llvm::SourceMgr sources;
  kin::DiagnosticPrinter printer("kin-opt", sources, &context);
  Location nowhere = UnknownLoc::get(&context);
  OwningOpRef<ModuleOp> module = isInputNamed()
                                     ? kin::loadModule(input, sources, &context)
                                     : ModuleOp::create(nowhere);
  std::optional<kin::ModuleHardware> hardware =
      module ? kin::ModuleHardware::get(*module) : std::nullopt;
  if (!hardware)
    return failure();
  return kin::reportError(nowhere, kin::writeOutputFile(output, [&](auto &os) {
                            hardware->getTree().print(os);
                          }));
}

/// What upstream's main does with files, except that Kin reads the input,
/// and a failure leaves the output as it was.
static LogicalResult optimize(StringRef input, StringRef output,
                              DialectRegistry &registry,
                              const MlirOptMainConfig &config) {
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  llvm::SourceMgr noSources;
  kin::DiagnosticPrinter printer("kin-opt", noSources, &context);
  std::unique_ptr<llvm::MemoryBuffer> buffer = kin::readSource(input, &context);
  if (!buffer)
    return failure();

  Location nowhere = UnknownLoc::get(&context);
  kin::OutputFiles files;
  llvm::raw_fd_ostream *os = nullptr;
  if (failed(kin::reportError(nowhere, files.open(output).moveInto(os))) ||
      failed(MlirOptMain(*os, std::move(buffer), registry, config)))
    return failure();
  return kin::reportError(nowhere, files.commit());
}

int kinOptMain(int argc, char **argv) {
  llvm::cl::opt<bool> showHardwareFlag(
      "show-hardware",
      llvm::cl::desc("Draw the tree of hardware, with the input's targets"));

  kin::Tracing tracing;
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  kin::registerKin(registry);
  kin::registerKinPasses();

  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Kin's optimizer driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  // These read no input.
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  kin::ToolProcess process(
      argc, argv,
      "kin-opt: error: stack overflow: the input is nested too deeply\n");
  if (showHardwareFlag)
    return asMainReturnCode(showHardware(input, output, registry));
  LogicalResult result = optimize(input, output, registry, config);
  kin::Tracing::printStatistics();
  return asMainReturnCode(result);
}
