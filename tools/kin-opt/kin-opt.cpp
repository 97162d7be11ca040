//===- kin-opt.cpp - mlir-opt with Kin ------------------------------------===//

#include "../Common/StackGuard.h"
#include "Execution/Errors.h"
#include "Execution/OutputFiles.h"
#include "kin/Dialect/ModuleHardware.h"
#include "kin/Execution/DiagnosticPrinter.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

/// Draws the tree, with the targets of `file` if one is named.
static LogicalResult showHardware(StringRef file, DialectRegistry &registry) {
  MLIRContext context(registry);
  if (file == "-") {
    kin::getExtensions(&context).hardware.print(llvm::outs());
    return success();
  }
  llvm::SourceMgr sources;
  kin::DiagnosticPrinter printer("kin-opt", sources, &context);
  OwningOpRef<ModuleOp> module = kin::loadModule(file, sources, &context);
  if (!module)
    return failure();
  std::optional<kin::ModuleHardware> hardware =
      kin::ModuleHardware::get(*module);
  if (hardware)
    hardware->getTree().print(llvm::outs());
  return success(hardware.has_value());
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

int main(int argc, char **argv) {
  llvm::cl::opt<bool> showHardwareFlag(
      "show-hardware",
      llvm::cl::desc("Draw the tree of hardware, with the input's targets"));

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  kin::registerKin(registry);
  kin::registerKinPasses();

  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Kin's optimizer driver\n", registry);
  if (showHardwareFlag)
    return asMainReturnCode(showHardware(input, registry));
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  // These read no input.
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  kin::StackGuard guard(
      "kin-opt: error: stack overflow: the input is nested too deeply\n");
  return asMainReturnCode(optimize(input, output, registry, config));
}
