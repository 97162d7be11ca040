//===- Dispatcher.cpp - From a call to the code for its types -------------===//
//
// An inline cache. A call's arguments are summarized as a fingerprint of a few
// words, and a table maps fingerprints to compiled functions:
//
//   f(1.0, np.ones(3))  ->  {Float, ArrayOf(float64, rank 1, C, writable)}
//
// On a hit no Python runs. On a miss, the subclass's `_specialize` finds or
// compiles the function, and the table keeps it. A new overload starts a new
// epoch, which makes every table stale.
//
// The type is written to the C API of Python, for its vectorcall protocol.
//
//===----------------------------------------------------------------------===//

#include "Errors.h"
#include "Function.h"

#include <structmember.h>

#include <algorithm>
#include <alloca.h>

using namespace kin;

static PyTypeObject *dispatcherType;

//===----------------------------------------------------------------------===//
// Fingerprints
//===----------------------------------------------------------------------===//

namespace {
/// The low byte of a word that is no address.
enum Tag : uintptr_t {
  Float = 1,
  Integer = 3,
  Bool = 5,
  /// The class follows, which tells all. It is `bytes`, or a number's or a
  /// generator's.
  Instance = 7,
  /// The class and the items follow.
  Tuple = 9,
  /// The place follows, if it has one.
  ArrayOf = 11,
  /// The type that it states follows, or its items', unless it is empty.
  ListOf = 13,
  /// The class follows.
  BufferOf = 15
};

/// Calls with equal fingerprints can run the same compiled function.
class Fingerprint {
public:
  explicit Fingerprint(Arguments arguments) {
    for (PyObject *value : arguments)
      add(value, 0);
  }

  /// Whether the words say all that matters of the arguments.
  bool isComplete() const { return !hasUnknown && size <= kCapacity; }
  bool hasProducer() const { return foundProducer; }
  /// It must be complete.
  std::span<const uintptr_t> getWords() const { return {words, size}; }

private:
  static constexpr size_t kCapacity = 128;

  void add(PyObject *value, int depth);
  void addArray(PyObject *value, const Array &array);
  void addList(PyObject *list, int depth);
  void addBuffer(PyObject *value);
  void addOther(PyObject *value, int depth);

  void push(uintptr_t word) {
    if (size < kCapacity)
      words[size] = word;
    ++size;
  }

  uintptr_t words[kCapacity];
  size_t size = 0;
  bool hasUnknown = false;
  bool foundProducer = false;
};
} // namespace

/// Bounds the recursion of all that walks a call's arguments.
static constexpr int kMaxNesting = 64;

static uintptr_t toWord(const void *object) {
  return reinterpret_cast<uintptr_t>(object);
}

