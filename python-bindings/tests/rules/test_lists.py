"""Lists act as Python's do, and are freed."""

import copy
import heapq
from collections import namedtuple

import kin
import numpy as np
import pytest
from helpers import agrees, check, define
from hypothesis import given, settings
from hypothesis import strategies as st
from kin import errors, types

Point = namedtuple("Point", "x y")


@agrees(0, 5, 100)
def test_literals_and_comprehensions(n):
    squares = [i * i for i in range(n) if i % 2]
    pairs = [(i, j / 2) for i in range(n) for j in range(i % 3)]
    return squares, pairs, [1, 2.5], [0] * n, 2 * [n, 1], [], sum(x for x in squares)


@agrees(0, 4)
def test_the_type_of_the_items_is_inferred(n):
    late, rows, wide, merged = [], [[] for _ in range(3)], [0], []
    for i in range(n):
        if not merged or merged[-1][1] < i:
            merged.append((i, i + 1))
        rows[i % 3].append(Point(i, 0.5))
        wide.append(i / 4)
    if n:
        late = [n]
    return late, rows, wide, merged


def push_twice(stack, item):
    stack.append(item)
    stack += [item]


@agrees(30)
def test_names_share_a_list(n):
    first = [0]
    second, rows = first, [first] * 2
    for i in range(n):
        push_twice(second, i)
    rows[0][0] = 7
    return first, rows, len(first)


@agrees(5)
def test_a_callee_fills_a_list(n):
    halves, pairs, paths = [], [], []

    def visit(depth):
        paths.append([depth] * depth)
        if depth < n:
            visit(depth + 1)

    push_twice(halves, n / 2)
    push_twice(pairs, (n, 1))
    visit(0)
    return halves, pairs, paths


@agrees(40)
def test_a_loop_sees_the_list_grow(n):
    queue, total = [1], 0
    for position, node in enumerate(queue):
        total += position
        if node < n:
            queue.extend((2 * node, 2 * node + 1))
    return queue, total


@agrees([3, 1, 2], [2.5, -1.0], [(1, 2.0), (1, 0.5), (0, 9.0)])
def test_builtins(items):
    first, *_ = (items[0],)
    return (
        (min(items), max(items), sorted(items), sorted(items, reverse=True)),
        (first in items, items.index(first), items.count(first), list(reversed(items))),
        (items == items[:], items != items[1:], items + items[::-1], bool(items)),
    )


@agrees(list(np.random.default_rng(0).integers(0, 99, 200).tolist()))
def test_sorting_is_stable(items):
    pairs = [(x % 7, i) for i, x in enumerate(items)]
    items.sort(key=lambda x: x % 10, reverse=True)
    return sorted(pairs, key=lambda p: p[0]), max(items, key=lambda x: x % 5)


@agrees(list(np.random.default_rng(1).integers(0, 30, 60).tolist()))
def test_heaps(items):
    heap = [(x, i) for i, x in enumerate(items)]
    heapq.heapify(heap)
    taken = [heapq.heappop(heap) for _ in range(20)]
    for x in items[:9]:
        heapq.heappush(heap, (x, -1))
        taken.append(heapq.heappushpop(heap, (x + 3, -2)))
        taken.append(heapq.heapreplace(heap, (x, -3)))
    return heap, taken


@agrees((np.arange(6.0).reshape(2, 3), [2, 0]))
def test_lists_meet_arrays(a, order):
    rows = [[x + 1 for x in row] for row in a]
    a[0] = rows[1]
    return (
        (np.array(rows), np.array([row * 2 for row in a]), np.mean(order)),
        (
            a[:, order],
            a[0][order] * order,
            a.tolist(),
            np.array([(1, x) for x in order]),
        ),
    )


def test_lists_of_arrays():
    def keep(parts, a):
        parts.append(a[1:])

    @kin.jit
    def gather(parts, n):
        for i in range(n):
            keep(parts, np.arange(i + 2.0))
        parts[0][0] = -1
        return parts[0], parts, parts[-1][::-1]

    own = np.zeros(2)
    parts = [own]
    first, same, last = gather(parts, 3)
    assert first is own is parts[0]
    assert same is parts
    assert [x.tolist() for x in parts] == [[-1, 0], [1], [1, 2], [1, 2, 3]]
    assert np.shares_memory(last, parts[-1])


