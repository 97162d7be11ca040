"""Names that mean something only inside a kernel."""

from typing import NoReturn

from kin import errors
from kin.frontend.ir.builder import Builder


def refuse_call(name: str) -> NoReturn:
    raise errors.UnsupportedError(f"{name} can be used only inside a kernel")


def require_kernel(b: Builder, name: str) -> None:
    if not b.options.kernel:
        raise b.error(
            f"{name} can be used only inside a kernel",
            "decorate the function with kin.kernel, and run it with kin.call_kernel",
        )
