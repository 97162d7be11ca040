//===- Providers.cpp - Python functions as providers ----------------------===//

#include "Context.h"

#include "kin-c/Dialect.h"
#include "kin-c/Dispatch.h"
#include "mlir-c/BuiltinTypes.h"

#include <nanobind/stl/string.h>

#include <vector>

using namespace kin;
using namespace nb::literals;

namespace {
/// Its context owns it.
struct PythonProvider {
  Context &context;
  std::string name;
  nb::callable provide;
};
} // namespace

static void askProvider(PythonProvider &self, const KinCall &call,
                        KinOffer offer) {
  std::string callee =
      kinAttributeIsAOpName(call.callee)
          ? toString(kinOpNameAttrGetName(call.callee))
          : "@" + toString(mlirFlatSymbolRefAttrGetValue(call.callee));
  nb::list arguments, results;
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(call.type); ++i)
    arguments.append(
        capture(mlirTypePrint, mlirFunctionTypeGetInput(call.type, i)));
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(call.type); ++i)
    results.append(
        capture(mlirTypePrint, mlirFunctionTypeGetResult(call.type, i)));
  nb::object answer =
      self.provide(callee, describeHardware(self.context, call.hardware),
                   arguments, results, toDict(call.attributes, print));
  if (nb::isinstance<nb::str>(answer))
    return kinOfferDecline(offer, toRef(nb::cast<std::string>(answer)));
  auto text = nb::cast<nb::bytes>(answer);
  kinOfferAccept(offer,
                 kinModuleCreateParse(self.context, {text.c_str(), text.size()},
                                      toRef("<" + self.name + ">")));
}

static void provide(const KinCall *call, KinOffer offer, void *provider) {
  nb::gil_scoped_acquire gil = retakeGIL();
  PythonProvider &self = *static_cast<PythonProvider *>(provider);
  bool isAnswered = guard(false, [&] {
    askProvider(self, *call, offer);
    return true;
  });
  if (isAnswered)
    return;
  self.context.remember(nb::python_error().value());
  kinOfferFail(offer, toRef("it raised an exception"));
}

static void addProvider(Context &self, const std::string &name,
                        const std::string &callee, const std::string &hardware,
                        nb::callable callback) {
  std::vector<MlirStringRef> dialects;
  for (const char *dialect :
       {"affine", "arith", "cf", "complex", "func", "index", "linalg", "math",
        "memref", "scf", "ub", "vector"})
    dialects.push_back(toRef(dialect));
  KinProviderCallbacks callbacks = {
      provide,
      [](void *provider) { delete static_cast<PythonProvider *>(provider); }};
  self.begin();
  if (mlirLogicalResultIsFailure(kinContextAddProvider(
          self, toRef(name), toRef(callee), toRef(hardware),
          std::ssize(dialects), dialects.data(), callbacks,
          new PythonProvider{self, name, std::move(callback)})))
    self.raise();
}

void kin::bindProviders(nb::class_<Context> &context) {
  context.def("add_provider", addProvider, "name"_a, "callee"_a, "hardware"_a,
              "provide"_a,
              "Has `provide` compete for calls of \"@f\" or \"math.sin\". It "
              "gets the fields of a `Call`, and returns a module's bytes, or a "
              "string that says why it declines.");
}
