"""A wrapper of a compiled number, on which Python's operators emit ops.

(x * x + 1).unless(x < 0, 0)    # arith.mulf, arith.addf, arith.cmpf, arith.select
"""

from __future__ import annotations

from dataclasses import dataclass

from kin import types
from kin.frontend.ir import origins
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.origins import Origin
from kin.frontend.ir.values import Value


@dataclass(frozen=True, eq=False)
class Num:
    """Nothing is promoted: a Python number takes the type of the other operand.

    Each operator is the machine's, so `//` and `%` are absent. `==` and `!=` stay
    Python's; use `equals` and `differs`.
    """

    b: Builder
    value: Value

    @property
    def type(self) -> types.Scalar:
        assert isinstance(self.value.type, types.Scalar)
        return self.value.type

    @property
    def kind(self) -> str:
        """NumPy's letter: b, i, u, f or c."""
        return self.type.numpy.kind

    @property
    def ir(self) -> str:
        return self.value.ir

    @property
    def _origin(self) -> Origin:
        """What is computed from sizes and positions is Python's, as they are."""
        origin = self.value.origin
        return origins.PYTHON if origins.is_python(origin) else origin

    @property
    def is_nonnegative(self) -> bool:
        """Whether it is an integer that is known not to be negative."""
        known = self.value.constant
        if self.kind == "i":
            return known is not None and bool(known >= 0)
        return self.kind in "bu"

    def like(self, other: Operand) -> Num:
        if isinstance(other, Num):
            return other
        return Num(self.b, self.b.literal(other, self.type))

    def to(self, type: types.Scalar) -> Num:
        return Num(self.b, self.b.cast(self.value, type))

    def emit(self, type: types.Scalar, text: str) -> Num:
        result = Value(type, (self.b.op(text),), origin=self._origin)
        return Num(self.b, result)

    def apply(self, op: str, *others: Operand, to: types.Scalar | None = None) -> Num:
        """An op whose operands all have this type."""
        operands = ", ".join(x.ir for x in (self, *map(self.like, others)))
        flags = self.b.fastmath if self.kind in "fc" else ""
        return self.emit(to or self.type, f"{op} {operands}{flags} : {self.type.ir}")

    def reinterpret(self, type: types.Scalar) -> Num:
        """The same bits as another type of this width."""
        if type.ir == self.type.ir:
            return Num(self.b, Value(type, (self.ir,)))
        return self.emit(type, f"arith.bitcast {self.ir} : {self.type.ir} to {type.ir}")

    def as_unsigned(self) -> Num:
        return self.reinterpret(types.from_dtype(f"uint{self.type.bitwidth}"))

    def magnitude(self) -> Num:
        """An integer's absolute value, as an unsigned one, so that it always fits."""
        return abs(self).as_unsigned()

    def _arithmetic(self, name: str, other: Operand) -> Num:
        if self.kind == "c":
            return self.apply(f"complex.{name}", other)
        return self.apply(f"arith.{name}{'f' if self.kind == 'f' else 'i'}", other)

    def __add__(self, other: Operand) -> Num:
        return self._arithmetic("add", other)

    def __sub__(self, other: Operand) -> Num:
        return self._arithmetic("sub", other)

    def __mul__(self, other: Operand) -> Num:
        return self._arithmetic("mul", other)

    def __truediv__(self, other: Operand) -> Num:
        return self._arithmetic("div", other)

    def __rsub__(self, other: complex) -> Num:
        return self.like(other) - self

    def __rtruediv__(self, other: complex) -> Num:
        return self.like(other) / self

    def __neg__(self) -> Num:
        if self.kind in "fc":
            return self.apply("arith.negf" if self.kind == "f" else "complex.neg")
        return 0 - self

    def __abs__(self) -> Num:
        if self.kind == "c":
            return self._part("complex.abs")
        if self.kind == "f":
            return self.apply("math.absf")
        return self.apply("math.absi") if self.kind == "i" else self

    def __and__(self, other: Operand) -> Num:
        return self.apply("arith.andi", other)

    def __or__(self, other: Operand) -> Num:
        return self.apply("arith.ori", other)

    def __xor__(self, other: Operand) -> Num:
        return self.apply("arith.xori", other)

    def __invert__(self) -> Num:
        return self ^ -1

    def __lshift__(self, count: Operand) -> Num:
        return self.apply("arith.shli", count)

    def __rshift__(self, count: Operand) -> Num:
        return self.apply("arith.shrsi" if self.kind == "i" else "arith.shrui", count)

    def compare(self, relation: str, other: Operand) -> Num:
        """`relation` is eq, ne, lt, le, gt or ge."""
        if self.kind == "c":
            op = {"eq": "complex.eq", "ne": "complex.neq"}[relation]
        elif self.kind == "f":
            op = f"arith.cmpf {'u' if relation == 'ne' else 'o'}{relation},"
        elif relation in ("eq", "ne"):
            op = f"arith.cmpi {relation},"
        else:
            op = f"arith.cmpi {'s' if self.kind == 'i' else 'u'}{relation},"
        operands = f"{self.ir}, {self.like(other).ir}"
        return self.emit(types.boolean, f"{op} {operands} : {self.type.ir}")

    def equals(self, other: Operand) -> Num:
        return self.compare("eq", other)

    def differs(self, other: Operand) -> Num:
        return self.compare("ne", other)

    def __lt__(self, other: Operand) -> Num:
        return self.compare("lt", other)

    def __le__(self, other: Operand) -> Num:
        return self.compare("le", other)

    def __gt__(self, other: Operand) -> Num:
        return self.compare("gt", other)

    def __ge__(self, other: Operand) -> Num:
        return self.compare("ge", other)

    def unless(self, condition: Num, instead: Operand) -> Num:
        choices = f"{self.like(instead).ir}, {self.ir} : {self.type.ir}"
        return self.emit(self.type, f"arith.select {condition.ir}, {choices}")

    def minimum(self, other: Operand) -> Num:
        """A NaN wins."""
        op = {"f": "minimumf", "i": "minsi"}.get(self.kind, "minui")
        return self.apply(f"arith.{op}", other)

    def maximum(self, other: Operand) -> Num:
        op = {"f": "maximumf", "i": "maxsi"}.get(self.kind, "maxui")
        return self.apply(f"arith.{op}", other)

    def math(self, name: str, *others: Operand) -> Num:
        """A function of the `math` dialect, or of `complex`."""
        dialect = "complex" if self.kind == "c" else "math"
        return self.apply(f"{dialect}.{name}", *others)

    def is_nan(self) -> Num:
        if self.kind == "c":
            return self.real.is_nan() | self.imag.is_nan()
        return self.differs(self)

    def is_infinite(self) -> Num:
        if self.kind == "c":
            return self.real.is_infinite() | self.imag.is_infinite()
        if self.kind == "f":
            return abs(self).equals(float("inf"))
        return Num(self.b, self.b.boolean(False))

    def hypot(self, other: Num) -> Num:
        """It overflows only if the result does."""
        part = types.float32 if self.type is types.float16 else self.type
        return abs(self.to(part).with_imag(other.to(part))).to(self.type)

    def _part(self, op: str) -> Num:
        assert isinstance(self.type, types.Complex)
        return self.apply(op, to=self.type.underlying_float)

    @property
    def real(self) -> Num:
        return self._part("complex.re") if self.kind == "c" else self

    @property
    def imag(self) -> Num:
        return self._part("complex.im") if self.kind == "c" else self.like(0)

    def with_imag(self, imag: Operand) -> Num:
        """The complex number whose real part is this."""
        whole = types.complex64 if self.type is types.float32 else types.complex128
        parts = f"{self.ir}, {self.like(imag).ir}"
        return self.emit(whole, f"complex.create {parts} : {whole.ir}")


Operand = Num | complex
