//===- Launches.cpp - Waiting for queued launches -------------------------===//

#include "Launches.h"

#include "Support.h"

using namespace kin;
using namespace nb::literals;

/// The GIL guards it. It is never released.
static PyObject *waitInPython;

void kin::waitForLaunches() {
  if (waitInPython)
    take(PyObject_CallNoArgs(waitInPython));
}

void kin::bindLaunches(nb::module_ &module) {
  module.def(
      "expect_launches",
      [](nb::callable wait) { waitInPython = wait.release().ptr(); }, "wait"_a,
      "Has compiled code call `wait` before it uses any array.");
  module.def("fail_at_exit", failAtExit,
             "Makes the process's exit status 1, if it would have been 0.");
}
