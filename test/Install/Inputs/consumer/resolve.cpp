//===- resolve.cpp - Uses nothing of Kin but its dispatch -----------------===//

#include "kin/Dialect/Kin.h"
#include "kin/Transforms/Passes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

int main() {
  MLIRContext context;
  context.loadDialect<kin::KinDialect>();
  auto module = parseSourceString<ModuleOp>(R"(
    kin.function @f
    kin.overload @f on cuda () { kin.return }
    func.func @main() {
      kin.dispatch @f() : () -> ()
      return
    })",
                                            &context);
  kin::OffloadPassOptions offload;
  offload.hardware = "sm_90";
  PassManager pm(&context);
  pm.addPass(kin::createOffloadPass(offload));
  pm.addPass(kin::createResolvePass());
  if (!module || failed(pm.run(*module)))
    return 1;
  module->walk([](CallOpInterface call) { llvm::outs() << call << '\n'; });
}
