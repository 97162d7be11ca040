"""`kin.vectorize`: NumPy ufuncs whose loops are Kin's maps."""

from kin.ufuncs import calls, general_calls
from kin.ufuncs.decorator import vectorize
from kin.ufuncs.general import GUFunc, guvectorize
from kin.ufuncs.ufunc import Ufunc

__all__ = ["GUFunc", "Ufunc", "calls", "general_calls", "guvectorize", "vectorize"]
