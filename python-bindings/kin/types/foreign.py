"""What other libraries own: pointers, buffers and generators of random numbers."""

from kin.types.base import Type
from kin.types.data import Array, Scalar


class CPointer(Type):
    """The address of numbers of the type `dtype`, or of anything if that is None."""

    ir_types = ("i64",)

    def __init__(self, dtype: Scalar | None) -> None:
        if not isinstance(dtype, Scalar | None):
            raise TypeError(f"a CPointer points to numbers, not to {dtype!r}")
        self.dtype = dtype
        self.name = f"{dtype or 'void'}*"


class Buffer(Type):
    """`bytes`, a `bytearray`, a `memoryview` or an `array.array`.

    It is held as `array`, but has none of an array's operations.
    """

    def __init__(self, array: Array, kind: str) -> None:
        self.array, self.kind = array, kind
        self.name = f"{kind} of {array}"
        self.ir_types = array.ir_types


class NumPyRandomGeneratorType(Type):
    """A `numpy.random.Generator`, held as the address of its `bitgen_t`."""

    name = "Generator"
    ir_types = ("i64",)


voidptr = CPointer(None)
npy_rng = NumPyRandomGeneratorType()
