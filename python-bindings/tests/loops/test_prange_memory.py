"""A prange loop leaves the memory that a range loop would."""

import kin
import numpy as np
import pytest
from helpers import check
from kin import errors, prange

rng = np.random.default_rng(0)
OPTIONS = [{}, {"parallel": True}, {"parallel": False}, {"hardware": "spirv"}]
every_way = pytest.mark.parametrize("options", OPTIONS, ids=str)


@every_way
@pytest.mark.parametrize("n", [0, 100, 60_000])
def test_updates_of_shared_elements(options, n):
    def summarize(labels, rows, counts, sums, top):
        for i in prange(len(labels)):
            counts[labels[i]] += 1
            top[0] = max(top[0], labels[i] + i)
            for j in range(rows.shape[1]):
                sums[j] -= rows[i, j]

    labels, rows = rng.integers(0, 5, n), rng.integers(0, 9, (n, 3)).astype(float)
    outputs = np.ones(5, np.int64), np.ones(3), np.zeros(1, np.int64)
    check(summarize, (labels, rows, *outputs), **options)


def test_an_array_reduction_does_not_depend_on_threads():
    @kin.jit(parallel=True)
    def column_sums(rows):
        sums, total = np.zeros(rows.shape[1]), 0.0
        for i in prange(len(rows)):
            total += rows[i, 0]
            for j in range(rows.shape[1]):
                sums[j] += rows[i, j]
        return sums, total

    rows, count, found = rng.random((200_000, 5)), kin.get_num_threads(), set()
    assert "runs on threads" in column_sums.explain(rows)
    for threads in (1, 2, 5, count):
        kin.set_num_threads(threads)
        sums, total = column_sums(rows)
        found.add((sums.tobytes(), total))
    assert len(found) == 1
    np.testing.assert_allclose(sums, rows.sum(axis=0))


@every_way
@pytest.mark.parametrize("n", [0, 3, 20_000])
def test_a_scratch_array_ends_as_the_last_iteration_leaves_it(options, n):
    def reverse_rows(rows, scratch):
        width = rows.shape[1]
        for i in prange(len(rows)):
            for j in range(width):
                scratch[j] = rows[i, j]
            for j in range(width):
                rows[i, j] = scratch[width - 1 - j]

    arguments = rng.random((n, 6)), np.arange(8.0)
    compiled = check(reverse_rows, arguments, **options)
    if options in OPTIONS[:2]:
        assert "runs on threads" in compiled.explain(*arguments)


@every_way
def test_what_cannot_be_shown_safe_runs_in_order(options):
    def far_apart(a, scratch):
        for i in prange(4, len(a)):
            a[i] += a[i - 4]
        for i in prange(len(a)):
            scratch[i % 2] += a[i]
            a[i] = scratch[0] % 7

    check(far_apart, (np.ones(20_000, np.int64), np.zeros(2, np.int64)), **options)


@every_way
def test_arguments_that_overlap(options):
    def shift(x, out):
        for i in prange(len(x)):
            out[i] = x[i] + 1

    memory = np.zeros(5001)
    kin.jit(shift, **options)(memory[:-1], memory[1:])
    np.testing.assert_array_equal(memory, np.arange(5001))


def scatter(where, out):
    for i in prange(len(where)):
        out[where[i]] = i


def test_plain_stores_are_trusted_only_when_asked():
    arguments = rng.integers(0, 9, 100_000), np.zeros(9)
    assert "may write the same element" in check(scatter, arguments).explain(*arguments)
    arguments = rng.permutation(100_000), np.zeros(100_000)
    trusting = check(scatter, arguments, parallel=True)
    assert "runs on threads" in trusting.explain(*arguments)


def running_total(a):
    for i in prange(1, len(a)):
        a[i] += a[i - 1]


def one_element(a):
    for i in prange(len(a)):
        a[0] = i


@pytest.mark.parametrize("function", [running_total, one_element])
def test_a_sure_conflict_is_refused(function):
    check(function, np.ones(1000))
    with pytest.raises(errors.CompileError, match="collide"):
        kin.jit(function, parallel=True)(np.ones(1000))


def test_a_failure_keeps_the_updates_before_it():
    @kin.jit(parallel=True)
    def count(labels, counts):
        for i in prange(len(labels)):
            counts[labels[i]] += 1

    labels, counts = np.zeros(200_000, np.int64), np.zeros(2, np.int64)
    labels[150_000] = 2
    with pytest.raises(IndexError) as raised:
        count(labels, counts)
    assert (raised.value.index, counts[0]) == (150_000, 150_000)
