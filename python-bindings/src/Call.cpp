//===- Call.cpp - Passing arguments and receiving results -----------------===//
//
// Compiled code takes an array of pointers, one for each argument and result. A
// number is stored in place, and an array as its address, its sizes and its
// strides in elements:
//
//   f(2.0, np.ones((3, 4)))  ->  {2.0}, {address, 3, 4, 4, 1}, {the result}
//
// All of that is on the stack, so a call allocates nothing but its results.
//
//===----------------------------------------------------------------------===//

#include "Errors.h"
#include "Function.h"
#include "Random.h"

#include <algorithm>
#include <alloca.h>
#include <utility>

using namespace kin;

/// What one call keeps on its stack.
struct Function::Frame {
  int64_t *words;
  /// For each slot, the address of its words.
  void **values;
  /// For each slot, a borrowed reference to its argument or its result.
  PyObject **objects;
  /// For each result, the slot that it is a view of, or a `KinLender`.
  int64_t *lenders;
  /// Null unless the function exchanges objects.
  Exchange *exchange;
  /// The next slot to pass or receive.
  size_t next = 0;
  /// Which of the caller's arguments holds the next slot, for messages.
  size_t position = 0;
  bool hasArray = false;
};

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

static std::string show(nb::handle value) { return nb::str(value).c_str(); }

static std::string describeType(PyObject *value) {
  std::optional<Array> array = Array::get(value);
  if (!array)
    return std::string("of type ") + Py_TYPE(value)->tp_name;
  return "a " + std::to_string(array->rank) + "-dimensional array of " +
         show(reinterpret_cast<PyObject *>(array->dtype));
}

void Function::refuse(const Frame &frame, const std::string &problem,
                      const char *kind) const {
  raiseError(kind, "argument " + std::to_string(frame.position + 1) + " of " +
                       name + " " + problem);
}

static bool acceptsElement(const Slot &slot, Scalar given) {
  return given == slot.scalar ||
         (slot.rule == IntegerRule::Signless && slot.scalar.isInteger() &&
          given == Scalar{'u', slot.scalar.bytes});
}

static std::string describeMove(const Slot &slot, PyObject *value) {
  std::string found =
      PyArray_Check(value) ? "the host" : show(nb::getattr(value, "device"));
  if (!slot.place)
    return "is on " + found + ", but must be on the host; use kin.to_host";
  std::string wanted = toString(slot.type.hardware);
  if (slot.type.ordinal != 0)
    wanted += ":" + std::to_string(slot.type.ordinal);
  return "is on " + found + ", but must be on " + wanted +
         "; use kin.to_device";
}

void Function::passArray(Frame &frame, PyObject *value) const {
  const Slot &slot = slots[frame.next];
  int64_t rank = slot.type.rank, bytes = slot.scalar.bytes;
  std::optional<Array> array = Array::get(value);
  if (!array || array->rank != rank ||
      !acceptsElement(slot, Scalar::fromDType(array->dtype)))
    refuse(frame, "must be a " + std::to_string(rank) +
                      "-dimensional array of " + slot.scalar.getName() +
                      ", but is " + describeType(value));
  if (array->place != slot.place.ptr())
    refuse(frame, describeMove(slot, value));
  if (!PyArray_ISNBO(array->dtype->byteorder))
    refuse(frame, "does not have this machine's byte order; convert it with "
                  "astype");
  if (array->isReadOnly && slot.type.isWritten)
    refuse(frame, "is read-only, but the function writes it; pass a copy");

  frame.hasArray = true;
  int64_t *words = frame.words + slot.firstWord;
  words[0] = reinterpret_cast<intptr_t>(array->data);
  // Every element's size is a power of two.
  int shift = std::countr_zero(static_cast<uint64_t>(bytes));
  int64_t misalignment =
      words[0] & ((slot.scalar.kind == 'c' ? bytes / 2 : bytes) - 1);
  for (int64_t d = 0; d < rank; ++d) {
    words[1 + d] = array->shape[d];
    words[1 + rank + d] = array->strides[d] >> shift;
    if (array->shape[d] > 1)
      misalignment |= array->strides[d] & (bytes - 1);
  }
  if (misalignment && std::count(array->shape, array->shape + rank, 0) == 0)
    refuse(frame, "is misaligned, or has strides that are not whole elements; "
                  "pass a copy");
}

static bool hasForm(PyObject *value) {
  return PyList_Check(value) || isBuffer(value) || isGenerator(value);
}

