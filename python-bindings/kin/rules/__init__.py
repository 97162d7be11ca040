"""What operators, builtins, `math`, `cmath` and NumPy mean in compiled code.

Importing a module registers its rules with the front end, which imports none of them.
"""

# ruff: noqa: F401

from kin.rules.arrays import (
    array_attributes,
    assignment,
    creation,
    frozen_arrays,
    indexing,
    updates,
)
from kin.rules.objects import identity, iterables, ranges, tuples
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
