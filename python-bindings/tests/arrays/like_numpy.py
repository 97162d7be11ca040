"""Compares a compiled function with NumPy: values, dtypes, views and exceptions."""

import warnings

import kin
import numpy as np
from kin import types

_ERRORS = (
    np.linalg.LinAlgError,
    IndexError,
    OverflowError,
    ZeroDivisionError,
    ValueError,
)


def run(function, make_arguments):
    """The result or the exception, and the arguments afterwards."""
    arguments = make_arguments()
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            return function(*arguments), arguments
        except (*_ERRORS, TypeError, kin.Error) as error:
            return error, arguments


def assert_close(found, expected):
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(found, expected)
        return
    tolerance = 64 * np.finfo(expected.dtype).eps
    sizes = np.abs(expected[np.isfinite(expected)]).astype(float)
    scale = sizes.max(initial=1)
    wide = np.result_type(expected, np.float64)
    np.testing.assert_allclose(
        found.astype(wide), expected.astype(wide), tolerance, tolerance * scale
    )


def _list_shared(result, arguments):
    arrays = (each for each in arguments if isinstance(each, np.ndarray))
    return [np.shares_memory(result, each) for each in arrays]


def _assert_result(found, expected, type, ours, theirs):
    if isinstance(expected, tuple | list):
        for items in zip(found, expected, type, strict=True):
            _assert_result(*items, ours, theirs)
        return
    if expected is None:
        assert found is None
        return
    assert isinstance(found, np.ndarray) == isinstance(expected, np.ndarray)
    dtype = type.dtype if isinstance(type, types.Array) else type
    assert dtype.numpy == np.asarray(expected).dtype
    assert_close(found, expected)
    if isinstance(expected, np.ndarray):
        assert _list_shared(found, ours) == _list_shared(expected, theirs)


def assert_agrees(compiled, make_arguments, *, may_fail=True):
    """Returns whether NumPy gave a result."""
    expected, theirs = run(compiled.py_func, make_arguments)
    found, ours = run(compiled, make_arguments)
    if isinstance(expected, Exception):
        assert may_fail, expected
        kind = next((x for x in _ERRORS if isinstance(expected, x)), TypeError)
        assert isinstance(found, kind), (found, expected)
        return False
    if isinstance(found, Exception):
        raise found
    given = tuple(map(types.typeof, ours))
    (signature,) = (x for x in compiled.nopython_signatures if x.args == given)
    _assert_result(found, expected, signature.return_type, ours, theirs)
    for pair in zip(ours, theirs, strict=True):
        assert_close(*pair)
    return True
