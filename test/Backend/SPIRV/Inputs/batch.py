"""Runs many elementwise cases in one kernel, since a driver is slow to build one.

A case is MLIR text that computes %r from %a, %b and %c. In it, <f32> stands for f32
or a vector of them. Its operands and results are views of two arrays of bytes.
"""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ITEMS = 64
SHAPES = {"scalar": (), "vector": (3,), "matrix": (2, 2)}


def to_bf16(values):
    """Rounds to the nearest bf16, and returns it as an f64."""
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    step = np.maximum(exponent - 8, -133)
    rounded = np.ldexp(np.rint(np.ldexp(fraction, exponent - step)), step)
    return rounded.astype(np.float32).astype(np.float64)


def get_dtype(element):
    if element == "bf16":
        return np.dtype(np.uint16)
    return np.dtype(f"{element[0]}{int(element[1:]) // 8}")


def round_to(element, values):
    if element == "bf16":
        return to_bf16(values)
    return np.asarray(values).astype(get_dtype(element))


def encode(element, values):
    if element == "bf16":
        return (to_bf16(values).astype(np.float32).view(np.uint32) >> 16).astype("u2")
    return round_to(element, values)


def decode(element, raw):
    values = raw.view(get_dtype(element))
    return (values.astype("u4") << 16).view("f4") if element == "bf16" else values


def find_wrong(element, found, expected, ulps):
    """With no tolerance, the signs of zeros count too."""
    nearest = round_to(element, expected)
    if element[0] == "i":
        return found != nearest
    same = (found == nearest) & (np.signbit(found) == np.signbit(nearest))
    same |= np.isnan(found) & np.isnan(nearest)
    if not ulps:
        return ~same
    if element == "bf16":
        spacing = np.spacing(np.abs(nearest).astype("f4")) * 2.0**16
    else:
        spacing = np.spacing(np.abs(nearest))
    return ~(same | (np.abs(found - np.asarray(expected, "f8")) <= ulps * spacing))


class Batch:
    def __init__(self, form="scalar"):
        self.shape = SHAPES[form]
        self.lanes = math.prod(self.shape)
        self.size = ITEMS * self.lanes
        self.inputs = bytearray()
        self.output_bytes = 0
        self.lines = []
        self.checks = []

    def spell(self, element, shape):
        return f"vector<{'x'.join(map(str, shape))}x{element}>" if shape else element

    def view(self, name, buffer, offset, element):
        array = f"memref<{self.size}x{element}>"
        self.lines += [
            f"{name}_at = arith.constant {offset} : index",
            f"{name}_view = memref.view {buffer}[{name}_at][] : !bytes to {array}",
        ]
        return f"{name}_view[%first] : {array}"

    def load(self, name, element, values):
        place = self.view(name, "%in", len(self.inputs), element)
        self.inputs += encode(element, values).tobytes()
        if not self.shape:
            self.lines.append(f"{name} = memref.load {place}")
            return
        row, whole = self.spell(element, [self.lanes]), self.spell(element, self.shape)
        self.lines += [
            f"{name}_row = vector.load {place}, {row}",
            f"{name} = vector.shape_cast {name}_row : {row} to {whole}",
        ]

    def store(self, name, element):
        place = self.view(name, "%out", self.output_bytes, element)
        self.output_bytes += self.size * get_dtype(element).itemsize
        if not self.shape:
            self.lines.append(f"memref.store {name}, {place}")
            return
        row, whole = self.spell(element, [self.lanes]), self.spell(element, self.shape)
        self.lines += [
            f"{name}_row = vector.shape_cast {name} : {whole} to {row}",
            f"vector.store {name}_row, {place}, {row}",
        ]

    def add(self, text, operands, result, expected, ulps=0):
        """Each operand is an element type and `size` values."""
        tag = f"%case{len(self.checks)}_"
        for name, (element, values) in zip("abc", operands, strict=False):
            self.load(tag + name, element, values)
        spelled = re.sub(
            r"<(b?[if]\d+|index)>", lambda m: self.spell(m[1], self.shape), text
        )
        self.lines += spelled.replace("%", tag).split(";")
        start = self.output_bytes
        self.store(tag + "r", result)
        place = slice(start, self.output_bytes)
        self.checks.append((text, operands, result, expected, ulps, place))

    def write(self):
        body = "\n  ".join(self.lines)
        return f"""!bytes = memref<?xi8>
kin.kernel @cases(%item: !kin.item<1>, %in: !bytes, %out: !bytes) {{
  %id = kin.id global %item[0] : !kin.item<1>
  %lanes = arith.constant {self.lanes} : index
  %first = arith.muli %id, %lanes : index
  {body}
  kin.return
}}
func.func @main(%in: !bytes) -> !bytes {{
  %items = arith.constant {ITEMS} : index
  %bytes = arith.constant {self.output_bytes} : index
  %out = memref.alloc(%bytes) : !bytes
  kin.launch @cases range(%items) args(%in, %out : !bytes, !bytes) on spirv
  return %out : !bytes
}}
"""

    def run(self, folder):
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "cases.mlir").write_text(self.write())
        np.save(folder / "in.npy", np.frombuffer(self.inputs, np.int8))
        flags = ["--input=in.npy", "--output=out.npy", "--dump=."]
        subprocess.run(["kin-run", "cases.mlir", *flags], cwd=folder, check=True)
        output = np.load(folder / "out.npy")

        failures = 0
        for text, operands, result, expected, ulps, place in self.checks:
            found = decode(result, output[place])
            wrong = np.flatnonzero(find_wrong(result, found, expected, ulps))
            failures += len(wrong) > 0
            for i in wrong[:2]:
                given = [str(values[i]) for _, values in operands]
                print(f"{text}: {given} gave {found[i]}, not {expected[i]}")
        print(f"{len(self.checks)} cases, {failures} wrong")
        sys.exit(failures > 0 or not self.checks)
