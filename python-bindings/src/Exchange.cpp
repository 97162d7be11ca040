//===- Exchange.cpp - Objects that one call converts ----------------------===//
//
// A list is lent as a copy, in memory that compiled code cannot free. So after
// a call that fails, and frees only what it made itself, nothing is left to do.
//
//===----------------------------------------------------------------------===//

#include "Exchange.h"

#include "Function.h"
#include "Ziggurat.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

using namespace kin;

static constexpr size_t kFlagBytes = 8;

Exchange::~Exchange() {
  if (locks.empty())
    return;
  nb::error_scope pending;
  for (const nb::object &lock : locks)
    Py_XDECREF(PyObject_CallMethod(lock.ptr(), "release", nullptr));
}

//===----------------------------------------------------------------------===//
// From Python
//===----------------------------------------------------------------------===//

[[noreturn]] static void refuseItem(PyObject *value, const char *problem) {
  throw std::invalid_argument(std::string("has an item of type ") +
                              Py_TYPE(value)->tp_name + ", which " + problem);
}

static void expectItem(bool fits, PyObject *value) {
  if (!fits)
    refuseItem(value, "does not fit its list");
}

static Descriptor describe(void *data, int64_t size) {
  return {getLentBlock(), static_cast<char *>(data), 0, size, 1};
}

static void storeNumber(Scalar type, PyObject *value, char *to) {
  if (type == Scalar{'f', 8} && PyFloat_CheckExact(value)) {
    *reinterpret_cast<double *>(to) = PyFloat_AS_DOUBLE(value);
    return;
  }
  int overflow = 1;
  if (type == Scalar{'i', 8} && PyLong_CheckExact(value))
    *reinterpret_cast<int64_t *>(to) =
        PyLong_AsLongLongAndOverflow(value, &overflow);
  if (!overflow)
    return;
  int64_t words[2];
  expectItem(storeScalar(value, type, IntegerRule::Exact, words) ==
                 Conversion::Done,
             value);
  std::memcpy(to, words, type.bytes);
}

void Exchange::storeArray(const Form &form, PyObject *value, char *record) {
  auto *array = reinterpret_cast<PyArrayObject *>(value);
  expectItem(PyArray_Check(value) && PyArray_NDIM(array) == form.rank &&
                 Scalar::fromDType(PyArray_DESCR(array)) == form.scalar,
             value);
  bool isRegular = PyArray_ISBEHAVED_RO(array);
  auto *stored =
      new (record) StoredArray{getLentBlock(), PyArray_BYTES(array), 0};
  int64_t *sizes = &stored->offset + 1, *strides = sizes + form.rank;
  for (int d = 0; d < form.rank; ++d) {
    sizes[d] = PyArray_DIM(array, d);
    strides[d] = PyArray_STRIDE(array, d) / form.scalar.bytes;
    isRegular &=
        sizes[d] <= 1 || PyArray_STRIDE(array, d) % form.scalar.bytes == 0;
  }
  if (!isRegular)
    refuseItem(value, "is misaligned, or has another byte order");
  new (strides + form.rank) Descriptor(describe(nullptr, 0));
  lendArray(value);
}

void Exchange::storeAbsent(const Form &form, char *record) {
  // So many references that it is never freed.
  static ListHeader nothing = {INT64_MAX / 2, 0, {}};
  std::memset(record, 0, form.bytes);
  if (form.kind == Form::List) {
    new (record) Descriptor(describe(&nothing, sizeof nothing));
  } else if (form.kind == Form::Tuple || form.kind == Form::Optional) {
    record += form.kind == Form::Optional ? kFlagBytes : 0;
    for (const Form &part : form.parts) {
      storeAbsent(part, record);
      record += part.bytes;
    }
  }
}

void Exchange::store(const Form &form, PyObject *value, char *record) {
  switch (form.kind) {
  case Form::Number:
    return storeNumber(form.scalar, value, record);
  case Form::Array:
    return storeArray(form, value, record);
  case Form::List: {
    expectItem(PyList_Check(value), value);
    ListHeader *header = lendList(value, form.parts.front());
    ++header->numReferences;
    new (record) Descriptor(describe(header, sizeof *header));
    return;
  }
  case Form::Tuple:
    expectItem(PyTuple_Check(value) &&
                   getItems(value).size() == form.parts.size(),
               value);
    for (size_t i = 0; i < form.parts.size(); record += form.parts[i++].bytes)
      store(form.parts[i], getItems(value)[i], record);
    return;
  case Form::Optional:
    if (value == Py_None)
      return storeAbsent(form, record);
    new (record) int64_t(1);
    return store(form.parts.front(), value, record + kFlagBytes);
  case Form::Choice: {
    auto *position =
        new (record) int64_t(PySequence_Index(form.object.ptr(), value));
    PyErr_Clear();
    return expectItem(*position >= 0, value);
  }
  default:
    expectItem(form.object.equal(nb::handle(value)), value);
  }
}

