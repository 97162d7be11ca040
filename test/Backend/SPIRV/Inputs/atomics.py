"""Checks each atomic, on each type, in global and group memory: atomics.py FOLDER"""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
from batch import decode, encode, get_dtype

GROUPS, LOCAL = 64, 16
ITEMS = GROUPS * LOCAL
GROUP = ", #gpu.address_space<workgroup>"
random = np.random.default_rng(1)
orders = itertools.cycle(["relaxed", "acquire", "release", "acq_rel", "seq_cst"])
scopes = itertools.cycle(["device", "system"])


def as_unsigned(function):
    return lambda x, **how: function(x.view(f"u{x.itemsize}"), **how).view(x.dtype)


# Kin's name for each kind, upstream's, and the reference.
INTEGER = [
    ("add", "addi", np.sum),
    ("mul", "muli", np.prod),
    ("min", "mins", np.min),
    ("max", "maxs", np.max),
    ("umin", "minu", as_unsigned(np.min)),
    ("umax", "maxu", as_unsigned(np.max)),
    ("and", "andi", np.bitwise_and.reduce),
    ("or", "ori", np.bitwise_or.reduce),
    ("xor", "xori", np.bitwise_xor.reduce),
]
FLOAT = [
    ("add", "addf", np.sum),
    ("mul", "mulf", np.prod),
    ("min", "minimumf", np.min),
    ("max", "maximumf", np.max),
]


def draw(element, kind):
    """Numbers that give the same result in any order. The first is the start."""
    if element[0] == "i":
        numbers = random.integers(-(2**63), 2**63, ITEMS + 1)
        return (numbers | 1 if kind == "mul" else numbers).astype(get_dtype(element))
    signs = random.choice([-1.0, 1.0], ITEMS + 1)
    if kind == "mul":
        return signs * np.where(np.arange(ITEMS + 1) % 99 == 1, 2, 1)
    if kind == "add":
        return signs * (random.random(ITEMS + 1) < 0.2)
    return signs * random.integers(1, 256, ITEMS + 1)


def update(element, kind, upstream, array, type, scope):
    """Kin's op takes only 32 and 64 bits."""
    if get_dtype(element).itemsize < 4:
        signature = f"({element}, {type}) -> {element}"
        return f"memref.atomic_rmw {upstream} %x, {array} : {signature}"
    how = f"order({next(orders)}) scope({scope})"
    return f"kin.atomic_rmw {kind} %x, {array} {how} : {type}"


memory, before, after, last, checks = bytearray(), [], [], [], []


def place(element, values, lines):
    name, type = f"%at{len(memory)}", f"memref<{len(values)}x{element}>"
    lines.append(f"{name}_offset = arith.constant {len(memory)} : index")
    lines.append(f"{name} = memref.view %all[{name}_offset][] : !bytes to {type}")
    start = len(memory)
    memory.extend(encode(element, values).tobytes())
    where = slice(start, len(memory))
    memory.extend(bytes(-len(memory) % 8))
    return name, type, where


def add_case(element, kind, upstream, reduce):
    """Neighbours, which may share a word, are updated by alternate groups."""
    values = draw(element, kind)
    start, given = values[:1], values[1:].reshape(GROUPS, LOCAL)
    source, source_type, _ = place(element, given.ravel(), before)
    total, total_type, total_where = place(element, np.repeat(start, 2), before)
    parts, parts_type, parts_where = place(element, np.repeat(start, GROUPS), before)
    tag, cell = f"%case{len(checks)}_", f"memref<3x{element}{GROUP}>"
    before.extend(
        [
            f"{tag}cell = kin.group_memory : {cell}",
            f"{tag}start = memref.load {parts}[%group] : {parts_type}",
            f"scf.if %leader {{ memref.store {tag}start, {tag}cell[%side] : {cell} }}",
        ]
    )
    whole = update(element, kind, upstream, f"{total}[%side]", total_type, next(scopes))
    part = update(element, kind, upstream, f"{tag}cell[%side]", cell, "group")
    after.append(f"{tag}x = memref.load {source}[%i] : {source_type}")
    after.append(f"{tag}whole = {whole}".replace("%x", f"{tag}x"))
    after.append(f"{tag}part = {part}".replace("%x", f"{tag}x"))
    last.append(f"{tag}end = memref.load {tag}cell[%side] : {cell}")
    last.append(f"memref.store {tag}end, {parts}[%group] : {parts_type}")

    for where, rows in (total_where, [given[::2], given[1::2]]), (parts_where, given):
        expected = reduce(np.array([np.append(row, start) for row in rows]), axis=1)
        checks.append((f"{kind} {element}", element, where, encode(element, expected)))


for element in "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64":
    for case in INTEGER if element[0] == "i" else FLOAT:
        add_case(element, *case)

newline = "\n  "
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
(folder / "atomics.mlir").write_text(f"""!bytes = memref<?xi8>
!item = !kin.nd_item<1>
kin.kernel @atomics(%item: !item, %all: !bytes) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %group = kin.id group %item[0] : !item
  %side = arith.andi %group, %c1 : index
  %leader = arith.cmpi eq, %local, %c0 : index
  {newline.join(before)}
  kin.barrier %item : !item
  {newline.join(after)}
  kin.barrier %item : !item
  scf.if %leader {{
  {newline.join(last)}
  }}
  kin.return
}}
func.func @main(%all: !bytes) -> !bytes {{
  %items = arith.constant {ITEMS} : index
  %local = arith.constant {LOCAL} : index
  kin.launch @atomics range(%items) local(%local) args(%all : !bytes) on spirv
  return %all : !bytes
}}
""")
np.save(folder / "in.npy", np.frombuffer(memory, np.int8))
command = ["kin-run", "atomics.mlir", "--input=in.npy", "--output=out.npy", "--dump=."]
subprocess.run(command, cwd=folder, check=True)
output = np.load(folder / "out.npy")
wrong = [
    f"{name}: {decode(element, output[where])}, not {decode(element, expected)}"
    for name, element, where, expected in checks
    if not np.array_equal(decode(element, output[where]), decode(element, expected))
]
print(*wrong, f"{len(checks)} results, {len(wrong)} wrong", sep="\n")
sys.exit(bool(wrong))
