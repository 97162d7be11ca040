"""`kin.guvectorize`, and the generalized ufunc that it makes."""

# ruff: noqa: ANN401

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from kin import _kin, errors, types
from kin.compilation import placement, settings
from kin.compilation.decorated import Decorated, Function
from kin.frontend.definitions.registry import Routine
from kin.frontend.definitions.signatures import count_parameters
from kin.jitted.dispatcher import Dispatcher
from kin.jitted.entry import CallKey
from kin.runtime import device_arrays
from kin.runtime.device_arrays import DeviceArray
from kin.runtime.devices import Device
from kin.ufuncs import promotion
from kin.ufuncs.cores import Core, Layout, run_cores
from kin.ufuncs.promotion import Demands, Loop, Operand, get_element_type


class GUFunc(Decorated):
    """Behaves as a generalized ufunc of NumPy's, and holds a real one as `ufunc`."""

    _kind = "kin.guvectorize ufunc"

    def __init__(self, routine: Routine, layout: Layout, cache: bool = False) -> None:
        super().__init__(routine, layout=layout, cache=cache)
        self._layout, name = layout, routine.function.__name__
        self.nin, self.nargs, self.signature = (
            layout.nin,
            len(layout.cores),
            layout.text,
        )
        self.nout = self.nargs - self.nin
        if count_parameters(routine.function) != self.nargs:
            raise errors.ArgumentError(
                f"'{layout.text}' needs a function of {self.nargs} parameters"
            )
        #: For each loop of a signature, which operands have the core `()` as an array.
        self._listed = dict(map(self._read_signature, reversed(routine.signatures)))
        #: Without signatures, the dtypes of the calls so far.
        self._exact: set[tuple[np.dtype[Any], ...]] = set()
        self._runners: dict[str | None, Dispatcher] = {}
        doc = routine.function.__doc__ or ""
        try:
            self.ufunc = _kin.make_ufunc(
                self, name, doc, self.nin, self.nout, None, False, layout.text
            )
        except ValueError as problem:
            raise errors.ArgumentError(f"the layout is not valid: {problem}") from None
        for loop in reversed(self._listed):
            _kin.add_loop(self.ufunc, loop.dtypes)
        self._call = _kin.after_launches(
            self.ufunc if self._listed else self._call_unlisted
        )

    def _read_signature(
        self, signature: types.Signature
    ) -> tuple[Loop, tuple[bool, ...]]:
        ranks = [
            getattr(each, "ndim", None if isinstance(each, types.Scalar) else -1)
            for each in signature.args
        ]
        fits = len(ranks) == self.nargs and all(
            rank == len(core)
            or (not core and (rank == 1 or (rank is None and i < self.nin)))
            for i, (rank, core) in enumerate(
                zip(ranks, self._layout.cores, strict=True)
            )
        )
        if not fits or signature.return_type not in (None, types.none):
            raise errors.ArgumentError(
                f"the signature {signature} does not fit the layout '{self.signature}'",
                hint="it returns nothing, and an output of the shape () is a 1-d array",
            )
        operands = tuple(map(get_element_type, signature.args))
        cells = (
            bool(rank and not core)
            for rank, core in zip(ranks, self._layout.cores, strict=True)
        )
        return Loop(operands[: self.nin], operands[self.nin :]), tuple(cells)

    # With signatures, no Python runs between the caller and NumPy.
    __call__: Callable[..., Any] = property(attrgetter("_call"))  # type: ignore[assignment]

    def _call_unlisted(self, *args: Any, **kwargs: Any) -> Any:
        if "signature" not in kwargs:
            dtype = kwargs.pop("dtype", None)
            is_given = dtype is not None
            outputs = (
                (dtype,) * self.nout if is_given else self._type_outputs(args, kwargs)
            )
            self._add_exact(args[: self.nin], outputs)
            # NumPy chooses a loop without looking at the outputs.
            kwargs["signature"] = (None,) * self.nin + outputs
        return self.ufunc(*args, **kwargs)

    def _add_exact(self, inputs: Sequence[Any], outputs: tuple[Any, ...]) -> None:
        """NumPy overlooks a loop that `_promote` adds, if an older has its inputs."""
        arrays = [np.asarray(x) if isinstance(x, list | tuple) else x for x in inputs]
        if sum(isinstance(x, np.ndarray | np.generic) for x in arrays) < self.nin:
            return
        key = (*(x.dtype for x in arrays), *map(np.dtype, outputs))
        if key not in self._exact:
            classes = [x.type for x in key]
            dtypes = self._promote(classes, [None] * self.nin + classes[self.nin :])
            _kin.add_loop(self.ufunc, dtypes)
            self._exact.add(key)

    def _type_outputs(
        self, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Any, ...]:
        out = kwargs.get("out", args[self.nin :])
        outs = out if isinstance(out, tuple) else (out,)
        found = tuple(getattr(each, "dtype", None) for each in outs)
        if len(found) < self.nout or any(each is None for each in found):
            raise errors.ArgumentError(
                f"'{self.py_func.__name__}' has no signature to tell what it gives",
                hint="pass the outputs or dtype=, or give guvectorize signatures",
            )
        return found

    def _choose(self, given: Sequence[Operand], demands: Demands) -> Loop:
        name = self.py_func.__name__
        if self._listed:
            return promotion.choose_listed(name, list(self._listed), given, demands)
        outputs = tuple(filter(None, demands[self.nin :]))
        if len(outputs) < self.nout:
            raise errors.ArgumentError(f"'{name}' needs the type of each output")
        own = (x if isinstance(x, types.Scalar) else types.from_dtype(x) for x in given)
        inputs = (demand or x for demand, x in zip(demands, own, strict=False))
        return Loop(tuple(inputs), outputs)

    def _make_runner(self, hardware: str | None) -> Routine:
        """`run_cores`, with this function's options."""
        function = settings.read_function(run_cores)
        own = self._definition
        return replace(
            own, function=function, hardware=hardware, signatures=(), locals=()
        )

    def _make_core(self, loop: Loop, rank: int) -> Core:
        cores = self._layout.cores
        cells = (not core and i >= self.nin for i, core in enumerate(cores))
        routine = replace(self._definition, hardware=None, signatures=(), parallel=None)
        return Core(routine, rank, self._listed.get(loop) or tuple(cells))

    def _compile(
        self, loop: Loop, rank: int = 1, device: Device | None = None
    ) -> _kin.Function:
        node = placement.choose_hardware(self._definition, device)
        if node not in self._runners:
            outer = self._make_runner(node)
            self._runners[node] = Dispatcher(outer, cache=self._options["cache"])
        core = self._make_core(loop, rank)
        space = device.memory_space if device else ""
        arrays = (
            types.Array(x, rank + len(names), space=space)
            for x, names in zip(loop.operands, self._layout.cores, strict=True)
        )
        signature = types.Signature(None, (types.Constant(core), types.Tuple(arrays)))
        return self._runners[node]._get(CallKey.of(signature)).function

    def _add(self, loop: Loop) -> _kin.Function:
        function = self._compile(loop)
        _kin.mark_written(self.ufunc, function)
        return function

    def _promote(
        self, given: Sequence[type | None], required: Sequence[type | None]
    ) -> tuple[np.dtype[Any], ...]:
        """The extension calls this and `_load`."""
        name = self.py_func.__name__
        operands = [promotion.as_operand(name, x or float) for x in given[: self.nin]]
        loop = self._choose(
            operands, [promotion.as_demand(name, x) if x else None for x in required]
        )
        self._add(loop)
        return loop.dtypes

    def _load(self, dtypes: Sequence[np.dtype[Any]]) -> _kin.Function:
        operands = tuple(map(types.from_dtype, dtypes))
        return self._add(Loop(operands[: self.nin], operands[self.nin :]))

    def _call_on_device(self, args: Sequence[Any], kwargs: dict[str, Any]) -> object:
        """`DeviceArray.__array_ufunc__` calls it."""
        name, outs = self.py_func.__name__, kwargs.pop("out", [None] * self.nout)
        demanded = kwargs.pop(
            "signature", [None] * self.nin + [kwargs.pop("dtype", None)] * self.nout
        )
        for option in kwargs:
            raise errors.ArgumentError(
                f"on a device, a ufunc takes out= and dtype=, but not {option}=",
                hint="transpose the arrays, or use kin.to_host",
            )
        located = [
            (f"argument {i + 1}", x.device)
            for i, x in enumerate([*args, *outs])
            if isinstance(x, DeviceArray)
        ]
        device = placement.find_common_device(self._definition, located)
        assert device is not None
        args = [
            x if isinstance(x, DeviceArray) or promotion.is_number(x) else np.asarray(x)
            for x in args
        ]
        demands = [x and promotion.as_demand(name, np.dtype(x)) for x in demanded]
        loop = self._choose([promotion.operand_of(name, x) for x in args], demands)
        inputs = [
            x
            if isinstance(x, DeviceArray)
            else device_arrays.to_device(np.asarray(x, to.numpy), device)
            for x, to in zip(args, loop.inputs, strict=True)
        ]
        outer, shapes = self._layout.find_shapes(
            [getattr(x, "shape", None) for x in (*inputs, *outs)]
        )
        outputs = [
            device_arrays.empty(outer + shape, type.numpy, device=device)
            if out is None
            else out
            for out, shape, type in zip(
                outs, shapes[self.nin :], loop.outputs, strict=True
            )
        ]
        views = []
        for array, shape, type in zip(
            [*inputs, *outputs], shapes, loop.operands, strict=True
        ):
            if not isinstance(array, DeviceArray) or array.dtype != type.numpy:
                raise errors.ArgumentError(
                    f"on {device}, '{name}' needs arrays of {loop.operands}"
                )
            wanted, like = (outer or (1,)) + shape, array._as_numpy()
            is_whole = array.shape == outer + shape
            views.append(
                array._view(
                    like.reshape(wanted) if is_whole else np.broadcast_to(like, wanted)
                )
            )
        self._compile(loop, len(outer) or 1, device)(tuple(views))
        return outputs[0] if self.nout == 1 else tuple(outputs) or None

    # Last, since it hides the module from the rest of the class's body.
    types = property(lambda self: self.ufunc.types, doc="As `numpy.ufunc.types`.")


def guvectorize(*given: object, **options: Any) -> Callable[[Function], GUFunc]:
    """Makes a generalized ufunc of a function that fills its last arguments.

    It takes signatures, which may be left out, and a layout such as "(n),()->(n)".
    Calls for different positions run on threads and lanes where that changes nothing,
    or always with `target="parallel"`. The other options are those of `kin.jit`.
    """
    if len(given) not in (1, 2):
        raise errors.ArgumentError("guvectorize takes signatures, and then a layout")
    layout, cache = Layout.parse(given[-1]), settings.pop_flag(options, "cache")
    listed = settings.read_signatures(given[0] if given[1:] else None)
    # Kin sees which inputs the function writes, and nothing reduces with it.
    for name in ("writable_args", "identity"):
        options.pop(name, None)
    if options.get("target") == "parallel":
        options.setdefault("parallel", True)
    if options.get("target") in settings.HOST_TARGETS:
        del options["target"]
    fields = settings.read_options(options)

    def make(function: Function) -> GUFunc:
        made = GUFunc(settings.make_routine(function, listed, fields), layout, cache)
        for loop in made._listed:
            made._add(loop)
        return made

    return make
