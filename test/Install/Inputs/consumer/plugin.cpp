//===- plugin.cpp - A plugin with a target, a provider and a pipeline -----===//

#include "kin/Dialect/Extensions.h"
#include "kin/Dispatch/Provider.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace {
struct Identity : kin::Provider {
  Identity() : Provider("identity", "math.sin", "plugged") {}

  kin::Offer provide(const kin::Call &call) const override {
    return kin::Offer::accept(parseSourceString<ModuleOp>(
        R"(kin.overload "math.sin" on plugged (%x: f32) -> f32 {
             kin.return %x : f32
           })",
        call.type.getContext()));
  }
};
} // namespace

static void addExtensions(MLIRContext *context, kin::KinDialect *) {
  (void)kin::addHardware(context, {"plugged", "dpu"});
  (void)kin::addProvider(context, std::make_unique<Identity>());
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {
      MLIR_PLUGIN_API_VERSION, "plugged", "1",
      [](DialectRegistry *registry) { registry->addExtension(addExtensions); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "plugged", "1", [] {
            PassPipelineRegistration<>("fold-first", "Folds before dispatch",
                                       [](OpPassManager &pm) {
                                         pm.addPass(createCanonicalizerPass());
                                       });
          }};
}
