"""Ids, arguments, group memory, atomics and group operations."""

import math

import numpy as np
from program import Program, Run

SIZES = ", ".join(f"%{kind}{d}: index" for kind in "nl" for d in range(3))


def positions(op, level, item):
    return "\n".join(
        f"%{op}_{level}{d} = kin.{op} {level} %item[{d}] : {item}" for d in range(3)
    )


def linear(name, ids, sizes):
    return f"""
      %{name}_a = arith.muli %{ids}0, %{sizes}1 : index
      %{name}_b = arith.addi %{name}_a, %{ids}1 : index
      %{name}_c = arith.muli %{name}_b, %{sizes}2 : index
      %{name} = arith.addi %{name}_c, %{ids}2 : index"""


def ids_program(name, item, levels, local):
    """Each item adds a weighted sum of its ids and ranges to its own element."""
    queries = [(op, level) for op in ("id", "range") for level in levels]
    lines = [positions(op, level, item) for op, level in queries]
    lines.append("%c31 = arith.constant 31 : index\n%h0 = arith.constant 1 : index")
    values = [f"%{op}_{level}{d}" for op, level in queries for d in range(3)]
    for k, value in enumerate(values):
        lines.append(f"%m{k} = arith.muli %h{k}, %c31 : index")
        lines.append(f"%h{k + 1} = arith.addi %m{k}, {value} : index")
    body = "\n".join(lines)
    source = f"""
    !out = memref<?x?x?xi32>
    kin.kernel @ids(%item: {item}, %out: !out) {{
      {body}
      %hash = arith.index_cast %h{len(values)} : index to i32
      %old = kin.atomic_rmw add %hash,
          %out[%id_global0, %id_global1, %id_global2] : !out
      kin.return
    }}
    func.func @main(%out: !out, {SIZES}) -> !out {{
      kin.launch @ids range(%n0, %n1, %n2) {local} args(%out : !out) on DEVICE
      return %out : !out
    }}"""

    def run(shape, sizes):
        ids = np.indices(shape)
        ranges = np.array(shape).reshape(3, 1, 1, 1)
        group = np.array(sizes).reshape(3, 1, 1, 1)
        known = {
            "id": {"global": ids, "local": ids % group, "group": ids // group},
            "range": {"global": ranges, "local": group, "group": ranges // group},
        }
        total = np.ones(shape, np.int64)
        for op, level in queries:
            for value in known[op][level]:
                total = (total * 31 + value) % 2**32
        # A margin shows any item beyond the range.
        out = np.zeros([n + (n < 1000) for n in shape], np.int32)
        expected = out.copy()
        expected[tuple(map(slice, shape))] = total.astype(np.int32)
        return Run([out, *shape, *sizes], [expected])

    return Program(name, source, []), run


def grouped_ids():
    levels = ("global", "local", "group")
    program, run = ids_program(
        "grouped_ids", "!kin.nd_item<3>", levels, "local(%l0, %l1, %l2)"
    )
    program.runs = [
        run((4, 9, 10), (2, 3, 5)),
        run((4, 0, 10), (2, 3, 5)),
        # More than CUDA allows along z: in a group, and then in a grid.
        run((256, 4, 2), (128, 2, 1)),
        run((140_000, 1, 1), (2, 1, 1)),
        run((2, 70_000, 1), (2, 1, 1)),
    ]
    return program


def plain_ids():
    program, run = ids_program("plain_ids", "!kin.item<3>", ("global",), "")
    shapes = [(3, 5, 301), (0, 5, 7), (1, 1, 1), (300, 3, 1), (70, 70, 3)]
    program.runs = [run(shape, (1, 1, 1)) for shape in shapes]
    return program


def arguments():
    source = """
    !out = memref<8xf64>
    kin.kernel @spill(%item: !kin.item<1>, %flag: i1, %z: complex<f32>,
                      %v: vector<2x2xi16>, %odd: i24, %half: f16, %out: !out) {
      %square = complex.mul %z, %z : complex<f32>
      %re = complex.re %square : complex<f32>
      %im = complex.im %square : complex<f32>
      %v01 = vector.extract %v[0, 1] : i16 from vector<2x2xi16>
      %v10 = vector.extract %v[1, 0] : i16 from vector<2x2xi16>
      %r0 = arith.uitofp %flag : i1 to f64
      %r1 = arith.extf %re : f32 to f64
      %r2 = arith.extf %im : f32 to f64
      %r3 = arith.sitofp %v01 : i16 to f64
      %r4 = arith.sitofp %v10 : i16 to f64
      %wide = arith.extsi %odd : i24 to i32
      %r5 = arith.sitofp %wide : i32 to f64
      %r6 = arith.extf %half : f16 to f64
    """
    for k in range(7):
        source += f"%c{k} = arith.constant {k} : index\n"
        source += f"memref.store %r{k}, %out[%c{k}] : !out\n"
    source += """kin.return
    }
    func.func @main(%flag: i1, %re: f32, %im: f32, %x: i32, %single: f32,
                    %out: !out) -> !out {
      %c1 = arith.constant 1 : index
      %z = complex.create %re, %im : complex<f32>
      %short = arith.trunci %x : i32 to i16
      %base = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi16>
      %v = vector.insert %short, %base[1, 0] : i16 into vector<2x2xi16>
      %odd = arith.trunci %x : i32 to i24
      %half = arith.truncf %single : f32 to f16
      kin.launch @spill range(%c1) args(%flag, %z, %v, %odd, %half, %out
          : i1, complex<f32>, vector<2x2xi16>, i24, f16, !out) on DEVICE
      return %out : !out
    }"""
    single = np.float32
    inputs = [True, single(2), single(3), np.int32(-65541), single(1.5), np.zeros(8)]
    expected = np.array([1, -5, 12, 2, -5, -65541, 1.5, 0])
    return Program("arguments", source, [Run(inputs, [expected])])


def group_memory():
    """A small array, one too large to declare, and two that are sized at run time."""
    source = """
    !bytes = memref<?xi8, #gpu.address_space<workgroup>>
    !words = memref<?xi64, #gpu.address_space<workgroup>>
    !small = memref<1xi64, #gpu.address_space<workgroup>>
    !large = memref<5000xi64, #gpu.address_space<workgroup>>
    func.func private @mirror(%a: !words, %i: index) -> i64 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %a, %c0 : !words
      %last = arith.subi %n, %c1 : index
      %j = arith.subi %last, %i : index
      %x = memref.load %a[%j] : !words
      return %x : i64
    }
    kin.kernel @mix(%item: !kin.nd_item<1>, %extra: index, %a: memref<?xi64>) {
      %c0 = arith.constant 0 : index
      %top = arith.constant 4999 : index
      %g = kin.id global %item[0] : !kin.nd_item<1>
      %l = kin.id local %item[0] : !kin.nd_item<1>
      %n = kin.range local %item[0] : !kin.nd_item<1>
      %size = arith.addi %n, %extra : index
      %bytes = kin.group_memory(%size) : !bytes
      %words = kin.group_memory(%n) : !words
      %small = kin.group_memory : !small
      %large = kin.group_memory : !large
      %x = memref.load %a[%g] : memref<?xi64>
      %byte = arith.trunci %x : i64 to i8
      %at = arith.addi %l, %extra : index
      %down = arith.subi %top, %l : index
      memref.store %byte, %bytes[%at] : !bytes
      memref.store %x, %words[%l] : !words
      memref.store %x, %large[%down] : !large
      %leads = arith.cmpi eq, %l, %c0 : index
      scf.if %leads {
        memref.store %x, %small[%c0] : !small
      }
      kin.barrier %item scope(device) : !kin.nd_item<1>
      %own = memref.load %bytes[%at] : !bytes
      %p = arith.extui %own : i8 to i64
      %q = func.call @mirror(%words, %l) : (!words, index) -> i64
      %r = memref.load %large[%top] : !large
      %s = memref.load %small[%c0] : !small
      %pq = arith.addi %p, %q : i64
      %rs = arith.muli %r, %s : i64
      %y = arith.addi %pq, %rs : i64
      memref.store %y, %a[%g] : memref<?xi64>
      kin.return
    }
    func.func @main(%a: memref<?xi64>, %local: index, %extra: index) -> memref<?xi64> {
      %c0 = arith.constant 0 : index
      %n = memref.dim %a, %c0 : memref<?xi64>
      kin.launch @mix range(%n) local(%local)
          args(%extra, %a : index, memref<?xi64>) on DEVICE
      return %a : memref<?xi64>
    }"""
    a = np.random.default_rng(0).integers(0, 10**6, (4, 21))
    expected = a % 256 + a[:, ::-1] + a[:, :1] ** 2
    runs = [
        Run([a.ravel(), 21, 6], [expected.ravel()]),
        Run([a.ravel(), 21, -30], error="negative size -9"),
        Run([a.ravel(), 21, 2**32], error="bytes of group memory"),
    ]
    return Program("group_memory", source, runs)


def unsigned(ufunc):
    def apply(x):
        return ufunc.accumulate(x.view(f"u{x.itemsize}"), axis=-1).view(x.dtype)

    return apply


def signed(ufunc):
    return lambda x: ufunc.accumulate(x, axis=-1, dtype=x.dtype)


SCANS = {
    "add": signed(np.add),
    "mul": signed(np.multiply),
    "min": signed(np.fmin),
    "max": signed(np.fmax),
    "umin": unsigned(np.minimum),
    "umax": unsigned(np.maximum),
    "and": signed(np.bitwise_and),
    "or": signed(np.bitwise_or),
    "xor": signed(np.bitwise_xor),
}
DTYPES = {"i1": "?", "index": "i8"}
DTYPES |= {f"{kind}{8 * n}": f"{kind}{n}" for kind in "if" for n in (1, 2, 4, 8)}


def identity(combiner, dtype):
    if combiner in ("min", "max"):
        if dtype.kind == "f":
            return np.inf if combiner == "min" else -np.inf
        return getattr(np.iinfo(dtype), "max" if combiner == "min" else "min")
    return {"mul": 1, "and": -1, "umin": -1}.get(combiner, 0)


def operands(random, combiner, dtype, shape):
    """Values for which every order gives the same bits, and each value matters."""
    if dtype.kind == "f":
        if combiner == "mul":
            choices = random.choice([-1, 1, 2, 0.5], shape, p=[0.4, 0.4, 0.1, 0.1])
            return choices.astype(dtype)
        x = random.integers(1, 2000, shape).astype(dtype)
        x[..., :2] = -0.0 if combiner == "add" else np.nan
        return x
    x = random.integers(-(2**63), 2**63, shape)
    if combiner in ("and", "or"):
        x = (random.random(shape) < 0.1).astype(int) << random.integers(0, 31, shape)
        x = ~x if combiner == "and" else x
    if dtype.kind == "b":
        return x % 2 == 0
    return (x | (combiner == "mul")).astype(dtype)


def atomics():
    cases = [(c, "i32") for c in SCANS] + [("add", "index"), ("umin", "i64")]
    cases += [("add", "f32"), ("max", "f32"), ("mul", "f64"), ("min", "f64")]
    orders = ["", "order(acq_rel)", "order(seq_cst) scope(system)"]
    names = ", ".join(f"%a{k}" for k in range(len(cases))) + ", %a"
    arrays = [f"memref<?x{type_}>" for _, type_ in cases] + ["memref<?xf32>"]
    types = ", ".join(arrays)
    parameters = ", ".join(map(": ".join, zip(names.split(", "), arrays, strict=True)))
    body = "".join(
        f"""
        %x{k} = memref.load %a{k}[%j] : {arrays[k]}
        %old{k} = kin.atomic_rmw {combiner} %x{k}, %a{k}[%c0] {orders[k % 3]}
            : {arrays[k]}"""
        for k, (combiner, _) in enumerate(cases)
    )
    source = f"""
    kin.kernel @update(%item: !kin.item<1>, {parameters}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %i = kin.id global %item[0] : !kin.item<1>
      %j = arith.addi %i, %c1 : index
      {body}
      // Counts by compare-and-swap in %a[0], and doubles the item's own element.
      %one = arith.constant 1.0 : f32
      %start = kin.atomic_load %a[%c0] order(acquire) : memref<?xf32>
      %end = scf.while (%seen = %start) : (f32) -> f32 {{
        %next = arith.addf %seen, %one : f32
        %found = kin.atomic_cas %seen, %next, %a[%c0] order(acq_rel) : memref<?xf32>
        %lost = arith.cmpf one, %found, %seen : f32
        scf.condition(%lost) %found : f32
      }} do {{
      ^bb0(%found: f32):
        scf.yield %found : f32
      }}
      %own = kin.atomic_rmw exchange %one, %a[%j] : memref<?xf32>
      kin.fence order(seq_cst) scope(group)
      %twice = arith.addf %own, %own : f32
      kin.atomic_store %twice, %a[%j] order(release) : memref<?xf32>
      kin.return
    }}
    func.func @main(%n: index, {parameters}) -> ({types}) {{
      kin.launch @update range(%n) args({names} : {types}) on DEVICE
      return {names} : {types}
    }}"""
    random, count = np.random.default_rng(0), 700
    inputs = [operands(random, c, np.dtype(DTYPES[t]), count + 1) for c, t in cases]
    outputs = [
        np.concatenate([SCANS[combiner](x)[-1:], x[1:]])
        for (combiner, _), x in zip(cases, inputs, strict=True)
    ]
    inputs.append(np.arange(count + 1, dtype=np.float32))
    outputs.append(np.concatenate([[np.float32(count)], 2 * inputs[-1][1:]]))
    return Program("atomics", source, [Run([count, *inputs], outputs)])


def group_program(name, cases, locals_):
    """Row 0 of each array becomes its reduction, scans and broadcast."""
    item = "!kin.nd_item<3>"
    arrays = [f"memref<4x?x?x{type_}>" for _, type_ in cases]
    names, types = ", ".join(f"%a{k}" for k in range(len(cases))), ", ".join(arrays)
    parameters = ", ".join(f"%a{k}: {array}" for k, array in enumerate(arrays))
    lines = [positions(op, "local", item) for op in ("id", "range")]
    lines += [linear("self", "id_local", "range_local")]
    lines += [f"%c{k} = arith.constant {k} : index" for k in range(4)]
    lines += [f"%s{d} = arith.shrui %range_local{d}, %c1 : index" for d in range(3)]
    lines += [f"%group = kin.id group %item[2] : {item}"]
    for k, (combiner, type_) in enumerate(cases):
        lines.append(f"%x{k} = memref.load %a{k}[%c0, %group, %self] : {arrays[k]}")
        ops = [
            f"reduce {combiner} %x{k} in %item",
            f"scan {combiner} %x{k} in %item",
            f"scan exclusive {combiner} %x{k} in %item",
            f"broadcast %x{k} from %item[%s0, %s1, %s2]",
        ]
        for row, op in enumerate(ops):
            lines.append(f"%y{k}_{row} = kin.group_{op} : {type_}, {item}")
            lines.append(
                f"memref.store %y{k}_{row}, %a{k}[%c{row}, %group, %self] : {arrays[k]}"
            )
    body = "\n".join(lines)
    source = f"""
    kin.kernel @combine(%item: {item}, {parameters}) {{
      {body}
      kin.return
    }}
    func.func @main({SIZES}, {parameters}) -> ({types}) {{
      kin.launch @combine range(%n0, %n1, %n2) local(%l0, %l1, %l2)
          args({names} : {types}) on DEVICE
      return {names} : {types}
    }}"""
    random, runs = np.random.default_rng(0), []
    for local in locals_:
        inputs, outputs = [], []
        middle = np.ravel_multi_index([n // 2 for n in local], local)
        for combiner, type_ in cases:
            dtype = np.dtype(DTYPES[type_])
            x = operands(random, combiner, dtype, (4, 2, math.prod(local)))
            scan, y = SCANS[combiner](x[0]), np.empty_like(x)
            y[0], y[1], y[3] = scan[:, -1:], scan, x[0, :, middle, None]
            y[2, :, 0], y[2, :, 1:] = identity(combiner, dtype), scan[:, :-1]
            inputs.append(x)
            outputs.append(y)
        runs.append(Run([*local[:2], 2 * local[2], *local, *inputs], outputs))
    return Program(name, source, runs)


def group_sizes():
    locals_ = [(1, 1, 1), (1, 1, 7), (1, 1, 33), (3, 5, 7), (128, 1, 1), (2, 16, 32)]
    return group_program("group_sizes", [("add", "i32"), ("min", "f32")], locals_)


def group_combiners():
    cases = [(combiner, "i32") for combiner in SCANS if combiner != "add"]
    return group_program("group_combiners", cases, [(1, 5, 15)])


def group_types():
    cases = [("xor", "i1"), ("min", "i8"), ("add", "i16"), ("umax", "i64")]
    cases += [("mul", "index"), ("max", "f16"), ("add", "f32"), ("mul", "f64")]
    return group_program("group_types", cases, [(1, 5, 15)])


MAKERS = [
    grouped_ids,
    plain_ids,
    arguments,
    group_memory,
    atomics,
    group_sizes,
    group_combiners,
    group_types,
]
