//===- DLPack.cpp - Exchanging a device's arrays --------------------------===//

#include "Arrays.h"
#include "Errors.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

using namespace kin;
using namespace nb::literals;
using TypeCode = nb::dlpack::dtype_code;

static constexpr std::pair<char, TypeCode> kKinds[] = {{'i', TypeCode::Int},
                                                       {'u', TypeCode::UInt},
                                                       {'f', TypeCode::Float},
                                                       {'c', TypeCode::Complex},
                                                       {'b', TypeCode::Bool}};

template <typename... Traits>
static nb::object exportAs(const Array &array, nb::handle owner, int deviceType,
                           int ordinal) {
  Scalar scalar = Scalar::fromDType(array.dtype);
  nb::dlpack::dtype dtype = {0, static_cast<uint8_t>(8 * scalar.bytes), 1};
  for (auto [kind, code] : kKinds)
    if (kind == scalar.kind)
      dtype.code = static_cast<uint8_t>(code);
  std::vector<size_t> shape(array.shape, array.shape + array.rank);
  std::vector<int64_t> strides(array.strides, array.strides + array.rank);
  for (int64_t &stride : strides)
    stride /= scalar.bytes;
  return nb::cast(nb::ndarray<nb::array_api, Traits...>(
      array.data, shape.size(), shape.data(), owner, strides.data(), dtype,
      deviceType, ordinal));
}

static nb::object exportView(nb::pointer_and_handle<DeviceView> view,
                             int deviceType, int ordinal) {
  Array array = *Array::get(view.h.ptr());
  return array.isReadOnly ? exportAs<nb::ro>(array, view.h, deviceType, ordinal)
                          : exportAs<>(array, view.h, deviceType, ordinal);
}

static Scalar toScalar(nb::dlpack::dtype dtype) {
  for (auto [kind, code] : kKinds)
    if (Scalar scalar = {kind, dtype.bits / 8};
        dtype.code == static_cast<uint8_t>(code) && dtype.lanes == 1 &&
        scalar.getTypeNumber() != NPY_NOTYPE)
      return scalar;
  raiseError("ArgumentError", "the array has a dtype that NumPy lacks");
}

static nb::tuple importView(nb::handle capsule) {
  using Tensor = nb::ndarray<nb::ro>;
  nb::ndarray<> writable;
  Tensor tensor;
  if (nb::try_cast(capsule, writable, /*convert=*/false))
    tensor = Tensor(writable);
  else if (!nb::try_cast(capsule, tensor, /*convert=*/false))
    raiseError("ArgumentError", "the array's __dlpack__ gave no unused tensor");
  Scalar scalar = toScalar(tensor.dtype());
  std::vector<int64_t> shape, strides;
  for (size_t d = 0; d < tensor.ndim(); ++d) {
    shape.push_back(tensor.shape(d));
    strides.push_back(tensor.stride(d) * scalar.bytes);
  }
  return nb::make_tuple(reinterpret_cast<uintptr_t>(tensor.data()),
                        scalar.getName().c_str(), shape, strides,
                        makeOwner(new Tensor(tensor)), !writable.is_valid());
}

void kin::bindDLPack(nb::module_ &module) {
  module.def("to_dlpack", exportView, "view"_a, "device_type"_a, "ordinal"_a,
             "An object whose `__dlpack__` shares the view's memory.");
  module.def("from_dlpack", importView, "capsule"_a,
             "Its tensor's address, dtype, shape and strides, "
             "what keeps it alive, and whether it is read-only.");
}
