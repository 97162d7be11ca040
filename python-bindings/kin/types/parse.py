"""Signatures, as users write them."""

import ast
import warnings
from typing import Any

from kin.types import base, containers, data, foreign, items
from kin.types.base import Signature, Type

_CLASSES = (
    "Array",
    "CPointer",
    "List",
    "ListType",
    "Optional",
    "Tuple",
    "UniTuple",
    "optional",
)
#: The names that a signature string may use.
_NAMES: dict[str, Any] = {
    name: value
    for module in (base, data, containers, foreign)
    for name, value in vars(module).items()
    if isinstance(value, Type) or name in _CLASSES
} | {"bool": data.boolean}
_NAMES |= {
    each.__name__: each
    for each in (items.ItemType, items.NdItemType, items.GroupType, items.usm_ndarray)
}


def as_signature(written: object) -> Signature:
    """Reads a string, a `Signature`, or a tuple of argument types.

    Raises `TypeError` for anything else.
    """
    found = written
    if isinstance(written, str):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(written.strip(), mode="eval")
            found = _evaluate(tree.body)
        except (RecursionError, MemoryError):
            raise TypeError("cannot read the signature: it nests too deeply") from None
        except (SyntaxError, TypeError, ValueError, OverflowError, IndexError) as error:
            reason = error.msg if isinstance(error, SyntaxError) else error
            raise TypeError(
                f"cannot read the signature {written!r}: {reason}"
            ) from None
    if isinstance(found, Signature):
        return found
    if isinstance(found, tuple):
        return Signature(None, found)
    if isinstance(found, Type):
        return Signature(None, (found,))
    raise TypeError(
        f"expected a signature such as 'float64(int64[:])', not {written!r}"
    )


def _evaluate(node: ast.expr | None) -> Any:  # noqa: ANN401
    match node:
        case None:
            return None
        case ast.Constant(value):
            return value
        case ast.Name(name) | ast.Attribute(attr=name):
            if name not in _NAMES:
                raise TypeError(f"there is no type named {name!r}")
            return _NAMES[name]
        case ast.Tuple(items) | ast.List(items):
            return tuple(_evaluate(item) for item in items)
        case ast.Slice(lower, upper, step):
            return slice(*(_evaluate(part) for part in (lower, upper, step)))
        case ast.Subscript(element, index):
            return _evaluate(element)[_evaluate(index)]
        case ast.Call(callee, arguments, keywords):
            return _evaluate(callee)(
                *(_evaluate(argument) for argument in arguments),
                **{str(k.arg): _evaluate(k.value) for k in keywords},
            )
    raise TypeError(f"{ast.unparse(node)!r} is not a type")