/// A word is odd, or else the address of an object that it stands for. Whoever
/// keeps the word keeps the object, so that no other gets its address.
static PyObject *getObject(uintptr_t word) {
  return word % 2 == 0 ? std::bit_cast<PyObject *>(word) : nullptr;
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

void Fingerprint::addList(PyObject *list, int depth) {
  nb::object stated = PyList_CheckExact(list)
                          ? nb::none()
                          : nb::getattr(list, "_kin_type_", nb::none());
  Arguments items(PySequence_Fast_ITEMS(list), PyList_GET_SIZE(list));
  push(ListOf | uintptr_t(items.empty()) << 8 |
       uintptr_t(stated.is_none()) << 9);
  if (!stated.is_none())
    return push(toWord(stated.ptr()));
  if (items.empty())
    return;
  // Where the items differ, only Python's side can join their types.
  size_t first = size;
  add(items[0], depth + 1);
  size_t end = size;
  if (PyFloat_CheckExact(items[0]) ||
      (isComplete() && words[first] == (Integer | 1 << 8))) {
    hasUnknown |= std::ranges::any_of(items, [&](PyObject *item) {
      return Py_TYPE(item) != Py_TYPE(items[0]);
    });
    return;
  }
  for (Py_ssize_t i = 1; i < PyList_GET_SIZE(list) && isComplete(); ++i) {
    add(PyList_GET_ITEM(list, i), depth + 1);
    hasUnknown |= !isComplete() || !std::equal(words + first, words + end,
                                               words + end, words + size);
    size = end;
  }
}

void Fingerprint::addBuffer(PyObject *value) {
  Py_buffer view;
  if (PyObject_GetBuffer(value, &view, PyBUF_RECORDS_RO) < 0)
    throw nb::python_error();
  std::string_view format = view.format;
  hasUnknown |= format.size() != 1;
  push(BufferOf | uintptr_t(view.ndim) << 8 | uintptr_t(view.readonly) << 16 |
       uintptr_t(PyBuffer_IsContiguous(&view, 'C')) << 17 |
       uintptr_t(view.format[0]) << 24);
  push(toWord(Py_TYPE(value)));
  PyBuffer_Release(&view);
}

void Fingerprint::addOther(PyObject *value, int depth) {
  if (depth == kMaxNesting && (PyTuple_Check(value) || PyList_Check(value)))
    raiseError("ArgumentError",
               std::string(PyList_Check(value) ? "lists" : "tuples") +
                   " nest at most " + std::to_string(kMaxNesting) + " deep");
  if (PyTuple_Check(value)) {
    push(Tuple | getItems(value).size() << 8);
    push(toWord(Py_TYPE(value)));
    for (PyObject *item : getItems(value))
      add(item, depth + 1);
  } else if (PyBytes_CheckExact(value) || isNumber(value) ||
             isGenerator(value)) {
    push(Instance);
    push(toWord(Py_TYPE(value)));
  } else if (value == Py_None || PyType_Check(value) ||
             (PyUnicode_CheckExact(value) && PyUnicode_CHECK_INTERNED(value)) ||
             PyArray_DescrCheck(value) || PyFunction_Check(value) ||
             PyObject_TypeCheck(value, dispatcherType)) {
    push(toWord(value));
  } else if (PyList_Check(value)) {
    addList(value, depth);
  } else if (isBuffer(value)) {
    addBuffer(value);
  } else {
    hasUnknown = true;
    foundProducer |= isProducer(value);
  }
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

namespace {
struct TableEntry {
  std::vector<uintptr_t> words;
  /// The objects among the words, and then the function.
  std::vector<nb::object> kept;
  const Function *function;
};

/// The GIL guards it.
struct DispatcherState {
  std::vector<TableEntry> table;
  uint64_t epoch = 0;
  /// Null, or the tuples of `_set_parameters`.
  nb::object names, defaults;
  /// Whether every call's arguments go through `_bind`.
  bool isVariadic = false;
};

struct DispatcherBase {
  PyObject base;
  vectorcallfunc vectorcall;
  DispatcherState *state;
};
} // namespace

/// Fresh functions and classes as arguments must not grow a table for ever.
static constexpr size_t kMaxEntries = 256;

static uint64_t epoch;

uint64_t kin::getEpoch() { return epoch; }

static DispatcherState &getState(PyObject *self) {
  return *reinterpret_cast<DispatcherBase *>(self)->state;
}

static const TableEntry *findEntry(const DispatcherState &state,
                                   const Fingerprint &fingerprint) {
  for (const TableEntry &entry : state.table)
    if (std::ranges::equal(entry.words, fingerprint.getWords(),
                           [](auto a, auto b) { return a == b; }))
      return &entry;
  return nullptr;
}

static nb::object specialize(PyObject *self, Arguments arguments,
                             const Fingerprint &fingerprint) {
  DispatcherState &state = getState(self);
  uint64_t before = epoch;
  nb::object compiled = nb::getattr(self, "_specialize")(*makeTuple(arguments));
  const Function &function = nb::cast<Function &>(compiled);
  if (state.epoch != before || state.table.size() == kMaxEntries) {
    state.epoch = before;
    // Dropping an entry may run any code, so the table is emptied first.
    auto dropped = std::exchange(state.table, {});
  }
  if (fingerprint.isComplete() && epoch == before &&
      !findEntry(state, fingerprint)) {
    auto words = fingerprint.getWords();
    TableEntry entry = {{words.begin(), words.end()}, {}, &function};
    for (uintptr_t word : words)
      if (PyObject *object = getObject(word))
        entry.kept.push_back(nb::borrow(object));
    entry.kept.push_back(compiled);
    state.table.push_back(std::move(entry));
  }
  return function.call(arguments);
}

static nb::object dispatch(PyObject *self, Arguments arguments,
                           bool mayImport = true) {
  const DispatcherState &state = getState(self);
  Fingerprint fingerprint(arguments);
  if (fingerprint.isComplete() && state.epoch == epoch) {
    if (const TableEntry *entry = findEntry(state, fingerprint)) {
      // Another thread may empty the table while the function runs.
      nb::object running = entry->kept.back();
      return entry->function->call(arguments);
    }
  }
  if (fingerprint.hasProducer() && mayImport)
    return dispatch(self, getItems(importProducers(arguments)), false);
  return specialize(self, arguments, fingerprint);
}

/// Puts keywords and defaults in their places. Returns false if the call does
/// not simply fit the parameters.
static bool bindParameters(const DispatcherState &state, Arguments positional,
                           Arguments keywords, std::span<PyObject *> bound) {
  Arguments names = getItems(state.names), defaults = getItems(state.defaults);
  if (positional.size() > names.size() || defaults.size() > names.size())
    return false;
  std::ranges::fill(bound, nullptr);
  std::ranges::copy(positional, bound.begin());
  for (size_t i = 0; i < keywords.size(); ++i) {
    // The names in source code are interned.
    size_t place = std::ranges::find(names, keywords[i]) - names.begin();
    if (place == names.size() || bound[place])
      return false;
    bound[place] = positional.data()[positional.size() + i];
  }
  size_t numRequired = names.size() - defaults.size();
  for (size_t i = numRequired; i < names.size(); ++i)
    if (!bound[i])
      bound[i] = defaults[i - numRequired];
  return std::ranges::count(bound, nullptr) == 0;
}

static nb::object bindAndDispatch(PyObject *self, Arguments positional,
                                  PyObject *keywords) {
  const DispatcherState &state = getState(self);
  if (nb::object defaults = state.defaults) {
    size_t count = getItems(state.names).size();
    std::span bound(static_cast<PyObject **>(alloca(8 * (count + 1))), count);
    if (bindParameters(state, positional,
                       keywords ? getItems(keywords) : Arguments(), bound))
      return dispatch(self, bound);
  }
  nb::tuple bound(take(PyObject_Vectorcall(nb::getattr(self, "_bind").ptr(),
                                           positional.data(), positional.size(),
                                           keywords)));
  return dispatch(self, getItems(bound));
}

static PyObject *call(PyObject *self, PyObject *const *values, size_t count,
                      PyObject *keywords) {
  return guard<PyObject *>(nullptr, [&] {
    Arguments positional(values, PyVectorcall_NARGS(count));
    const DispatcherState &state = getState(self);
    bool isBound = !keywords && (state.names ? getItems(state.names).size() ==
                                                   positional.size()
                                             : !state.isVariadic);
    return (isBound ? dispatch(self, positional)
                    : bindAndDispatch(self, positional, keywords))
        .release()
        .ptr();
  });
}

//===----------------------------------------------------------------------===//
// The type
//===----------------------------------------------------------------------===//

static PyObject *create(PyTypeObject *type, PyObject *, PyObject *) {
  // Before Python 3.12, a class that is written in Python does not inherit it.
  if (type->tp_call == PyVectorcall_Call)
    type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  return guard<PyObject *>(nullptr, [&] {
    auto state = std::make_unique<DispatcherState>();
    auto *self = reinterpret_cast<DispatcherBase *>(type->tp_alloc(type, 0));
    if (self) {
      self->vectorcall = call;
      self->state = state.release();
    }
    return reinterpret_cast<PyObject *>(self);
  });
}

static int traverse(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  for (const TableEntry &entry : getState(self).table)
    for (const nb::object &object : entry.kept)
      Py_VISIT(object.ptr());
  Py_VISIT(getState(self).defaults.ptr());
  return 0;
}

static int clear(PyObject *self) {
  DispatcherState dropped = std::exchange(getState(self), {});
  return 0;
}

static void destroy(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  delete &getState(self);
  type->tp_free(self);
  Py_DECREF(type);
}

static PyObject *setParameters(PyObject *self, PyObject *arguments) {
  PyObject *names = nullptr, *defaults = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O!", &PyTuple_Type, &names, &PyTuple_Type,
                        &defaults))
    return nullptr;
  getState(self).names = nb::borrow(names);
  getState(self).defaults = nb::borrow(defaults);
  Py_RETURN_NONE;
}

