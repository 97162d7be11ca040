//===- Ufunc.cpp - A NumPy ufunc whose loops are compiled -----------------===//
//
// The ufunc starts with no loops, and with a promoter that matches any types.
// When NumPy meets new types it calls the promoter, which asks the ufunc's
// owner in Python for a loop's dtypes and registers that loop. When NumPy first
// runs the loop, the owner compiles it.
//
//===----------------------------------------------------------------------===//

#include "Errors.h"
#include "UfuncLoop.h"

#include <nanobind/stl/string.h>

#include <set>

using namespace kin;
using namespace nb::literals;

namespace {
/// The GIL guards it.
struct UfuncState {
  std::string name, doc;
  /// For `ufunc.types`: the type number of each operand of each loop.
  std::string types;
  /// Null until it is first used.
  std::vector<std::shared_ptr<CompiledLoop>> loops;
  /// The classes of dtype that `keepFromReductions` has seen.
  std::set<PyObject *> promoted;
};
} // namespace

static constexpr char kStateName[] = "kin.ufunc";

/// Mapping arrays whole takes some 30 us of Python, which fewer elements do not
/// repay.
static constexpr int kMinMappedWhole = 1 << 16;
/// NumPy calls the loop only once for contiguous arrays of one shape. Mapping
/// those whole gains no speed, only an index for errors, so it starts later.
static constexpr int kMinInOneRun = 1 << 19;

// A ufunc's `obj` is a tuple of its owner and its state.

static PyUFuncObject *asUfunc(nb::handle ufunc) {
  return reinterpret_cast<PyUFuncObject *>(ufunc.ptr());
}

static nb::handle getOwner(nb::handle ufunc) {
  return PyTuple_GET_ITEM(asUfunc(ufunc)->obj, 0);
}

static UfuncState &getState(nb::handle ufunc) {
  return *static_cast<UfuncState *>(PyCapsule_GetPointer(
      PyTuple_GET_ITEM(asUfunc(ufunc)->obj, 1), kStateName));
}

static bool isKinUfunc(nb::handle ufunc) {
  if (!PyObject_TypeCheck(ufunc.ptr(), &PyUFunc_Type))
    return false;
  PyObject *held = asUfunc(ufunc)->obj;
  return held && PyTuple_Check(held) && PyTuple_GET_SIZE(held) == 2 &&
         PyCapsule_IsValid(PyTuple_GET_ITEM(held, 1), kStateName);
}

/// Returns the number of loops if none has these operands.
static size_t findLoop(nb::handle ufunc, PyArray_Descr *const *dtypes) {
  const UfuncState &state = getState(ufunc);
  size_t width = asUfunc(ufunc)->nargs, index = 0;
  auto isSame = [](PyArray_Descr *dtype, char number) {
    return dtype->type_num == number;
  };
  while (
      index < state.loops.size() &&
      !std::equal(dtypes, dtypes + width, &state.types[index * width], isSame))
    ++index;
  return index;
}

nb::object kin::askOwner(const PyArrayMethod_Context &context,
                         const char *name) {
  return getOwner(context.caller)
      .attr(name)(
          makeTuple({reinterpret_cast<PyObject *const *>(context.descriptors),
                     static_cast<size_t>(asUfunc(context.caller)->nargs)}));
}

static int getLoop(PyArrayMethod_Context *context, int, int, const npy_intp *,
                   PyArrayMethod_StridedLoop **loop, NpyAuxData **data,
                   NPY_ARRAYMETHOD_FLAGS *flags) {
  return guard(-1, [&] {
    waitForLaunches();
    nb::handle ufunc = context->caller;
    PyUFuncObject &self = *asUfunc(ufunc);
    UfuncState &state = getState(ufunc);
    size_t index = findLoop(ufunc, context->descriptors);
    if (uint64_t now = getEpoch();
        !state.loops.at(index) || state.loops[index]->epoch != now) {
      nb::object function = askOwner(*context, "_load");
      state.loops[index] = std::make_shared<CompiledLoop>(
          nb::cast<Function &>(function).getCode(), now);
    }
    *loop = self.core_enabled ? runGeneralLoop : runLoop;
    *data = makeLoopData(state.loops[index], self.nin, self.nargs);
    *flags = NPY_METH_NO_FLOATINGPOINT_ERRORS;
    return 0;
  });
}

/// Returns whether there is an identity.
static int getInitial(PyArrayMethod_Context *context, npy_bool, void *initial) {
  return guard(-1, [&] {
    PyUFuncObject &self = *asUfunc(context->caller);
    if (self.identity != PyUFunc_IdentityValue)
      return 0;
    nb::object value =
        getOwner(context->caller)
            .attr("_convert_identity")(nb::handle(
                reinterpret_cast<PyObject *>(context->descriptors[0])));
    return PyArray_Pack(context->descriptors[0], initial, value.ptr()) < 0 ? -1
                                                                           : 1;
  });
}

