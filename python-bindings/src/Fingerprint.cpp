//===- Fingerprint.cpp - The types of a call's arguments, as words --------===//

#include "Fingerprint.h"

#include "Errors.h"

using namespace kin;

namespace {
/// The low byte of a word that is no address.
enum Tag : uintptr_t {
  Float = 1,
  Integer = 3,
  Bool = 5,
  /// The class follows.
  Number = 7,
  /// The class and the items follow.
  Tuple = 9,
  /// The place follows, if it has one.
  ArrayOf = 11
};
} // namespace

/// Bounds the recursion of all that walks a call's arguments.
static constexpr int kMostNesting = 64;

static uintptr_t toWord(const void *object) {
  return reinterpret_cast<uintptr_t>(object);
}

void Fingerprint::addArray(PyObject *value, const Array &array) {
  uintptr_t flags = array.isReadOnly ? 0 : NPY_ARRAY_WRITEABLE;
  if (PyArray_Check(value))
    flags |= PyArray_FLAGS(reinterpret_cast<PyArrayObject *>(value)) &
             (NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS);
  else
    flags |= (array.isDense(true) ? NPY_ARRAY_C_CONTIGUOUS : 0) |
             (array.isDense(false) ? NPY_ARRAY_F_CONTIGUOUS : 0);
  push(ArrayOf | uintptr_t(array.rank) << 8 | flags << 16 |
       uintptr_t(array.dtype->type_num) << 32);
  // A subclass may be one to refuse, as a masked array is.
  if (!PyArray_CheckExact(value))
    push(toWord(Py_TYPE(value)));
  if (array.place)
    push(toWord(array.place));
}

void Fingerprint::add(PyObject *value, int depth) {
  if (PyFloat_CheckExact(value))
    return push(Float);
  if (PyLong_CheckExact(value)) {
    int overflow = 0;
    PyLong_AsLongLongAndOverflow(value, &overflow);
    return push(Integer | uintptr_t(overflow + 1) << 8);
  }
  if (PyBool_Check(value))
    return push(Bool);
  if (std::optional<Array> array = Array::get(value))
    return addArray(value, *array);
  addOther(value, depth);
}

void Fingerprint::addOther(PyObject *value, int depth) {
  if (PyTuple_Check(value)) {
    if (depth == kMostNesting)
      raiseError("ArgumentError", "tuples nest at most " +
                                      std::to_string(kMostNesting) + " deep");
    push(Tuple | getItems(value).size() << 8);
    push(toWord(Py_TYPE(value)));
    for (PyObject *item : getItems(value))
      add(item, depth + 1);
  } else if (isNumber(value)) {
    push(Number);
    push(toWord(Py_TYPE(value)));
  } else if (value == Py_None || PyType_Check(value) ||
             PyArray_DescrCheck(value) || PyFunction_Check(value) ||
             isDispatcher(value)) {
    push(toWord(value));
  } else {
    hasUnknown = true;
    foundProducer |= isProducer(value);
  }
}
