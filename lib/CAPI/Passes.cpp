//===- Passes.cpp - Options, passes and pipelines -------------------------===//

#include "kin-c/Passes.h"

#include "CAPI/Wrap.h"
#include "kin/Registration/Registration.h"
#include "kin/Transforms/Passes.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/InitAllPasses.h"

#include <mutex>

using namespace mlir;
using namespace mlir::kin;

static LoweringOptions &getLowering(KinOptions options) {
  return unwrap(options)->lowering;
}

KinOptions kinOptionsCreate() {
  KinOptions options = wrap(new COptions());
  kinOptionsSetCache(options, true);
  return options;
}

void kinOptionsDestroy(KinOptions options) { delete unwrap(options); }

void kinOptionsSetHardware(KinOptions options, MlirStringRef hardware) {
  getLowering(options).hardware = unwrap(hardware);
}

void kinOptionsSetOffload(KinOptions options, MlirStringRef hardware) {
  getLowering(options).offload = unwrap(hardware);
}

void kinOptionsAddOffloadOp(KinOptions options, MlirStringRef name) {
  getLowering(options).ops.emplace_back(unwrap(name));
}

void kinOptionsAddLibrary(KinOptions options, MlirStringRef path) {
  getLowering(options).libraries.emplace_back(unwrap(path));
}

void kinOptionsAddSharedLibrary(KinOptions options, MlirStringRef path) {
  unwrap(options)->sharedObjects.emplace_back(unwrap(path));
}

void kinOptionsSetCheck(KinOptions options, bool check) {
  getLowering(options).check = check;
}

void kinOptionsSetExplain(KinOptions options, bool explain) {
  getLowering(options).explain = explain;
}

void kinOptionsSetDebug(KinOptions options, bool debug) {
  getLowering(options).debug = debug;
}

void kinOptionsSetInterruptible(KinOptions options, bool interruptible) {
  getLowering(options).interruptible = interruptible;
}

void kinOptionsSetCache(KinOptions options, bool cache) {
  getLowering(options).cache =
      cache ? CacheOptions::fromEnvironment() : CacheOptions();
}

void kinOptionsSetDeviceFormat(KinOptions options, MlirStringRef format) {
  getLowering(options).device.format = unwrap(format);
}

void kinOptionsSetInlineThreshold(KinOptions options, unsigned threshold) {
  getLowering(options).device.inlineThreshold = threshold;
}

void kinOptionsSetDumpDirectory(KinOptions options, MlirStringRef path) {
  getLowering(options).device.dumpDirectory = unwrap(path);
}

void kinRegisterAllPasses() {
  // Upstream's registry belongs to the process, and refuses a pipeline twice.
  static std::once_flag once;
  std::call_once(once, [] {
    registerAllPasses();
    registerKinPasses();
  });
}

MlirPass kinCreateOffloadPass(KinOptions options, bool inherited) {
  OffloadPassOptions offload = getOffloadOptions(getLowering(options));
  offload.inherited = inherited;
  return wrap(createOffloadPass(offload).release());
}

MlirPass kinCreateResolvePass(KinOptions options, bool keepOverloads) {
  ResolvePassOptions resolve = getResolveOptions(getLowering(options));
  resolve.keepOverloads = keepOverloads;
  return wrap(createResolvePass(resolve).release());
}

void kinBuildToLoopsPipeline(MlirOpPassManager pm, KinOptions options) {
  buildToLoopsPipeline(*unwrap(pm), getLowering(options));
}

void kinBuildToParallelPipeline(MlirOpPassManager pm, KinOptions options) {
  buildToParallelPipeline(*unwrap(pm), getLowering(options));
}

void kinBuildToGPUPipeline(MlirOpPassManager pm, KinOptions options) {
  buildToGPUPipeline(*unwrap(pm), getLowering(options));
}

void kinBuildToBackendPipeline(MlirOpPassManager pm, MlirStringRef backend,
                               KinOptions options) {
  buildToBackendPipeline(*unwrap(pm), unwrap(backend), getLowering(options));
}

void kinBuildToLLVMPipeline(MlirOpPassManager pm, KinOptions options) {
  buildToLLVMPipeline(*unwrap(pm), getLowering(options));
}
