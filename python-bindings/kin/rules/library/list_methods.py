"""The methods and operators of lists, and the built-ins that take or make one."""

from __future__ import annotations

import operator

import numpy as np

from kin import typed, types
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import SliceType, Value, make_tuple
from kin.rules.library.definitions import (
    Flag,
    Given,
    Index,
    check,
    helper,
    method_of,
    serves,
)
from kin.rules.objects.lists import (
    as_array,
    drop,
    is_list,
    is_untyped,
    move,
    new_like,
    new_list,
    resize,
)

# Shorter lists are sorted by insertion, and so is each run that a merge starts from.
_RUN = 12


def _is_any(value: Value) -> bool:
    return True


def _are_lists(first: Value, second: Value) -> bool:
    return is_list(first) and is_list(second)


def _is_sliced(items: Value, index: Value) -> bool:
    return is_list(items) and isinstance(index.type, SliceType)


def _is_counted(items: Value, count: Value) -> bool:
    return is_list(items) and isinstance(count.type, types.Integer)


@rules.primitive
def _get_bounds(b: Builder, index: Value) -> Value:
    return make_tuple(index.items)


# Adding and removing


@helper
def _add_list(items: Given, other: Given) -> None:
    """It may be the list itself, so its length is read once."""
    if not is_untyped(other):
        for i in range(len(other)):
            items.append(other[i])


@helper
def _add_each(items: Given, iterable: Given) -> None:
    for item in iterable:
        items.append(item)


@rules.primitive
@rules.method(types.List, "extend")
def extend(b: Builder, items: Value, iterable: Value) -> Value:
    return b.call(_add_list if is_list(iterable) else _add_each, items, iterable)


@helper
def _shift(items: Given, start: int, distance: int) -> None:
    """Moves the items from `start` on, and so opens or closes a gap before them."""
    count = len(items)
    resize(items, count + max(distance, 0))
    if distance > 0:
        for i in range(count - 1, start - 1, -1):
            move(items, i + distance, items, i)
    else:
        for i in range(start, count):
            move(items, i + distance, items, i)
    resize(items, count + distance)


@serves(operator.delitem, _is_counted)
def _delete(items: Given, index: int) -> None:
    at = int(index) + len(items) if index < 0 else int(index)
    if not 0 <= at < len(items):
        raise IndexError("list index out of range")
    drop(items, at)
    _shift(items, at + 1, -1)


@method_of(types.List, "pop")
def pop(items: Given, index: Index = None) -> Given:
    last = len(items) - 1
    if last < 0:
        raise IndexError("pop from empty list")
    if index is None:
        item = items[last]
        drop(items, last)
        resize(items, last)
    else:
        if not -last - 1 <= index <= last:
            raise IndexError("pop index out of range")
        item = items[index]
        _delete(items, index)
    return item


@helper
def _splice(items: Given, start: int, count: int, new: Given) -> None:
    """Puts the items of `new`, which is left empty, in place of `count` others."""
    for i in range(count):
        drop(items, start + i)
    _shift(items, start + count, len(new) - count)
    for i in range(len(new)):
        move(items, start + i, new, i)
    resize(new, 0)


@method_of(types.List, "insert")
def insert(items: Given, index: int, item: Given) -> None:
    count = len(items)
    at = max(int(index) + count, 0) if index < 0 else min(int(index), count)
    items.append(item)
    # The room after the end holds it meanwhile.
    resize(items, count + 2)
    move(items, count + 1, items, count)
    for i in range(count, at, -1):
        move(items, i, items, i - 1)
    move(items, at, items, count + 1)
    resize(items, count + 1)


@method_of(types.List, "clear")
def clear(items: Given) -> None:
    for i in range(len(items)):
        drop(items, i)
    resize(items, 0)


@method_of(types.List, "remove")
def remove(items: Given, item: Given) -> None:
    _delete(items, index(items, item))


# Slices


