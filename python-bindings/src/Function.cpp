//===- Function.cpp - The types of a compiled function --------------------===//

#include "Function.h"

#include "Errors.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

using namespace kin;
using namespace nb::literals;

static nb::object getPlace(const KinSlot &type) {
  std::string name = toString(type.driver.length ? type.driver : type.hardware);
  return internPlace(name.empty() ? ""
                                  : name + ":" + std::to_string(type.ordinal));
}

Function::Function(std::string name, std::shared_ptr<Code> compiled,
                   Timings timings)
    : name(std::move(name)), timings(std::move(timings)),
      directEntry(kinFunctionGetDirectEntry(*compiled)),
      code(std::move(compiled)),
      numArguments(kinFunctionGetNumArguments(*code)),
      isBrief(kinFunctionIsBrief(*code)) {
  intptr_t numResults = kinFunctionGetNumResults(*code);
  for (size_t i = 0; i < numArguments + numResults; ++i) {
    KinSlot type = kinFunctionGetSlot(*code, i);
    std::string element = toString(type.element);
    Scalar scalar = Scalar::fromIR(element);
    if (!scalar.kind)
      raiseError("CompileError",
                 this->name + " exchanges " + element +
                     ", which NumPy lacks; change it, or make it private");
    bool isSignless = element[0] == 'i' && element != "index";
    slots.push_back({type, scalar,
                     isSignless ? IntegerRule::Signless : IntegerRule::Exact,
                     getPlace(type), numWords, nullptr});
    numWords += type.rank < 0 ? 2 : 1 + (2 * type.rank);
  }
  nb::object one = nb::str("result");
  if (numResults > 1)
    nesting = nb::make_tuple(one) * nb::int_(numResults);
  else
    nesting = numResults == 1 ? one : nb::none();
}

static void flatten(nb::handle results, nb::list &names) {
  if (nb::isinstance<nb::tuple>(results))
    for (nb::handle result : results)
      flatten(result, names);
  else if (nb::isinstance<nb::str>(results))
    names.append(results);
}

Function Function::withTypes(std::string name, const nb::sequence &arguments,
                             nb::object results) const {
  nb::list names;
  names.extend(arguments);
  flatten(results, names);
  if (nb::len(arguments) != numArguments || names.size() != slots.size())
    raiseError("Error", "the number of dtypes is not that of " + this->name);

  Function typed = *this;
  for (size_t i = 0; i < slots.size(); ++i) {
    nb::object dtype =
        nb::handle(reinterpret_cast<PyObject *>(&PyArrayDescr_Type))(names[i]);
    Scalar scalar =
        Scalar::fromDType(reinterpret_cast<PyArray_Descr *>(dtype.ptr()));
    Slot &slot = typed.slots[i];
    if (scalar != slot.scalar &&
        !(scalar.isInteger() && slot.scalar.isInteger() &&
          scalar.bytes == slot.scalar.bytes))
      raiseError("Error", scalar.getName() + " is not " +
                              toString(slot.type.element) + " in " + name);
    slot.scalar = scalar;
    slot.rule = IntegerRule::Truncating;
  }
  typed.name = std::move(name);
  typed.isTyped = true;
  typed.nesting = std::move(results);
  return typed;
}

Function Function::withForms(const nb::sequence &forms, bool draws) const {
  if (!isTyped || nb::len(forms) != slots.size())
    raiseError("Error", "the number of forms is not that of " + name);
  Function formed = *this;
  for (size_t i = 0; i < slots.size(); ++i)
    if (nb::object form = forms[i]; !form.is_none())
      formed.slots[i].form = std::make_shared<Form>(form);
  auto all = std::span(formed.slots);
  formed.exchanges = draws || std::ranges::any_of(all, [](const Slot &slot) {
                       return slot.form && (slot.isArray() ||
                                            slot.form->kind == Form::Generator);
                     });
  formed.keepsNoView =
      std::ranges::none_of(all.subspan(numArguments), &Slot::isArray) &&
      std::ranges::none_of(all, [](const Slot &slot) {
        return slot.form && slot.form->kind == Form::List;
      });
  formed.draws = draws;
  return formed;
}

/// The GIL guards it. It is never released.
static PyObject *waitInPython;

void kin::waitForLaunches() {
  if (waitInPython)
    take(PyObject_CallNoArgs(waitInPython));
}

static PyObject *callAfterLaunches(PyObject *callable, PyObject *const *values,
                                   Py_ssize_t count, PyObject *keywords) {
  return guard<PyObject *>(nullptr, [&] {
    waitForLaunches();
    return PyObject_Vectorcall(callable, values, count, keywords);
  });
}

nb::tuple kin::importProducers(Arguments arguments) {
  return nb::tuple(importFrom("kin.runtime.device_arrays",
                              "import_all")(makeTuple(arguments)));
}

static bool hasProducer(Arguments arguments) {
  return std::ranges::any_of(arguments, [](PyObject *value) {
    if (PyTuple_Check(value))
      return hasProducer(getItems(value));
    return !Array::get(value) && !isNumber(value) && isProducer(value);
  });
}

static nb::object call(const Function &self, const nb::args &given) {
  Arguments arguments = getItems(given);
  return hasProducer(arguments)
             ? self.call(getItems(importProducers(arguments)))
             : self.call(arguments);
}

void kin::bindFunction(nb::module_ &module) {
  nb::class_<Function>(
      module, "Function",
      "Machine code. It needs neither its module nor its context.")
      .def_ro("timings", &Function::timings,
              "Each phase of its compilation, with its depth and seconds.")
      .def_rw("sources", &Function::sources)
      .def("typed", &Function::withTypes, "name"_a, "arguments"_a,
           "results"_a.none(),
           "The same code, with a dtype for each argument, and with results "
           "that nest as `results` does.")
      .def("formed", &Function::withForms, "forms"_a, "draws"_a,
           "The same code, which converts lists and records as `forms` says.")
      .def("__call__", call)
      .def("__repr__", [](const Function &self) {
        return "<compiled function " + self.name + ">";
      });
  static PyMethodDef afterLaunches = {
      "call",
      reinterpret_cast<PyCFunction>(
          reinterpret_cast<void (*)()>(callAfterLaunches)),
      METH_FASTCALL | METH_KEYWORDS, nullptr};
  module.def(
      "after_launches",
      [](nb::handle callable) {
        return take(PyCFunction_New(&afterLaunches, callable.ptr()));
      },
      "callable"_a,
      "What waits for this thread's launches, and then calls it.");
  module.def(
      "expect_launches",
      [](nb::callable wait) { waitInPython = wait.release().ptr(); }, "wait"_a,
      "Has compiled code call `wait` before it uses any array.");
}
