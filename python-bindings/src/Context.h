//===- Context.h - A context, its hardware and its providers ----*- C++ -*-===//

#ifndef KIN_PYTHON_CONTEXT_H
#define KIN_PYTHON_CONTEXT_H

#include "Support.h"

#include "kin-c/Diagnostics.h"
#include "kin-c/Hardware.h"
#include "mlir-c/BuiltinAttributes.h"

namespace kin {

/// One thread may use it at a time.
class Context {
public:
  Context();

  operator MlirContext() const { return context; }

  /// Empties the log into tuples of a severity, a message and a place.
  nb::list takeDiagnostics();

  /// Raises what a provider has raised, or else the log's first error as the
  /// class of `kin.errors` called `kind`.
  [[noreturn]] void raise(const char *kind = "CompileError");

  /// Drops the diagnostics and the exception of earlier work.
  void begin();

  /// Runs `work` without the GIL, and raises its error if it fails.
  template <typename Work>
  void run(Work work) {
    begin();
    if (mlirLogicalResultIsFailure(withoutGIL(work)))
      raise();
  }

  /// Keeps a provider's exception, in case the work fails.
  void remember(nb::handle exception);

private:
  Owned<MlirContext, mlirContextDestroy> context;
  Owned<KinDiagnosticLog, kinDiagnosticLogDestroy> log;
  nb::object raised;
};

void bindHardware(nb::class_<Context> &context);
void bindProviders(nb::class_<Context> &context);
void bindModule(nb::module_ &module, nb::class_<Context> &context);

/// The fields of `kin.mlir.hardware.Hardware`.
nb::tuple describeHardware(Context &context, KinHardware node);

/// A dictionary attribute as a dict, with `convert` of each value.
inline nb::dict toDict(MlirAttribute dictionary, auto convert) {
  nb::dict result;
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(dictionary); ++i) {
    MlirNamedAttribute entry = mlirDictionaryAttrGetElement(dictionary, i);
    result[toPython(mlirIdentifierStr(entry.name))] = convert(entry.attribute);
  }
  return result;
}

/// What a function such as `mlirTypePrint` writes.
inline std::string capture(auto write, const auto &...arguments) {
  std::string text;
  write(arguments..., appendTo, &text);
  return text;
}

inline nb::object print(MlirAttribute attribute) {
  return toPython(toRef(capture(mlirAttributePrint, attribute)));
}

} // namespace kin

#endif // KIN_PYTHON_CONTEXT_H
