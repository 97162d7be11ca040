"""The object that `kin.vectorize` makes."""

from __future__ import annotations

import copyreg
import functools
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from kin import _kin, errors, types
from kin.compilation import compiled, settings
from kin.compilation.decorated import Decorated
from kin.frontend.definitions import registry
from kin.frontend.definitions.frozen import Snapshots
from kin.frontend.definitions.registry import Routine
from kin.runtime import pending
from kin.runtime.device_arrays import as_array
from kin.ufuncs import device_maps, host_maps, promotion, reductions
from kin.ufuncs.elements import Element, Traits, list_results
from kin.ufuncs.loops import LoopKey, Loops
from kin.ufuncs.promotion import Loop

_Classes = Sequence[type | None]


def _forward(name: str, ufunc: str = "ufunc") -> Any:  # noqa: ANN401
    return property(attrgetter(f"{ufunc}.{name}"), doc=f"As `numpy.ufunc.{name}`.")


#: For what no overload changes, so that reading it compiles nothing.
_fixed = functools.partial(_forward, ufunc="_ufunc")


def _reduction(name: str) -> Callable[..., Any]:
    def method(self: Ufunc, array: object, *args: object, **kwargs: object) -> object:
        pending.wait()
        return reductions.run(self.ufunc, self._loops, name, array, args, kwargs)

    method.__name__, method.__doc__ = name, f"As `numpy.ufunc.{name}`."
    return method


def _import_array(value: object) -> object:
    """A view of another library's array that NumPy would not know what to do with."""
    if type(value) is tuple:
        return tuple(map(_import_array, value))
    is_known = isinstance(value, np.generic) or hasattr(value, "__array_ufunc__")
    return value if is_known else as_array(value)


