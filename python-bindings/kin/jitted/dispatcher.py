"""`kin.jit`, and the callable that it makes."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType, MethodType
from typing import Any, NamedTuple, overload

from kin import _kin, config, errors, types
from kin.compilation import arguments, compiled, settings
from kin.compilation.compiled import Unit
from kin.compilation.decorated import Decorated, Function, Signatures, decorate
from kin.compilation.specializations import Specializations
from kin.frontend.definitions import signatures
from kin.frontend.definitions.frozen import Frozen
from kin.frontend.definitions.registry import Routine
from kin.frontend.ir.type_info import TypeInfo
from kin.frontend.program import Program
from kin.jitted import entry
from kin.jitted.entry import CallKey
from kin.types.containers import strip_optional

_Arguments = tuple[types.Type, ...]


class _Specialization(NamedTuple):
    call: CallKey
    unit: Unit
    function: _kin.Function
    timings: dict[str, float]


class Dispatcher(_kin.DispatcherBase, Decorated):
    """A function that is compiled for each set of argument types that it is given."""

    _kind = "kin.jit function"

    def __init__(self, routine: Routine, *, cache: bool = False) -> None:
        super().__init__(routine, cache=cache)
        #: By this attribute, the front end knows that compiled code can call it.
        self._routine = routine
        self._compiled = Specializations[tuple[TypeInfo, ...], _Specialization]()
        #: The signatures that `compile` was given, with their return types.
        self._declared: dict[_Arguments, CallKey] = {}

        function, code = routine.function, routine.function.__code__
        if signatures.count_parameters(function) is None:
            self._set_variadic()
        else:
            # The extension binds the usual call. No keyword is the empty string.
            names = code.co_varnames[code.co_posonlyargcount : code.co_argcount]
            names = ("",) * code.co_posonlyargcount + names
            self._set_parameters(names, function.__defaults__ or ())

    @property
    def signatures(self) -> list[_Arguments]:
        """The argument types that it has been compiled for."""
        return list(self._by_types())

    @property
    def nopython_signatures(self) -> list[types.Signature]:
        """Its `signatures`, with their return types."""
        found = self._by_types().items()
        return [types.Signature(each.unit.result, args) for args, each in found]

    @property
    def timings(self) -> dict[_Arguments, dict[str, float]]:
        """For each signature, the seconds of each phase of compiling it."""
        return {args: each.timings for args, each in self._by_types().items()}

    @property
    def targetoptions(self) -> Mapping[str, object]:
        """Those of Numba's options that it was given. They cannot be changed."""
        names = "boundscheck", "error_model", "fastmath", "parallel"
        given = {name: getattr(self._routine, name) for name in names}
        return MappingProxyType({k: v for k, v in given.items() if v is not None})

    def _by_types(self) -> dict[_Arguments, _Specialization]:
        """Python's numbers and NumPy's are compiled apart, and the first counts."""
        found: dict[_Arguments, _Specialization] = {}
        for each in self._compiled.results().values():
            found.setdefault(each.call.args, each)
        return found

    def __get__(self, instance: object, owner: type | None = None) -> Any:  # noqa: ANN401
        return self if instance is None else MethodType(self, instance)

    def compile(self, signature: object) -> None:
        """Compiles it now, for argument types that it would otherwise wait for."""
        for each in settings.read_signatures(signature):
            chosen = self._select(each.args)
            is_new = not self._routine.signatures and each.args not in self.signatures
            found = self._get(CallKey.of(each) if is_new else chosen).unit.result
            if is_new:
                self._declared[each.args] = CallKey.of(each)
            elif chosen.args == each.args and each.return_type not in (None, found):
                raise errors.ArgumentError(
                    f"'{self.py_func.__name__}' is already compiled as "
                    f"{types.Signature(found, each.args)}, so it cannot be {each}"
                )

    def recompile(self) -> None:
        """Compiles each signature again, with the present values of its globals."""
        known = [each.call for each in self._compiled.results().values()]
        self._compiled.clear()
        _kin.invalidate_dispatchers()
        for call in known:
            self._get(call)

    def explain(self, *args: object, **kwargs: object) -> str:
        """Why the code of this call is resolved, offloaded and vectorized as it is.

        It takes a call's arguments, or their types, and runs nothing.
        """
        call = self._choose(self._bind(*args, **kwargs), takes_types=True)
        return self._preview(call, explain=True).explain()

    def inspect(self, stage: str = "kin", signature: object = None) -> str:
        """The IR after `stage`, for one signature or for each that is compiled.

        The stages are kin, offload, resolve, loops, parallel, gpu, llvm, spirv, nvvm
        and rocdl.
        """
        chosen = [
            CallKey.of(each)
            if each.return_type and not self._routine.signatures
            else self._select(each.args)
            for each in settings.read_signatures(signature)
        ]
        calls = chosen or [each.call for each in self._by_types().values()]
        units = list(map(self._preview, calls))
        return compiled.inspect_all(self.py_func.__name__, units, stage)

    def _preview(self, call: CallKey, *, explain: bool = False) -> Unit:
        frozen = self._compiled.snapshots.peek(call.args)
        return entry.build_entry(self, self._routine, call, frozen, explain=explain)

    def _bind(self, *args: object, **kwargs: object) -> tuple[object, ...]:
        return tuple(arguments.bind("call", self._routine, args, kwargs))

    def _specialize(self, *args: object) -> _kin.Function:
        return self._get(self._choose(args)).function

    def _choose(
        self, args: tuple[object, ...], *, takes_types: bool = False
    ) -> CallKey:
        given: list[Any] = []
        for number, value in enumerate(args, start=1):
            which = f"argument {number} of '{self.py_func.__name__}'"
            is_type = takes_types and isinstance(value, types.Type)
            given.append(value if is_type else arguments.infer_type(which, value))
        if self._routine.signatures or tuple(given) in self._declared:
            return self._select(tuple(given))
        return CallKey(tuple(map(TypeInfo.of_object, given, args)))

    def _select(self, given: _Arguments) -> CallKey:
        """Like `_choose`, where only the arguments' types are known."""
        listed = self._routine.signatures
        if not listed:
            known = self._by_types().get(given)
            plain = known.call if known else CallKey.of(types.Signature(None, given))
            return self._declared.get(given, plain)
        if not any(each.args == given for each in listed):
            # The call itself refuses a read-only array that the code writes.
            given = tuple(arguments.change_arrays(t, readonly=False) for t in given)
        chosen = signatures.select(self.py_func.__name__, listed, given)
        # A call from Python knows whether an optional argument is None.
        pairs = zip(given, chosen.args, strict=True)
        args = (own if own == types.none else strip_optional(to) for own, to in pairs)
        return CallKey.of(types.Signature(chosen.return_type, tuple(args)))

    def _get(self, call: CallKey, *, is_new: bool = False) -> _Specialization:
        compile = partial(self._compile, call, is_new)
        return self._compiled.get(call.parameters, call.args, compile)

    def _find_identical(self, call: CallKey, unit: Unit) -> _Specialization | None:
        """One with the same code, whose numbers differ in being Python's or NumPy's."""
        for each in self._compiled.results().values():
            is_other = each.call != call and each.call.args == call.args
            if is_other and each.unit.program.is_same_as(unit.program):
                return each if each.unit.result == unit.result else None
        return None

    def _compile(
        self, call: CallKey, is_new: bool, frozen: Frozen
    ) -> tuple[Program, _Specialization]:
        start = time.perf_counter()
        if is_new:
            # Its decorator is running, so its name is not yet its own.
            frozen.bind(self._routine.function, self.py_func.__name__, self)
        unit = entry.build_entry(self, self._routine, call, frozen)
        if same := self._find_identical(call, unit):
            return unit.program, same._replace(call=call, unit=unit)
        timings = {"Front end": time.perf_counter() - start}
        function = unit.compile(**self._options)
        timings |= {name: time for name, depth, time in function.timings if depth == 0}
        timings["Total"] = time.perf_counter() - start
        return unit.program, _Specialization(call, unit, function, timings)


@overload
def jit(function: Function, /, **options: object) -> Dispatcher: ...
@overload
def jit(
    signatures: Signatures = ..., /, **options: object
) -> Callable[[Function], Dispatcher]: ...
def jit(first: object = None, /, **options: object) -> object:
    """Compiles a function when it is called, or at once for the listed signatures.

    `hardware` is where it runs, and by default where its caller does. `offload` moves
    the calls in it that the named hardware has overloads for. `cache` keeps its code
    on disk. `fastmath`, `boundscheck`, `debug`, `error_model`, `parallel` and `locals`
    are as in Numba, except that indices are checked by default.
    """
    cache = settings.pop_flag(options, "cache")

    def make(routine: Routine) -> Function:
        if config.DISABLE_JIT:
            vars(routine.function)["py_func"] = routine.function
            return routine.function
        made = Dispatcher(routine, cache=cache)
        for signature in routine.signatures:
            made._get(CallKey.of(signature), is_new=True)
        return made

    return decorate(first, settings.read_options(options), make)


njit = jit