void Function::passObject(Frame &frame, PyObject *value) const {
  const Slot &slot = slots[frame.next];
  int64_t *words = frame.words + slot.firstWord;
  if (slot.form->kind == Form::Buffer && PyBytes_Check(value) && keepsNoView) {
    words[0] = reinterpret_cast<intptr_t>(PyBytes_AS_STRING(value));
    words[1] = PyBytes_GET_SIZE(value);
    words[2] = 1;
  } else if (slot.form->kind == Form::Buffer) {
    value = frame.exchange->lendBuffer(value);
    passArray(frame, value);
  } else if (slot.form->kind == Form::Generator) {
    words[0] = reinterpret_cast<intptr_t>(frame.exchange->lendGenerator(value));
  } else {
    try {
      words[0] = reinterpret_cast<intptr_t>(
          frame.exchange->lendList(value, slot.form->parts.front()));
    } catch (const std::invalid_argument &problem) {
      refuse(frame, problem.what());
    }
    words[1] = sizeof(ListHeader);
    words[2] = 1;
    frame.hasArray = true;
  }
  frame.objects[frame.next++] = value;
}

void Function::pass(Frame &frame, PyObject *value) const {
  if (isTyped && !PyFloat_CheckExact(value) && !PyArray_CheckExact(value)) {
    if (PyTuple_Check(value)) {
      for (PyObject *item : getItems(value))
        pass(frame, item);
      return;
    }
    if (frame.next < numArguments && slots[frame.next].form && hasForm(value))
      return passObject(frame, value);
    if (!isNumber(value) && !Array::get(value))
      return;
  }
  if (frame.next == numArguments)
    refuse(frame, "is more than it takes");

  const Slot &slot = slots[frame.next];
  if (slot.isArray()) {
    passArray(frame, value);
    if (frame.exchange && !keepsNoView && PyArray_Check(value))
      frame.exchange->lendArray(value);
  } else if (Conversion result = storeScalar(value, slot.scalar, slot.rule,
                                             frame.words + slot.firstWord);
             result == Conversion::WrongType) {
    refuse(frame, "must be a scalar that converts to " + slot.scalar.getName() +
                      ", but is " + describeType(value));
  } else if (result == Conversion::OutOfRange) {
    refuse(frame, "does not fit in " + slot.scalar.getName(),
           "ArgumentRangeError");
  }
  frame.objects[frame.next++] = value;
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// The argument or earlier result that has the same elements and shape as
/// result `index`, or null.
PyObject *Function::findEqualArray(const Frame &frame, size_t index) const {
  const Slot &slot = slots[index];
  const int64_t *words = frame.words + slot.firstWord, *sizes = words + 1;
  int64_t lender = frame.lenders[index - numArguments];
  for (size_t i = 0; lender != KinLenderNone && i < index; ++i) {
    bool isRelated =
        std::cmp_equal(i, lender) ||
        (i >= numArguments && frame.lenders[i - numArguments] == lender);
    if (isRelated && isSameView(*Array::get(frame.objects[i]), slot.scalar,
                                static_cast<int>(slot.type.rank),
                                std::bit_cast<void *>(words[0]), sizes,
                                sizes + slot.type.rank))
      return frame.objects[i];
  }
  return nullptr;
}

nb::object Function::receive(Frame &frame, size_t index) const {
  const Slot &slot = slots[index];
  int64_t *words = frame.words + slot.firstWord;
  if (!slot.isArray())
    return loadScalar(slot.scalar, words);

  auto *data = std::bit_cast<char *>(words[0]);
  int rank = static_cast<int>(slot.type.rank);
  int64_t *sizes = words + 1, *strides = sizes + rank;
  for (int d = 0; d < rank; ++d)
    strides[d] *= slot.scalar.bytes;
  if (PyObject *same = findEqualArray(frame, index))
    return nb::borrow(same);
  nb::object owner;
  bool isReadOnly = false;
  if (int64_t lender = frame.lenders[index - numArguments]; lender >= 0) {
    owner = nb::borrow(frame.objects[lender]);
    isReadOnly = Array::get(owner.ptr())->isReadOnly;
  } else if (lender == KinLenderStatic) {
    owner = makeOwner(new std::shared_ptr<Code>(code));
    isReadOnly = true;
  } else if (data) {
    owner = nb::capsule(data, [](void *kept) noexcept {
      if (!isExitingDuringWork())
        kinArrayFree(kept);
    });
  } else {
    owner = nb::none();
  }

  nb::object dtype = slot.scalar.getDType();
  if (!slot.place)
    return makeHostArray(std::move(dtype), rank, sizes, strides, data,
                         std::move(owner), isReadOnly);
  return importFrom("kin.runtime.device_arrays", "wrap_memory")(
      toPython(slot.type.hardware), slot.type.ordinal, words[0], dtype,
      take(PyArray_IntTupleFromIntp(rank, sizes)),
      take(PyArray_IntTupleFromIntp(rank, strides)), owner, isReadOnly);
}

static nb::object buildNestedResult(nb::handle nesting,
                                    const auto &receiveNext) {
  if (nesting.is_none())
    return nb::none();
  if (PyList_Check(nesting.ptr()))
    return nesting[0];
  if (!PyTuple_Check(nesting.ptr()))
    return receiveNext();
  Arguments parts = getItems(nesting);
  nb::object tuple = take(PyTuple_New(std::ssize(parts)));
  for (Py_ssize_t i = 0; i < std::ssize(parts); ++i)
    PyTuple_SET_ITEM(tuple.ptr(), i,
                     buildNestedResult(parts[i], receiveNext).release().ptr());
  return asTupleOf(Py_TYPE(nesting.ptr()), tuple);
}

nb::object Function::receiveAll(Frame &frame) const {
  try {
    return buildNestedResult(nesting, [&] {
      size_t index = frame.next++;
      nb::object result = receive(frame, index);
      frame.objects[index] = result.ptr();
      return result;
    });
  } catch (const nb::python_error &) {
    for (size_t i = frame.next; i < slots.size(); ++i)
      if (slots[i].isArray() &&
          frame.lenders[i - numArguments] == KinLenderNone)
        kinArrayFree(std::bit_cast<void *>(frame.words[slots[i].firstWord]));
    throw;
  }
}

nb::object Function::callExchanging(Arguments arguments) const {
  Exchange exchange;
  std::optional<SharedStream> stream;
  if (draws)
    stream.emplace();
  nb::object result = run(arguments, &exchange);
  if (slots.size() > numArguments && slots.back().form &&
      slots.back().isArray()) {
    nb::object kept = result;
    const char *record = Array::get(kept.ptr())->data;
    result = exchange.receive(*slots.back().form, record);
    // The result's lists are told apart from the others by their counts.
    exchange.takeBack();
    releaseRecord(*slots.back().form, record);
  } else {
    exchange.takeBack();
  }
  return result;
}

nb::object Function::run(Arguments arguments, Exchange *exchange) const {
  if (!isTyped && arguments.size() != numArguments)
    raiseError("ArgumentError",
               name + " takes " + std::to_string(numArguments) +
                   " arguments, not " + std::to_string(arguments.size()));
  size_t count = slots.size();
  auto *memory =
      static_cast<int64_t *>(alloca(8 * (numWords + (3 * count) + 1)));
  Frame frame = {memory + (3 * count), reinterpret_cast<void **>(memory),
                 reinterpret_cast<PyObject **>(memory + count),
                 memory + (2 * count), exchange};
  for (size_t i = 0; i < count; ++i) {
    frame.values[i] = frame.words + slots[i].firstWord;
    frame.lenders[i] = KinLenderNone;
  }
  for (; frame.position < arguments.size(); ++frame.position)
    pass(frame, arguments[frame.position]);
  if (frame.next != numArguments)
    raiseError("ArgumentError", name + " got too few numbers and arrays");

  if (frame.hasArray)
    waitForLaunches();

  kin_error error;
  auto work = [&] {
    return isTyped ? kinFunctionCallSharing(*code, frame.values, frame.lenders,
                                            &error)
                   : kinFunctionCall(*code, frame.values, &error);
  };
  if ((isBrief ? work() : withoutGIL(work)) != KIN_OK)
    raiseFailedCheck(error, sources);
  if (count == numArguments || !slots.back().form || slots.back().isArray())
    return receiveAll(frame);
  // The results are the fields of a record, once the gaps are closed.
  int64_t *record = frame.words + slots[numArguments].firstWord, *end = record;
  for (const Slot &slot : std::span(slots).subspan(numArguments))
    for (int word = 0; 8 * word < slot.scalar.bytes; ++word)
      *end++ = frame.words[slot.firstWord + word];
  return receiveValue(*slots.back().form, reinterpret_cast<char *>(record));
}
