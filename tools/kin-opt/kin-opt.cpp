//===- kin-opt.cpp - mlir-opt with Kin ------------------------------------===//

#include "kin/Dialect/ModuleHardware.h"
#include "kin/Registration/Registration.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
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
  SourceMgrDiagnosticHandler handler(sources, &context);
  auto module = parseSourceFile<ModuleOp>(file, sources, &context);
  if (!module)
    return failure();
  std::optional<kin::ModuleHardware> hardware =
      kin::ModuleHardware::get(*module);
  if (hardware)
    hardware->getTree().print(llvm::outs());
  return success(hardware.has_value());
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
  return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
}
