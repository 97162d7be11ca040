"""Modules: parsing, passes, compiling, calling, targets and providers."""

import ctypes
import operator
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import kin
import numpy as np
import pytest
from kin import errors

ADD = """
kin.overload "arith.addi" on dpu (%a: i64, %b: i64) -> i64 {
  %r = arith.subi %a, %b : i64
  kin.return %r : i64
}
func.func @add(%a: i64, %b: i64) -> i64 {
  %r = arith.addi %a, %b : i64
  return %r : i64
}
"""

ARRAYS = """
!any = memref<?xf32, strided<[?], offset: ?>>
func.func @square(%x: !any, %y: !any) {
  kin.map "arith.mulf" ins(%x, %x : !any, !any) outs(%y : !any)
  return
}
func.func @dense(%x: memref<2x?xi32>) -> (i32, index) {
  %c1 = arith.constant 1 : index
  %v = memref.load %x[%c1, %c1] : memref<2x?xi32>
  %n = memref.dim %x, %c1 : memref<2x?xi32>
  return %v, %n : i32, index
}
func.func @filled(%n: index, %v: complex<f64>) -> memref<?xcomplex<f64>> {
  %a = memref.alloc(%n) : memref<?xcomplex<f64>>
  linalg.fill ins(%v : complex<f64>) outs(%a : memref<?xcomplex<f64>>)
  return %a : memref<?xcomplex<f64>>
}
func.func @divide(%a: i8, %b: i8) -> i8 {
  %r = arith.divsi %a, %b : i8
  return %r : i8
}
"""


@pytest.fixture(scope="module")
def arrays():
    return kin.Module.parse(ARRAYS, "arrays.mlir").compile()


