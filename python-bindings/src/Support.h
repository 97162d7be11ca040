//===- Support.h - What all of the extension shares -------------*- C++ -*-===//

#ifndef KIN_PYTHON_SUPPORT_H
#define KIN_PYTHON_SUPPORT_H

#include <nanobind/nanobind.h>

// Extension.cpp fills NumPy's tables.
#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL kinArrayAPI
#define PY_UFUNC_UNIQUE_SYMBOL kinUfuncAPI
#ifndef KIN_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

#include "Exit.h"
#include "mlir-c/Support.h"

#include <memory>
#include <string>
#include <string_view>

namespace nb = nanobind;

namespace kin {

void bindContext(nb::module_ &module);
void bindArrays(nb::module_ &module);
void bindDispatcher(nb::module_ &module);
void bindDLPack(nb::module_ &module);
void bindFunction(nb::module_ &module);
void bindPrinting(nb::module_ &module);
void bindRoutines(nb::module_ &module);
void bindUfunc(nb::module_ &module);

inline MlirStringRef toRef(std::string_view text) {
  return {text.data(), text.size()};
}

inline std::string toString(MlirStringRef text) {
  return {text.data, text.length};
}

/// Takes a new reference from Python's C API, or throws its error.
inline nb::object take(PyObject *result) {
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

/// Bytes that are not UTF-8 are replaced.
inline nb::object toPython(MlirStringRef text) {
  return take(PyUnicode_DecodeUTF8(text.data, text.length, "replace"));
}

/// An `MlirStringCallback` for a `std::string`.
inline void appendTo(MlirStringRef part, void *text) {
  static_cast<std::string *>(text)->append(part.data, part.length);
}

/// Looks up a name in the package. That imports the extension, so this cannot
/// be done while the extension loads.
inline nb::object importFrom(const char *module, const char *name) {
  return nb::module_::import_(module).attr(name);
}

/// A capsule that owns `value`.
template <typename T>
nb::capsule makeOwner(T *value, const char *name = nullptr) {
  return nb::capsule(
      value, name, [](void *kept) noexcept { delete static_cast<T *>(kept); });
}

/// Runs `work`, which must not throw, without the GIL.
template <typename Work>
auto withoutGIL(Work work) {
  PyThreadState *state = PyEval_SaveThread();
  auto result = [&] {
    NativeWork working;
    return work();
  }();
  PyEval_RestoreThread(state);
  return result;
}

/// Runs `work` for a caller in C. If it throws, sets Python's error and returns
/// `failure`.
template <typename Result, typename Work>
Result guard(Result failure, Work work) {
  try {
    return work();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return failure;
}

/// Owns a handle of the C API.
template <typename Handle, void (*Destroy)(Handle)>
class Owned {
public:
  explicit Owned(Handle handle) : handle(handle) {}
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
  ~Owned() { reset(); }

  operator Handle() const { return handle; }
  bool isNull() const { return !handle.ptr; }

  void reset() {
    if (handle.ptr)
      Destroy(handle);
    handle = {};
  }

private:
  Handle handle;
};

} // namespace kin

#endif // KIN_PYTHON_SUPPORT_H
