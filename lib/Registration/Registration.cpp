//===- Registration.cpp - Installs all of Kin -----------------------------===//

#include "kin/Registration/Registration.h"

#include "kin/Backend/Host.h"
#include "kin/Conversion/Passes.h"
#include "kin/Dialect/Kin.h"
#include "kin/Pipelines/Pipelines.h"
#include "kin/Target/DPU.h"
#include "kin/Transforms/Passes.h"

using namespace mlir;

void kin::registerKin(DialectRegistry &registry) {
  registry.insert<KinDialect>();
  registerHostBackend(registry);
  registerDPU(registry);
}

void kin::registerKinPasses() {
  registerKinTransformsPasses();
  registerKinConversionPasses();
  registerKinPipelines();
}