ListHeader *Exchange::lendList(PyObject *list, const Form &form) {
  if (lists.size() == 1)
    headers.emplace(lists.front().source.ptr(), &lists.front().header);
  if (auto known = headers.find(list); known != headers.end())
    return known->second;

  int64_t length = PyList_GET_SIZE(list);
  size_t stride = form.getStride(), size = length * stride;
  LentList &lent = lists.emplace_back(
      LentList{{},
               nb::borrow(list),
               &form,
               std::make_unique_for_overwrite<char[]>(2 * size),
               length});
  if (lists.size() > 1)
    headers.emplace(list, &lent.header);
  char *items = lent.bytes.get();
  lent.header = {1, length,
                 describe(items, form.kind == Form::Number
                                     ? length
                                     : static_cast<int64_t>(size))};
  for (int64_t i = 0; i < length; ++i) {
    // Converting an item may run any code.
    if (PyList_GET_SIZE(list) != length)
      throw std::invalid_argument("has changed its size during the call");
    if (form.kind == Form::Number)
      storeNumber(form.scalar, PyList_GET_ITEM(list, i), items + (i * stride));
    else
      store(form, PyList_GET_ITEM(list, i), items + (i * stride));
  }
  std::copy_n(items, size, items + size);
  return &lent.header;
}

PyObject *Exchange::lendBuffer(PyObject *buffer) {
  if (PyBytes_Check(buffer)) {
    int64_t size = PyBytes_GET_SIZE(buffer), stride = 1;
    arrays.push_back(makeHostArray(Scalar{'u', 1}.getDType(), 1, &size, &stride,
                                   PyBytes_AS_STRING(buffer),
                                   nb::borrow(buffer),
                                   /*isReadOnly=*/true));
    return arrays.back().ptr();
  }
  // While the view lives, the buffer cannot be resized.
  nb::object view = take(PyMemoryView_FromObject(buffer));
  lendArray(take(PyArray_FROM_O(view.ptr())).ptr());
  return arrays.back().ptr();
}

void *Exchange::lendGenerator(PyObject *generator) {
  prepareZiggurat();
  nb::object bits = nb::getattr(generator, "bit_generator");
  nb::object lock = bits.attr("lock");
  if (std::ranges::none_of(locks, [&](auto &held) { return held.is(lock); })) {
    locks.reserve(locks.size() + 1);
    lock.attr("acquire")();
    locks.push_back(lock);
  }
  return nb::cast<nb::capsule>(bits.attr("capsule")).data();
}

//===----------------------------------------------------------------------===//
// To Python
//===----------------------------------------------------------------------===//

static nb::object loadNumber(Scalar type, const char *from) {
  if (type.bytes >= 8)
    return loadScalar(type, from);
  int64_t word = 0;
  std::memcpy(&word, from, type.bytes);
  return loadScalar(type, &word);
}

static bool holds(PyArrayObject *array, const char *data) {
  const char *begin = PyArray_BYTES(array),
             *end = begin + PyArray_ITEMSIZE(array);
  for (int d = 0; d < PyArray_NDIM(array); ++d) {
    npy_intp span = (PyArray_DIM(array, d) - 1) * PyArray_STRIDE(array, d);
    (span < 0 ? begin : end) += span;
  }
  return PyArray_SIZE(array) > 0 && begin <= data && data < end;
}

PyArrayObject *Exchange::findLender(const char *data) {
  for (; numLenders < arrays.size(); ++numLenders) {
    auto *array = reinterpret_cast<PyArrayObject *>(arrays[numLenders].ptr());
    if (PyArray_SIZE(array) > 0)
      lenders.emplace(PyArray_BYTES(array), array);
  }
  if (auto known = lenders.find(data); known != lenders.end())
    return known->second;
  // Only a view with another dtype starts elsewhere.
  for (const nb::object &array : arrays)
    if (holds(reinterpret_cast<PyArrayObject *>(array.ptr()), data))
      return reinterpret_cast<PyArrayObject *>(array.ptr());
  return nullptr;
}

