//===- Registration.cpp - Installs all of Kin -----------------------------===//

#include "kin/Registration/Registration.h"

#include "kin/Backend/Host.h"
#include "kin/Conversion/Passes.h"
#include "kin/Dialect/CPU/CPU.h"
#include "kin/Dialect/Kin.h"
#include "kin/Pipelines/Pipelines.h"
#include "kin/Target/DPU.h"
#include "kin/Transforms/Passes.h"

namespace mlir::kin {
#define KIN_BACKEND(Name) void register##Name##Backend(DialectRegistry &);
#define KIN_LIBRARY(Name) void register##Name##Library(DialectRegistry &);
#include "kin/Registration/Components.inc"
} // namespace mlir::kin

using namespace mlir;

void kin::registerKin(DialectRegistry &registry) {
  registry.insert<KinDialect, cpu::CPUDialect>();
  registerHostBackend(registry);
#define KIN_BACKEND(Name) register##Name##Backend(registry);
#define KIN_LIBRARY(Name) register##Name##Library(registry);
#include "kin/Registration/Components.inc"
  registerDPU(registry);
}

void kin::registerKinPasses() {
  registerKinTransformsPasses();
  registerKinLoweringPasses();
  registerKinConversionPasses();
  registerKinPipelines();
#define KIN_BACKEND(Name) registerBackendPipeline(StringRef(#Name).lower());
#define KIN_LIBRARY(Name)
#include "kin/Registration/Components.inc"
}
