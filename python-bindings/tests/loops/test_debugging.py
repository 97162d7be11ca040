"""`debug=True` shows compiled code to gdb and perf."""

SCRIPT = """
import ctypes, os, sys
import kin, numpy as np

@kin.jit(debug=len(sys.argv) > 1)
def add_up(a):
    total = 0.0
    for x in a:
        total += x
    return total

assert add_up(np.ones(5)) == 5
path = f"/tmp/perf-{os.getpid()}.map"
if os.path.exists(path):
    print(open(path).read())
    os.remove(path)

# What gdb reads: the first entry of a list of object files.
library = ctypes.CDLL(kin._kin.__file__)
entry = (ctypes.c_size_t * 3).in_dll(library, "__jit_debug_descriptor")[2]
if entry:
    _, _, start, size = (ctypes.c_size_t * 4).from_address(entry)
    found = ctypes.string_at(start, size)
    print(all(name in found for name in (b".debug_line", b"script.py")))
"""


def test_nothing_is_shown_by_default(run_script):
    assert run_script(SCRIPT) == ""


def test_code_has_its_source_name_and_lines(run_script):
    printed = run_script(SCRIPT, "debug")
    assert " py.add_up\n" in printed
    assert printed.endswith("True")
