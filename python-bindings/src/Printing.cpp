//===- Printing.cpp - Python's print, for compiled code -------------------===//

#include "Exchange.h"

using namespace kin;
using namespace nb::literals;

namespace {
struct Format {
  Form form;
  /// Takes the items of the tuple that a record holds.
  nb::object write;
};
} // namespace

/// The GIL guards it. Its objects must not be released after Python has gone.
static auto &formats = *new std::unordered_map<int64_t, Format>();

/// Returns the bytes that the record takes.
static size_t print(int64_t key, const char *record) {
  const Format &format = formats.at(key);
  take(PyObject_Call(format.write.ptr(),
                     receiveValue(format.form, record).ptr(), nullptr));
  return format.form.bytes;
}

extern "C" {
#pragma GCC visibility push(default)

// Each returns whether it succeeded. If not, Python's error is set.

bool kinPythonPrint(int64_t key, const char *record) {
  nb::gil_scoped_acquire gil = retakeGIL();
  return guard(false, [&] {
    print(key, record);
    return true;
  });
}

/// A kernel's log has a key and a record for each line, and then a zero.
bool kinPythonPrintLog(const char *log, int64_t isCut) {
  nb::gil_scoped_acquire gil = retakeGIL();
  return guard(false, [&] {
    while (int64_t key = *reinterpret_cast<const int64_t *>(log))
      log += sizeof key + print(key, log + sizeof key);
    return isCut == 0 ||
           PyErr_WarnEx(PyExc_RuntimeWarning,
                        "a launch has printed more than its log holds, so its "
                        "later lines are lost",
                        1) == 0;
  });
}

#pragma GCC visibility pop
}

void kin::bindPrinting(nb::module_ &module) {
  module.def(
      "add_format",
      [](int64_t key, nb::handle form, nb::object write) {
        formats.try_emplace(key, Form(form), std::move(write));
      },
      "key"_a, "form"_a, "write"_a,
      "Has compiled code's records with this key printed by `write`.");
}
