"""Launches that nothing has waited for.

Each thread has a queue of its own, and a worker that runs that in order.
"""

from __future__ import annotations

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor


class Event:
    """The end of a launch."""

    def __init__(self, future: Future[None]) -> None:
        self._future = future
        self._is_reported = False

    def done(self) -> bool:
        return self._future.done()

    def wait(self) -> None:
        """Raises the launch's error, if it had one."""
        self._future.exception()
        self._is_reported = True
        self._future.result()

    def _is_settled(self) -> bool:
        """Whether it has ended, and has nothing left to tell."""
        return self.done() and (self._is_reported or not self._future.exception())

    def __del__(self) -> None:
        if self.done() and not self._is_settled():
            message = f"nothing waited for a failed launch: {self._future.exception()}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)


class _Queue(threading.local):
    def __init__(self) -> None:
        self.events: deque[Event] = deque()
        self.worker: ThreadPoolExecutor | None = None


_queue = _Queue()
os.register_at_fork(after_in_child=_queue.__init__)  # type: ignore[misc]


def submit(launch: Callable[[], None], after: Sequence[Event] = ()) -> Event:
    """Queues `launch`, to start once `after` and this thread's launches have ended."""
    if _queue.worker is None:
        from concurrent.futures import ThreadPoolExecutor

        _queue.worker = ThreadPoolExecutor(1, thread_name_prefix="kin-launches")
    futures = [event._future for event in after]

    def run() -> None:
        for future in futures:
            future.exception()
        launch()

    events = _queue.events
    while events and events[0]._is_settled():
        events.popleft()
    events.append(Event(_queue.worker.submit(run)))
    return events[-1]


def wait() -> None:
    """Waits for this thread's launches, and raises the first error not yet raised."""
    events = _queue.events
    if not events:
        return
    events[-1]._future.exception()
    failed = [event for event in events if not event._is_settled()]
    events.clear()
    # Later failures may only follow from the first. Their events still raise them.
    for event in failed:
        event._is_reported = True
    if failed:
        failed[0].wait()
