//===- Context.cpp - A context and its diagnostics ------------------------===//

#include "Context.h"

#include "Errors.h"
#include "kin-c/Dialect.h"

#include <nanobind/stl/string.h>

using namespace kin;
using namespace nb::literals;

// Without MLIR's threads, one provider runs at a time, and the process can
// fork.
Context::Context()
    : context(kinContextCreate(/*threadingEnabled=*/false)),
      log(kinDiagnosticLogCreate(context)) {}

/// By `MlirDiagnosticSeverity`.
static constexpr const char *kSeverities[] = {"error", "warning", "note",
                                              "remark"};

nb::list Context::takeDiagnostics() {
  nb::list diagnostics;
  for (intptr_t i = 0; i < kinDiagnosticLogGetSize(log); ++i) {
    const KinDiagnostic &entry = *kinDiagnosticLogGet(log, i);
    diagnostics.append(
        nb::make_tuple(kSeverities[entry.severity], toPython(entry.message),
                       toPython(entry.file), entry.line, entry.column));
  }
  kinDiagnosticLogClear(log);
  return diagnostics;
}

void Context::raise(const char *kind) {
  nb::list diagnostics = takeDiagnostics();
  if (nb::object exception = std::move(raised))
    raiseException(exception);
  raiseException(
      importFrom("kin.mlir.failures", "from_diagnostics")(kind, diagnostics));
}

void Context::begin() {
  kinDiagnosticLogClear(log);
  raised.reset();
}

void Context::remember(nb::handle exception) {
  if (!raised)
    raised = nb::borrow(exception);
}

static nb::object convert(MlirAttribute value) {
  if (mlirAttributeIsAInteger(value))
    return nb::int_(mlirIntegerAttrGetValueInt(value));
  if (mlirAttributeIsAString(value))
    return toPython(mlirStringAttrGetValue(value));
  if (mlirAttributeIsADictionary(value))
    return toDict(value, convert);
  if (!mlirAttributeIsADenseI64Array(value))
    return print(value);
  nb::list numbers;
  for (intptr_t i = 0; i < mlirDenseArrayGetNumElements(value); ++i)
    numbers.append(mlirDenseI64ArrayGetElement(value, i));
  return nb::tuple(numbers);
}

static MlirType parseType(Context &self, const std::string &text) {
  self.begin();
  MlirType type = mlirTypeParseGet(self, toRef(text));
  if (mlirTypeIsNull(type))
    self.raise();
  return type;
}

static std::string normalizeType(Context &self, const std::string &text) {
  return capture(mlirTypePrint, parseType(self, text));
}

static nb::object query(Context &self, const std::string &descriptor,
                        const std::string &key, const std::string &hardware) {
  MlirType type = parseType(self, descriptor);
  if (!kinTypeIsADescriptor(type))
    raiseError("ArgumentError", descriptor + " is not a descriptor");
  MlirAttribute value =
      kinDescriptorTypeQuery(type, toRef(key), toRef(hardware));
  if (mlirAttributeIsNull(value))
    self.raise();
  return convert(value);
}

void kin::bindContext(nb::module_ &module) {
  nb::class_<Context> context(
      module, "Context",
      "An MLIR context with all of Kin. One thread may use it at a time.");
  context.def(nb::init<>())
      .def("normalize_type", normalizeType, "text"_a,
           "Checks a type, and spells it as it prints.")
      .def("query", query, "descriptor"_a, "key"_a, "hardware"_a = "",
           "A field or a property of a descriptor type. A type is MLIR text.")
      .def("take_remarks", &Context::takeDiagnostics,
           "The diagnostics of the last work, which has succeeded.");
  bindHardware(context);
  bindProviders(context);
  bindModule(module, context);
}
