//===- Providers.cpp - Python functions as providers ----------------------===//

#include "Context.h"

#include "kin-c/Dialect.h"
#include "kin-c/Dispatch.h"
#include "mlir-c/BuiltinTypes.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace kin;
using namespace nb::literals;

namespace {
struct Call {
  std::string callee;
  nb::object hardware;
  std::vector<std::string> arguments, results;
  nb::dict attributes;
};

struct Declined {
  std::string reason;
};

/// Its context owns it.
struct Provider {
  Context &context;
  std::string name;
  nb::callable provide;
};
} // namespace

static Call describeCall(Context &context, const KinCall &call) {
  Call copy;
  copy.callee =
      kinAttributeIsAOpName(call.callee)
          ? toString(kinOpNameAttrGetName(call.callee))
          : "@" + toString(mlirFlatSymbolRefAttrGetValue(call.callee));
  copy.hardware = describeHardware(context, call.hardware);
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(call.type); ++i)
    copy.arguments.push_back(print(mlirFunctionTypeGetInput(call.type, i)));
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(call.type); ++i)
    copy.results.push_back(print(mlirFunctionTypeGetResult(call.type, i)));
  copy.attributes = toDict(call.attributes, [](MlirAttribute value) {
    return toPython(toRef(print(value)));
  });
  return copy;
}

static void askProvider(Provider &self, const KinCall &call, KinOffer offer) {
  nb::object answer = self.provide(describeCall(self.context, call));
  if (answer.is_none())
    return kinOfferDecline(offer, toRef("it returned None"));
  if (nb::isinstance<Declined>(answer))
    return kinOfferDecline(offer, toRef(nb::cast<Declined &>(answer).reason));
  nb::bytes text(take(PyUnicode_AsUTF8String(nb::str(answer).ptr())));
  kinOfferAccept(offer,
                 kinModuleCreateParse(self.context, {text.c_str(), text.size()},
                                      toRef("<" + self.name + ">")));
}

static void provide(const KinCall *call, KinOffer offer, void *provider) {
  nb::gil_scoped_acquire gil = retakeGIL();
  Provider &self = *static_cast<Provider *>(provider);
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
  KinProviderCallbacks callbacks = {provide, [](void *provider) {
                                      delete static_cast<Provider *>(provider);
                                    }};
  self.begin();
  if (mlirLogicalResultIsFailure(kinContextAddProvider(
          self, toRef(name), toRef(callee), toRef(hardware),
          std::ssize(dialects), dialects.data(), callbacks,
          new Provider{self, name, std::move(callback)})))
    self.raise();
}

void kin::bindProviders(nb::module_ &module, nb::class_<Context> &context) {
  nb::class_<Call>(
      module, "Call",
      "What a provider is asked about. Types and attributes are MLIR text.")
      .def_ro("callee", &Call::callee)
      .def_ro("hardware", &Call::hardware)
      .def_ro("arguments", &Call::arguments)
      .def_ro("results", &Call::results)
      .def_ro("attributes", &Call::attributes);
  nb::class_<Declined>(
      module, "Declined",
      "A provider's answer that leaves a call to the other candidates.")
      .def(nb::init<std::string>(), "reason"_a)
      .def_ro("reason", &Declined::reason);
  context.def("add_provider", addProvider, "name"_a, "callee"_a, "hardware"_a,
              "provide"_a,
              "Has `provide` compete for calls of \"@f\" or \"math.sin\". It "
              "returns a module with one overload, or declines.");
}
