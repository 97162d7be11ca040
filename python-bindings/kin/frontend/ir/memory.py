"""Frees the arrays that compiled code makes, by counting references.

An array is a view of a block of bytes, its `owner`, that ends in the count. A region
holds a reference to each block that it makes or receives, and releases it once no
variable needs it. A view has the owner of its source.

    a = np.empty(n)     # Allocates a block, with a count of 1.
    b = a[1:]           # Has the same owner, and counts nothing.
    a = b = None        # Releases the block.

Arguments from Python have no owner, so code that allocates nothing counts nothing. A
failed check needs no clean-up, since the runtime frees what the call allocated.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from kin import types
from kin.frontend.ir.values import Value, leaf_types, leaves
from kin.frontend.ir.writer import Writer

BLOCK = "memref<?xi8>"
_COUNT_BYTES = 8
_LARGEST_BLOCK = 1 << 62

# An empty block stands for no owner.
_ADJUST = """func.func private {0}(%block: memref<?xi8>) {{
  %c0 = arith.constant 0 : index
  %size = memref.dim %block, %c0 : memref<?xi8>
  %exists = arith.cmpi ne, %size, %c0 : index
  scf.if %exists {{
    %bytes = arith.constant {bytes} : index
    %end = arith.subi %size, %bytes : index
    %count = memref.view %block[%end][] {{kin.count}} : memref<?xi8> to memref<i64>
    %change = arith.constant {change} : i64
    %old = memref.atomic_rmw addi %change, %count[] : (i64, memref<i64>) -> i64
    {then}
  }}
  return
}}"""
_FREE_IF_LAST = """%one = arith.constant 1 : i64
    %last = arith.cmpi eq, %old, %one : i64
    scf.if %last {
      memref.dealloc %block : memref<?xi8>
    }"""


def adjust_count(w: Writer, block: str, change: int) -> None:
    name, then = ("retain", "") if change > 0 else ("release", _FREE_IF_LAST)
    define = partial(_ADJUST.format, bytes=_COUNT_BYTES, change=change, then=then)
    symbol = w.symbols.declare((__name__, name), define, name)
    w.emit(f"func.call {symbol}({block}) : ({BLOCK}) -> ()")


def no_owner(w: Writer) -> str:
    empty = w.constant("memref.alloca() : memref<0xi8>")
    return w.constant(f"memref.cast {empty} : memref<0xi8> to {BLOCK}")


def _count_bytes(w: Writer, itemsize: int, sizes: Sequence[str]) -> str:
    """The size of the elements, rounded up so that the count is aligned."""
    total, zero = w.index(itemsize), w.index(0)
    for size in sizes:
        valid = w.op(f"arith.cmpi sge, {size}, {zero} : index")
        w.check(valid, "shape", "an array cannot have the negative size {0}", size)
        factor = w.op(f"arith.maxui {total}, {w.index(1)} : index")
        most = w.op(f"arith.divui {w.index(_LARGEST_BLOCK)}, {factor} : index")
        fits = w.op(f"arith.cmpi ule, {size}, {most} : index")
        w.check(fits, "out_of_memory", "the array is too large to allocate")
        total = w.op(f"arith.muli {total}, {size} : index")
    total = w.op(f"arith.addi {total}, {w.index(_COUNT_BYTES - 1)} : index")
    return w.op(f"arith.andi {total}, {w.index(-_COUNT_BYTES)} : index")


def allocate(w: Writer, dtype: types.Scalar, sizes: Sequence[str]) -> Value:
    """A new C-contiguous array, with sizes of type `index`."""
    if w.options.kernel:
        raise w.error(
            "a kernel cannot allocate an array",
            "use kin.PrivateArray or kin.GroupArray, or pass one in",
        )
    end = _count_bytes(w, dtype.numpy.itemsize, sizes)
    size = w.op(f"arith.addi {end}, {w.index(_COUNT_BYTES)} : index")
    block = w.op(f"memref.alloc({size}) : {BLOCK}")
    count = w.op(f"memref.view {block}[{end}][] {{kin.count}} : {BLOCK} to memref<i64>")
    w.emit(f"memref.store {w.literal(1, types.int64).ir}, {count}[] : memref<i64>")
    w.region.held.append(block)

    dense = f"memref<{'?x' * len(sizes)}{dtype.ir}>"
    shape = ", ".join(sizes)
    view = w.op(f"memref.view {block}[{w.index(0)}][{shape}] : {BLOCK} to {dense}")
    type = types.Array(dtype, len(sizes), "C")
    array = w.op(f"memref.cast {view} : {dense} to {type.ir}")
    return Value(type, (array,), owner=block)


def owners(values: Iterable[Value]) -> list[str]:
    return [leaf.owner for value in values for leaf in leaves(value) if leaf.owner]


def has_arrays(type: types.Type) -> bool:
    return any(isinstance(leaf, types.Array) for leaf in leaf_types(type))


def release(w: Writer, keeping: Iterable[Value] = ()) -> None:
    """Gives up the region's references to blocks that none of `keeping` is in."""
    if w.region.held:
        kept = set(owners(keeping))
        for block in w.region.held:
            if block not in kept:
                adjust_count(w, block, -1)
        w.region.held = [block for block in w.region.held if block in kept]
