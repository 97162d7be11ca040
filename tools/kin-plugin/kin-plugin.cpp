//===- kin-plugin.cpp - Kin as a plugin for stock mlir-opt ----------------===//

#include "kin/Registration/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Kin", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) { kin::registerKin(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Kin", LLVM_VERSION_STRING,
          kin::registerKinPasses};
}
