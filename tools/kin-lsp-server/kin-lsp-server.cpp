//===- kin-lsp-server.cpp - MLIR's language server with Kin ---------------===//

#include "InputScreen.h"
#include "kin/Registration/Registration.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::kin::registerKin(registry);
  mlir::kin::screenStandardInput();
  return failed(mlir::MlirLspServerMain(argc, argv, registry)) ? 1 : 0;
}
