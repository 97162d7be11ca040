//===- Arrays.cpp - Arrays on the host and on devices ---------------------===//

#include "Arrays.h"

#include "Errors.h"
#include "kin-c/Memory.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

using namespace kin;
using namespace nb::literals;

DeviceView *kin::getDeviceView(PyObject *value) {
  static auto *type =
      reinterpret_cast<PyTypeObject *>(nb::type<DeviceView>().ptr());
  return PyObject_TypeCheck(value, type) && nb::inst_ready(value)
             ? nb::inst_ptr<DeviceView>(value)
             : nullptr;
}

nb::object kin::internPlace(const std::string &place) {
  return place.empty() ? nb::object()
                       : take(PyUnicode_InternFromString(place.c_str()));
}

bool Array::isDense(bool isRowMajor) const {
  if (std::count(shape, shape + rank, 0) > 0)
    return true;
  npy_intp stride = PyDataType_ELSIZE(dtype);
  for (int i = 0; i < rank; ++i) {
    int d = isRowMajor ? rank - 1 - i : i;
    if (shape[d] != 1 && strides[d] != stride)
      return false;
    stride *= shape[d];
  }
  return true;
}

nb::object kin::makeHostArray(nb::object dtype, int rank, const int64_t *sizes,
                              const int64_t *strides, void *data,
                              nb::object owner, bool isReadOnly) {
  nb::object array = take(PyArray_NewFromDescr(
      &PyArray_Type, reinterpret_cast<PyArray_Descr *>(dtype.release().ptr()),
      rank, sizes, data ? strides : nullptr, data,
      data && !isReadOnly ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  if (data &&
      PyArray_SetBaseObject(reinterpret_cast<PyArrayObject *>(array.ptr()),
                            owner.release().ptr()) < 0)
    throw nb::python_error();
  return array;
}

bool kin::isSameView(const Array &array, Scalar element, int rank,
                     const void *data, const int64_t *sizes,
                     const int64_t *strides) {
  if (array.rank != rank || Scalar::fromDType(array.dtype) != element ||
      !std::equal(sizes, sizes + array.rank, array.shape))
    return false;
  if (std::count(sizes, sizes + array.rank, 0) > 0)
    return true;
  for (int d = 0; d < array.rank; ++d)
    if (sizes[d] > 1 && strides[d] != array.strides[d])
      return false;
  return array.data == data;
}

namespace {
/// A block of a device's memory.
struct Block {
  Block(std::string driver, int64_t ordinal, int64_t bytes)
      : driver(std::move(driver)), ordinal(ordinal) {
    kin_error error;
    if (withoutGIL([&] {
          return kinDeviceAllocate(getPlace(), bytes, &address, &error);
        }))
      raiseFailedCheck(error);
  }
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;

  // A device that fails here will say so to the next call that uses it.
  ~Block() {
    if (!isExitingDuringWork())
      kinDeviceFree(getPlace(), address, nullptr);
  }

  KinPlace getPlace() const { return {driver.c_str(), ordinal}; }

  std::string driver;
  int64_t ordinal;
  void *address = nullptr;
};

/// The source or the destination of a copy, as the runtime takes it.
struct CopyOperand {
  explicit CopyOperand(const Array &array) : first(array.data) {
    if (array.place) {
      std::string place = nb::str(array.place).c_str();
      driver = place.substr(0, place.rfind(':'));
      ordinal = std::stoll(place.substr(driver.size() + 1));
    }
    for (int d = 0; d < array.rank; ++d)
      strides.push_back(array.strides[d] / PyDataType_ELSIZE(array.dtype));
  }

  KinView getView() const {
    return {{driver.empty() ? nullptr : driver.c_str(), ordinal},
            first,
            strides.data()};
  }

  std::string driver;
  int64_t ordinal = 0;
  void *first;
  std::vector<int64_t> strides;
};
} // namespace

static void copy(nb::handle to, nb::handle source) {
  std::optional<Array> target = Array::get(to.ptr());
  std::optional<Array> origin = Array::get(source.ptr());
  if (!target || !origin || !PyArray_EquivTypes(target->dtype, origin->dtype) ||
      !std::equal(target->shape, target->shape + target->rank, origin->shape,
                  origin->shape + origin->rank))
    raiseError("ArgumentError", "a copy needs arrays of one shape and dtype");
  CopyOperand written(*target), read(*origin);
  kin_error error;
  if (withoutGIL([&] {
        return kinDeviceCopy(written.getView(), read.getView(), target->rank,
                             target->shape, PyDataType_ELSIZE(target->dtype),
                             &error);
      }))
    raiseFailedCheck(error);
}

static void initView(DeviceView *self, nb::object device, uintptr_t address,
                     nb::object dtype, std::vector<npy_intp> shape,
                     std::vector<npy_intp> strides, nb::object owner,
                     bool isReadOnly) {
  if (!PyArray_DescrCheck(dtype.ptr()) || shape.size() != strides.size())
    raiseError("ArgumentError",
               "a view needs a dtype, and a stride for each size");
  new (self)
      DeviceView{address,
                 std::move(dtype),
                 std::move(shape),
                 std::move(strides),
                 internPlace(nb::cast<std::string>(device.attr("place"))),
                 std::move(device),
                 std::move(owner),
                 isReadOnly};
}

void kin::bindArrays(nb::module_ &module) {
  nb::class_<DeviceView>(module, "DeviceView",
                         "Strided elements in the memory of a device.")
      .def("__init__", initView, "device"_a, "address"_a, "dtype"_a, "shape"_a,
           "strides"_a, "owner"_a, "readonly"_a = false)
      .def_ro("device", &DeviceView::device)
      .def_ro("dtype", &DeviceView::dtype)
      .def_prop_ro(
          "shape",
          [](DeviceView &self) { return nb::tuple(nb::cast(self.shape)); })
      .def_prop_ro(
          "strides",
          [](DeviceView &self) { return nb::tuple(nb::cast(self.strides)); },
          "In bytes, as NumPy's are.")
      .def_ro("readonly", &DeviceView::isReadOnly)
      .def_ro("_address", &DeviceView::address)
      .def_ro("_owner", &DeviceView::owner)
      .def(
          "_is_dense",
          [](nb::pointer_and_handle<DeviceView> self, bool isRowMajor) {
            return Array::get(self.h.ptr())->isDense(isRowMajor);
          },
          "row_major"_a);
  nb::class_<Block>(module, "Block", "A block of a device's memory.")
      .def(nb::init<std::string, int64_t, int64_t>(), "driver"_a, "ordinal"_a,
           "size"_a)
      .def_prop_ro("address", [](Block &self) {
        return reinterpret_cast<uintptr_t>(self.address);
      });
  module.def("copy", copy, "to"_a, "source"_a,
             "Copies between aligned arrays, of which at least one has a "
             "driver, and whose strides are whole elements.");
}
