"""Compiled functions in other processes: pickle, multiprocessing and dask."""

import copy
import operator
import pickle
import threading

import cloudpickle
import kin
import pytest
from kin import errors
from kin.pickling import pickler
from kin.pickling.uses import Uses

# Some of each kind of thing that must travel. It is every script's start.
PROGRAM = """
import math, operator, pickle, sys
import numpy as np
import kin
from kin import types

kin.target("npu", extends="dpu")
SCALE, TABLE = 3, np.array([10, 20, 30])

class TooLarge(Exception):
    pass

def flavour(x):
    raise NotImplementedError

@kin.overload(flavour)
def _(x):
    return lambda x: x + 100

@kin.intrinsic(hardware="gpu")
def twice(x):
    return x + x

@kin.overload(flavour, hardware="npu")
def _(x):
    return lambda x: twice(x)

for kind, factor in [(types.Integer, 2), (types.Float, 3)]:
    def declare(kind=kind, factor=factor):
        @kin.overload_method(types.Number, "grown")
        def choose(x):
            if isinstance(x, kind):
                return lambda x: x * factor
    declare()

@kin.overload(operator.sub, hardware="npu")
def backwards(a, b):
    return lambda a, b: b - a

@kin.jit
def is_even(n):
    return True if n == 0 else is_odd(n - 1)

@kin.jit
def is_odd(n):
    return False if n == 0 else is_even(n - 1)

@kin.jit(hardware="npu")
def far(x, y=1):
    return flavour(x) - y

def make(offset):
    @kin.jit("int64(int64)")
    def near(x):
        if x > 9:
            raise TooLarge("over", x)
        return flavour(x).grown() * SCALE + TABLE[1] + offset + is_odd(x)
    return near

@kin.vectorize(["float32(float32, float32)", "float64(float64, float64)"], identity=0)
def length(a, b):
    return math.sqrt(a * a + b * b).grown()

cbrt = kin.extern("cbrt", "float64(float64)")

@kin.device_func
def square(x):
    return x * x + round(cbrt(x * x * x)) - x

@kin.kernel
def fill(item, out):
    out[item.get_id(0)] = square(item.get_id(0))

everything = far, make(5), length, length.ufunc, fill

def use(far, near, length, real, fill):
    import kin, numpy as np
    out = np.zeros(3, int)
    kin.call_kernel(fill, kin.Range(3), out)
    sides = np.full(100_000, 3, np.float32)
    return far(4), near(1), float(length(sides, 4)[-1]), real.identity, out.tolist()
"""
EXPECTED = "(-7, 632, 15.0, 0, [0, 1, 4])"


@kin.jit
def importable(x):
    return x + 1


def test_a_copy_in_one_process_is_the_original():
    local = kin.vectorize(lambda x: x * 2)
    for each in (importable, local, local.ufunc):
        assert pickle.loads(pickle.dumps(each)) is copy.deepcopy(each) is each


