//===- Extension.cpp - The module kin._kin --------------------------------===//

#define KIN_IMPORTS_NUMPY
#include "Support.h"

#include "Errors.h"
#include "kin-c/Hardware.h"
#include "kin-c/Runtime.h"

using namespace kin;
using namespace nb::literals;

static int32_t getNumThreads() {
  // The runtime refuses a bad `KIN_NUM_THREADS` in any call.
  kin_error error;
  if (kin_call([](void *) {}, nullptr, &error) != KIN_OK)
    raiseFailedCheck(error);
  return kin_get_num_threads();
}

static int runSignalHandlers() {
  nb::gil_scoped_acquire gil = retakeGIL();
  return PyErr_CheckSignals();
}

/// Only the main thread runs signal handlers, and only it runs pending calls.
static void watchForSignals() {
  auto watch = [](void *) {
    kin_set_interrupt_handler(runSignalHandlers);
    return 0;
  };
  if (Py_AddPendingCall(watch, nullptr) != 0)
    throw nb::import_error("Python has too many pending calls");
}

NB_MODULE(_kin, module) {
  if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0)
    throw nb::python_error();
  // The package keeps its contexts and compiled code until the process ends.
  nb::set_leak_warnings(false);
  watchForExit();
  watchForSignals();

  module.doc() = "The extension over Kin's C API.";
  bindContext(module);
  bindArrays(module);
  bindDLPack(module);
  bindFunction(module);
  bindDispatcher(module);
  bindUfunc(module);
  bindPrinting(module);
  bindRoutines(module);
  module.def(
      "add_cuda_home",
      [](const nb::bytes &folder) {
        kinAddCUDAHome(mlirStringRefCreate(folder.c_str(), folder.size()));
      },
      "folder"_a, "Looks there for the CUDA toolkit too.");
  module.def("fail_at_exit", failAtExit,
             "Makes the process's exit status 1, if it would have been 0.");
  module.def("set_num_threads", kin_set_num_threads, "count"_a,
             "Sets the size of the pool. Zero restores the default.");
  module.def("get_num_threads", getNumThreads, "The size of the pool.");
}
