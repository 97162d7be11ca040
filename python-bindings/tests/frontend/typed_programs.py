"""Writes random functions whose variables are rebound to numbers of other classes.

The writer knows each variable's class. Where paths meet it gives them the same on each,
so Kin has nothing to promote, and must agree with Python to the last digit.
"""

import random
import textwrap

import numpy as np

NAMES = "pqrs"
PYTHONS = (bool, int, float, complex)
NUMPYS = (
    *(np.bool_, np.int8, np.uint16, np.int64, np.uint64),
    *(np.float32, np.float64, np.complex64, np.complex128),
)
CLASSES = PYTHONS + NUMPYS
# Python's integers stay below this, so that a sum of two fits in an int64.
MODULUS = 2**60 + 33


def kind_of(cls):
    return np.dtype(cls).kind.replace("u", "i")


def spell(cls):
    return cls.__name__ if cls in PYTHONS else f"np.{cls.__name__}"


def sample(cls, rng):
    """Wide integers have more digits than a float holds."""
    if kind_of(cls) == "b":
        return cls(rng.random() < 0.5)
    if kind_of(cls) == "i":
        info = np.iinfo(cls)
        low, high = (-MODULUS, MODULUS) if cls is int else (info.min, info.max)
        return cls(rng.choice([rng.randint(low, high), rng.randint(0, 9)]))
    real, imag = rng.uniform(-9, 9), rng.uniform(-9, 9)
    return cls(complex(real, imag) if kind_of(cls) == "c" else real)


def can_mix(first, second):
    """In a variable, Python's number counts as a 64-bit one. NumPy's is weak."""
    both = np.result_type(first, second).type
    return all(map(PYTHONS.__contains__, (first, second))) or (
        type(first(1) + second(1)) is both
    )


def convert(text, source, to):
    if source is to:
        return text
    if kind_of(source) == "c" and kind_of(to) != "c":
        return convert(f"{text}.real", type(source(1).real), to)
    if kind_of(to) != "i" or kind_of(source) == "b":
        # complex() would keep the precision of a float32.
        is_single = to is complex and source in (np.float32, np.complex64)
        return f"{spell(to)}({f'{text}.item()' if is_single else text})"
    if kind_of(source) == "f":
        text = f"({text} if abs({text}) < 1e9 else {spell(source)}(7))"
    return f"{spell(to)}(int({text}) % {min(MODULUS, np.iinfo(to).max)})"


class Writer:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.parameters = {name: rng.choice(CLASSES) for name in NAMES}

    def expression(self, classes, depth=2):
        """Its text, and its class."""
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            name = rng.choice(NAMES)
            return name, classes[name]
        (x, first), (y, second) = (self.expression(classes, depth - 1) for _ in "xy")
        form = rng.choice(["+", "+", "-", "*", "literal", "test", "choose", "convert"])
        if form == "convert":
            to = rng.choice(CLASSES)
            return convert(x, first, to), to
        if form == "test":
            return self.test(x, first, y, second)
        if form == "choose":
            y, (test, _) = convert(y, second, first), self.test(x, first, y, second)
            extremes = [f"min({x}, {y})", f"max({x}, {y})"] * (kind_of(first) in "bi")
            return rng.choice([f"({x} if {test} else {y})", *extremes]), first
        if form == "literal":
            literal = rng.choice([3, 3, 0.5, 2j])
            form, y, result = rng.choice("+*"), literal, type(first(1) + literal)
        else:
            if not can_mix(first, second):
                y, second = convert(y, second, first), first
            result = type(first(1) + second(1))
            # NumPy's booleans have no '-', and a product would leave int64.
            form = "+" if (result, form) in [(np.bool_, "-"), (int, "*")] else form
        text = f"({x} {form} {y})"
        return f"({text} % {MODULUS})" if result is int else text, result

    def test(self, x, first, y, second):
        if kind_of(first) == "c":
            x, first = f"{x}.imag", type(first(1).real)
        # Integers of any two types compare exactly.
        if not kind_of(first) == kind_of(second) == "i":
            y, second = convert(y, second, first), first
        text = f"({x} {self.rng.choice(['<', '>=', '!='])} {y})"
        if self.rng.random() < 0.2:
            return f"(not {text})", bool
        return text, type(first(1) < second(1))

    def condition(self, classes):
        return self.test(*self.expression(classes, 1), *self.expression(classes, 1))[0]

    def become(self, classes, wanted):
        """Statements that give each variable its class in `wanted`."""
        return [
            f"{name} = {convert(name, classes[name], wanted[name])}"
            for name in NAMES
            if classes[name] is not wanted[name]
        ]

    def vary(self, classes):
        return classes | {self.rng.choice(NAMES): self.rng.choice(CLASSES)}

    def nested(self, head, classes, wanted, depth, jumps):
        lines, classes = self.block(classes, depth + 1, jumps)
        body = "\n".join([*lines, *self.become(classes, wanted)])
        return [head, textwrap.indent(body, "    ")]

    def block(self, classes, depth, jumps):
        """`jumps` has the classes that are wanted after each jump that may be made."""
        rng, lines = self.rng, []
        for _ in range(rng.randint(1, 4) + 2 * (depth == 0)):
            forms = ["assign"] * 3 + ["if", "loop"] * (depth < 2) + [*jumps]
            form, after = rng.choice(forms), self.vary(classes)
            if form == "assign":
                name, (text, cls) = rng.choice(NAMES), self.expression(classes)
                lines.append(f"{name} = {text}")
                after = classes | {name: cls}
            elif form == "if":
                for head in (f"if {self.condition(classes)}:", "else:"):
                    lines += self.nested(head, classes, after, depth, jumps)
            elif form == "loop":
                head = f"for _ in range(n + {rng.randint(0, 2)}):"
                inner = {"continue": classes, "break": after}
                lines += self.nested(head, classes, classes, depth, inner)
                lines += self.nested("else:", classes, after, depth, jumps)
            else:
                body = "\n".join([*self.become(classes, jumps[form]), form])
                lines += [
                    f"if {self.condition(classes)}:",
                    textwrap.indent(body, "    "),
                ]
                after = classes
            classes = after
        return lines, classes

    def function(self):
        lines, _ = self.block(self.parameters, 0, {})
        body = "\n".join([*lines, f"return {', '.join(NAMES)}"])
        return f"def f(n, {', '.join(NAMES)}):\n{textwrap.indent(body, '    ')}\n"

    def arguments(self):
        numbers = (sample(cls, self.rng) for cls in self.parameters.values())
        return self.rng.randint(0, 2), *numbers
