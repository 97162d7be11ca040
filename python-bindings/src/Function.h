//===- Function.h - Calling compiled code with Python values ----*- C++ -*-===//

#ifndef KIN_PYTHON_FUNCTION_H
#define KIN_PYTHON_FUNCTION_H

#include "Arrays.h"
#include "Exchange.h"
#include "kin-c/Execution.h"

#include <span>
#include <tuple>

namespace kin {

/// A phase, its depth and its seconds.
using Timings = std::vector<std::tuple<std::string, unsigned, double>>;
using Arguments = std::span<PyObject *const>;

struct Code : Owned<KinFunction, kinFunctionDestroy> {
  using Owned::Owned;

  /// Keeps alive the resources that it has borrowed.
  std::shared_ptr<void> resources;
};

/// An argument or a result of compiled code.
struct Slot {
  KinSlot type;
  Scalar scalar;
  IntegerRule rule;
  /// From `internPlace`.
  nb::object place;
  /// Where its value is among a call's words.
  size_t firstWord;
  /// Null, unless it is a list, a buffer or a generator, or a record.
  std::shared_ptr<Form> form;

  bool isArray() const { return type.rank >= 0; }
};

class Function {
public:
  Function(std::string name, std::shared_ptr<Code> compiled, Timings timings);

  /// The same code as a front end sees it: with unsigned types, with tuples
  /// flattened, and with results that are never copied.
  Function withTypes(std::string name, const nb::sequence &arguments,
                     nb::object results) const;

  /// For typed code that takes or gives other objects too. `forms` has None or
  /// a description for each argument and result. Only the last result may have
  /// one. It is then a record, or all the results are the fields of one.
  Function withForms(const nb::sequence &forms, bool draws) const;

  /// No argument may be a DLPack producer. The caller keeps this alive.
  nb::object call(Arguments arguments) const {
    return exchanges ? callExchanging(arguments) : run(arguments, nullptr);
  }

  const std::shared_ptr<Code> &getCode() const { return code; }

  std::string name;
  Timings timings;
  /// Null, unless the code needs no call of the runtime around it.
  KinDirectEntry directEntry;
  /// None, or the text of files that errors may quote.
  nb::object sources = nb::none();

private:
  struct Frame;

  void pass(Frame &frame, PyObject *value) const;
  void passObject(Frame &frame, PyObject *value) const;
  void passArray(Frame &frame, PyObject *value) const;
  [[noreturn]] void refuse(const Frame &frame, const std::string &problem,
                           const char *kind = "ArgumentError") const;
  nb::object callExchanging(Arguments arguments) const;
  nb::object run(Arguments arguments, Exchange *exchange) const;
  nb::object receiveAll(Frame &frame) const;
  nb::object receive(Frame &frame, size_t index) const;
  PyObject *findEqualArray(const Frame &frame, size_t index) const;

  std::shared_ptr<Code> code;
  std::vector<Slot> slots;
  size_t numArguments;
  size_t numWords = 0;
  bool isBrief;
  bool isTyped = false;
  /// Whether a call may borrow objects that it must give back.
  bool exchanges = false;
  /// Whether no result or list can hold a view of an argument.
  bool keepsNoView = false;
  /// Whether it calls the functions of `np.random`.
  bool draws = false;
  /// How results nest: None, a string for one, a list of one object to
  /// return as it is, or a tuple of such, whose class the result has.
  nb::object nesting;
};

/// Waits for this thread's launches, which may use any array, and throws the
/// error of one that failed. It costs nothing until a launch has been queued.
void waitForLaunches();

/// It changes whenever compiled code may have become stale.
uint64_t getEpoch();

/// `arguments`, with an array for each DLPack producer.
nb::tuple importProducers(Arguments arguments);

inline Arguments getItems(nb::handle tuple) {
  return {PySequence_Fast_ITEMS(tuple.ptr()),
          static_cast<size_t>(PyTuple_GET_SIZE(tuple.ptr()))};
}

inline nb::tuple makeTuple(Arguments items) {
  nb::object tuple = take(PyTuple_New(std::ssize(items)));
  for (Py_ssize_t i = 0; i < std::ssize(items); ++i)
    PyTuple_SET_ITEM(tuple.ptr(), i, Py_NewRef(items[i]));
  return nb::borrow<nb::tuple>(tuple);
}

/// As `tuple.__new__(type, items)`, which runs none of the class's own code.
inline nb::object asTupleOf(PyTypeObject *type, nb::object items) {
  return type == &PyTuple_Type
             ? items
             : take(PyTuple_Type.tp_new(type, nb::make_tuple(items).ptr(),
                                        nullptr));
}

} // namespace kin

#endif // KIN_PYTHON_FUNCTION_H
