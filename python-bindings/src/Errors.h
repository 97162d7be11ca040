//===- Errors.h - Raising the exceptions of kin.errors ----------*- C++ -*-===//

#ifndef KIN_PYTHON_ERRORS_H
#define KIN_PYTHON_ERRORS_H

#include "Support.h"

#include "kin-c/Error.h"

namespace kin {

[[noreturn]] inline void raiseException(nb::handle exception) {
  PyErr_Restore(exception.type().inc_ref().ptr(), exception.inc_ref().ptr(),
                PyException_GetTraceback(exception.ptr()));
  throw nb::python_error();
}

/// `kind` is the name of a class in `kin.errors`.
[[noreturn]] inline void raiseError(const char *kind,
                                    const std::string &message) {
  raiseException(importFrom("kin.errors", kind)(toPython(toRef(message))));
}

/// `sources` is None, or the text of files that the error may quote.
[[noreturn]] inline void raiseFailedCheck(const kin_error &error,
                                          nb::handle sources = nb::none()) {
  // A signal's handler has raised, and so ended the call.
  if (PyErr_Occurred())
    throw nb::python_error();
  const kin_location &place = error.location;
  raiseException(importFrom("kin.mlir.failures", "from_check")(
      error.code, toPython(toRef(error.message)),
      nb::make_tuple(toPython(toRef(place.file ? place.file : "")), place.line,
                     place.column),
      error.has_index ? nb::cast(error.index) : nb::none(), sources));
}

} // namespace kin

#endif // KIN_PYTHON_ERRORS_H
