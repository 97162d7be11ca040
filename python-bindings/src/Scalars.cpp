//===- Scalars.cpp - Numbers, between Python and compiled code ------------===//

#include "Scalars.h"

#include <bit>
#include <complex>
#include <cstring>

using namespace kin;

static_assert(std::endian::native == std::endian::little,
              "a narrow integer is the start of a wide one");

namespace {
struct ScalarType {
  std::string_view type;
  Scalar scalar;
  int typeNumber;
};
} // namespace

static constexpr ScalarType kScalarTypes[] = {
    {"f64", {'f', 8}, NPY_FLOAT64},
    {"f32", {'f', 4}, NPY_FLOAT32},
    {"f16", {'f', 2}, NPY_FLOAT16},
    {"i64", {'i', 8}, NPY_INT64},
    {"index", {'i', 8}, NPY_INT64},
    {"i32", {'i', 4}, NPY_INT32},
    {"i16", {'i', 2}, NPY_INT16},
    {"i8", {'i', 1}, NPY_INT8},
    {"i1", {'b', 1}, NPY_BOOL},
    {"ui64", {'u', 8}, NPY_UINT64},
    {"ui32", {'u', 4}, NPY_UINT32},
    {"ui16", {'u', 2}, NPY_UINT16},
    {"ui8", {'u', 1}, NPY_UINT8},
    {"complex<f64>", {'c', 16}, NPY_COMPLEX128},
    {"complex<f32>", {'c', 8}, NPY_COMPLEX64}};

Scalar Scalar::fromIR(std::string_view type) {
  if (type.starts_with("si"))
    type.remove_prefix(1);
  for (const ScalarType &known : kScalarTypes)
    if (known.type == type)
      return known.scalar;
  return {};
}

int Scalar::getTypeNumber() const {
  for (const ScalarType &known : kScalarTypes)
    if (known.scalar == *this)
      return known.typeNumber;
  return NPY_NOTYPE;
}

nb::object Scalar::getDType() const {
  return take(
      reinterpret_cast<PyObject *>(PyArray_DescrFromType(getTypeNumber())));
}

template <typename T>
static Conversion store(T value, void *to) {
  std::memcpy(to, &value, sizeof value);
  return Conversion::Done;
}

template <typename T>
static T load(const void *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// Clears the error of a conversion of Python's that has just failed.
static Conversion classifyPythonError() {
  bool isRange = PyErr_ExceptionMatches(PyExc_OverflowError) ||
                 PyErr_ExceptionMatches(PyExc_ValueError);
  PyErr_Clear();
  return isRange ? Conversion::OutOfRange : Conversion::WrongType;
}

static bool isComplex(PyObject *value) {
  return PyComplex_Check(value) || PyArray_IsScalar(value, ComplexFloating);
}

static Conversion storeInteger(PyObject *value, Scalar type, IntegerRule rule,
                               void *to) {
  if (!PyLong_Check(value)) {
    if (isComplex(value) ||
        (rule != IntegerRule::Truncating &&
         (PyFloat_Check(value) || PyArray_IsScalar(value, Floating))))
      return Conversion::WrongType;
    nb::object integer = nb::steal(PyNumber_Long(value));
    return integer ? storeInteger(integer.ptr(), type, rule, to)
                   : classifyPythonError();
  }
  int overflow = 0, bits = 8 * type.bytes;
  int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
  bool takesUnsigned = type.kind == 'u' || rule == IntegerRule::Signless;
  if (overflow > 0 && takesUnsigned && bits == 64) {
    uint64_t large = PyLong_AsUnsignedLongLong(value);
    return PyErr_Occurred() ? classifyPythonError() : store(large, to);
  }
  int64_t top = number >> (bits - 1);
  bool fits = top == 0 || (top == -1 && type.kind == 'i') ||
              (top == 1 && takesUnsigned);
  return fits && !overflow ? store(number, to) : Conversion::OutOfRange;
}

static Conversion storeFloat(PyObject *value, int bytes, void *to) {
  bool isExact = PyFloat_CheckExact(value);
  if (!isExact && isComplex(value))
    return Conversion::WrongType;
  double number = isExact ? PyFloat_AS_DOUBLE(value) : PyFloat_AsDouble(value);
  if (number == -1 && PyErr_Occurred())
    return classifyPythonError();
  if (bytes == 8)
    return store(number, to);
  if (bytes == 4)
    return store(static_cast<float>(number), to);
  return PyFloat_Pack2(number, static_cast<char *>(to), /*le=*/1) == 0
             ? Conversion::Done
             : classifyPythonError();
}

static Conversion storeComplex(PyObject *value, int bytes, void *to) {
  Py_complex parts = PyComplex_AsCComplex(value);
  if (parts.real == -1 && PyErr_Occurred())
    return classifyPythonError();
  std::complex<double> number(parts.real, parts.imag);
  return bytes == 16 ? store(number, to)
                     : store(std::complex<float>(number), to);
}

static Conversion storeBool(PyObject *value, IntegerRule rule, void *to) {
  if (rule == IntegerRule::Truncating)
    return store(PyObject_IsTrue(value) == 1, to);
  uint64_t number = 0;
  Conversion result = storeInteger(value, {'u', 1}, rule, &number);
  if (result != Conversion::Done)
    return result;
  return number > 1 ? Conversion::OutOfRange : store(number, to);
}

Conversion kin::storeScalar(PyObject *value, Scalar type, IntegerRule rule,
                            void *to) {
  if (!PyFloat_CheckExact(value) && !isNumber(value)) {
    if (!PyArray_IsZeroDim(value))
      return Conversion::WrongType;
    auto *array = reinterpret_cast<PyArrayObject *>(value);
    nb::object element = take(PyArray_ToScalar(PyArray_DATA(array), array));
    return isNumber(element.ptr()) ? storeScalar(element.ptr(), type, rule, to)
                                   : Conversion::WrongType;
  }
  switch (type.kind) {
  case 'f':
    return storeFloat(value, type.bytes, to);
  case 'c':
    return storeComplex(value, type.bytes, to);
  case 'b':
    return storeBool(value, rule, to);
  default:
    return storeInteger(value, type, rule, to);
  }
}

static double loadFloat(int bytes, const void *from) {
  if (bytes == 8)
    return load<double>(from);
  return bytes == 4 ? load<float>(from)
                    : PyFloat_Unpack2(static_cast<const char *>(from), 1);
}

nb::object kin::loadScalar(Scalar type, const void *from) {
  int spare = 64 - (8 * type.bytes), half = type.bytes / 2;
  switch (type.kind) {
  case 'f':
    return take(PyFloat_FromDouble(loadFloat(type.bytes, from)));
  case 'c':
    return take(PyComplex_FromDoubles(
        loadFloat(half, from),
        loadFloat(half, static_cast<const char *>(from) + half)));
  case 'b':
    return nb::bool_((load<uint8_t>(from) & 1) != 0);
  case 'u':
    return take(
        PyLong_FromUnsignedLongLong(load<uint64_t>(from) << spare >> spare));
  default:
    return take(PyLong_FromLongLong(load<int64_t>(from) << spare >> spare));
  }
}
