"""Running kernels."""

from typing import NamedTuple

from kin import errors
from kin.frontend.definitions import rules
from kin.frontend.ir.builder import Builder
from kin.frontend.ir.values import Value
from kin.kernels.dispatcher import Kernel
from kin.kernels.ranges import NdRange, Range
from kin.runtime import pending
from kin.runtime.pending import Event


class Launch(NamedTuple):
    """numba-dpex's pair of events. Here both are the end of the kernel."""

    host: Event
    device: Event

    def done(self) -> bool:
        return self.device.done()

    def wait(self) -> None:
        """Raises the launch's error, if it had one."""
        self.device.wait()


def _refuse(kernel: object) -> errors.Error:
    return errors.ArgumentError(
        f"expected a kernel, not {kernel!r}",
        hint="decorate the function with kin.kernel",
    )


def call_kernel(kernel: Kernel, index_space: Range | NdRange, *args: object) -> None:
    """Runs `kernel` where its arrays live, once for each work item, and waits."""
    if not isinstance(kernel, Kernel):
        raise _refuse(kernel)
    packed = kernel._pack(index_space, args)
    pending.wait()
    kernel._launcher(*packed)


def _read_events(kernel: Kernel, args: tuple[object, ...]) -> list[Event] | None:
    """None if the first argument is the kernel's own."""
    if not args or not isinstance(first := args[0], list | tuple):
        return None
    if first == () and len(args) == kernel._usual_count:
        return None
    events = [each.device if isinstance(each, Launch) else each for each in first]
    return events if all(isinstance(each, Event) for each in events) else None


def call_kernel_async(
    kernel: Kernel, index_space: Range | NdRange, *args: object
) -> Launch:
    """Like `call_kernel`, but returns once the kernel is compiled and queued.

    A thread's launches run in order. A list or tuple of other events to wait for may
    come before the kernel's arguments.
    """
    if not isinstance(kernel, Kernel):
        raise _refuse(kernel)
    after = _read_events(kernel, args)
    packed = kernel._pack(index_space, args if after is None else args[1:])
    function = kernel._launcher._specialize(*packed)
    event = pending.submit(lambda: function(*packed), after or ())
    return Launch(event, event)


@rules.function(call_kernel, call_kernel_async, Range, NdRange)
def refuse_launch(b: Builder, *args: Value, **kwargs: Value) -> Value:
    raise b.error(
        "only Python can launch a kernel",
        "move the launch out of the compiled function",
    )
