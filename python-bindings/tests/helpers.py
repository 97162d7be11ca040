"""Compares compiled functions with the Python that they were made from."""

import copy

import kin
import numpy as np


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


def check(function, *calls, **options):
    """Each call gives the same result, and leaves the same in its arguments."""
    compiled = kin.jit(function, **options)
    for call in calls:
        call = call if isinstance(call, tuple) else (call,)
        ours, theirs = copy.deepcopy(call), copy.deepcopy(call)
        assert_same(compiled(*ours), function(*theirs))
        assert_same(ours, theirs)
    return compiled


def agrees(*calls, **options):
    """Makes a test of the decorated function."""

    def decorate(function):
        def test():
            check(function, *calls, **options)

        return test

    return decorate