class Ufunc(Decorated):
    """Behaves as a NumPy ufunc, and holds a real one as `ufunc`."""

    _kind = "kin.vectorize ufunc"

    def __init__(self, routine: Routine, traits: Traits) -> None:
        super().__init__(routine, traits=traits)
        self._element = Element(self, routine, traits)
        self._loops = Loops(self._element, Snapshots())
        self._make_ufunc()

    def _make_ufunc(self) -> None:
        routine, (nout, identity, *_) = self._definition, self._element.traits
        self._version = registry.version
        #: The loops that NumPy has been given.
        self._registered: set[Loop] = set()
        self._ufunc = _kin.make_ufunc(
            self,
            routine.function.__name__,
            routine.function.__doc__ or "",
            routine.function.__code__.co_argcount,
            nout,
            None if isinstance(identity, str) else identity,
            isinstance(identity, str),
        )
        # Some pickled copy may never be called, so nothing is compiled here.
        if all(each.return_type for each in routine.signatures):
            self._register_listed_loops()

    @property
    def ufunc(self) -> np.ufunc:
        """NumPy never forgets a loop, so this is new once an overload retypes one."""
        if self._version != (version := registry.version):
            try:
                is_current = all(map(self._loops.is_current, list(self._registered)))
            except errors.CompileError:
                is_current = False
            if not is_current:
                self._make_ufunc()
            self._version = version
        return self._ufunc

    nin, nout, nargs = _fixed("nin"), _fixed("nout"), _fixed("nargs")
    identity, signature = _fixed("identity"), _fixed("signature")
    ntypes = _forward("ntypes")
    reduce, accumulate = _reduction("reduce"), _reduction("accumulate")
    reduceat, at = _reduction("reduceat"), _forward("at")

    @property
    def signatures(self) -> list[tuple[types.Type, ...]]:
        """The input types that it has been compiled for."""
        return list(dict.fromkeys(each.loop.inputs for each in self._loops.compiled()))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:  # noqa: ANN401
        # NumPy may convert an operand before it asks for a loop.
        pending.wait()
        operands = (*args, kwargs["out"]) if "out" in kwargs else args
        if _kin.suits_numpy(operands):
            return self.ufunc(*args, **kwargs)
        args = tuple(map(_import_array, args))
        if "out" in kwargs:
            kwargs["out"] = _import_array(kwargs["out"])
        inputs, outs = args[: self.nin], self._list_outputs(args, kwargs)
        if outs and len(inputs) == self.nin:
            outputs = host_maps.try_map(self._loops, inputs, outs)
            if outputs is not None:
                return outputs[0] if self.nout == 1 else tuple(outputs)
        return self.ufunc(*args, **kwargs)

    def outer(self, a: Any, b: Any, /, **kwargs: Any) -> Any:  # noqa: ANN401
        """As `numpy.ufunc.outer`."""
        if self.nin == 2 and type(a) is type(b) is np.ndarray:
            return self(a[(..., *[None] * b.ndim)], b, **kwargs)
        return self.ufunc.outer(a, b, **kwargs)

    def compile(self, signature: object = None) -> None:
        """Compiles it now for some input types, or else for each of its signatures."""
        chosen = self._select(self._loops, signature)
        for loop in chosen or self._register_listed_loops():
            self._register_loop(loop)
            self._loops.load(LoopKey(loop))

    def explain(self, *args: object) -> str:
        """Why its calls are resolved as they are, and whether it is vectorized.

        It takes the inputs of a call on the host, or their types, and runs nothing.
        """
        self._check_count(len(args))

        def read(value: object) -> promotion.Operand:
            given = value if promotion.is_number(value) else np.asarray(value)
            return promotion.operand_of(self._element.name, given)

        given = [x if isinstance(x, types.Scalar) else read(x) for x in args]
        loops = self._loops.preview()
        return loops.build(LoopKey(loops.choose(given)), explain=True).explain()

    def inspect(self, stage: str = "kin", signature: object = None) -> str:
        """The IR after `stage`, for one signature or for each that is compiled."""
        loops = self._loops.preview()
        keys = list(map(LoopKey, self._select(loops, signature)))
        units = list(map(loops.build, keys or self._loops.compiled()))
        return compiled.inspect_all(self._element.name, units, stage)

    def _register_listed_loops(self) -> list[Loop]:
        loops = self._loops.listed()
        for loop in loops:
            self._register_loop(loop)
        return loops

    def _register_loop(self, loop: Loop) -> None:
        _kin.add_loop(self.ufunc, loop.dtypes)
        self._registered.add(loop)

    def _check_count(self, count: int) -> None:
        if count != self.nin:
            message = f"'{self._element.name}' has {self.nin} inputs, not {count}"
            raise errors.ArgumentError(message)

    def _select(self, loops: Loops, written: object) -> list[Loop]:
        found = []
        for signature in settings.read_signatures(written):
            self._check_count(len(signature.args))
            result = signature.return_type
            outputs = read_scalars(list_results(result)) if result else ()
            demands = [*[None] * self.nin, *outputs]
            inputs = read_scalars(signature.args)
            if not (loop := loops.choose(inputs)).meets(demands):
                raise errors.ArgumentError(
                    f"'{self._element.name}' is {loop.signature}, not {signature}",
                    hint="list that signature in kin.vectorize",
                )
            found.append(loop)
        return found

    def _list_outputs(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        """Each output, or None for it. Empty if the call has other options."""
        outs = list(args[self.nin :])
        if kwargs.keys() == {"out"} and not outs:
            out = kwargs["out"]
            outs = list(out) if type(out) is tuple else [out]
        elif kwargs:
            return []
        else:
            outs += [None] * (self.nout - len(outs))
        return outs if len(outs) == self.nout else []

    def _call_on_device(self, args: Sequence[Any], kwargs: dict[str, Any]) -> object:
        """`DeviceArray.__array_ufunc__` calls it, with NumPy's checks already made."""
        outs = kwargs.pop("out", [None] * self.nout)
        dtype = kwargs.pop("dtype", None)
        for option in kwargs:
            raise errors.ArgumentError(
                f"on a device, a ufunc takes out= and dtype=, but not {option}=",
                hint="use kin.to_host, or write a kernel",
            )
        outputs = device_maps.run_map(self._definition, self._loops, args, outs, dtype)
        return outputs[0] if self.nout == 1 else tuple(outputs)

    def _promote(self, given: _Classes, required: _Classes) -> tuple[object, ...]:
        """The extension calls this and `_load`. A reduction gives no first input."""
        name = self._element.name
        known = next(filter(None, given))
        operands = [promotion.as_operand(name, x or known) for x in given[: self.nin]]
        demands = [promotion.as_demand(name, x) if x else None for x in required]
        loop = self._loops.choose(operands, demands)
        self._registered.add(loop)
        return loop.dtypes

    def _load(self, dtypes: Sequence[np.dtype[Any]]) -> _kin.Function:
        operands = tuple(map(types.from_dtype, dtypes))
        loop = Loop(operands[: self.nin], operands[self.nin :])
        if not self._loops.is_current(loop):
            raise errors.ArgumentError(
                f"a later overload has changed what '{self._element.name}' returns, "
                f"but this numpy.ufunc is still {loop.signature}",
                hint="call the wrapper, or read its `ufunc` again",
            )
        return self._loops.load(LoopKey(loop))

    def _load_element(self, dtypes: Sequence[np.dtype[Any]]) -> _kin.Function | None:
        """None for booleans, since a true one in an array may be any byte."""
        operands = tuple(map(types.from_dtype, dtypes))
        loop = Loop(operands[: self.nin], operands[self.nin :])
        if types.boolean in operands or not self._loops.is_current(loop):
            return None
        return self._loops.load(LoopKey(loop, is_element=True))

    def _convert_identity(self, dtype: np.dtype[Any]) -> object:
        return reductions.convert_identity(self._element.name, self.identity, dtype)

    # Last, since it hides the module from the rest of the class's body.
    types = _forward("types")


def read_scalars(listed: Sequence[types.Type]) -> promotion.Scalars:
    for each in listed:
        if not isinstance(each, types.Scalar):
            raise errors.ArgumentError(
                f"a ufunc's signature holds the types of elements, not {each}",
                hint="write it as in 'float64(float64, float64)'",
            )
    return tuple(map(types.from_dtype, listed))


_reduce_by_name = copyreg.dispatch_table.get(np.ufunc, np.ufunc.__reduce__)


def _reduce_ufunc(ufunc: np.ufunc) -> Any:  # noqa: ANN401
    """NumPy pickles a ufunc by name, so one of Kin's must go as its wrapper.

    dask pickles the `numpy.ufunc`, since that is what `__array_ufunc__` is given.
    """
    owner = _kin.get_ufunc_owner(ufunc)
    return _reduce_by_name(ufunc) if owner is None else (getattr, (owner, "ufunc"))


copyreg.pickle(np.ufunc, _reduce_ufunc)
