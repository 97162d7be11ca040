"""The devices of this machine."""

import functools

from kin import errors
from kin.mlir import hardware
from kin.mlir.hardware import DeviceInfo


class Device(str):
    """A place for arrays. It is also its own name: "cpu", "spirv" or "cuda:1"."""

    #: The node and the number in `#kin.device<cuda, 1>`.
    family: str
    ordinal: int
    #: The deepest node that it runs.
    hardware: str
    #: Empty if its memory is the host's.
    driver: str
    #: What its driver says of it, if it has one.
    info: DeviceInfo | None

    @property
    def memory_space(self) -> str:
        """The memory space of its arrays' memrefs."""
        if self.family == "cpu":
            return ""
        ordinal = f", {self.ordinal}" if self.ordinal else ""
        return f"#kin.device<{self.family}{ordinal}>"

    @property
    def place(self) -> str:
        """What the extension calls its memory."""
        if self.family == "cpu":
            return ""
        return f"{self.driver or self.family}:{self.ordinal}"

    def __reduce__(self) -> tuple[object, ...]:
        return find_device, (str(self),)


def _make_device(family: str, ordinal: int, info: DeviceInfo | None) -> Device:
    device = Device(f"{family}:{ordinal}" if ordinal else family)
    device.family, device.ordinal, device.info = family, ordinal, info
    node = hardware.lookup("native" if family == "cpu" else family)
    device.hardware = (info and info.hardware) or node.name
    device.driver = node.driver
    return device


@functools.cache
def _ask_driver(driver: str) -> tuple[list[Device], list[str]]:
    found, reasons = hardware.list_devices(driver)
    return [_make_device(info.family, info.ordinal, info) for info in found], reasons


def devices() -> list[Device]:
    """The CPU, each target that shares its memory, and what the drivers find."""
    nodes = hardware.list_nodes()
    shared = [n.name for n in nodes if n.can_run_entry and "cpu" not in n.path]
    drivers = dict.fromkeys(node.driver for node in nodes if node.driver)
    found = (device for driver in drivers for device in _ask_driver(driver)[0])
    return [*map(find_device, ["cpu", *shared]), *found]


def count_devices(family: str) -> int:
    """It loads no other family's driver."""
    return len(_ask_driver(hardware.lookup(family).driver)[0])


def device_of(space: str) -> Device:
    """The device whose `memory_space` this is."""
    inside = space.removeprefix("#kin.device<").removesuffix(">")
    return find_device(inside.replace(", ", ":") or "cpu")


def find_device(name: str) -> Device:
    """The device called "spirv" or "cuda:1", or the first for a node like "sm_90"."""
    if not isinstance(name, str):
        raise errors.ArgumentError(
            f"a device is named by a string such as 'spirv', not by {name!r}"
        )
    return _find_device(name)


@functools.cache
def _find_device(name: str) -> Device:
    written, _, number = name.partition(":")
    node = hardware.lookup(written)
    if number and not number.isdecimal():
        raise errors.ArgumentError(f"'{name}' is no device; name one as in 'cuda:1'")
    ordinal = int(number or 0)
    if "cpu" in node.path and node.can_run_entry and ordinal == 0:
        return _make_device("cpu", 0, None)
    if "cpu" not in node.path and node.can_run_entry:
        return _make_device(node.name, ordinal, None)
    found, reasons = _ask_driver(node.driver) if node.driver else ([], [])
    for device in found:
        if device.family in node.path and device.ordinal == ordinal:
            return device
    raise errors.DeviceError(
        f"this machine has no device '{name}'; it has {', '.join(devices())}",
        notes=[errors.Note(r) for r in reasons if any(n in r for n in node.path)],
    )