@helper
def _clamp(bound: Given, default: int, low: int, count: int) -> int:
    if bound is None:
        return default
    return min(max(int(bound) + count if bound < 0 else int(bound), low), count + low)


@helper
def _span(index: Given, count: int) -> Given:
    """The positions that a slice names."""
    start, stop, given = _get_bounds(index)
    step = 1 if given is None else int(given)
    low = -1 if step < 0 else 0
    first, end = (count - 1, -1) if step < 0 else (0, count)
    return _clamp(start, first, low, count), _clamp(stop, end, low, count), step


@serves(operator.getitem, _is_sliced)
def _get_slice(items: Given, index: Given) -> Given:
    part = new_like(items)
    if not is_untyped(items):
        for i in range(*_span(index, len(items))):
            part.append(items[i])
    return part


@serves(operator.setitem, _is_sliced)
def _set_slice(items: Given, index: Given, iterable: Given) -> None:
    new = new_like(items)
    extend(new, iterable)
    start, stop, step = _span(index, len(items))
    if step == 1:
        _splice(items, start, max(stop - start, 0), new)
    else:
        count = len(range(start, stop, step))
        check(
            len(new) == count,
            "cannot assign {0} items to a slice of {1}",
            len(new),
            count,
        )
        for i in range(count):
            drop(items, start + i * step)
            move(items, start + i * step, new, i)
        resize(new, 0)


@serves(operator.delitem, _is_sliced)
def _delete_slice(items: Given, index: Given) -> None:
    start, stop, step = _span(index, len(items))
    left, kept = len(range(start, stop, step)), 0
    doomed = min(start, start + (left - 1) * step)
    for i in range(len(items)):
        if left and i == doomed:
            drop(items, i)
            left, doomed = left - 1, doomed + abs(step)
        else:
            move(items, kept, items, i)
            kept += 1
    resize(items, kept)


# New lists


@method_of(types.List, "copy")
def copy(items: Given) -> Given:
    made = new_like(items)
    extend(made, items)
    return made


@serves(list, _is_any)
@serves(typed.List, _is_any)
def _from_iterable(iterable: Given) -> Given:
    made = new_list("list")
    extend(made, iterable)
    return made


@serves(operator.add, _are_lists)
def _concatenate(first: Given, second: Given) -> Given:
    made = new_list("sum")
    extend(made, first)
    extend(made, second)
    return made


@serves(operator.iadd, is_list)
def _extend_in_place(items: Given, iterable: Given) -> Given:
    extend(items, iterable)
    return items


@serves(operator.imul, _is_counted)
def _repeat_in_place(items: Given, times: int) -> Given:
    count = len(items)
    if times <= 0:
        clear(items)
    elif count and not is_untyped(items):
        if times > (1 << 44) // count:
            raise MemoryError("this list would be too long")
        resize(items, count * int(times))
        resize(items, count)
        for i in range(count * (int(times) - 1)):
            items.append(items[0 if count == 1 else i])
    return items


@serves(operator.mul, _is_counted)
def _repeat(items: Given, times: int) -> Given:
    return _repeat_in_place(copy(items), times)


@serves(operator.mul, lambda times, items: _is_counted(items, times))
def _repeat_reflected(times: int, items: Given) -> Given:
    return _repeat(items, times)


@method_of(types.Array, "tolist")
def to_list(a: Given) -> Given:
    if a.ndim == 0:
        return a[()].item()
    made = new_list(a.ndim)
    for row in a:
        made.append(to_list(row) if a.ndim > 1 else row.item())
    return made


@method_of(types.List, "__array__")
def _to_array(items: Given) -> Given:
    if is_untyped(items):
        return np.empty(0)
    numbers = as_array(items)
    if numbers is not None:
        return numbers.copy()
    check(len(items) > 0, "an empty list of rows does not tell the array's shape")
    first = np.asarray(items[0])
    made = np.empty((len(items), *first.shape), first.dtype)
    for i in range(len(items)):
        row = np.asarray(items[i])
        check(row.shape == first.shape, "the rows of an array must have one shape")
        made[i] = row
    return made


