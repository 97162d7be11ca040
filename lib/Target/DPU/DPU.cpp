//===- DPU.cpp - The Dummy Processing Unit --------------------------------===//
//
// The worked example of a new target: a member of the GPU family whose code is
// generated into the host's module, and shares its memory. It uses only public
// headers, so a target outside Kin looks the same.
//
//===----------------------------------------------------------------------===//

#include "kin/Target/DPU.h"

#include "kin/Dialect/Kin.h"

using namespace mlir;

void kin::registerDPU(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    HardwareSpec dpu("dpu", "gpu");
    dpu.backend = kHostBackend;
    dpu.capabilities = {{Capability::OwnMemory, false}};
    // A failure has been reported, and an extension cannot return one.
    (void)addHardware(context, dpu);
  });
}
