"""Checks each op on integers: integers.py FOLDER scalar|vector|matrix WIDTH..."""

import operator
import sys

import numpy as np
from batch import Batch

random = np.random.default_rng(1)
batch = Batch(sys.argv[2])


def divide(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def add_cases(width):
    def unsigned(a):
        return a % 2**width

    def signed(a):
        return unsigned(a + 2 ** (width - 1)) - 2 ** (width - 1)

    def as_unsigned(function):
        return lambda a, b: function(unsigned(a), unsigned(b))

    def power(a, b):
        if b < 0:
            return a ** (b % 2) if abs(a) == 1 else 0
        return pow(a, b, 2**width)

    def add(text, function, second, result="<T>"):
        """The operands are cut from wider numbers, whose other bits must not count."""
        wrap = signed if result == "<T>" else lambda a: -int(a)
        expected = [
            wrap(function(signed(a), signed(b)))
            for a, b in zip(first, second, strict=True)
        ]
        if width < 64:
            text = f"%x = arith.trunci %a : <i64> to <T>; {text}"
            text = f"%y = arith.trunci %b : <i64> to <T>; {text}"
        else:
            text = text.replace("%x", "%a").replace("%y", "%b")
        if width < 64 or result != "<T>":
            text += f"; %r = arith.extsi %z : {result} to <i64>"
        else:
            text = text.replace("%z", "%r")
        operands = [("i64", first), ("i64", second)]
        batch.add(text.replace("<T>", f"<i{width}>"), operands, "i64", expected)

    def draw(edges):
        count = batch.size - len(edges)
        numbers = random.integers(-(2**63), 2**63, count) >> random.integers(
            0, 64, count
        )
        return edges + numbers.tolist()

    least = -(2 ** (width - 1))
    first = draw([0, 1, -1, least, ~least, -1, 1, least, 2])
    second = draw([0, -1, -1, least, ~least, -2, 1, 1, -3])
    for name, function in {
        "arith.addi": operator.add,
        "arith.subi": operator.sub,
        "arith.muli": operator.mul,
        "arith.andi": operator.and_,
        "arith.ori": operator.or_,
        "arith.xori": operator.xor,
        "arith.minsi": min,
        "arith.maxsi": max,
        "arith.minui": as_unsigned(min),
        "arith.maxui": as_unsigned(max),
    }.items():
        add(f"%z = {name} %x, %y : <T>", function, second)
    for name, function in {
        "absi": abs,
        "ctpop": lambda a: unsigned(a).bit_count(),
        "ctlz": lambda a: width - unsigned(a).bit_length(),
        "cttz": lambda a: (a & -a).bit_length() - 1 if a else width,
    }.items():
        add(f"%z = math.{name} %x : <T>", lambda a, _, f=function: f(a), second)
    shifts = [b % width for b in second]
    add("%z = arith.shli %x, %y : <T>", as_unsigned(operator.lshift), shifts)
    add("%z = arith.shrui %x, %y : <T>", as_unsigned(operator.rshift), shifts)
    add("%z = arith.shrsi %x, %y : <T>", operator.rshift, shifts)
    for name, function in {
        "eq": operator.eq,
        "slt": operator.lt,
        "ult": as_unsigned(operator.lt),
    }.items():
        add(f"%z = arith.cmpi {name}, %x, %y : <T>", function, second, "<i1>")
    carry = as_unsigned(lambda a, b: (a + b) >> width)
    add("%s, %z = arith.addui_extended %x, %y : <T>, <i1>", carry, second, "<i1>")
    high = {"si": lambda a, b: a * b >> width}
    high["ui"] = as_unsigned(high["si"])
    for sign, function in high.items():
        add(f"%l, %z = arith.mul{sign}_extended %x, %y : <T>", function, second)
    real = "%f = arith.sitofp %y : <T> to <f32>; %z = arith.fptosi %f : <f32> to <T>"
    add(real, lambda _, b: b, [b % 200 - 100 for b in second])
    if width == 1:
        return

    exponents = [b if signed(a) else 3 for a, b in zip(first, second, strict=True)]
    add("%z = math.ipowi %x, %y : <T>", power, exponents)
    divisors = [b if signed(b) not in (0, -1) else 3 for b in second]
    for name, function in {
        "divsi": divide,
        "divui": as_unsigned(operator.floordiv),
        "remsi": lambda a, b: a - b * divide(a, b),
        "remui": as_unsigned(operator.mod),
        "floordivsi": operator.floordiv,
        "ceildivsi": lambda a, b: -(-a // b),
        "ceildivui": as_unsigned(lambda a, b: -(-a // b)),
    }.items():
        add(f"%z = arith.{name} %x, %y : <T>", function, divisors)


for bits in sys.argv[3:]:
    add_cases(int(bits))
batch.run(sys.argv[1])
