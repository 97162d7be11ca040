"""The settings under which a function is compiled."""

from typing import NamedTuple

from kin import types
from kin.frontend.definitions.registry import Scope


class FunctionOptions(NamedTuple):
    """Callees inherit these, and are compiled once for each distinct set."""

    #: Where the code runs. A call's type may depend on it.
    hardware: str = "native"
    offload: str | None = None
    #: Whether `offload` moves loops and array operations, and not only calls.
    offload_loops: bool = True
    #: True, False, or the names of LLVM's flags.
    fastmath: bool | frozenset[str] = False
    boundscheck: bool = True
    #: Whether it keeps to one thread, as `parallel=False` asks.
    serial: bool = False
    #: "python" or "numpy". By default, only integers raise when divided by zero.
    error_model: str | None = None
    #: Whether the code is a kernel, or is called from one.
    kernel: bool = False
    #: Whether to declare the overloads that cannot win, so that remarks show them.
    explain: bool = False
    #: Whether the code is beneath a recursive function, and so counts its depth.
    recursive: bool = False
    #: In a kernel, the type of a value that is passed to each callee, with no name.
    implicit: types.Type | None = None
    #: The overloads that it and its callers have brought from other processes.
    scopes: tuple[Scope, ...] = ()
