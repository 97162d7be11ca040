"""Intrinsics and external functions."""

import operator
import os
import subprocess

import kin
import numpy as np
import pytest


def test_a_python_intrinsic_is_literal_but_its_callees_are_not():
    kin.overload(operator.mul)(lambda x, y: lambda x, y: 0)
    square = kin.jit(lambda x: x * x)

    @kin.intrinsic
    def both(x):
        return x * x, square(x)

    assert kin.jit(lambda x: both(x))(3) == (9, 0)
    with pytest.raises(kin.Error, match="only compiled code can call 'both'"):
        both(3)


def test_an_intrinsic_for_numba_is_refused_where_it_is_called():
    count_bits = kin.intrinsic(lambda typingctx, x: None)
    with pytest.raises(kin.errors.UnsupportedError, match="with llvmlite"):
        kin.jit(lambda x: count_bits(x))(3)


def test_an_intrinsic_is_seen_only_from_its_hardware():
    one = kin.intrinsic(hardware="dpu")(lambda: 1)
    assert kin.jit(lambda: one(), offload="dpu")() == 1
    with pytest.raises(kin.Error, match="on dpu cannot be seen"):
        kin.jit(lambda: one())()


WIDE_PRODUCT = """
func.func @product(%a: i64, %b: i64) -> (i64, i64) {
  %low, %high = arith.mului_extended %a, %b : i64
  return %low, %high : i64, i64
}"""


def test_text():
    signed = kin.intrinsic(WIDE_PRODUCT)
    unsigned = kin.intrinsic(WIDE_PRODUCT, signature="UniTuple(u8, 2)(u8, u8)")
    found = kin.jit(lambda x: (signed(x, 6), unsigned(x, 6)))(1 << 62)
    assert found == ((-(1 << 63), 1), (1 << 63, 1))


def test_text_with_an_array():
    put = kin.intrinsic("""
        func.func @put(%a: memref<?xf32, strided<[?], offset: ?>>, %x: f32) {
          %first = arith.constant 0 : index
          memref.store %x, %a[%first] : memref<?xf32, strided<[?], offset: ?>>
          return
        }""")
    a = np.zeros(3, np.float32)
    kin.jit(lambda a: put(a[::-1], 2))(a)
    assert a.tolist() == [0, 0, 2]
    with pytest.raises(kin.Error, match="no signature of 'put' accepts"):
        kin.jit(lambda a: put(a, 2))(np.zeros(3))


@pytest.mark.parametrize(
    ("text", "signature", "message"),
    [
        ("func.func @f() { oops }", None, "func.func @f.*\n +\\^"),
        ("func.func private @f()", None, "one func.func with a body"),
        (WIDE_PRODUCT + "func.func private @g()", None, "one func.func"),
        ("func.func @f(%i: index) { return }", None, "cannot exchange index"),
        (WIDE_PRODUCT, "f8(f8, f8)", "which is not float64"),
    ],
)
def test_bad_text(text, signature, message):
    with pytest.raises(kin.Error, match=message):
        kin.intrinsic(text, signature=signature)


def test_the_c_library():
    bessel = kin.extern("j0", kin.float64(kin.float64))
    assert kin.jit(lambda x: bessel(x))(1) == pytest.approx(0.7651976865579666)
    # Python's math module uses this one too.
    cube_root = kin.extern("cbrt", "float64(float64)")
    assert kin.jit(lambda x: cube_root(x))(8) == 2


def test_a_linked_file_is_read_again_when_it_changes(tmp_path):
    def build(factor):
        text = (
            f"int scale(double *a, unsigned char n) {{ a[n] *= {factor}; return n; }}"
        )
        command = [os.environ.get("CC", "cc"), "-fPIC", "-c", "-xc", "-", "-o", path]
        subprocess.run(command, input=text, text=True, check=True)

    path, a = tmp_path / "scale.o", np.ones(256)
    scale = kin.extern("scale", "int32(float64[::1], uint8)", link=path)
    for factor in (2, 3):
        build(factor)
        assert kin.jit(lambda a: scale(a[1:], 200), cache=True)(a) == 200
    assert a[201] == 6


def test_bad_externs(tmp_path):
    missing = kin.extern("kin_no_such_function", "void()")
    with pytest.raises(kin.Error, match="kin_no_such_function"):
        kin.jit(lambda: missing())()
    unlinked = kin.extern("f", "void()", link=[tmp_path / "none.o"])
    with pytest.raises(kin.Error, match=r"none\.o"):
        kin.jit(lambda: unlinked())()
    with pytest.raises(kin.Error, match="returns a number or void"):
        kin.extern("f", "float64[:](int64)")
