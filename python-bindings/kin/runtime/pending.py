"""Launches that nothing has waited for.

Each thread has a queue of its own, and a worker that runs that in order. A launch stays
open until it has succeeded or its error has been raised, and an error that is still
open at exit fails the process.

Waiting for a launch also raises the errors of those that it followed, on any thread.
A vector clock says which those are. If thread A queues launches 0 and 1, and thread B
queues launch 2 after launch 0, then launch 2 has the clock {A: 0, B: 2}. Waiting for
it raises an error of launch 0, but not one of launch 1.
"""

from __future__ import annotations

import atexit
import functools
import itertools
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from kin import _kin

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

# A loop of launches may fail any number of times, so only some errors become notes.
_MAX_NOTES = 4

#: For each thread, the number of its last launch that a given launch follows.
_VectorClock = dict[threading.Thread, int]


class Event:
    """The end of a launch."""

    _numbers = itertools.count()

    def __init__(self, after: Iterable[_VectorClock]) -> None:
        from concurrent.futures import Future

        self._future: Future[None] = Future()
        self._thread, self._number = threading.current_thread(), next(self._numbers)
        self._clock = {self._thread: self._number}
        for clock in after:
            for thread, number in clock.items():
                self._clock[thread] = max(number, self._clock.get(thread, 0))

    def done(self) -> bool:
        return self._future.done()

    def wait(self) -> None:
        """Raises its error, or first any unraised one of a launch that it followed."""
        last = self._clock.get
        _wait_and_raise([e for e in list(_open) if e._number <= last(e._thread, -1)])
        self._future.result()


class _Queue(threading.local):
    def __init__(self) -> None:
        self.worker: ThreadPoolExecutor | None = None
        self.clock: _VectorClock = {}
        self.is_worker = False


_queue = _Queue()
# In the order of their submission.
_open: dict[Event, None] = {}


def _wait_and_raise(events: Sequence[Event]) -> None:
    """Waits for them, and raises the first error. The others may follow from it."""
    problems = [event._future.exception() for event in events]
    errors = [
        problem
        for event, problem in zip(events, problems, strict=True)
        # Another thread may have raised it meanwhile.
        if problem is not None and _open.pop(event, True) is None
    ]
    if not errors:
        return
    first, *rest = errors
    for other in rest[:_MAX_NOTES]:
        first.add_note(f"a later launch failed too: {type(other).__name__}: {other}")
    if len(rest) > _MAX_NOTES:
        first.add_note(f"and so did {len(rest) - _MAX_NOTES} more")
    raise first


def _list_own_launches() -> list[Event]:
    """This thread's launches, and those of threads that can no longer wait."""
    if _queue.is_worker:
        return []
    own = threading.current_thread()
    return [e for e in list(_open) if e._thread is own or not e._thread.is_alive()]


def wait() -> None:
    """Waits for this thread's launches, and raises the first error not yet raised."""
    if _open:
        _wait_and_raise(_list_own_launches())


def _run(event: Event, launch: Callable[[], None], after: Sequence[Event]) -> None:
    _queue.is_worker = True
    try:
        for each in after:
            each._future.exception()
        launch()
    except BaseException as error:
        event._future.set_exception(error)
    else:
        _open.pop(event, None)
        event._future.set_result(None)


def submit(launch: Callable[[], None], after: Sequence[Event] = ()) -> Event:
    """Queues `launch`, to start once `after` and this thread's launches have ended."""
    if _queue.worker is None:
        from concurrent.futures import ThreadPoolExecutor

        _queue.worker = ThreadPoolExecutor(1, thread_name_prefix="kin-launches")
        _watch_process(os.getpid())
    event = Event([_queue.clock, *(each._clock for each in after)])
    _queue.clock = event._clock
    _open[event] = None
    try:
        _queue.worker.submit(_run, event, launch, after)
    except RuntimeError:  # Python is exiting.
        del _open[event]
        raise
    return event


def _report_unraised() -> bool:
    """Prints the errors that nothing has raised, and says whether there were any."""
    try:
        _wait_and_raise(list(_open))
    except BaseException as error:
        print("kin: nothing waited for a launch that failed", file=sys.stderr)
        traceback.print_exception(error)
        return True
    return False


def _end_child() -> None:
    if _report_unraised():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(1)


@functools.cache
def _watch_process(pid: int) -> None:
    _kin.expect_launches(wait)
    util = sys.modules.get("multiprocessing.util")
    if util and sys.modules["multiprocessing"].parent_process():
        # Such a child ends with `os._exit`, right after its last finalizer.
        util.Finalize(None, _end_child, exitpriority=-sys.maxsize)


@atexit.register
def _end_process() -> None:
    if _report_unraised():
        _kin.fail_at_exit()


def _finish_before_fork() -> None:
    """The child would otherwise get arrays that are half written, and no worker."""
    for event in _list_own_launches():
        event._future.exception()


def _forget_after_fork() -> None:
    _open.clear()
    _queue.worker = None


os.register_at_fork(before=_finish_before_fork, after_in_child=_forget_after_fork)
