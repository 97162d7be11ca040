//===- HardwareTest.cpp - Hardware and back ends from C++ -----------------===//

#include "../Unit/Test.h"

#include "kin/Backend/Backend.h"
#include "kin/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::test;

static void nodeInheritsAndOverrides() {
  Session session;
  HardwareSpec spec("Tiny", "SM_90");
  spec.capabilities = {{Capability::F64, false}};
  expect(succeeded(addHardware(&session.context, spec)));

  const HardwareTree &tree = getExtensions(&session.context).hardware;
  const HardwareNode *node = tree.lookup("TINY");
  expect(node->getName() == "tiny" && node->getChip() == "sm_90" &&
         node->getBackend() == "nvvm");
  expect(!node->has(Capability::F64) && node->has(Capability::F16) &&
         node->has(Capability::OwnMemory));
  expect(node->isWithin(*tree.lookup("gpu")) &&
         !node->isWithin(*tree.lookup("sm_100")));

  Session other;
  expect(!getExtensions(&other.context).hardware.lookup("tiny"));
}

static void wrongNodesAreRefused() {
  Session session;
  expect(failed(addHardware(&session.context, {"DPU", "gpu"})));
  expect(failed(addHardware(&session.context, {"npu", "dppu"})));
  HardwareSpec odd("odd", "cpu");
  odd.vectorBits = 100;
  expect(failed(addHardware(&session.context, odd)));
  expectContains(session.diagnostics, "hardware 'dpu' already exists");
  expectContains(session.diagnostics, "'dppu'; did you mean 'dpu'?");
  expectContains(session.diagnostics, "from 128 to 2048 bits, not 100");
}

namespace {
struct NoCosineBackend : Backend {
  StringRef getName() const override { return "no-cosine"; }
  SmallVector<HardwareSpec, 0> getHardware() const override {
    HardwareSpec spec("npu", "gpu");
    spec.backend = getName();
    return {spec};
  }
  bool canLower(Operation *op) const override {
    return op->getName().getStringRef() != "math.cos";
  }
  void buildDevicePipeline(OpPassManager &) const override {}
};
} // namespace

static void offloadAsksTheBackend() {
  Session session;
  auto add = [&] {
    return addBackend(&session.context, std::make_unique<NoCosineBackend>());
  };
  expect(succeeded(add()) && failed(add()));
  expectContains(session.diagnostics, "back end 'no-cosine' already exists");

  auto module = session.parse(R"(
    func.func @main(%a: memref<4xf32>) {
      kin.map "math.sin" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
      kin.map "math.cos" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
      return
    })");
  OffloadPassOptions options;
  options.hardware = "npu";
  expect(succeeded(session.run(*module, createOffloadPass(options))));
  module->walk([](MapOp map) {
    expect(map.getHardware().has_value() ==
           (formatCallee(map.getCallee()) == "\"math.sin\""));
  });
}

void test::testHardware() {
  nodeInheritsAndOverrides();
  wrongNodesAreRefused();
  offloadAsksTheBackend();
}
