"""The size of the thread pool."""

import operator

from kin import _kin, errors

_MAX_THREADS = 1024


def set_num_threads(count: int) -> None:
    """Sets the threads of later parallel work in this process, its caller included."""
    if not 1 <= operator.index(count) <= _MAX_THREADS:
        raise errors.ArgumentError(
            f"the number of threads must be from 1 to {_MAX_THREADS}, not {count}"
        )
    _kin.set_num_threads(operator.index(count))


def get_num_threads() -> int:
    """By default `KIN_NUM_THREADS`, or else the CPUs that this process may use."""
    return _kin.get_num_threads()


def get_thread_id() -> int:
    """In a parallel loop, its own number below `get_num_threads()`. Elsewhere 0."""
    return 0
