"""Numbers, arrays and tuples."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from operator import attrgetter
from typing import Any

import numpy as np

from kin.types.base import Signature, Type

# As in NumPy.
_MAX_DIMENSIONS = 64
_MAX_ITEMS = 1000
# The compiler walks tuples by recursion, and gives each item a value of its own.
_DEEPEST_TUPLE = 64
_LARGEST_TUPLE = 1 << 17


class LimitError(TypeError):
    """A type would be larger than any can be."""


def _check_extent(depth: int, size: int) -> None:
    if depth > _DEEPEST_TUPLE:
        raise LimitError(f"tuples nest at most {_DEEPEST_TUPLE} deep")
    if size > _LARGEST_TUPLE:
        raise LimitError(
            f"a tuple has at most {_LARGEST_TUPLE} items, with those of its tuples"
        )


def check_tuple(value: object) -> None:
    """Raises `LimitError` for a Python tuple that no type could describe."""
    level, depth, size = [value], 0, 0
    while tuples := [each for each in level if isinstance(each, tuple)]:
        depth, size = depth + 1, size + sum(map(len, tuples))
        _check_extent(depth, size)
        level = [item for each in tuples for item in each]


class Scalar(Type):
    """A number or a boolean. There is one instance for each NumPy dtype."""

    def __init__(self, name: str, ir: str) -> None:
        self.name = name
        self.numpy: np.dtype[Any] = np.dtype(name)
        self.bitwidth = 8 * self.numpy.itemsize
        self.ir_types = (ir,)
        SCALARS[self.numpy] = self

    def unify(self, other: Type) -> Type | None:
        if not isinstance(other, Scalar):
            return None
        return SCALARS[np.promote_types(self.numpy, other.numpy)]

    def __call__(self, *args: Any) -> Any:  # noqa: ANN401
        """`float64(int64)` is a signature, and `float64(1)` a number."""
        if len(args) == 1 and not isinstance(args[0], Type):
            return self.numpy.type(args[0])
        return Signature(self, args)

    def __getitem__(self, index: slice | tuple[slice, ...]) -> Array:
        """`float64[:, :]` has any strides; `::1` marks the contiguous axis."""
        axes = index if isinstance(index, tuple) else (index,)
        unit = slice(None, None, 1)
        marked = [i for i, axis in enumerate(axes) if axis == unit]
        if all(axis in (unit, slice(None)) for axis in axes):
            if not marked:
                return Array(self, len(axes), "A")
            if marked in ([len(axes) - 1], [0]):
                return Array(self, len(axes), "C" if axes[-1] == unit else "F")
        raise TypeError("each axis is written ':', and the first or last may be '::1'")

    def __reduce__(self) -> tuple[Any, ...]:
        return from_dtype, (self.name,)


SCALARS: dict[np.dtype[Any], Scalar] = {}


class Boolean(Scalar):
    pass


class Number(Scalar):
    pass


class Integer(Number):
    def __init__(self, name: str, ir: str) -> None:
        super().__init__(name, ir)
        self.signed = self.numpy.kind == "i"
        self.minval = -(1 << self.bitwidth - 1) if self.signed else 0
        self.maxval = self.minval + (1 << self.bitwidth) - 1


class Float(Number):
    pass


class Complex(Number):
    def __init__(self, name: str, underlying_float: Float) -> None:
        super().__init__(name, f"complex<{underlying_float.ir}>")
        self.underlying_float = underlying_float


class Array(Type):
    """An array of `ndim` dimensions.

    `layout` is "C" or "F" if it is contiguous in that order, and "A" for any
    strides. `space` is an MLIR memory space, or empty.
    """

    def __init__(
        self,
        dtype: Scalar,
        ndim: int,
        layout: str = "A",
        readonly: bool = False,
        space: str = "",
    ) -> None:
        if not isinstance(dtype, Scalar):
            raise TypeError(f"an array holds numbers or booleans, not {dtype!r}")
        if layout not in ("C", "F", "A"):
            raise TypeError(f"an array's layout is 'C', 'F' or 'A', not {layout!r}")
        if not isinstance(ndim, int) or not 0 <= ndim <= _MAX_DIMENSIONS:
            raise LimitError(f"an array has 0 to {_MAX_DIMENSIONS} axes, not {ndim!r}")
        self.dtype = dtype
        self.ndim = ndim
        self.layout = "C" if ndim == 0 or (ndim, layout) == (1, "F") else layout
        self.readonly = readonly
        self.space = space
        where = f", {space}" if space else ""
        access = "readonly " if readonly else ""
        self.name = f"{access}array({dtype}, {ndim}d, {self.layout}{where})"

    @property
    def mutable(self) -> bool:
        return not self.readonly

    @property
    def ir_types(self) -> tuple[str, ...]:  # type: ignore[override]
        # The offset is dynamic, so that a row or a slice has such a type too.
        strides = ["?"] * self.ndim
        if strides and self.layout != "A":
            strides[-1 if self.layout == "C" else 0] = "1"
        layout = f"strided<[{', '.join(strides)}], offset: ?>"
        space = f", {self.space}" if self.space else ""
        return (f"memref<{'?x' * self.ndim}{self.dtype.ir}, {layout}{space}>",)

    def copy(self, **changes: Any) -> Array:  # noqa: ANN401
        """A plain array type that differs from this in the given fields."""
        fields = ("dtype", "ndim", "layout", "readonly", "space")
        return Array(**{field: getattr(self, field) for field in fields} | changes)

    def unify(self, other: Type) -> Type | None:
        if self == other:
            return self
        elements = attrgetter("dtype", "ndim", "space")
        if not isinstance(other, Array) or elements(self) != elements(other):
            return None
        return self.copy(
            layout=self.layout if self.layout == other.layout else "A",
            readonly=self.readonly or other.readonly,
        )


class _UniformTuples(type):
    """Makes any tuple whose items have one type an instance of `UniTuple`."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tuple) and len(set(instance.types)) == 1

    def __call__(cls, dtype: Type, count: int) -> Tuple:
        if not 0 <= count <= _MAX_ITEMS:
            raise TypeError(f"a tuple has 0 to {_MAX_ITEMS} items, not {count}")
        return Tuple([dtype] * count)


