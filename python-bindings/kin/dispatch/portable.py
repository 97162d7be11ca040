"""The base of what the decorators make."""

from __future__ import annotations

from abc import abstractmethod

#: Positional and keyword arguments.
Arguments = tuple[tuple[object, ...], dict[str, object]]


class Portable:
    """It pickles with its source and all that it uses, and without machine code."""

    @abstractmethod
    def _get_arguments(self) -> Arguments:
        """What `__init__` was given. It must not compile for them."""

    def __reduce__(self) -> tuple[object, ...]:
        # Few programs pickle, and the rest should not wait for the import.
        from kin.dispatch import pickling

        return pickling.load, pickling.dump(self)
