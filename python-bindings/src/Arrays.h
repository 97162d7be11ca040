//===- Arrays.h - Arrays on the host and on devices -------------*- C++ -*-===//

#ifndef KIN_PYTHON_ARRAYS_H
#define KIN_PYTHON_ARRAYS_H

#include "Scalars.h"

#include <bit>
#include <optional>
#include <vector>

namespace kin {

/// Strided elements in the memory of a device. The package's `DeviceArray`
/// derives from it.
struct DeviceView {
  uintptr_t address;
  nb::object dtype;
  std::vector<npy_intp> shape;
  /// In bytes.
  std::vector<npy_intp> strides;
  /// From `internPlace`.
  nb::object place;
  nb::object device;
  nb::object owner;
  bool isReadOnly;
};

/// Null unless `value` is one.
DeviceView *getDeviceView(PyObject *value);

/// A place is a driver, or a node that shares the host's memory, and an
/// ordinal, as in "cuda:1". Equal places give one object, and "" gives null.
nb::object internPlace(const std::string &place);

/// What a NumPy array and a `DeviceView` have in common. It owns nothing.
struct Array {
  static std::optional<Array> get(PyObject *value) {
    if (PyArray_Check(value)) {
      auto *host = reinterpret_cast<PyArrayObject *>(value);
      return Array{PyArray_BYTES(host),       PyArray_DESCR(host),
                   PyArray_NDIM(host),        PyArray_DIMS(host),
                   PyArray_STRIDES(host),     nullptr,
                   !PyArray_ISWRITEABLE(host)};
    }
    if (DeviceView *view = getDeviceView(value))
      return Array{std::bit_cast<char *>(view->address),
                   reinterpret_cast<PyArray_Descr *>(view->dtype.ptr()),
                   static_cast<int>(view->shape.size()),
                   view->shape.data(),
                   view->strides.data(),
                   view->place.ptr(),
                   view->isReadOnly};
    return std::nullopt;
  }

  /// Whether its elements are adjacent, in row-major order or its reverse.
  bool isDense(bool isRowMajor) const;

  char *data;
  PyArray_Descr *dtype;
  int rank;
  const npy_intp *shape;
  const npy_intp *strides;
  PyObject *place;
  bool isReadOnly;
};

/// A view of `data`, which `owner` keeps; or a new array, if that is null.
nb::object makeHostArray(nb::object dtype, int rank, const int64_t *sizes,
                         const int64_t *strides, void *data, nb::object owner,
                         bool isReadOnly);

/// Whether `array` has these elements, in this shape. Strides are in bytes.
bool isSameView(const Array &array, Scalar element, int rank, const void *data,
                const int64_t *sizes, const int64_t *strides);

/// Whether `value`, which is no `Array`, offers one through DLPack or an array
/// interface.
inline bool isProducer(PyObject *value) {
  return !PyType_Check(value) && !PyArray_IsScalar(value, Generic) &&
         (nb::hasattr(value, "__dlpack__") ||
          nb::hasattr(value, "__cuda_array_interface__") ||
          nb::hasattr(value, "__array_interface__"));
}

} // namespace kin

#endif // KIN_PYTHON_ARRAYS_H
