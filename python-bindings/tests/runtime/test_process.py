"""Kin as a guest in a process: its exit, its limits, its signals and its stacks."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import kin
import pytest

DAEMONS = """
import itertools, sys, threading, time
import numpy as np
import kin

def compiling():
    for k in itertools.count():
        kin.jit(lambda a: a[0] * k)(np.ones(1))
        ready.set()

def in_a_provider():
    @kin.provider("@f", hardware="generic")
    def wait(call):
        ready.set()
        while True:
            time.sleep(0.001)

    kin.Module.parse(
        "kin.function @f func.func @g() { kin.dispatch @f() : () -> () return }"
    ).compile()

def spinning():
    @kin.jit
    def spin(a):
        for i in kin.prange(len(a)):
            while a[i] != 0:
                a[i] = np.cos(a[i])

    spin(np.zeros(4))
    ready.set()
    spin(np.ones(4))

def failing():
    divide, ones = kin.vectorize(lambda a, b: a // b), np.ones(10_000, int)
    while True:
        try:
            divide(ones, 0)
        except ZeroDivisionError:
            ready.set()

def on_a_device():
    @kin.kernel
    def grow(item, a):
        a[item.get_id(0)] += 1

    a = kin.to_device(np.zeros(100_000), "spirv")
    while True:
        kin.call_kernel(grow, kin.Range(len(a)), a)
        ready.set()

for name in sys.argv[1:]:
    ready = threading.Event()
    threading.Thread(target=globals()[name], daemon=True).start()
    ready.wait()
print("the end")
sys.exit(7)
"""


@pytest.mark.parametrize(
    "work", ["failing compiling", "in_a_provider spinning", "on_a_device"]
)
def test_python_exits_while_daemon_threads_work(tmp_path, work):
    script = tmp_path / "daemons.py"
    script.write_text(DAEMONS)
    command = [sys.executable, "-B", script, *work.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (7, "the end\n", "")


def test_a_limit_on_file_sizes(run_script, tmp_path):
    script = """
        import resource, signal
        import kin

        # As in a C program, the signal would end the process.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        print(kin.jit(lambda x: x + 1, cache=True)(1))
        module = kin.Module.parse("func.func @f() { return }")
        for format in "header", "shared":
            try:
                module.emit(format)
            except kin.Error as error:
                print("File too large" in error.message)
    """
    assert run_script(script).split() == ["2", "True", "True"]
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_signal_handlers_stay_the_programs(run_script):
    script = """
        import signal
        import kin

        signal.signal(signal.SIGUSR1, lambda *_: print("heard"))
        kin.Module.parse("func.func @f() { return }").emit("header")
        signal.raise_signal(signal.SIGUSR1)
    """
    assert run_script(script) == "heard"


def test_bad_settings_are_refused(run_script):
    script = """
        import kin

        cached = kin.jit(lambda: 1, cache=True)
        for use in kin.get_num_threads, kin.jit(lambda: 1), cached:
            try:
                use()
            except kin.Error as error:
                print(error.message.split()[0])
    """
    printed = run_script(script, KIN_NUM_THREADS="all", KIN_CACHE_SIZE="big")
    assert printed.split() == ["KIN_NUM_THREADS", "KIN_NUM_THREADS", "KIN_CACHE_SIZE"]


def test_a_module_cannot_overflow_a_threads_stack():
    compiled = kin.Module.parse("""
        func.func @last(%n: index, %i: index) -> index {
          %a = memref.alloca(%n) : memref<?xindex>
          memref.store %n, %a[%i] : memref<?xindex>
          %c0 = arith.constant 0 : index
          %x = memref.load %a[%c0] : memref<?xindex>
          return %x : index
        }""").compile()
    assert compiled.last(100_000, 0) == 100_000

    usual = threading.stack_size(128 << 10)
    try:
        with ThreadPoolExecutor(1) as small:
            error = small.submit(compiled.last, 100_000, 0).exception()
            assert small.submit(compiled.last, 100, 0).result() == 100
    finally:
        threading.stack_size(usual)
    assert isinstance(error, kin.errors.StackOverflowError)
    assert "cannot allocate 800000 bytes" in error.message
    assert error.location.line == 3


def test_a_thread_with_the_smallest_stack_compiles(run_script):
    script = """
        import math, sys, threading
        import kin

        @kin.provider("@one", hardware="generic")
        def one(call):
            return (
                "kin.overload @one on generic () -> i64 {"
                "%r = arith.constant 1 : i64 kin.return %r : i64 }"
            )

        def work():
            module = kin.Module.parse(
                "kin.function @one func.func @f() -> i64 {"
                "%r = kin.dispatch @one() : () -> i64 return %r : i64 }"
            )
            print(module.compile().f(), kin.jit(lambda x: math.sin(x))(0.0))

        threading.stack_size((32 if sys.version_info < (3, 14) else 128) << 10)
        threading.Thread(target=work).start()
    """
    assert run_script(script) == "1 0.0"
