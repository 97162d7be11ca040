//===- Scalars.h - Numbers, between Python and compiled code ----*- C++ -*-===//

#ifndef KIN_PYTHON_SCALARS_H
#define KIN_PYTHON_SCALARS_H

#include "Support.h"

namespace kin {

/// A dtype that compiled code can exchange.
struct Scalar {
  /// Integers are taken as signed, unless the type says otherwise. Returns no
  /// kind for a type that NumPy lacks.
  static Scalar fromIR(std::string_view type);
  static Scalar fromDType(PyArray_Descr *dtype) {
    return {dtype->kind, static_cast<int>(PyDataType_ELSIZE(dtype))};
  }

  bool isInteger() const { return kind == 'i' || kind == 'u'; }
  bool operator==(const Scalar &) const = default;
  /// Such as "float32".
  std::string getName() const { return nb::str(getDType()).c_str(); }
  nb::object getDType() const;
  int getTypeNumber() const;

  /// As NumPy's `dtype.kind`.
  char kind = 0;
  int bytes = 0;
};

enum class Conversion { Done, WrongType, OutOfRange };

/// How an integer parameter takes what does not fit it.
enum class IntegerRule {
  Exact,
  /// A value may be in the signed or the unsigned range.
  Signless,
  /// A float is truncated, as for a signature that the user has listed.
  Truncating
};

/// Writes `value` as a `type` to `to`, which has room for 16 bytes.
Conversion storeScalar(PyObject *value, Scalar type, IntegerRule rule,
                       void *to);

/// A Python bool, int, float or complex.
nb::object loadScalar(Scalar type, const void *from);

inline bool isNumber(PyObject *value) {
  return PyLong_Check(value) || PyFloat_Check(value) ||
         PyComplex_Check(value) || PyArray_IsScalar(value, Number) ||
         PyArray_IsScalar(value, Bool);
}

} // namespace kin

#endif // KIN_PYTHON_SCALARS_H
