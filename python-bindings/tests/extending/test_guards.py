"""`overload(..., when=f)`."""

import operator
import pickle

import kin
import numpy as np
import pytest
from kin import errors


def declare(function, result, **options):
    kin.overload(function, **options)(lambda a: lambda a: result)


def in_fours(a):
    return len(a) % 4 == 0


def in_twos(a):
    return len(a) % 2 == 0


@pytest.mark.parametrize(
    ("options", "level"),
    [
        ({}, "cpu"),
        ({"hardware": "dpu"}, "dpu"),
        ({"offload": "dpu"}, "dpu"),
        ({"hardware": "spirv"}, "spirv"),
        ({"offload": "spirv"}, "spirv"),
    ],
)
def test_a_false_guard_means_the_next_candidate(options, level):
    @kin.jit
    def which(a):
        return 1

    declare(which, 4, hardware=level, when=in_fours, priority=1)
    declare(which, 2, hardware=level, when=in_twos)
    caller = kin.jit(lambda a: which(a), **options)
    assert [caller(np.zeros(n)) for n in (8, 6, 7, 0)] == [4, 2, 1, 4]


def test_a_guard_beats_no_guard_and_takes_keywords():
    def scale(x, by): ...

    kin.overload(scale)(lambda x, by: lambda x, by: x * by)
    kin.overload(scale, when=lambda x, by: by == 0)(lambda x, by: lambda x, by: -1.0)
    caller = kin.jit(lambda x, by: scale(x, by=by))
    assert (caller(2.0, 3), caller(2.0, 0)) == (6, -1)


def test_an_operator_in_its_guarded_overload_means_next():
    @kin.overload(operator.mul, when=lambda x, y: x < 0)
    def negative(x, y):
        return lambda x, y: x * y + 100

    product = kin.jit(lambda x, y: x * y)
    assert (product(2, 3), product(-2, 3)) == (6, 94)


def test_no_candidate_is_left():
    def which(a): ...

    declare(which, 4, when=in_fours)
    caller = kin.jit(lambda a: which(a))
    with pytest.raises(errors.RunError, match=r"is false, and no candidate") as raised:
        caller(np.zeros(3))
    assert raised.value.location.file == __file__
    assert caller(np.zeros(4)) == 4


def test_two_guards_that_tie_are_ambiguous():
    def which(a): ...

    declare(which, 4, when=in_fours)
    declare(which, 2, when=in_twos)
    with pytest.raises(errors.CompileError, match="ambiguous"):
        kin.jit(lambda a: which(a))(np.zeros(4))


def test_a_guard_reads_no_element():
    def which(a): ...

    declare(which, 1, when=lambda a: a[0] > 0)
    with pytest.raises(errors.CompileError, match="a guard cannot use the") as raised:
        kin.jit(lambda a: which(a))(np.zeros(4))
    assert raised.value.location.file == __file__


def test_all_candidates_return_one_type():
    def which(a): ...

    declare(which, (1, 2), when=in_fours)
    declare(which, 1.0)
    with pytest.raises(errors.TypingError, match="must return one type"):
        kin.jit(lambda a: which(a))(np.zeros(4))


def test_a_guard_is_a_function():
    with pytest.raises(errors.ArgumentError, match="expected a Python function"):
        kin.overload(len, when=True)


def test_a_pickle_brings_the_guard(run_script, tmp_path):
    def which(a): ...

    limit = kin.jit(lambda: 2)
    declare(which, 1)
    kin.overload(which, when=lambda a: len(a) > limit())(lambda a: lambda a: 2)
    path = tmp_path / "caller"
    path.write_bytes(pickle.dumps(kin.jit(lambda a: which(a))))
    script = f"""
        import pickle, numpy as np
        caller = pickle.load(open({str(path)!r}, "rb"))
        print(caller(np.zeros(2)), caller(np.zeros(3)))
    """
    assert run_script(script).split() == ["1", "2"]
