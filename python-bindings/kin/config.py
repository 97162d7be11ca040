"""Settings, under the names of `numba.config`."""

import os

from kin import _kin, errors


def _read_flag(name: str) -> bool:
    if (given := os.environ.get(name) or "0") not in ("0", "1"):
        raise errors.ArgumentError(f"{name} is 0 or 1, not {given!r}")
    return given == "1"


#: Whether `jit` leaves a function as it is. It is read when one is decorated.
DISABLE_JIT = _read_flag("KIN_DISABLE_JIT")
#: Programs read and set these to choose among Numba's pools. Kin has one.
THREADING_LAYER = "default"
THREADING_LAYER_PRIORITY = ["workqueue"]


def __getattr__(name: str) -> object:
    if name in ("NUM_THREADS", "NUMBA_NUM_THREADS", "NUMBA_DEFAULT_NUM_THREADS"):
        return _kin.get_num_threads()
    if name == "CACHE_DIR":
        return os.environ.get("KIN_CACHE_DIR", "")
    raise AttributeError(f"module 'kin.config' has no attribute '{name}'")