static PyObject *setVariadic(PyObject *self, PyObject *) {
  getState(self).isVariadic = true;
  Py_RETURN_NONE;
}

void kin::bindDispatcher(nb::module_ &module) {
  static PyMethodDef methods[] = {
      {"_set_parameters", setParameters, METH_VARARGS,
       "Takes the parameters' names, and the defaults of the last ones."},
      {"_set_variadic", setVariadic, METH_NOARGS,
       "Has `_bind` bind the arguments of every call."},
      {}};
  static PyMemberDef members[] = {{"__vectorcalloffset__", T_PYSSIZET,
                                   offsetof(DispatcherBase, vectorcall),
                                   READONLY, nullptr},
                                  {}};
  static char doc[] =
      "Calls the function that was compiled for the types of the arguments.";
  PyType_Slot slots[] = {
      {Py_tp_new, reinterpret_cast<void *>(create)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
      {Py_tp_traverse, reinterpret_cast<void *>(traverse)},
      {Py_tp_clear, reinterpret_cast<void *>(clear)},
      {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
      {Py_tp_methods, methods},
      {Py_tp_members, members},
      {Py_tp_doc, doc},
      {}};
  PyType_Spec spec = {"kin._kin.DispatcherBase", sizeof(DispatcherBase), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                          Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
                      slots};
  nb::object type = take(PyType_FromSpec(&spec));
  module.attr("DispatcherBase") = type;
  dispatcherType = reinterpret_cast<PyTypeObject *>(type.release().ptr());
  module.def(
      "invalidate_dispatchers", [] { ++epoch; },
      "Has each dispatcher and ufunc ask again for the code that it calls.");
}
