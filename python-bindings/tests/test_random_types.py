"""Random programs that rebind names and mix numbers give what Python gives."""

import kin
import numpy as np
import pytest
from helpers import assert_exact, define
from typed_programs import Writer

pytestmark = pytest.mark.filterwarnings("ignore:this arithmetic on")


def compare(seed, **options):
    writer = Writer(seed)
    text = writer.function()
    print(text)
    function = define(text)
    compiled, compared = kin.jit(function, **options), 0
    for _ in range(12):
        arguments = writer.arguments()
        with np.errstate(all="ignore"):
            expected = function(*arguments)
        # Libraries differ in what a product of complex infinities is.
        if np.isfinite(np.array(expected, complex)).all():
            print(arguments)
            assert_exact(compiled(*arguments), expected)
            compared += 1
    return compared


@pytest.mark.parametrize("first", range(0, 80, 10))
def test_on_the_host(first):
    assert sum(compare(seed) for seed in range(first, first + 10)) > 60


def test_on_spirv():
    assert sum(compare(seed, hardware="spirv") for seed in range(10)) > 60
