"""Compares compiled functions with the Python that they were made from."""

import copy
import linecache
from itertools import count

import kin
import numpy as np

_numbers = count()


def define(text, **scope):
    """The function `f` of `text`, with its source in `linecache` as in a notebook."""
    name = f"<program {next(_numbers)}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    scope |= {"np": np, "kin": kin}
    exec(compile(text, name, "exec"), scope)
    return scope["f"]


def assert_same(found, expected):
    if isinstance(expected, tuple):
        assert isinstance(found, tuple)
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    else:
        assert found == expected or (found != found and expected != expected)


def assert_exact(found, expected):
    """Also of the same kind, and with no digit lost in comparing them."""
    if isinstance(expected, tuple):
        assert type(found) is type(expected)
        for pair in zip(found, expected, strict=True):
            assert_exact(*pair)
        return
    expected = expected.item() if isinstance(expected, np.generic) else expected
    assert type(found) is type(expected), (found, expected)
    assert_same(found, expected)


def check(function, *calls, compare=assert_same, **options):
    """Each call gives the same result, and leaves the same in its arguments."""
    compiled = kin.jit(function, **options)
    for call in calls:
        call = call if isinstance(call, tuple) else (call,)
        ours, theirs = copy.deepcopy(call), copy.deepcopy(call)
        compare(compiled(*ours), function(*theirs))
        assert_same(ours, theirs)
    return compiled


def agrees(*calls, **options):
    """Makes a test of the decorated function."""

    def decorate(function):
        def test():
            check(function, *calls, **options)

        return test

    return decorate


def agrees_exactly(*calls, **options):
    return agrees(*calls, compare=assert_exact, **options)
