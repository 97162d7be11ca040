"""Frees the arrays and the lists that compiled code makes, by counting references.

An array lies in a block of `kin.allocate`, its `owner`. A region holds a reference to
each block that it makes or receives, and releases it once no variable needs it. A view
has the owner of its source, and a list is its own owner.

    a = np.empty(n)     # Allocates a block, with a count of 1.
    b = a[1:]           # Has the same owner, and counts nothing.
    a = b = None        # Releases the block.

Arguments from Python have no owner, so code that allocates nothing counts nothing. A
failed check needs no clean-up, since the runtime frees what the call allocated.
"""

from collections.abc import Iterable, Sequence

from kin import types
from kin.frontend.ir.lists import Storage
from kin.frontend.ir.records import BLOCK
from kin.frontend.ir.values import ListOwner, Value, leaves, reachable_types
from kin.frontend.ir.writer import Writer


def no_owner(w: Writer) -> str:
    empty = w.constant("memref.alloca() : memref<0xi8>")
    return w.constant(f"memref.cast {empty} : memref<0xi8> to {BLOCK}")


def allocate(w: Writer, dtype: types.Scalar, sizes: Sequence[str]) -> Value:
    """A new C-contiguous array, with sizes of type `index`."""
    if w.options.kernel:
        raise w.error(
            "a kernel cannot allocate an array",
            "use kin.PrivateArray or kin.GroupArray, or pass one in",
        )
    dense = f"memref<{'?x' * len(sizes)}{dtype.ir}>"
    view, block = w.ops(2, f"kin.allocate({', '.join(sizes)}) : {dense}")
    w.region.held.append(block)
    type = types.Array(dtype, len(sizes), "C")
    array = w.op(f"memref.cast {view} : {dense} to {type.ir}")
    return Value(type, (array,), owner=block)


def owners(values: Iterable[Value]) -> list[str]:
    return [leaf.owner for value in values for leaf in leaves(value) if leaf.owner]


def has_arrays(type: types.Type) -> bool:
    return any(isinstance(leaf, types.Array) for leaf in reachable_types(type))


def has_lists(type: types.Type) -> bool:
    return any(isinstance(leaf, types.List) for leaf in reachable_types(type))


def retain(w: Writer, owner: str) -> None:
    if isinstance(owner, ListOwner):
        Storage(w, owner.type, owner).retain()
    else:
        w.emit(f"kin.retain {owner}")


def release(w: Writer, keeping: Iterable[Value] = ()) -> None:
    """Gives up the region's references to blocks that none of `keeping` is in."""
    if w.region.held:
        kept = set(owners(keeping))
        for block in w.region.held:
            if block in kept:
                continue
            if isinstance(block, ListOwner):
                Storage(w, block.type, block).release()
            else:
                w.emit(f"kin.release {block}")
        w.region.held = [block for block in w.region.held if block in kept]
