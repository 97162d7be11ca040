"""What operators, builtins, `math`, `cmath` and NumPy mean in compiled code.

Importing a module registers its rules with the front end, which imports none of them.
"""

# ruff: noqa: F401

from kin.frontend.definitions import rules as _rules

# The first rule that accepts a call has it, and those for numbers come first.
from kin.rules.objects import (
    buffers,
    identity,
    iterables,
    lists,
    ranges,
    strings,
    tuples,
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

# isort: split
from kin.rules.arrays import (
    advanced_indexing,
    array_attributes,
    assignment,
    contractions,
    creation,
    frozen_arrays,
    indexing,
    iterators,
    ufuncs,
    updates,
    views,
)
from kin.rules.library import (
    counting,
    decompositions,
    diagonals,
    differences,
    flags,
    heaps,
    joining,
    linalg,
    list_methods,
    making,
    padding,
    pointers,
    printing,
    products,
    quantiles,
    reductions,
    selection,
    sets,
    shapes,
    sorting,
    statistics,
    stores,
    threads,
)

_rules.defer("numpy.random", "kin.rules.library.random")
_rules.defer("random", "kin.rules.library.python_random")
