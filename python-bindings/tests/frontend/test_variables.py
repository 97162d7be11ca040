"""Each assignment has its own type, and types merge only where paths meet."""

import kin
import numpy as np
import pytest
from helpers import agrees, agrees_exactly, check, define
from kin.frontend.lowering import assignments

# A float64 holds neither, nor tells them apart.
TIMES = np.array([2**60 + 1, 2**60 + 101, 2**60 + 104])
LARGE = np.array([2**63 + 5, 7], np.uint64)


@agrees_exactly(TIMES)
def test_a_later_line_changes_no_earlier_one(a):
    gap = a[1]
    gap -= a[0]
    gap /= 8
    total = 0
    for x in a:
        total += x
    total -= 3 * a[0]
    total /= 2
    return gap, total


@agrees_exactly((TIMES, 1.75))
def test_a_name_takes_any_type(a, x):
    x = int(x)
    first = a[x]
    x = a[1:]
    for x in x:  # noqa: B020
        last = x
    x = (last, None)
    return first, last, x[0]


@agrees_exactly((TIMES, 0), (TIMES, 1), (TIMES, 5))
def test_a_break_meets_nothing_that_it_skips(a, stop):
    t, total = a[0], 0
    for i in range(len(a)):
        total += t - a[0]
        t = a[i]
        if i == stop:
            t = 0.5
            break
        t += 1
    else:
        t = 1.5
    return t, total


@agrees_exactly((TIMES, 0), (TIMES, 1), (TIMES, 5))
def test_nor_does_a_continue(a, skipped):
    t, total = 0.0, 0
    for i in range(len(a)):
        total += int(t)
        t = a[i]
        if i == skipped:
            t = 2.5
            continue
        t = float(t - a[0])
    return t, total


@agrees_exactly(TIMES)
def test_a_loop_that_always_breaks(a):
    t = a[1]
    while True:
        gap = t - a[0]
        t = 0.5
        break
    return gap, t


def test_an_integer_beside_a_float_is_a_float():
    @kin.jit
    def either(x, flag):
        if flag:
            x = 0.5
        return x

    assert repr(either(3, False)) == "3.0"


@agrees(np.float32([0.5, 1.5]))
def test_an_array_of_a_type_that_widens(a):
    total = 0
    for x in a:
        last = np.full(2, total)
        total += x
        if total > 9:
            return np.full(2, total, np.float64)
    return np.full(2, last[0], np.float64)


@agrees_exactly(LARGE, LARGE[1:])
def test_a_literal_beside_uint64(a):
    total, best, mixed, count, last = 0, 0, 0, 0, 0
    for x in a:
        total += x
        best = max(best, x)
        mixed = (mixed >> 3) + x + count
        count += 1
        if x > 3:
            last = x
    for i in kin.prange(len(a)):
        count += a[i]
    return total, best, mixed, last, count, a[0] if total > 9 else 0


@agrees_exactly(LARGE, LARGE[:0])
def test_a_literal_is_returned_beside_uint64(a):
    if len(a) == 0:
        return 0
    return a[0]


def starts_negative(a, n):
    found = -1
    for x in a:
        found = x
    return found


def returns_either(a, n):
    if n > 0:
        return n
    return a[0]


@pytest.mark.parametrize(
    "function",
    [
        starts_negative,
        returns_either,
        lambda a, n: a[0] if n else n,
        lambda a, n: n or a[0],
        lambda a, n: (n, a[0])[n],
    ],
)
def test_integers_never_meet_as_a_float(function):
    with pytest.raises(kin.errors.TypingError, match="no integer type holds both"):
        kin.jit(function)(LARGE, 1)


def test_private_names_in_a_class():
    class _Outer:
        __step = 7

        class Inner:
            pass

        @staticmethod
        def after(__x):
            __sum__ = 1
            for __i in range(__x):
                __sum__ += __i + _Outer.__step
            return __sum__

    check(_Outer.after, 3)


def test_asserts_are_off_when_optimizing(run_script):
    script = """
        import kin

        @kin.jit
        def f(x):
            assert 1 // x > 5
            return x

        print(f(0))
    """
    assert run_script(script, PYTHONOPTIMIZE="1") == "0"


@agrees((TIMES, True), (TIMES, False))
def test_an_iterator_in_a_variable_is_used_once(a, flag):
    total = 0
    for _ in range(2):
        pairs = enumerate(a)
        if flag:
            for i, _x in pairs:
                total += i
        else:
            for i, _x in pairs:
                total -= i
    return total


@pytest.mark.parametrize(
    "body",
    [
        "for x in items: pass\n    for x in items: pass",
        "for i in range(2):\n        for x in items: pass",
        "for x in zip(items, items): pass",
        "if len(a):\n        for x in items: pass\n    for x in items: pass",
        "for x in twin: pass\n    for x in items: pass",
        "for x in items:\n        for y in items: pass",
    ],
)
def test_an_iterator_never_starts_again(body):
    function = define(f"def f(a):\n    items = twin = reversed(a)\n    {body}\n")
    with pytest.raises(kin.errors.UnsupportedError, match="more than once"):
        kin.jit(function)(TIMES)


def write_chain(count):
    text = "def f(x):\n    if x < 0:\n        y = 0\n"
    text += "".join(f"    elif x == {k}:\n        y = {k + 7}\n" for k in range(count))
    return define(text + "    return y\n")


def test_the_limit_of_nesting():
    assert kin.jit(write_chain(499))(498) == 505
    with pytest.raises(kin.errors.UnsupportedError, match="500 deep") as raised:
        kin.jit(write_chain(500))(0)
    assert raised.value.location.line == 1002


@pytest.fixture
def count_stores(monkeypatch):
    """Compiles a function, and counts the assignments that the front end emits."""
    stores, store = [], assignments.store
    monkeypatch.setattr(assignments, "store", lambda *args: stores.append(store(*args)))

    def count(text):
        stores.clear()
        check(define(text), 3)
        return len(stores)

    return count


@pytest.mark.parametrize(
    "step",
    [
        "v{0} = v{1} + 1",
        "if i: v{0} += v{1}",
        "for j in range(i): v{0} = v{1}",
        "if v{0} > 99: break\n        v{0} = v{1}",
    ],
)
def test_a_chain_of_widenings_takes_linear_work(count_stores, step):
    def write(size):
        names = [f"v{k}" for k in range(size + 1)]
        steps = "".join(f"        {step.format(k, k + 1)}\n" for k in range(size))
        return (
            f"def f(n):\n    {' = '.join(names)} = 1\n    for i in range(n):\n"
            f"{steps}        {names[-1]} /= 2\n    return {' + '.join(names)}\n"
        )

    assert count_stores(write(40)) < 4.5 * count_stores(write(10))


def test_nested_loops_take_no_exponential_work(count_stores):
    def write(depth):
        lines = ["def f(n):", "  total = 0"]
        for k in range(depth):
            pad = "  " * (k + 1)
            lines += [f"{pad}i{k} = 2", f"{pad}while i{k} < n:", f"{pad}  i{k} += 1.0"]
        terms = " + ".join(f"i{k}" for k in range(depth))
        return "\n".join([*lines, f"{pad}  total += {terms}", "  return total\n"])

    assert count_stores(write(12)) < 6 * count_stores(write(6))
