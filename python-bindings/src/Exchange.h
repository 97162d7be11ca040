//===- Exchange.h - Objects that one call converts --------------*- C++ -*-===//

#ifndef KIN_PYTHON_EXCHANGE_H
#define KIN_PYTHON_EXCHANGE_H

#include "Records.h"

#include <list>
#include <unordered_map>

namespace kin {

/// Turns Python's lists into compiled code's, and records into objects. It
/// holds what a call borrows, until the call has ended.
class Exchange {
public:
  /// Unless `sharesBlocks`, the arrays that it makes are copies.
  explicit Exchange(bool sharesBlocks = true) : sharesBlocks(sharesBlocks) {}
  Exchange(const Exchange &) = delete;
  Exchange &operator=(const Exchange &) = delete;
  ~Exchange();

  /// Throws `std::invalid_argument` for an item that does not have `form`.
  ListHeader *lendList(PyObject *list, const Form &form);
  /// An array over the buffer.
  PyObject *lendBuffer(PyObject *buffer);
  /// Its `bitgen_t`, which no other thread uses meanwhile.
  void *lendGenerator(PyObject *generator);
  /// Notes an array that a result may be a view of.
  void lendArray(PyObject *array) { arrays.push_back(nb::borrow(array)); }

  nb::object receive(const Form &form, const char *record);

  /// After a call that did not fail, has each list show what it now holds.
  void takeBack();

private:
  struct LentList {
    ListHeader header;
    nb::object source;
    const Form *form;
    /// The items, and then a copy that shows whether they have changed.
    std::unique_ptr<char[]> bytes;
    int64_t length;
  };

  void store(const Form &form, PyObject *value, char *record);
  void storeArray(const Form &form, PyObject *value, char *record);
  void storeAbsent(const Form &form, char *record);
  nb::object receiveArray(const Form &form, const StoredArray &stored);
  nb::object receiveItems(const Form &form, const ListHeader &header);
  nb::object receiveList(const Form &form, const ListHeader &header);
  PyArrayObject *findLender(const char *data);

  bool sharesBlocks;
  std::list<LentList> lists;
  /// Each only once there are two lists, so that one list costs no table.
  std::unordered_map<PyObject *, ListHeader *> headers;
  std::unordered_map<const ListHeader *, nb::object> objects;
  std::vector<nb::object> arrays;
  /// The first of `arrays`, by the address of their first element.
  std::unordered_map<const char *, PyArrayObject *> lenders;
  size_t numLenders = 0;
  std::vector<nb::object> locks;
};

/// The object for a record, with copies of its arrays and lists.
nb::object receiveValue(const Form &form, const char *record);

/// Whether it is `bytes`, a `bytearray`, a `memoryview` or an `array.array`.
inline bool isBuffer(PyObject *value) {
  return PyBytes_Check(value) || PyByteArray_Check(value) ||
         PyMemoryView_Check(value) ||
         Py_TYPE(value)->tp_name == std::string_view("array.array");
}

inline bool isGenerator(PyObject *value) {
  return Py_TYPE(value)->tp_name ==
         std::string_view("numpy.random._generator.Generator");
}

} // namespace kin

#endif // KIN_PYTHON_EXCHANGE_H
