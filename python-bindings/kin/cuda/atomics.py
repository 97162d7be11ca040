"""`cuda.atomic`, whose functions each give the element's old value."""

from functools import partial
from types import SimpleNamespace

from kin.cuda.intrinsics import intrinsic
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.kernels import atomics

_METHODS = {
    "add": "fetch_add",
    "sub": "fetch_sub",
    "min": "fetch_min",
    "max": "fetch_max",
    "and_": "fetch_and",
    "or_": "fetch_or",
    "xor": "fetch_xor",
    "exch": "exchange",
}


def _update(method: str, b: Builder, ary: Value, idx: Value, val: Value) -> Value:
    reference = atomics.make_reference(b, ary, idx)
    found: Value = b.apply(
        rules.for_class("method", type(reference.type), method), reference, val
    )
    return found


def _swap(b: Builder, ary: Value, idx: Value, old: Value, val: Value) -> Value:
    return atomics.compare_and_swap(b, atomics.make_reference(b, ary, idx), old, val)


def _swap_first(b: Builder, ary: Value, old: Value, val: Value) -> Value:
    return _swap(b, ary, b.freeze(0), old, val)


_RULES = {name: partial(_update, method) for name, method in _METHODS.items()}
atomic = SimpleNamespace(
    **{name: intrinsic(f"atomic.{name}", rule) for name, rule in _RULES.items()},
    cas=intrinsic("atomic.cas", _swap),
    compare_and_swap=intrinsic("atomic.compare_and_swap", _swap_first),
)