nb::object Exchange::receiveArray(const Form &form, const StoredArray &stored) {
  const int64_t *sizes = stored.getSizes();
  npy_intp strides[NPY_MAXDIMS];
  for (int d = 0; d < form.rank; ++d)
    strides[d] = sizes[form.rank + d] * form.scalar.bytes;
  char *data = stored.data + (stored.offset * form.scalar.bytes);
  auto view = [&](nb::object owner, bool isReadOnly) {
    return makeHostArray(form.object, form.rank, sizes, strides, data,
                         std::move(owner), isReadOnly);
  };

  const Descriptor &owner = stored.getOwner(form.rank);
  if (sharesBlocks && owner.size != 0)
    return view(shareBlock(owner), /*isReadOnly=*/false);
  if (PyArrayObject *lender = findLender(stored.data)) {
    nb::object whole = nb::borrow(reinterpret_cast<PyObject *>(lender));
    return isSameView(*Array::get(whole.ptr()), form.scalar, form.rank, data,
                      sizes, strides)
               ? whole
               : view(whole, !PyArray_ISWRITEABLE(lender));
  }
  // It is a global's, or is not to outlive the call.
  nb::object lent = view(nb::bool_(false), /*isReadOnly=*/true);
  return take(PyArray_NewCopy(reinterpret_cast<PyArrayObject *>(lent.ptr()),
                              NPY_KEEPORDER));
}

nb::object Exchange::receiveItems(const Form &form, const ListHeader &header) {
  nb::object list = take(PyList_New(header.length));
  const char *item = header.items.data;
  size_t stride = form.getStride();
  for (int64_t i = 0; i < header.length; ++i, item += stride)
    PyList_SET_ITEM(list.ptr(), i, receive(form, item).release().ptr());
  return list;
}

nb::object Exchange::receiveList(const Form &form, const ListHeader &header) {
  if (header.numReferences == 1)
    return receiveItems(form, header);
  if (objects.empty())
    for (const LentList &lent : lists)
      objects.emplace(&lent.header, lent.source);
  if (auto known = objects.find(&header); known != objects.end())
    return known->second;
  nb::object made = receiveItems(form, header);
  return objects[&header] = made;
}

/// `receiveShared` makes the arrays and lists of a record.
static nb::object receiveRecord(const Form &form, const char *record,
                                const auto &receiveShared) {
  switch (form.kind) {
  case Form::Number:
    return loadNumber(form.scalar, record);
  case Form::Array:
  case Form::List:
    return receiveShared(form, record);
  case Form::Tuple: {
    nb::object tuple = take(PyTuple_New(std::ssize(form.parts)));
    for (size_t i = 0; i < form.parts.size(); record += form.parts[i++].bytes)
      PyTuple_SET_ITEM(
          tuple.ptr(), i,
          receiveRecord(form.parts[i], record, receiveShared).release().ptr());
    return asTupleOf(reinterpret_cast<PyTypeObject *>(form.object.ptr()),
                     tuple);
  }
  case Form::Optional:
    return *record ? receiveRecord(form.parts.front(), record + kFlagBytes,
                                   receiveShared)
                   : nb::none();
  case Form::Choice:
    return form.object[*reinterpret_cast<const int64_t *>(record)];
  default:
    return form.object;
  }
}

nb::object Exchange::receive(const Form &whole, const char *start) {
  return receiveRecord(whole, start, [&](const Form &form, const char *record) {
    if (form.kind == Form::Array)
      return receiveArray(form, *reinterpret_cast<const StoredArray *>(record));
    return receiveList(form.parts.front(),
                       *reinterpret_cast<const ListHeader *>(
                           reinterpret_cast<const Descriptor *>(record)->data));
  });
}

nb::object kin::receiveValue(const Form &whole, const char *start) {
  return receiveRecord(whole, start, [](const Form &form, const char *record) {
    return Exchange(/*sharesBlocks=*/false).receive(form, record);
  });
}

void Exchange::takeBack() {
  for (LentList &lent : lists) {
    const char *items = lent.header.items.data;
    size_t size = lent.length * lent.form->getStride();
    bool isSame = lent.header.length == lent.length &&
                  std::equal(items, items + size, lent.bytes.get() + size);
    if (!isSame &&
        PyList_SetSlice(lent.source.ptr(), 0, PY_SSIZE_T_MAX,
                        receiveItems(*lent.form, lent.header).ptr()) < 0)
      throw nb::python_error();
  }
  for (LentList &lent : lists)
    releaseList(*lent.form, lent.header);
}