def test_changes_reach_the_caller():
    @kin.jit
    def change(rows, other):
        rows[0].append(9)
        rows.append([len(other)])

    inner = [1]
    rows = [inner, []]
    change(rows, inner)
    assert rows == [[1, 9], [], [2]]
    assert rows[0] is inner


def test_typed_lists():
    @kin.jit
    def fill(items, n):
        own = kin.typed.List.empty_list(types.int8)
        own.append(n)
        items.append(n)
        return own

    items = kin.typed.List.empty_list(types.float32)
    assert fill(items, 3) == items == [3]
    assert type(items[0]) is float
    with pytest.raises(OverflowError):
        fill(items, 300)
    assert kin.jit("float64(List(float64))")(lambda x: sum(x))([1, 2]) == 3
    assert kin.jit(lambda x: sum(x))([]) == 0


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("x[2]", IndexError),
        ("x[-3] = 1", IndexError),
        ("x.pop(2)", IndexError),
        ("x[:0].pop()", IndexError),
        ("del x[5]", IndexError),
        ("x.remove(7)", ValueError),
        ("min(x[:0])", ValueError),
        ("x[::2] = x", ValueError),
        ("a, b, c = x", ValueError),
        ("np.array([x, x[:1]])", ValueError),
        ("x * (1 << 60)", MemoryError),
        ("x.append(0.5)", errors.TypingError),
        ("[x, 1]", errors.TypingError),
    ],
)
def test_errors(line, error):
    with pytest.raises(error):
        kin.jit(define(f"def f(x):\n    {line}\n"))([1, 2])


def test_arguments_without_one_type():
    length, circle = kin.jit(lambda x: len(x)), []
    circle.append(circle)
    assert length([1, 2]) == length([1, 2.5]) == 2
    for bad in [1, "a"], [1, 1 << 64], [{}], circle:
        with pytest.raises(errors.ArgumentError):
            length(bad)


@pytest.mark.parametrize("parallel", [None, True])
def test_prange_appends_in_order(parallel):
    def gather(n):
        found, sums = [0], np.zeros(n)
        for i in kin.prange(n):
            push_twice(found, i)
        for i in kin.prange(n):
            sums[i] = sum([x / 2 for x in found[i : i + 3]])
        return found, sums

    check(gather, 50_000, parallel=parallel)


def test_memory_is_level(run_script):
    script = """
        import contextlib, resource, kin, numpy as np
        @kin.jit
        def churn(given, fails):
            rows = [[np.ones(30)] for _ in range(9)]
            rows[1] = rows[0]
            rows.pop()[0][0] = len(rows[2:5])
            given.append(rows[2])
            given.pop(0)
            best = None
            for row in rows:
                best = row
            assert not fails
            return best, rows[3][0]
        def measure(count):
            for i in range(count):
                with contextlib.suppress(AssertionError):
                    churn([[np.ones(30)]], i % 9 == 0)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(-measure(2000) + measure(60_000))
    """
    assert (
        int(run_script(script, ASAN_OPTIONS="quarantine_size_mb=0:detect_leaks=0"))
        < 1500
    )


def edit(rows, steps):
    taken = []
    for kind, i, j, k in steps:
        new = [i, j]
        if kind == 0:
            rows.append(new)
        elif kind == 1:
            rows.insert(i, new)
        elif kind == 2 and -len(rows) <= i < len(rows):
            taken.append(rows.pop(i))
        elif kind == 3:
            rows[i:j] = [new] * k
        elif kind == 4 and k:
            del rows[i:j:k]
        elif kind == 5 and k:
            taken += rows[i:j:k]
        elif kind == 6:
            rows.reverse()
        elif kind == 7 and rows:
            rows[i % len(rows)].append(k)
        elif kind == 8 and len(rows) < 50:
            rows.extend(rows)
        elif kind == 9:
            rows.sort(key=lambda row: row[0])
        elif kind == 10 and k:
            rows[::k] = rows[::-1][::k]
    return taken


compiled_edit = kin.jit(edit)
bounds = st.integers(-6, 6)


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(st.integers(0, 10), bounds, bounds, st.integers(-3, 3)), min_size=1
    )
)
def test_random_edits(steps):
    ours = [[1], [2, 3], [0]]
    theirs = copy.deepcopy(ours)
    assert compiled_edit(ours, steps) == edit(theirs, steps)
    assert ours == theirs
