"""Launches that nothing has waited for. One thread runs them, in order."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable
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


class _Queue(threading.local):
    """Each thread waits only for its own launches, and hears only of their errors."""

    def __init__(self) -> None:
        self.events: deque[Event] = deque()
        self.worker: ThreadPoolExecutor | None = None


_queue = _Queue()
os.register_at_fork(after_in_child=lambda: _Queue.__init__(_queue))


def submit(launch: Callable[[], None]) -> Event:
    if _queue.worker is None:
        from concurrent.futures import ThreadPoolExecutor

        _queue.worker = ThreadPoolExecutor(1, thread_name_prefix="kin-launches")
    events = _queue.events
    while events and events[0].done() and not events[0]._future.exception():
        events.popleft()
    events.append(Event(_queue.worker.submit(launch)))
    return events[-1]


def wait() -> None:
    """Waits for this thread's launches, and raises the first error not yet raised."""
    events = _queue.events
    if not events:
        return
    events[-1]._future.exception()
    unreported = [event for event in events if not event._is_reported]
    events.clear()
    for event in unreported:
        event.wait()
