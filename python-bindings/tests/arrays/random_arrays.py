"""Writes random array programs, and arguments for them.

A statement is kept only if NumPy can run it on the first arguments, and its numbers
stay small. All are multiples of a small power of two, so sums are exact in any order.
"""

import ast
import warnings

import numpy as np

_DTYPES = ["f8", "f8", "f4", "i8", "i4", "i1", "u1", "?", "c16"]
_LARGEST = 2000

_VIEWS = [
    *("{}[1:]", "{}[:-1]", "{}[::-1]", "{}[::2]", "{}[:1]", "{}[0]", "{}[-1]", "{}.T"),
    *("{}[..., 1:]", "{}[..., :-1]", "{}[..., ::-1]", "{}[..., :1]", "{}[..., 0]"),
    *("{}[None]", "{}[..., None]", "{}[k:]", "{}[..., :k]", "{}[...]"),
]
_ELEMENTWISE = [
    *("({} + {})", "({} - {})", "({} * {})", "({} + {})", "({} < {})", "({} == {})"),
    *("np.maximum({}, {})", "np.minimum({}, {})", "np.where({} > 0, {}, {})"),
    *(
        "(-{})",
        "({} * 2)",
        "({} / 2)",
        "(k - {})",
        "({} ** 2)",
        "({} // 2)",
        "({} % 3)",
    ),
    *("({} + 0.5)", "{}.astype(np.float32)", "{}.copy()", "np.clip({}, 0, 3)"),
]
_OTHERS = [
    *(
        "({} - {}.sum())",
        "{}.sum(0)",
        "{}.sum(-1, keepdims=True)",
        "{}.max(-1)",
        "({} * {}.min())",
    ),
    *(
        "{}.any(0)",
        "({} @ {})",
        "({} @ {}.T)",
        "np.roll({}, 1, -1)",
        "np.roll({}, -k, 0)",
        "np.triu({})",
    ),
    *(
        "np.concatenate(({}, {}))",
        "{}[[0, -1, 0]]",
        "np.arange(len({}))",
        "{}.cumsum(-1)",
    ),
    *(
        "np.zeros_like({})",
        "np.diff({})",
        "np.outer({}.ravel()[:20], {}.ravel()[:20])",
        "{}.argmax(0)",
    ),
]
_SIZED_BY_DATA = ["{0}[{0} > 0]", "np.sort({0})", "{0}.flatten()"]


class Program:
    def __init__(self, random):
        self._random = random
        self._dtypes = [random.choice(_DTYPES) for _ in range(3)]
        self._ranks = [random.choice([1, 2, 2, 3]) for _ in range(3)]
        self._layouts = [random.choice("CCFA") for _ in range(3)]
        self._is_aliased = random.random() < 0.3
        self._names = ["a", "b", "c"]
        self.makers = [self._choose_arguments(is_usual=not n) for n in range(4)]
        lines = []
        for _ in range(200):
            if len(lines) < 7 and self._runs(
                [*lines, line := self._write_statement(lines)]
            ):
                lines.append(line)
                self._names += [line[:2]] * (
                    line[2:5] == " = " and line[:2] not in self._names
                )
        results = random.sample(self._names, 2) + self._names[-1:]
        self.text = self._write_function(lines, ", ".join(results))

    def _choose_arguments(self, *, is_usual):
        """Others broadcast, are empty or large, or do not fit."""
        random = self._random
        size = random.choice([3, 4, 9] if is_usual else [0, 1, 2, 5, 17, 45])
        odd = [] if is_usual else [1, 1, size + 1] if random.random() < 0.2 else [1, 1]
        shapes = [
            [random.choice([size] * 8 + odd) for _ in range(rank)]
            for rank in self._ranks
        ]
        seed, k = random.getrandbits(32), random.randint(1, 2)

        def make():
            rng = np.random.default_rng(seed)
            arrays = list(
                map(_make_array, [rng] * 3, shapes, self._dtypes, self._layouts)
            )
            if self._is_aliased:
                arrays[1] = arrays[0][::-1] if seed % 2 else arrays[0]
            return [*arrays, k]

        return make

    def _write_view(self):
        name = self._random.choice(self._names)
        return self._random.choice([*_VIEWS, *["{}"] * 12]).format(name)

    def _write_expression(self, depth):
        random = self._random
        if not depth:
            return self._write_view()
        if random.random() < 0.05:
            return random.choice(_SIZED_BY_DATA).format(
                self._write_expression(depth - 1)
            )
        form = random.choice(_ELEMENTWISE if random.random() < 0.7 else _OTHERS)
        parts = (self._write_expression(random.randrange(depth)) for _ in range(3))
        return form.format(*parts)

    def _write_statement(self, lines):
        random, value = self._random, self._write_expression(self._random.randint(0, 3))
        target, kind = self._write_view(), random.random()
        if kind < 0.5:
            return f"t{len(lines)} = {value}"
        if kind < 0.58:
            return f"{target}[{target} > 1] = {random.choice(['0', 'k'])}"
        store = f"{target}[...] {random.choice(['=', '=', '+=', '-='])} {value}"
        if kind < 0.85:
            return store
        return f"{random.choice(['for _ in range(k)', 'if k > 1'])}: {store}"

    def _write_function(self, lines, results):
        return "\n    ".join(["def f(a, b, c, k):", *lines, f"return {results}"]) + "\n"

    def _runs(self, lines):
        scope = {"np": np}
        exec(self._write_function(lines, "locals()"), scope)
        for k in (1, 2):
            try:
                # Casts of NaNs and of imaginary parts are unspecified, and warn.
                with warnings.catch_warnings(action="error"):
                    found = scope["f"](*self.makers[0]()[:3], k)
            except (
                ValueError,
                TypeError,
                LookupError,
                ArithmeticError,
                AttributeError,
                Warning,
            ):
                return False
            values = [x for name, x in found.items() if name not in ("k", "_")]
            if not all(map(_is_fit, values)):
                return False
        return not _computes_on_number(lines[-1], found)


def _is_fit(value):
    """A number would follow the rules for scalars, which have their own tests."""
    return (
        isinstance(value, np.ndarray)
        and 0 < value.ndim < 5
        and not np.any(np.abs(value.astype(complex)) > _LARGEST)
    )


def _computes_on_number(line, variables):
    """Whether a number is anything but an operand beside an array."""

    def is_number(node):
        if not isinstance(node, ast.Call | ast.BinOp | ast.Compare | ast.Subscript):
            return False
        with warnings.catch_warnings(action="ignore"):
            return isinstance(
                eval(ast.unparse(node), variables | {"np": np}), np.generic
            )

    return any(
        is_number(child) and not (isinstance(node, ast.BinOp) and not is_number(node))
        for node in ast.walk(ast.parse(line))
        for child in ast.iter_child_nodes(node)
    )


def _make_array(rng, shape, dtype, layout):
    values = rng.integers(0 if dtype == "u1" else -3, 5, shape).astype(dtype)
    if dtype == "c16":
        values += 1j * rng.integers(-2, 3, shape)
    if dtype == "f8" and values.size and rng.random() < 0.3:
        values.flat[rng.integers(values.size)] = np.nan
    if layout != "A":
        return np.array(values, order=layout)
    view = np.zeros([2 * size for size in shape], dtype)[
        (slice(None, None, -2),) * len(shape)
    ]
    view[...] = values
    return view
