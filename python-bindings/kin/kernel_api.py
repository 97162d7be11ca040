"""numba-dpex's name for `kin.kernels`."""

from kin.kernels import *  # noqa: F403
from kin.kernels import __all__ as __all__
