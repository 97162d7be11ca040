"""`kin.vectorize`: NumPy ufuncs whose loops are Kin's maps."""

from kin.ufuncs import calls
from kin.ufuncs.decorator import vectorize
from kin.ufuncs.ufunc import Ufunc

__all__ = ["Ufunc", "calls", "vectorize"]