def test_a_fresh_process_needs_neither_script_nor_imports(run_script, tmp_path):
    save = "import cloudpickle; cloudpickle.dump((use, everything), open('p', 'wb'))"
    run_script(PROGRAM + "SECRET = 'hunter' + '2'\n" + save)
    assert b"hunter" not in (tmp_path / "p").read_bytes()
    # This script takes the place of the first.
    loaded = run_script("""
        import pickle
        use, everything = pickle.load(open("p", "rb"))
        print(use(*everything))
        print(all(a is b for a, b in zip(everything, pickle.load(open("p", "rb"))[1])))
    """)
    assert loaded.splitlines() == [EXPECTED, "True"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(run_script, method):
    # The pool's threads run before the fork. A late overload reaches only the parent.
    output = run_script(
        PROGRAM
        + f"""
if __name__ == "__main__":
    import multiprocessing
    length(np.ones(10**6), 1)
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        print(pool.apply(use, everything))
        try:
            pool.map(everything[1], [1, 10])
        except TooLarge as error:
            print(error.args)

        @kin.overload(operator.sub, hardware="npu", priority=1)
        def late(a, b):
            return lambda a, b: a * b

        print(pool.starmap(far, [(4, 2), (5, 2)]), far(4, 2))
"""
    )
    assert output.splitlines() == [EXPECTED, "('over', 10)", "[16, 20] 16"]


def test_dask(run_script):
    output = run_script(
        PROGRAM
        + """
if __name__ == "__main__":
    import dask.array as da
    from distributed import Client, LocalCluster

    # The workers import this script, and so know nothing from here on.
    @kin.jit
    def shifted(block):
        out = np.empty_like(block)
        for i in kin.prange(block.size):
            out[i] = flavour(block[i]) // block[i]
        return out

    def center(block):
        return block - block.mean()

    @kin.overload(np.sqrt)
    def no_root(x):
        return (lambda x: x) if isinstance(x, kin.types.Float) else None

    @kin.jit
    def spread(block):
        return center(block) / block.std(keepdims=True)

    def count_compilations(function):
        return len(function.signatures)

    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        print(client.submit(use, *everything).result())
        x = da.arange(1, 41, chunks=10)
        expected = (np.arange(1, 41) + 100) // np.arange(1, 41)
        print((x.map_blocks(shifted, dtype=x.dtype).compute() == expected).all())
        print(client.submit(count_compilations, shifted).result(), shifted.signatures)
        lazy = length(x * 3.0, x * 4.0)
        print(type(lazy).__name__, lazy.compute()[-1])
        print(da.map_blocks(length, x * 3.0, x * 4.0).compute()[0])
        print(x.map_blocks(spread, dtype=float).compute()[0] == -4.5 / 8.25)
        try:
            client.submit(shifted, np.arange(3)).result()
        except kin.errors.DivisionError as error:
            print("// block[i]" in str(error))
"""
    )
    lines = output.splitlines()
    assert lines[:2] == [EXPECTED, "True"] and lines[2].startswith("1 ")
    assert lines[3:] == ["Array 600.0", "15.0", "True", "True"]


def test_notebook_cells_and_their_redefinitions(run_script):
    run_script(
        r"""
        import pickle
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        shell = InteractiveShell.instance(
            config=Config(HistoryManager={"enabled": False})
        )
        def run(cell):
            shell.run_cell(cell).raise_error()

        run("import kin, math")
        run("@kin.jit\ndef f(x):\n    return 6 // math.floor(x)")
        pickles = []
        for value in (2, 3):
            run(
                "@kin.overload(math.floor)\n"
                f"def floor(x):\n    return lambda x: int(x) * {value}"
            )
            pickles.append(pickle.dumps(shell.user_ns["f"]))
        open("p", "wb").write(pickle.dumps(pickles))
    """,
        IPYTHONDIR="ipython",
    )
    output = run_script("""
        import pickle
        for each in pickle.load(open("p", "rb")):
            f = pickle.loads(each)
            print(f(1.0))
        try:
            f(0.0)
        except ZeroDivisionError as error:
            print(str(error).splitlines()[1].strip())
    """)
    assert output.splitlines() == ["3", "2", "return 6 // math.floor(x)"]


def test_a_module_goes_by_name_with_the_script_s_overloads(run_script, tmp_path):
    (tmp_path / "shapes.py").write_text(
        "import kin\n"
        "def sides(): ...\n"
        "@kin.overload(sides)\n"
        "def _(): return lambda: 3\n"
        "@kin.jit\n"
        "def count(): return sides()\n"
    )
    run_script("""
        import kin, pickle, shapes
        first = pickle.dumps(kin.jit(lambda: shapes.count() * 10))
        bare = pickle.dumps(shapes.count)
        kin.overload(shapes.sides, hardware="cpu")(lambda: lambda: 4)
        open("p", "wb").write(pickle.dumps([first, bare, pickle.dumps(shapes.count)]))
    """)
    output = run_script("""
        import pickle
        first, bare, second = pickle.load(open("p", "rb"))
        print(pickle.loads(first)(), pickle.loads(second)())
        import shapes
        print(shapes.count(), pickle.loads(first)(), pickle.loads(bare) is shapes.count)
    """)
    assert output.splitlines() == ["30 4", "3 30 True"]


def test_overloads_serve_only_what_brought_them(run_script):
    run_script("""
        import kin, math, operator, pickle
        plain = pickle.dumps(kin.jit(lambda x: x + 1))
        kin.overload(operator.add)(lambda x, y: lambda x, y: x * 100 - y)
        kin.overload(math.floor)(lambda x: lambda x: int(x) + 2)
        floor = kin.vectorize(lambda x: math.floor(x))
        odd = pickle.dumps((kin.jit(lambda x: x + 1), floor))
        open("p", "wb").write(pickle.dumps([odd, plain]))
    """)
    output = run_script("""
        import kin, math, pickle
        (add, floor), plain = map(pickle.loads, pickle.load(open("p", "rb")))
        own = kin.jit(lambda f, x: (f(x), floor(x), x + 1, math.floor(x)))
        print(add(2), plain(2), own(add, 2))
        open("q", "wb").write(pickle.dumps((own, add)))
    """)
    assert output == "199 3 (199, 198, 3, 2)"
    passed_on = run_script("""
        import pickle
        own, add = pickle.load(open("q", "rb"))
        print(own(add, 2))
    """)
    assert passed_on == "(199, 198, 3, 2)"


def test_an_argument_brings_its_overloads(run_script):
    output = run_script("""
        import math, multiprocessing, pickle, threading
        import cloudpickle, kin

        @kin.jit
        def apply(f, x):
            return f(x)

        def named(x): ...

        def unpack(*pickles):
            # This `apply` is the worker's own, and has brought nothing.
            results = [apply(pickle.loads(each), 1) for each in pickles]
            return results, len(apply.signatures)

        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                lock = threading.Lock()
                kin.overload(math.ceil)(lambda x: lock and None)
                kin.overload(math.floor)(lambda x: lambda x: 20)
                kin.overload(named)(lambda x: lambda x: math.floor(x) + 1)
                print(pool.starmap(apply, [(math.floor, 1.5), (named, 1.5)]))
                try:
                    pool.apply(apply, (math.ceil, 1.5))
                except kin.errors.PicklingError as error:
                    print("_thread.lock" in str(error))

                twice = kin.register_jitable(lambda x: named(x) * 2)
                by_value = cloudpickle.dumps(twice)
                print(pool.apply(unpack, (by_value, by_value)))
    """)
    assert output.splitlines() == ["[20, 21]", "True", "([42, 42], 1)"]


def test_python_can_still_send_a_function_whose_overload_cannot_travel():
    lock = threading.Lock()

    def f():
        return 1

    kin.overload(f)(lambda: lock and None)
    assert pickle.loads(cloudpickle.dumps(f))() == 1


def test_the_receiver_compiles_for_its_own_hardware(run_script):
    run_script("""
        import kin, pickle
        def level(): ...
        kin.overload(level, hardware="cpu")(lambda: lambda: 0)
        kin.overload(level, hardware="native")(lambda: lambda: 1)
        f = kin.jit(lambda: level(), hardware="native")
        assert f() == 1
        open("p", "wb").write(pickle.dumps(f))
    """)
    # It plays a machine whose deepest node is the baseline.
    output = run_script("""
        import kin, pickle
        kin.mlir.hardware._nodes["native"] = kin.mlir.hardware.lookup("cpu")
        f = pickle.load(open("p", "rb"))
        print(f.signatures, f())
    """)
    assert output == "[] 0"


def test_only_what_is_used_travels():
    kin.target("pickled_parent", extends="dpu")
    kin.target("pickled_child", extends="pickled_parent")
    kin.target("pickled_unused", extends="dpu")
    kin.overload(operator.iadd, hardware="pickled_child")(lambda a, b: None)
    kin.overload(operator.mul, hardware="pickled_unused")(lambda a, b: None)
    kin.overload(abs)(lambda a: None)

    @kin.jit
    def f(x):
        x += abs(x)

    uses = Uses(f)
    assert {each.callee for each in uses.overloads} == {operator.iadd, abs}
    assert list(uses.targets) == ["pickled_parent", "pickled_child"]


def test_what_cannot_travel():
    lock = threading.Lock()
    with pytest.raises(errors.PicklingError, match=r"<lambda>.*_thread\.lock"):
        pickle.dumps(kin.jit(lambda: lock))
    _, data = pickler.dump(importable)
    with pytest.raises(errors.PicklingError, match="pickled by cpython-27"):
        pickler.load("cpython-27", data)
