"""What operators, builtins, `math`, `cmath` and NumPy mean in compiled code.

Importing a module here registers its rules with the front end.
"""

from kin.rules.arrays import (
    array_attributes,
    assignment,
    creation,
    frozen_arrays,
    indexing,
    updates,
)
from kin.rules.scalars import (
    comparisons,
    complex_functions,
    conversions,
    division,
    integer_functions,
    operators,
    powers,
    real_functions,
    rounding,
    special_functions,
)

__all__ = [
    "array_attributes",
    "assignment",
    "conversions",
    "comparisons",
    "complex_functions",
    "creation",
    "division",
    "frozen_arrays",
    "indexing",
    "integer_functions",
    "operators",
    "powers",
    "real_functions",
    "rounding",
    "special_functions",
    "updates",
]
