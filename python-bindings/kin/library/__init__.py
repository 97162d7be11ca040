"""What operators, builtins, `math`, `cmath` and NumPy mean in compiled code.

Importing a module here registers its rules with the front end.
"""

from kin.library import (
    array_attributes,
    assignment,
    builtin_functions,
    comparisons,
    complex_functions,
    creation,
    division,
    frozen_arrays,
    indexing,
    integer_functions,
    operators,
    powers,
    real_functions,
    rounding,
    special_functions,
    updates,
)

__all__ = [
    "array_attributes",
    "assignment",
    "builtin_functions",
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
