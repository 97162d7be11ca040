//===- toy.cpp - A small compiler that embeds Kin -------------------------===//
//
// Usage: toy FILE HARDWARE INPUT... offloads toy.relu to HARDWARE, runs @main
// with each matmul in BLAS, and prints the result.
//
//===----------------------------------------------------------------------===//

#include "kin/Backend/Backend.h"
#include "kin/Dispatch/Provider.h"
#include "kin/Execution/DiagnosticPrinter.h"
#include "kin/Execution/Run.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "kin/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/SourceMgr.h"

#ifndef TOY_BLAS
#define TOY_BLAS "/usr/lib/x86_64-linux-gnu/libblas.so"
#endif

using namespace mlir;

namespace {
/// An op with no lowering of its own: overloads give it its meaning.
struct ReluOp : Op<ReluOp, OpTrait::ZeroRegions, OpTrait::OneOperand,
                   OpTrait::OneResult> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ReluOp)
  using Op::Op;
  static StringRef getOperationName() { return "toy.relu"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    addOperations<ReluOp>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

/// The NPU is simulated: its functions are handed to the host's compiler.
struct SimulatePass : PassWrapper<SimulatePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimulatePass)
  void runOnOperation() override {
    StringRef mark = kin::KinDialect::kHardwareAttrName;
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function->getAttr(mark) ==
          kin::HardwareAttr::get(&getContext(), "npu"))
        function->setAttr(mark, getOperation()->getAttr(mark));
  }
};

struct NPUBackend : kin::Backend {
  StringRef getName() const override { return "simulator"; }
  SmallVector<kin::HardwareSpec, 0> getHardware() const override {
    kin::HardwareSpec npu("npu", "gpu");
    npu.backend = getName();
    npu.capabilities = {{kin::Capability::F64, false}};
    return {npu};
  }
  bool canLower(Operation *op) const override {
    return llvm::is_contained({"arith", "func", "linalg", "math"},
                              op->getName().getDialectNamespace());
  }
  void buildDevicePipeline(OpPassManager &pm) const override {
    pm.addPass(std::make_unique<SimulatePass>());
  }
};

/// Serves a matmul on dense buffers. Kin asks for one on tensors that way too.
struct BLASProvider : kin::Provider {
  BLASProvider() : Provider("blas", "linalg.matmul", "cpu") {}
  kin::Offer provide(const kin::Call &call) const override {
    if (call.type.getNumResults() > 0 || !call.attributes.empty())
      return kin::Offer::decline("it needs a plain matmul on buffers");
    return kin::Offer::accept(
        parseSourceString<ModuleOp>(kOverload, call.type.getContext()));
  }

  static constexpr StringLiteral kOverload = R"(
    !m = memref<?x?xf32>
    func.func private @cblas_sgemm(i32, i32, i32, i32, i32, i32, f32, !m, i32, !m, i32, f32, !m, i32)
        attributes {kin.link = [")" TOY_BLAS R"("]}
    func.func private @size(%a: !m, %dim: index) -> i32 {
      %size = memref.dim %a, %dim : !m
      %int = arith.index_cast %size : index to i32
      return %int : i32
    }
    kin.intrinsic "linalg.matmul" on cpu (%a: !m, %b: !m, %c: !m) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %by_rows = arith.constant 101 : i32
      %as_is = arith.constant 111 : i32
      %one = arith.constant 1.0 : f32
      %m = func.call @size(%a, %c0) : (!m, index) -> i32
      %k = func.call @size(%a, %c1) : (!m, index) -> i32
      %n = func.call @size(%b, %c1) : (!m, index) -> i32
      func.call @cblas_sgemm(%by_rows, %as_is, %as_is, %m, %n, %k, %one, %a, %k, %b, %n, %one, %c, %n)
          : (i32, i32, i32, i32, i32, i32, f32, !m, i32, !m, i32, f32, !m, i32) -> ()
      kin.return
    })";
};
} // namespace

int main(int argc, char **argv) {
  if (argc < 3) {
    llvm::errs() << "usage: toy FILE HARDWARE INPUT...\n";
    return 1;
  }
  DialectRegistry registry;
  registry.insert<ToyDialect>();
  registerAllDialects(registry);
  registerAllExtensions(registry);
  kin::registerKin(registry);
  registry.addExtension(+[](MLIRContext *context, kin::KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)kin::addBackend(context, std::make_unique<NPUBackend>());
    (void)kin::addProvider(context, std::make_unique<BLASProvider>());
  });
  MLIRContext context(registry);
  llvm::SourceMgr sources;
  kin::DiagnosticPrinter printer("toy", sources, &context);
  OwningOpRef<ModuleOp> module = kin::loadModule(argv[1], sources, &context);

  // The provider's matmul is on buffers, and serves the one on tensors too.
  PassManager pm(&context);
  pm.addPass(
      kin::createOffloadPass({.hardware = argv[2], .ops = {"toy.relu"}}));
  pm.addPass(kin::createResolvePass({.explain = true}));
  if (!module || failed(pm.run(*module)))
    return 1;

  kin::RunOptions options;
  options.inputs.assign(argv + 3, argv + argc);
  PassManager lowering(&context);
  TimingScope untimed;
  return failed(kin::runModule(*module, options, lowering, untimed));
}