static int promote(PyObject *ufunc, PyArray_DTypeMeta *const *given,
                   PyArray_DTypeMeta *const *required,
                   PyArray_DTypeMeta **chosen);

/// `classes` has the class of each operand's dtype, or None for any.
static void addPromoter(nb::handle ufunc, nb::handle classes) {
  nb::capsule promoter(reinterpret_cast<void *>(promote),
                       "numpy._ufunc_promoter");
  if (PyUFunc_AddPromoter(ufunc.ptr(), classes.ptr(), promoter.ptr()) < 0)
    throw nb::python_error();
}

/// NumPy would reduce an array of B with any loop (A, B) -> A that an earlier
/// call has left. A promoter that fits as well has it ask the owner instead.
static void keepFromReductions(nb::handle ufunc,
                               std::span<PyArray_DTypeMeta *const> classes) {
  if (asUfunc(ufunc)->nin != 2 || classes.size() != 3 ||
      classes[0] != classes[2] || classes[0] == classes[1])
    return;
  nb::handle reduced(reinterpret_cast<PyObject *>(classes[1]));
  if (getState(ufunc).promoted.insert(reduced.ptr()).second)
    addPromoter(ufunc, nb::make_tuple(nb::none(), reduced, nb::none()));
}

static void addLoop(nb::handle ufunc, const nb::tuple &dtypes) {
  if (!isKinUfunc(ufunc) ||
      std::ssize(getItems(dtypes)) != asUfunc(ufunc)->nargs)
    raiseError("Error", "a loop needs Kin's ufunc, and a dtype per operand");
  std::vector<PyArray_Descr *> descriptors;
  std::vector<PyArray_DTypeMeta *> classes;
  for (PyObject *dtype : getItems(dtypes)) {
    if (!PyArray_DescrCheck(dtype))
      raiseError("Error", "a loop's types must be dtypes");
    descriptors.push_back(reinterpret_cast<PyArray_Descr *>(dtype));
    classes.push_back(NPY_DTYPE(dtype));
  }
  PyUFuncObject &self = *asUfunc(ufunc);
  UfuncState &state = getState(ufunc);
  if (findLoop(ufunc, descriptors.data()) < state.loops.size())
    return;

  PyType_Slot slots[] = {
      {NPY_METH_get_loop, reinterpret_cast<void *>(getLoop)},
      {NPY_METH_get_reduction_initial, reinterpret_cast<void *>(getInitial)},
      {}};
  int flags = NPY_METH_NO_FLOATINGPOINT_ERRORS |
              (self.identity == PyUFunc_None ? 0 : NPY_METH_IS_REORDERABLE);
  PyArrayMethod_Spec spec = {self.name,
                             self.nin,
                             self.nout,
                             NPY_NO_CASTING,
                             static_cast<NPY_ARRAYMETHOD_FLAGS>(flags),
                             classes.data(),
                             slots};
  if (PyUFunc_AddLoopFromSpec(ufunc.ptr(), &spec) < 0)
    throw nb::python_error();
  for (PyArray_Descr *dtype : descriptors)
    state.types.push_back(static_cast<char>(dtype->type_num));
  state.loops.emplace_back();
  self.types = state.types.data();
  ++self.ntypes;
  keepFromReductions(ufunc, classes);
}

/// Their scalar types, which for Python's numbers are int, float and complex.
static nb::tuple toScalarTypes(PyArray_DTypeMeta *const *classes, int count) {
  nb::list types;
  for (PyArray_DTypeMeta *each : std::span(classes, count))
    types.append(
        nb::handle(each && each->scalar_type
                       ? reinterpret_cast<PyObject *>(each->scalar_type)
                       : Py_None));
  return nb::tuple(types);
}

static int promote(PyObject *ufunc, PyArray_DTypeMeta *const *given,
                   PyArray_DTypeMeta *const *required,
                   PyArray_DTypeMeta **chosen) {
  return guard(-1, [&] {
    int count = asUfunc(ufunc)->nargs;
    nb::tuple dtypes(getOwner(ufunc).attr("_promote")(
        toScalarTypes(given, count), toScalarTypes(required, count)));
    addLoop(ufunc, dtypes);
    for (int i = 0; i < count; ++i) {
      chosen[i] = NPY_DTYPE(getItems(dtypes)[i]);
      Py_INCREF(chosen[i]);
    }
    // NumPy looks for the new loop only if the answer differs from the
    // question.
    if (std::equal(given, given + count, chosen))
      Py_CLEAR(chosen[count - 1]);
    return 0;
  });
}