# Searching


@helper
def _find(items: Given, item: Given) -> int:
    if not is_untyped(items):
        for i in range(len(items)):
            if items[i] == item:
                return i
    return -1


@serves(operator.contains, is_list)
def _contains(items: Given, item: Given) -> Given:
    return _find(items, item) >= 0


@method_of(types.List, "index")
def index(items: Given, item: Given) -> Given:
    found = _find(items, item)
    if found < 0:
        raise ValueError("the item is not in the list")
    return found


@method_of(types.List, "count")
def count_equal(items: Given, item: Given) -> int:
    total = 0
    for each in items:
        total += 1 if each == item else 0
    return total


@serves(operator.eq, _are_lists)
def _equal(first: Given, second: Given) -> bool:
    if len(first) != len(second):
        return False
    if not (is_untyped(first) or is_untyped(second)):
        for i in range(len(first)):
            if first[i] != second[i]:
                return False
    return True


@serves(sum, is_list)
def _sum(items: Given, start: Given = 0) -> Given:
    for i in range(len(items)):
        start = start + items[i]
    return start


@serves(any, is_list)
def _any(items: Given) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@serves(all, is_list)
def _all(items: Given) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


@helper
def _choose(items: Given, key: Given, is_least: Flag) -> Given:
    check(len(items) > 0, "an empty list has no least or greatest item")
    best = items[0]
    mark = best if key is None else key(best)
    for i in range(1, len(items)):
        item = items[i]
        own = item if key is None else key(item)
        if own < mark if is_least else own > mark:
            best, mark = item, own
    return best


@serves(min, is_list)
def _min(items: Given, *, key: Given = None) -> Given:
    return _choose(items, key, True)


@serves(max, is_list)
def _max(items: Given, *, key: Given = None) -> Given:
    return _choose(items, key, False)


# Ordering


@method_of(types.List, "reverse")
def reverse_items(items: Given) -> None:
    count = len(items)
    resize(items, count + 1)
    for i in range(count // 2):
        move(items, count, items, i)
        move(items, i, items, count - 1 - i)
        move(items, count - 1 - i, items, count)
    resize(items, count)


@helper
def _rank(keys: Given) -> Given:
    """The positions in their stable order, by merging runs of rising length."""
    count = len(keys)
    order, spare = np.arange(count), np.empty(count, np.int64)
    for i in range(count):
        at = i
        while at % _RUN and keys[i] < keys[order[at - 1]]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = i
    width = _RUN
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for to in range(start, end):
                if left == middle or (
                    right < end and keys[order[right]] < keys[order[left]]
                ):
                    spare[to] = order[right]
                    right += 1
                else:
                    spare[to] = order[left]
                    left += 1
        order, spare, width = spare, order, 2 * width
    return order


@helper
def _sort_by(items: Given, keys: Given) -> None:
    order, placed = _rank(keys), new_like(items)
    check(len(order) == len(items), "the list was changed while it was sorted")
    resize(placed, len(items))
    for i in range(len(items)):
        move(placed, i, items, order[i])
    for i in range(len(items)):
        move(items, i, placed, i)
    resize(placed, 0)


@method_of(types.List, "sort")
def sort(items: Given, *, key: Given = None, reverse: Given = False) -> None:
    if is_untyped(items):
        return
    # Equal items keep their order either way.
    if reverse:
        reverse_items(items)
    if key is not None:
        keys = new_list("keys")
        for item in items:
            keys.append(key(item))
        _sort_by(items, keys)
    elif as_array(items) is None:
        _sort_by(items, items)
    else:
        resize(items, len(items))
        as_array(items).sort()
    if reverse:
        reverse_items(items)


@serves(sorted, _is_any)
def _sorted(iterable: Given, *, key: Given = None, reverse: Given = False) -> Given:
    made = _from_iterable(iterable)
    sort(made, key=key, reverse=reverse)
    return made
