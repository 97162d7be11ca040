//===- BackendTest.cpp - Lowering through a back end from C++ -------------===//

#include "../Unit/Test.h"

#include "kin/Backend/Backend.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::test;

namespace {
/// Leaves each NPU function as a declaration, as if its code were linked later.
struct DetachPass : PassWrapper<DetachPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DetachPass)

  void runOnOperation() override {
    auto npu = HardwareAttr::get(&getContext(), "npu");
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function->getAttr(KinDialect::kHardwareAttrName) == npu)
        function.eraseBody();
  }
};

struct NPUBackend : Backend {
  explicit NPUBackend(bool detaches) : detaches(detaches) {}

  StringRef getName() const override { return "detached"; }
  SmallVector<HardwareSpec, 0> getHardware() const override {
    HardwareSpec spec("npu", "gpu");
    spec.backend = getName();
    return {spec};
  }
  bool canLower(Operation *) const override { return true; }
  void buildDevicePipeline(OpPassManager &pm) const override {
    if (detaches)
      pm.addPass(std::make_unique<DetachPass>());
  }

  bool detaches;
};
} // namespace

/// The lowered module, or else the diagnostics.
static std::string lowerWith(std::unique_ptr<Backend> backend) {
  Session session;
  expect(succeeded(addBackend(&session.context, std::move(backend))));
  auto module = session.parse(R"(
    kin.overload "math.sin" on npu (%x: f32) -> f32 {
      kin.return %x : f32
    }
    func.func @main(%x: f32) -> f32 {
      %y = kin.dispatch "math.sin"(%x) : (f32) -> f32
      return %y : f32
    })");
  LoweringOptions options;
  options.offload = "npu";
  PassManager pm(&session.context);
  buildToLLVMPipeline(pm, options);
  return succeeded(pm.run(*module)) ? print(*module) : session.diagnostics;
}

void test::testBackends() {
  std::string lowered = lowerWith(std::make_unique<NPUBackend>(true));
  expectContains(lowered, "llvm.call @math_sin_npu");
  expect(StringRef(lowered).count("llvm.return") == 1);

  expectContains(lowerWith(std::make_unique<NPUBackend>(false)),
                 "the back end 'detached' left it behind");
}
