//===- Callbacks.cpp - Calls from C into compiled code --------------------===//

#include "Errors.h"
#include "Function.h"

using namespace kin;

/// A cfunc's C function calls this, with `function` alive. Compiled code can
/// fail only within a call of the runtime's, and C has no way to be told of it.
extern "C" [[gnu::visibility("default")]] void
kinPythonCallBack(PyObject *function, void **values) {
  const Function &callee = *nb::inst_ptr<Function>(function);
  if (callee.directEntry)
    return callee.directEntry(values);
  kin_error error;
  if (kinFunctionCall(*callee.getCode(), values, &error) == KIN_OK)
    return;
  nb::gil_scoped_acquire gil = retakeGIL();
  guard(0, [&]() -> int { raiseFailedCheck(error); });
  PyErr_WriteUnraisable(function);
}
