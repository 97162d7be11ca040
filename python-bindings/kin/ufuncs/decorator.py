"""`kin.vectorize`."""

import ast
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, Literal, overload

import numpy as np

from kin import _kin, errors
from kin.compilation import settings
from kin.compilation.decorated import Function, Signatures, decorate
from kin.frontend.definitions.registry import Routine
from kin.frontend.definitions.signatures import count_parameters
from kin.frontend.syntax import source
from kin.ufuncs.elements import Traits, list_results
from kin.ufuncs.ufunc import Ufunc, read_scalars


def _list_returned(node: ast.AST) -> Iterator[ast.expr | None]:
    if isinstance(node, ast.Lambda):
        yield node.body
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child.value
        elif not isinstance(child, ast.expr | ast.FunctionDef):
            yield from _list_returned(child)


def _count_outputs(routine: Routine) -> int:
    """NumPy needs the number before any types are known."""
    for signature in routine.signatures:
        if signature.return_type:
            return len(list_results(signature.return_type))
    for value in _list_returned(source.find_definition(routine.function)):
        if isinstance(value, ast.Tuple):
            return max(len(value.elts), 1)
    return 1


def _check_parameters(function: FunctionType) -> None:
    if not count_parameters(function):
        raise errors.UnsupportedError(
            f"'{function.__name__}' needs a fixed number of positional parameters, "
            "at least one, to be a ufunc",
            source.locate(function),
        )


def _check_signatures(routine: Routine, nout: int) -> None:
    name, nin = routine.function.__name__, routine.function.__code__.co_argcount
    if nin + nout > _kin.MAX_OPERANDS:
        raise errors.UnsupportedError(
            f"a ufunc can have at most {_kin.MAX_OPERANDS} operands, "
            f"but '{name}' has {nin} inputs and {nout} outputs",
            source.locate(routine.function),
        )
    for signature in routine.signatures:
        result = signature.return_type
        counts = (
            len(read_scalars(signature.args)),
            len(read_scalars(list_results(result))) if result else nout,
        )
        if counts != (nin, nout):
            raise errors.ArgumentError(
                f"'{name}' has {nin} inputs and {nout} outputs, "
                f"and so cannot have the signature {signature}"
            )


def _check_identity(identity: object) -> None:
    is_number = isinstance(identity, int | float | complex | np.number | np.bool_)
    is_word = isinstance(identity, str) and identity == "reorderable"
    if not (is_number or is_word or identity is None):
        raise errors.ArgumentError(
            f"identity is a number, 'reorderable' or None, not {identity!r}"
        )


@overload
def vectorize(function: Function, /, **options: Any) -> Ufunc: ...  # noqa: ANN401
@overload
def vectorize(
    signatures: Signatures = None,
    /,
    **options: Any,  # noqa: ANN401
) -> Callable[[Function], Ufunc]: ...
def vectorize(
    first: object = None,
    /,
    *,
    identity: complex | Literal["reorderable"] | None = None,
    associative: bool = False,
    nout: int | None = None,
    cache: bool = False,
    **options: object,
) -> object:
    """Makes a ufunc of a scalar function, whose loops run on threads and vector lanes.

    With signatures it is compiled at once, and a call takes the narrowest that fits.
    Without, it is compiled for the types of each call. A function that returns a tuple
    has several outputs; `nout` is their number, if its own `return` does not show it.

    `identity` starts a reduction, and `associative` lets one be regrouped and run in
    parallel. `hardware` is where it runs on NumPy's arrays, and `offload` where it
    runs if it can. The other options are those of `kin.jit`.
    """
    _check_identity(identity)
    associative = settings.read_flag("associative", associative)
    cache = settings.read_flag("cache", cache)
    if nout is not None and (not isinstance(nout, int) or nout < 1):
        raise errors.ArgumentError(f"nout is a positive integer, not {nout!r}")
    if options.get("target") in settings.HOST_TARGETS and "hardware" not in options:
        # Numba's names for the default, which also follows arrays and callers.
        del options["target"]

    def make(routine: Routine) -> Ufunc:
        _check_parameters(routine.function)
        count = nout or _count_outputs(routine)
        _check_signatures(routine, count)
        if associative and (routine.function.__code__.co_argcount, count) != (2, 1):
            raise errors.ArgumentError(
                "only a function of two inputs and one output can be associative",
                hint="leave out associative=",
            )
        made = Ufunc(routine, Traits(count, identity, associative, cache))
        made.compile()
        return made

    return decorate(first, settings.read_options(options), make)
