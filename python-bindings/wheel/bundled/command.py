#!python
"""Becomes the wheel's program of this script's name, without importing the package."""

import os
import signal
import sys
from importlib.machinery import PathFinder

package = PathFinder.find_spec("kin")
assert package and package.origin
name = os.path.basename(sys.argv[0])
if os.path.exists(f"{sys.prefix}/lib/libintelocl.so"):
    os.environ.setdefault("KIN_INTEL_OPENCL", f"{sys.prefix}/lib")
# Python ignores it, and the program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execv(f"{os.path.dirname(package.origin)}/bundle/{name}", [name, *sys.argv[1:]])
