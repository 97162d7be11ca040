"""The tree of hardware, and adding to it."""

import os
from typing import NamedTuple

from kin import errors
from kin.mlir import contexts

_CAPABILITIES = ("f16", "f64", "atomics64", "fma", "own_memory")


class Hardware(NamedTuple):
    """A copy of a node of the hardware tree."""

    name: str
    #: Its own name, and then its ancestors' up to "generic".
    path: list[str]
    backend: str
    chip: str
    #: Empty if its arrays are in the host's memory.
    driver: str
    capabilities: list[str]
    can_run_entry: bool


class DeviceInfo(NamedTuple):
    """A device that a driver has found."""

    family: str
    ordinal: int
    hardware: str
    name: str
    memory_bytes: int
    max_group_items: int
    max_group_bytes: int
    capabilities: list[str]
    is_cpu: bool


# A parent, a back end, a chip, a driver, and the capabilities that are set.
Target = tuple[str, str, str, str, dict[str, bool]]

#: What `target` has added, in order.
targets: dict[str, Target] = {}
_nodes: dict[str, Hardware] = {}


def check_name(name: object) -> str:
    if not isinstance(name, str):
        raise errors.ArgumentError(
            f"hardware is named by a string such as 'cpu', not by {name!r}"
        )
    return name


def lookup(name: str) -> Hardware:
    """The node called `name`, in any case, or "native"."""
    if not isinstance(name, str) or name not in _nodes:
        check_name(name)
        with contexts.borrow() as context:
            _nodes[name] = Hardware(*context.lookup_hardware(name))
    return _nodes[name]


def list_nodes() -> list[Hardware]:
    with contexts.borrow() as context:
        return [Hardware(*each) for each in context.list_hardware()]


def list_devices(driver: str = "") -> tuple[list[DeviceInfo], list[str]]:
    """The devices that `driver` finds, or each does, and why some find none."""
    with contexts.borrow() as context:
        found = [DeviceInfo(*each) for each in context.list_devices(driver)]
        return found, [remark[1] for remark in context.take_remarks()]


def target(
    name: str,
    extends: str | None = None,
    *,
    backend: str = "",
    chip: str = "",
    driver: str | os.PathLike[str] = "",
    **capabilities: bool,
) -> str:
    """Adds a node beneath `extends`, and returns its name.

    `driver` is the shared library that manages its memory. The node inherits what is
    not given, as it does the capabilities f16, f64, atomics64, fma and own_memory.
    Adding the same node again does nothing.
    """
    if not extends or not isinstance(name, str):
        raise errors.ArgumentError(
            "a target needs a name and one parent, as in target('npu', extends='dpu')"
        )
    for capability in capabilities.keys() - _CAPABILITIES:
        raise errors.ArgumentError(
            f"unknown capability '{capability}'; there are {', '.join(_CAPABILITIES)}"
        )
    for capability, value in capabilities.items():
        if value not in (False, True):
            raise errors.ArgumentError(f"{capability} is True or False, not {value!r}")
    if backend and backend not in (known := {x.backend for x in list_nodes()} - {""}):
        raise errors.ArgumentError(
            f"unknown back end '{backend}'; there are {', '.join(sorted(known))}"
        )
    if not isinstance(driver, str | os.PathLike):
        raise errors.ArgumentError(f"driver is a library's path, not {driver!r}")
    if isinstance(driver, os.PathLike) or os.sep in driver or os.path.isfile(driver):
        driver = os.path.abspath(driver)
    name = name.lower()
    settings = {key: bool(value) for key, value in capabilities.items()}
    added = (lookup(extends).name, backend, chip, driver, settings)
    if targets.get(name) != added:
        contexts.install(lambda context: context.add_hardware(name, *added))
        targets[name] = added
    return name