static nb::object makeUfunc(nb::handle owner, std::string name, std::string doc,
                            int numInputs, int numOutputs, nb::handle identity,
                            bool isReorderable, const std::string &layout) {
  if (numInputs + numOutputs > kMaxOperands)
    raiseError("UnsupportedError", "a ufunc can have at most 64 operands");
  auto *state = new UfuncState{std::move(name), std::move(doc), {}, {}, {}};
  nb::capsule kept = makeOwner(state, kStateName);
  int withoutIdentity = isReorderable ? PyUFunc_ReorderableNone : PyUFunc_None;
  nb::object ufunc = take(PyUFunc_FromFuncAndDataAndSignatureAndIdentity(
      nullptr, nullptr, nullptr, 0, numInputs, numOutputs,
      identity.is_none() ? withoutIdentity : PyUFunc_IdentityValue,
      state->name.c_str(), state->doc.c_str(), 0,
      layout.empty() ? nullptr : layout.c_str(), identity.ptr()));
  asUfunc(ufunc)->obj = nb::make_tuple(owner, kept).release().ptr();
  asUfunc(ufunc)->type_resolver = nullptr;
  // The owner holds the ufunc too.
  if (!PyObject_GC_IsTracked(ufunc.ptr()))
    PyObject_GC_Track(ufunc.ptr());

  addPromoter(ufunc,
              nb::make_tuple(nb::none()) * nb::int_(numInputs + numOutputs));
  return ufunc;
}

/// NumPy then refuses a read-only array there, and writes back what it casts.
static void markWritten(nb::handle ufunc, const Function &loop) {
  PyUFuncObject &self = *asUfunc(ufunc);
  for (int i = 0; isKinUfunc(ufunc) && i < self.nin; ++i)
    if (kinFunctionGetSlot(*loop.getCode(), i).isWritten)
      self.op_flags[i] = NPY_ITER_READWRITE | NPY_ITER_UPDATEIFCOPY;
}

static bool suitsNumPy(const nb::tuple &operands) {
  npy_intp sizes[NPY_MAXDIMS];
  int rank = 0;
  PyArrayObject *first = nullptr;
  bool isOneRun = true;
  for (PyObject *operand : getItems(operands)) {
    if (!PyArray_Check(operand)) {
      if (!isNumber(operand))
        return false;
      continue;
    }
    auto *array = reinterpret_cast<PyArrayObject *>(operand);
    for (int last = PyArray_NDIM(array) - 1, d = 0; d <= last; ++d) {
      if (d == rank)
        sizes[rank++] = 1;
      if (npy_intp size = PyArray_DIM(array, last - d); size != 1)
        sizes[d] = size;
    }
    if (PyArray_NDIM(array) > 0) {
      first = first ? first : array;
      isOneRun &=
          PyArray_IS_C_CONTIGUOUS(array) && PyArray_SAMESHAPE(array, first);
    }
  }
  double count = 1;
  for (npy_intp size : std::span(sizes, rank))
    count *= static_cast<double>(size);
  return count < (isOneRun ? kMinInOneRun : kMinMappedWhole);
}

void kin::bindUfunc(nb::module_ &module) {
  module.attr("LOOP_RANK") = kLoopRank;
  module.attr("MAX_OPERANDS") = kMaxOperands;
  module.attr("LOOP_MAP") = static_cast<int>(LoopMode::Map);
  module.attr("LOOP_REDUCE") = static_cast<int>(LoopMode::Reduce);
  module.attr("MIN_MAPPED_WHOLE") = kMinMappedWhole;
  module.def("suits_numpy", suitsNumPy, "operands"_a,
             "Whether they are all NumPy's arrays or numbers, too small to be "
             "mapped whole.");
  module.def("make_ufunc", makeUfunc, "owner"_a, "name"_a, "doc"_a, "nin"_a,
             "nout"_a, "identity"_a.none(), "reorderable"_a, "layout"_a = "",
             "A ufunc that asks `owner._promote(given, required)` for the "
             "dtypes of a loop, `owner._load(dtypes)` for its function, "
             "`owner._load_element(dtypes)` for that of one element, and "
             "`owner._convert_identity(dtype)` for a reduction's start.");
  module.def("mark_written", markWritten, "ufunc"_a, "loop"_a,
             "Tells NumPy of the inputs that a generalized loop writes.");
  module.def("add_loop", addLoop, "ufunc"_a, "dtypes"_a,
             "Lists a loop, unless the ufunc has it.");
  module.def(
      "get_ufunc_owner",
      [](nb::handle ufunc) {
        return isKinUfunc(ufunc) ? nb::borrow(getOwner(ufunc)) : nb::none();
      },
      "ufunc"_a, "None unless `make_ufunc` made it.");
}
