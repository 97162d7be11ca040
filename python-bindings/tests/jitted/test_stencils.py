"""Stencils, against slices of NumPy's."""

import kin
import numpy as np
import pytest
from kin import errors


def blur(a):
    return 0.25 * (a[0, 1] + a[1, 0] + a[0, -2] + a[-1, 0])


@pytest.mark.parametrize("hardware", [None, "spirv"])
def test_the_neighborhood_is_inferred(hardware):
    stencil = kin.stencil(blur, cval=7, hardware=hardware)
    for shape in (6, 7), (300, 400), (2, 9), (0, 3):
        a = np.random.default_rng(0).integers(0, 9, shape)
        expected = np.full(shape, 7.0)
        expected[1:-1, 2:-1] = (
            a[1:-1, 3:] + a[2:, 2:-1] + a[1:-1, :-3] + a[:-2, 2:-1]
        ) / 4
        np.testing.assert_array_equal(stencil(a), expected, strict=True)


def test_in_compiled_code():
    @kin.stencil(neighborhood=((-2, 0),), standard_indexing=("weights",))
    def weigh(a, other, weights, k):
        total = other[0] + a[-1:1].sum()
        for i in range(-2, 1):
            total += k * a[i] * weights[i]
        return total

    a, weights, out = np.arange(6.0), np.array([1, 10, 100]), np.full(6, -1.0)
    kin.jit(lambda a, out: weigh(a, -a, weights, 2, out=out))(a, out)
    expected = a[1:-1] + 2 * (10 * a[:-2] + 100 * a[1:-1] + a[2:])
    assert out.tolist() == [-1, -1, *expected]


def test_errors():
    a = np.ones(4)
    with pytest.raises(errors.TypingError, match="no constant"):
        kin.stencil(lambda a, i: a[i])(a, 1)
    with pytest.raises(IndexError, match="outside the stencil's neighborhood"):
        kin.stencil(lambda a, i: a[i], neighborhood=[(0, 1)])(a, -1)
    with pytest.raises(errors.ShapeError):
        kin.stencil(lambda a, b: a[0] + b[0])(a, a[1:])
    with pytest.raises(errors.TypingError, match="needs 1 indices"):
        kin.stencil(blur)(a)
