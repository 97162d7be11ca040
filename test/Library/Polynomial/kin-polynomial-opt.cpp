//===- kin-polynomial-opt.cpp - Kin with a second library -----------------===//

#include "Polynomial.h"

#include "kin/Dialect/Library.h"
#include "kin/Registration/Registration.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

/// Makes a descriptor of `request`'s library and fields, and gives its answer
/// to each of the keys, after the descriptor itself.
static llvm::Expected<Attribute> ask(DictionaryAttr request) {
  llvm::Expected<kin::DescriptorType> descriptor =
      kin::getDescriptor(request.getAs<StringAttr>("library"),
                         request.getAs<DictionaryAttr>("fields"));
  if (!descriptor)
    return descriptor.takeError();
  SmallVector<Attribute> answers = {TypeAttr::get(*descriptor)};
  for (auto key : request.getAs<ArrayAttr>("keys").getAsRange<StringAttr>())
    if (llvm::Error error = kin::queryDescriptor(*descriptor, key, nullptr)
                                .moveInto(answers.emplace_back()))
      return error;
  return ArrayAttr::get(request.getContext(), answers);
}

namespace {
/// Prints a line for each of the module's `test.requests`.
struct AskPass : PassWrapper<AskPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AskPass)

  StringRef getArgument() const override { return "ask-descriptors"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<kin::KinDialect>();
  }

  void runOnOperation() override {
    auto requests =
        cast<ArrayAttr>(getOperation()->removeAttr("test.requests"));
    for (auto request : requests.getAsRange<DictionaryAttr>()) {
      if (llvm::Expected<Attribute> answers = ask(request))
        llvm::outs() << *answers << '\n';
      else
        llvm::outs() << llvm::toString(answers.takeError()) << '\n';
    }
  }
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  kin::registerKin(registry);
  kin::registerPolynomialLibrary(registry);
  kin::registerKinPasses();
  PassRegistration<AskPass>();
  return asMainReturnCode(
      MlirOptMain(argc, argv, "Kin with a library of polynomials\n", registry));
}