class Tuple(Type):
    """`classes` are those that it may have: `tuple`, or classes of named tuples."""

    def __init__(
        self, types: Iterable[Type], classes: Iterable[type] = (tuple,)
    ) -> None:
        self.types = tuple(types)
        self.classes = frozenset(c if hasattr(c, "_fields") else tuple for c in classes)
        for item in self.types:
            if not isinstance(item, Type):
                raise TypeError(f"a Tuple holds types, not {item!r}")
        self.count = len(self.types)
        inner = [item for item in self.types if isinstance(item, Tuple)]
        self._depth: int = 1 + max((item._depth for item in inner), default=0)
        #: The number of its items, and of theirs.
        self.total: int = self.count + sum(item.total for item in inner)
        _check_extent(self._depth, self.total)
        kind = "Tuple" if self.python_class is tuple else self.python_class.__name__
        self.name = f"{kind}({', '.join(map(str, self.types))})"

    @property
    def key(self) -> Hashable:
        return self.types, self.classes

    @property
    def python_class(self) -> type:
        """The class that it is returned as."""
        first, *others = self.classes
        return tuple if others else first

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of a named tuple's items."""
        first, *others = {getattr(each, "_fields", ()) for each in self.classes}
        return () if others else tuple(first)

    @property
    def dtype(self) -> Type:
        """The type of every item."""
        if not isinstance(self, UniTuple):
            raise AttributeError(f"the items of {self} do not have one type")
        return self.types[0]

    @property
    def ir_types(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(part for item in self.types for part in item.ir_types)

    def __iter__(self) -> Iterator[Type]:
        return iter(self.types)

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: int) -> Type:
        return self.types[index]


class UniTuple(metaclass=_UniformTuples):
    """`UniTuple(int64, 2)` is `Tuple([int64, int64])`."""

    def __init__(self, dtype: Type, count: int) -> None: ...


def from_dtype(dtype: Any) -> Scalar:  # noqa: ANN401
    """The type for anything that `np.dtype` accepts."""
    if isinstance(dtype, Scalar):
        return dtype
    found = SCALARS.get(np.dtype(dtype))
    if found is None:
        raise TypeError(f"the dtype {np.dtype(dtype)} is not supported")
    return found


boolean = bool_ = b1 = Boolean("bool", "i1")
int8 = i1 = Integer("int8", "i8")
int16 = i2 = Integer("int16", "i16")
int32 = i4 = intc = Integer("int32", "i32")
int64 = i8 = intp = int_ = Integer("int64", "i64")
uint8 = u1 = byte = Integer("uint8", "i8")
uint16 = u2 = Integer("uint16", "i16")
uint32 = u4 = uintc = Integer("uint32", "i32")
uint64 = u8 = uintp = uint = Integer("uint64", "i64")
float16 = f2 = Float("float16", "f16")
float32 = f4 = Float("float32", "f32")
float64 = f8 = double = Float("float64", "f64")
complex64 = c8 = Complex("complex64", float32)
complex128 = c16 = Complex("complex128", float64)

signed_domain = frozenset({int8, int16, int32, int64})
unsigned_domain = frozenset({uint8, uint16, uint32, uint64})
integers = integer_domain = signed_domain | unsigned_domain
floats = real_domain = frozenset({float16, float32, float64})
complexes = complex_domain = frozenset({complex64, complex128})
number_domain = integers | floats | complexes
