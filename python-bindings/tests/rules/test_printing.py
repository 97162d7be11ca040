"""`print`, on the host and in kernels."""

import sys

import kin
import numpy as np
import pytest
from kin import errors


def show(a, n):
    best = a[1] if n else None
    print()
    print("100% {0} \\n é\0", n, 0.1, 1j, n > 0, None, best, "yes" if n else "no")
    print(a, a[0], a[::-1] * 2, (n, "x"), [n, 2], sep=" | ", end="!\n", flush=True)


@pytest.mark.parametrize("n", [0, 3])
def test_like_python(n, capsys):
    a = np.array([0.1, 2], np.float32)
    show(a, n)
    expected = capsys.readouterr().out
    kin.jit(show)(a, n)
    assert capsys.readouterr().out == expected


def test_a_loop_prints_in_order(capsys):
    @kin.jit
    def count(n):
        for i in kin.prange(n):
            print(i, i * i)

    count(3000)
    assert capsys.readouterr().out == "".join(f"{i} {i * i}\n" for i in range(3000))


def test_a_stream_that_fails(monkeypatch):
    monkeypatch.setattr(sys, "stdout", object())
    with pytest.raises(AttributeError, match="write"):
        kin.jit(lambda: print(1))()


def test_a_file_is_refused():
    with pytest.raises(errors.UnsupportedError, match="'file' of print"):
        kin.jit(lambda: print(1, file=sys.stderr))()


def report(i, x):
    print("item", i, x, (np.int8(-i), i > 1), np.complex64(x))


@pytest.mark.parametrize("hardware", ["native", "spirv"])
def test_in_a_kernel(hardware, capsys):
    @kin.kernel(hardware=hardware)
    def kernel(item, a):
        i = item.get_id(0)
        if i % 3:
            report(i, a[i])

    a = np.arange(20, dtype=np.float32) / 10
    kin.call_kernel(kernel, kin.Range(20), a)
    lines = [
        f"item {i} {a[i]!s} {(-i, i > 1)} {np.complex64(a[i])!s}"
        for i in range(20)
        if i % 3
    ]
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(lines)


def test_a_full_log(capsys):
    kernel = kin.kernel(lambda item: print(item.get_id(0)), hardware="native")
    with pytest.warns(RuntimeWarning, match="later lines are lost"):
        kin.call_kernel(kernel, kin.Range(100_000))
    assert len(set(capsys.readouterr().out.split())) == 1 << 16