class Producer:
    """An array of another library."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def test_every_kind_of_source_gives_the_same_module(tmp_path):
    class Foreign:
        def __str__(self):
            return ADD

    module = kin.Module.parse(ADD)
    path = tmp_path / "add.mlirbc"
    path.write_bytes(module.bytecode())
    sources = [ADD.encode(), module.bytecode(), Foreign(), path, module]
    assert {str(kin.Module.parse(each)) for each in sources} == {str(module)}
    assert str(pickle.loads(pickle.dumps(module))) == str(module)
    assert '"<string>":7:8' in module.text(locations=True)


def test_a_parse_error_shows_the_line():
    with pytest.raises(errors.ParseError) as caught:
        kin.Module.parse("func.func @f() {\n  return %x : i32\n}", "f.mlir")
    first, line, caret = str(caught.value).splitlines()
    assert first.startswith("f.mlir:2:10: use of undeclared SSA value")
    assert line[caret.index("^") :] == "%x : i32"


@pytest.mark.parametrize("source", [None, 3, b"\xff\xfe", "(" * 9999, object()])
def test_what_is_not_mlir_is_refused(source):
    with pytest.raises(errors.ParseError):
        kin.Module.parse(source)


def test_bytecode_that_is_cut_short_is_refused():
    whole = kin.Module.parse(ADD).bytecode()
    for length in range(4, len(whole), 23):
        with pytest.raises(errors.ParseError):
            kin.Module.parse(whole[:length])


@pytest.mark.parametrize("wrap", ["{}", "builtin.module({})"])
def test_passes_make_a_new_module(wrap):
    module = kin.Module.parse(ADD)
    after = module.run_passes(wrap.format("kin-resolve{hardware=dpu},inline"))
    assert "arith.subi" in str(after)
    assert "arith.addi" not in str(after)
    assert "kin.overload" in str(module)


def test_a_lowered_module_is_printed_and_read_again():
    lowered = kin.Module.parse(ADD).run_passes(["kin-resolve", "kin-to-llvm"])
    assert "llvm.func" in str(kin.Module.parse(str(lowered)))


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("no-such-pass", "no-such-pass"),
        ("kin-resolve{hardware=dpo}", "dpu"),
        ("kin-resolve{colour=red}", "colour"),
        ("cse,(", "cannot read the pipeline"),
    ],
)
def test_a_bad_pipeline_is_an_error(pipeline, message):
    with pytest.raises(kin.Error, match=message):
        kin.Module.parse(ADD).run_passes(pipeline)


def test_hardware_and_offload_choose_the_overload():
    module = kin.Module.parse(ADD)
    assert module.compile().add(7, 3) == 10
    assert module.compile(hardware="DPU")["add"](7, 3) == 4
    assert module.compile(offload="dpu", ops=["arith.addi"]).add(7, 3) == 4
    for hardware in ("gpu", "dpo", 3):
        with pytest.raises(kin.Error):
            module.compile(hardware=hardware)


def test_explain_prints_the_choice(capsys):
    kin.Module.parse(ADD, "add.mlir").compile("dpu", explain=True)
    assert "add.mlir:7:8: remark" in capsys.readouterr().err


def test_a_library_adds_overloads(tmp_path):
    overload, function = ADD.split("func.func")
    (tmp_path / "library.mlir").write_text(overload)
    module = kin.Module.parse("func.func" + function)
    assert module.compile("dpu", libraries=[tmp_path / "library.mlir"]).add(7, 3) == 4


def test_only_the_named_functions_are_compiled():
    module = kin.Module.parse(ADD + "func.func @odd(%v: vector<4xf32>) { return }")
    with pytest.raises(errors.CompileError, match="vector<4xf32>"):
        module.compile()
    compiled = module.compile(functions=["add"])
    assert list(compiled) == ["add"]
    with pytest.raises(AttributeError, match="there are: add"):
        compiled.odd()


def test_the_functions_of_one_compilation_share_its_globals():
    module = kin.Module.parse("""
        memref.global "private" @total : memref<i64> = dense<1>
        func.func @add(%x: i64) {
          %g = memref.get_global @total : memref<i64>
          %old = memref.atomic_rmw addi %x, %g[] : (i64, memref<i64>) -> i64
          return
        }
        func.func @free() -> i64 {
          %g = memref.get_global @total : memref<i64>
          %x = memref.load %g[] : memref<i64>
          return %x : i64
        }""")
    # The second is from the cache, and the third has another order.
    for functions in None, None, ["free", "add", "free"]:
        add, read = operator.attrgetter("add", "free")(
            module.compile(functions=functions)
        )
        add(4)
        del add
        assert read() == 5
    assert not list(module.compile(functions=[]))


def test_options_are_not_ignored(tmp_path):
    with pytest.raises(errors.CompileError, match="'ops' needs 'offload'"):
        kin.Module.parse(ADD).compile(ops=["arith.addi"])
    (tmp_path / "bad.mlir").write_text("nonsense")
    with pytest.raises(errors.ParseError, match=r"^shown\.mlir:1"):
        kin.Module.parse(tmp_path / "bad.mlir", "shown.mlir")


def test_a_view_is_written_in_place(arrays):
    x, y = np.arange(4, dtype=np.float32), np.zeros(8, np.float32)
    assert arrays.square(x[::-1], y[1::2]) is None
    assert y.tolist() == [0, 9, 0, 4, 0, 1, 0, 0]


def test_a_dlpack_producer_is_written_in_place(arrays):
    x = np.arange(4, dtype=np.float32)
    arrays.square(Producer(x), Producer(x))
    assert x.tolist() == [0, 1, 4, 9]


@pytest.mark.parametrize("kind", [4, 12, 14])
def test_the_memory_of_another_librarys_device_is_refused(arrays, kind):
    foreign = Producer(np.ones(4, np.float32))
    foreign.__dlpack_device__ = lambda: (kind, 0)
    with pytest.raises(errors.ArgumentError, match=f"DLPack device of type {kind}"):
        arrays.square(foreign, foreign)


def test_results_are_numbers_and_arrays():
    compiled = kin.Module.parse(ARRAYS).compile(functions=["dense", "filled"])
    assert compiled.dense(np.arange(6, dtype=np.int32).reshape(2, 3)) == (4, 3)
    assert compiled.filled(0, 1j).shape == (0,)
    result = compiled.filled(3, 1 + 2j)
    del compiled
    assert result.tolist() == [1 + 2j] * 3


X = np.ones(4, np.float32)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X,), "takes 2 arguments, not 1"),
        ((X, np.ones(4)), "argument 2 .* array of float32, but is .* float64"),
        ((X.reshape(2, 2), X), "argument 1 .* but is a 2-dimensional"),
        (([1.0], X), "of type list"),
        ((X, np.broadcast_to(X, 4)), "read-only"),
        ((X.astype(">f4"), X), "byte order"),
        ((np.zeros(17, np.uint8)[1:].view(np.float32), X), "misaligned"),
    ],
)
def test_a_wrong_argument_is_refused(arrays, arguments, message):
    with pytest.raises(errors.ArgumentError, match=message):
        arrays.square(*arguments)


def test_a_wrong_shape_or_layout_is_refused(arrays):
    for wrong in (np.ones((3, 3), np.int32), np.ones((2, 6), np.int32)[:, ::2]):
        with pytest.raises(kin.Error, match="argument 1"):
            arrays.dense(wrong)


def test_a_wrong_number_is_refused(arrays):
    with pytest.raises(OverflowError, match="does not fit"):
        arrays.divide(256, 1)
    with pytest.raises(errors.ArgumentError, match="of type float"):
        arrays.divide(1.5, 1)


def test_a_failed_check_shows_the_line_and_the_next_call_works(arrays):
    with pytest.raises(ZeroDivisionError, match=r"arrays.mlir:19:8.*\n.*arith.divsi"):
        arrays.divide(1, 0)
    assert arrays.divide(-7, 2) == -3


def test_device_arrays_are_passed_and_returned():
    double = (
        kin.Module.parse("""
        !d = memref<?xf32, #kin.device<spirv>>
        func.func @double(%x: !d) -> !d {
          %c0 = arith.constant 0 : index
          %n = memref.dim %x, %c0 : !d
          %y = memref.alloc(%n) : !d
          kin.map "arith.addf" ins(%x, %x : !d, !d) outs(%y : !d)
          return %y : !d
        }""")
        .compile()
        .double
    )
    result = double(double(Producer(kin.to_device(X, "spirv"))))
    assert result.device == "spirv"
    assert kin.to_host(result).tolist() == [4] * 4
    with pytest.raises(errors.ArgumentError, match="on the host, but must be on spirv"):
        double(X)


@pytest.mark.parametrize("device", ["cpu", "spirv"])
def test_a_dealloc_of_an_argument_frees_nothing(device):
    space = "" if device == "cpu" else ", #kin.device<spirv>"
    module = kin.Module.parse(f"""
        !a = memref<?xf32{space}>
        func.func @replace(%x: !a, %n: index) -> !a {{
          memref.dealloc %x : !a
          %y = memref.alloc(%n) : !a
          %zero = arith.constant 0.0 : f32
          kin.map "arith.negf" ins(%zero : f32) outs(%y : !a)
          return %y : !a
        }}""")
    x = kin.to_device(X, device)
    assert kin.to_host(module.compile().replace(x, 4)).tolist() == [0] * 4
    assert kin.to_host(x).tolist() == X.tolist()


def test_python_runs_while_compiled_code_does():
    handshake = (
        kin.Module.parse("""
        func.func @handshake(%flags: memref<2xi32>) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %one = arith.constant 1 : i32
          kin.atomic_store %one, %flags[%c0] : memref<2xi32>
          scf.while : () -> () {
            %answer = kin.atomic_load %flags[%c1] : memref<2xi32>
            %waits = arith.cmpi ne, %answer, %one : i32
            scf.condition(%waits)
          } do {
            scf.yield
          }
          return
        }""")
        .compile()
        .handshake
    )
    flags = np.zeros(2, np.int32)
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(handshake, flags)
        while not flags[0]:
            assert not call.done()
        flags[1] = 1
        assert call.result() is None


def test_threads_compile_at_once():
    both = threading.Barrier(2, timeout=60)

    @kin.provider("@meeting")
    def meet(call):
        both.wait()
        return "kin.overload @meeting on generic () { kin.return }"

    module = kin.Module.parse("""
        kin.function @meeting
        func.func @f() { kin.dispatch @meeting() : () -> ()
          return }""")
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda _: module.compile().f(), range(2))
        assert list(results) == [None, None]


def test_a_target_inherits_overloads():
    assert kin.target("IR_npu", extends="dpu", f64=False) == "ir_npu"
    kin.target("ir_npu", extends="dpu", f64=False)
    assert kin.Module.parse(ADD).compile("ir_npu").add(7, 3) == 4
    with pytest.raises(kin.Error, match="ir_npu"):
        kin.target("ir_npu", extends="cpu")
    wide = "func.func @f(%x: f64) -> f64 { %y = math.sin %x : f64\n return %y : f64 }"
    with pytest.raises(errors.CompileError, match="f64"):
        kin.Module.parse(ADD + wide).compile("ir_npu")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ir_bad", {}),
        ("ir_bad", {"extends": "dpo"}),
        ("ir_bad", {"extends": "dpu", "f65": True}),
        ("ir_bad", {"extends": "dpu", "backend": "punch_cards"}),
        ("two words", {"extends": "dpu"}),
    ],
)
def test_a_bad_target_is_refused(name, settings):
    with pytest.raises(kin.Error):
        kin.target(name, **settings)
    with pytest.raises(kin.Error):
        kin.Module.parse(ADD).compile(name)


def calling(callee, type):
    return kin.Module.parse(f"""
        kin.function {callee}
        func.func @f(%x: {type}) -> {type} {{
          %r = kin.dispatch {callee}(%x) : ({type}) -> {type}
          return %r : {type}
        }}""")


def test_a_provider_makes_an_overload_or_declines():
    seen = []

    @kin.provider("@width", hardware="gpu")
    def width(call):
        seen.append((call.callee, call.hardware.name, call.arguments, call.results))
        (type,) = call.arguments
        if not type.startswith("i"):
            return kin.Declined("it counts only the bits of integers")
        return f"""kin.overload @width on gpu (%x: {type}) -> {type} {{
          %r = arith.constant {type[1:]} : {type}
          kin.return %r : {type}
        }}"""

    assert calling("@width", "i16").compile("dpu").f(0) == 16
    assert seen == [("@width", "dpu", ["i16"], ["i16"])]
    with pytest.raises(errors.CompileError, match="only the bits of integers"):
        calling("@width", "f32").compile("dpu")
    with pytest.raises(errors.CompileError, match="no overload of @width"):
        calling("@width", "i16").compile("cpu")


def test_a_provider_sees_the_attributes_of_an_op():
    kin.target("ir_contrary", extends="dpu")

    @kin.provider("arith.cmpi", hardware="ir_contrary")
    def never_less(call):
        if call.attributes["predicate"] == "2 : i64":
            return """kin.overload "arith.cmpi" on ir_contrary (%a: i64, %b: i64) -> i1
              matching {predicate = 2} {
              %no = arith.constant false
              kin.return %no : i1
            }"""
        return None

    module = kin.Module.parse("""
        func.func @f(%a: i64, %b: i64) -> (i1, i1) {
          %less = arith.cmpi slt, %a, %b : i64
          %differs = arith.cmpi ne, %a, %b : i64
          return %less, %differs : i1, i1
        }""")
    assert module.compile("ir_contrary").f(1, 2) == (False, True)


def test_a_failing_provider_fails_the_compilation():
    @kin.provider("@fragile")
    def fragile(call):
        return {"i8": "not mlir"}[call.arguments[0]]

    with pytest.raises(KeyError, match="i16"):
        calling("@fragile", "i16").compile()
    with pytest.raises(errors.CompileError, match="<fragile>:1:1"):
        calling("@fragile", "i8").compile()


def test_a_shared_library_is_emitted(tmp_path):
    module = kin.Module.parse(ADD)
    assert b"int sums_add(" in module.emit("header", prefix="sums")
    (tmp_path / "sums.so").write_bytes(module.emit("shared", prefix="sums"))
    add, result = ctypes.CDLL(tmp_path / "sums.so").sums_add, ctypes.c_int64()
    assert add(ctypes.c_int64(7), ctypes.c_int64(3), ctypes.byref(result), None) == 0
    assert result.value == 10
    with pytest.raises(errors.CompileError, match="the formats are"):
        module.emit("exe")
