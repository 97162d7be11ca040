"""Maps, reductions and calls."""

import numpy as np
from program import Program, Run

VIEW = "memref<?x?xi64, strided<[?, ?], offset: ?>>"


def make_view(k, row):
    """%v{k} is the view of %buffer that `row` of %views describes."""
    lines = []
    for field in range(5):
        lines.append(f"%f{k}_{field} = arith.constant {field} : index")
        lines.append(
            f"%n{k}_{field} = memref.load %views[{row}, %f{k}_{field}]"
            " : memref<?x5xindex>"
        )
    lines.append(
        f"%v{k} = memref.reinterpret_cast %buffer to offset: [%n{k}_0], "
        f"sizes: [%n{k}_1, %n{k}_2], strides: [%n{k}_3, %n{k}_4] "
        f": memref<?xi64> to {VIEW}"
    )
    return "\n".join(lines)


def describe(buffer, views):
    """The offset, sizes and strides of views of at most two dimensions."""
    return [
        [(v.ctypes.data - buffer.ctypes.data) // 8, *v.shape, *np.array(v.strides) // 8]
        for v in map(np.atleast_2d, views)
    ]


def strided(buffer, offset, shape, strides):
    return np.lib.stride_tricks.as_strided(
        buffer[offset:], shape, [8 * stride for stride in strides]
    )


SUM_AND_DIFFERENCE = """
    func.func private @sum_and_difference(%a: i64, %b: i64) -> (i64, i64) {
      %sum = arith.addi %a, %b : i64
      %difference = arith.subi %a, %b : i64
      return %sum, %difference : i64, i64
    }"""
MAP = f"""kin.map @sum_and_difference ins(%v0, %v1 : {VIEW}, {VIEW})
          outs(%v2, %v3 : {VIEW}, {VIEW})"""


def map_source(work):
    """Does `work` for each four rows of %views, in order."""
    views = "\n".join(make_view(k, f"%r{k}") for k in range(4))
    return f"""{SUM_AND_DIFFERENCE}
    func.func private @map(%v0: {VIEW}, %v1: {VIEW}, %v2: {VIEW}, %v3: {VIEW}) {{
      {MAP}
      return
    }}
    func.func @main(%buffer: memref<?xi64>, %views: memref<?x5xindex>)
        -> memref<?xi64> {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %rows = memref.dim %views, %c0 : memref<?x5xindex>
      scf.for %r0 = %c0 to %rows step %c4 {{
        %r1 = arith.addi %r0, %c1 : index
        %r2 = arith.addi %r1, %c1 : index
        %r3 = arith.addi %r2, %c1 : index
        {views}
        {work}
      }}
      return %buffer : memref<?xi64>
    }}"""


def run_maps(cases, size, error=None):
    buffer = np.random.default_rng(0).integers(-(2**40), 2**40, size)
    first, rows = buffer.copy(), []
    for make_views in cases:
        x, y, total, difference = views = make_views(buffer)
        rows += describe(buffer, views)
        if not error:
            total[...], difference[...] = x + y, x - y
    return Run([first, rows], [] if error else [buffer], error)


def grid(buffer, k, rows=37, columns=61):
    return buffer[k * 2500 :][: rows * columns].reshape(rows, columns)


# These need no copy of an input, if their direction is chosen well.
ORDERLY_MAPS = [
    lambda b: [grid(b, k) for k in range(4)],
    lambda b: [grid(b, k).T for k in range(4)],
    lambda b: (grid(b, 0)[:, :1], b[:61], grid(b, 1)[::-1], grid(b, 2, 61, 37).T),
    lambda b: (b[:99], b[500:501], b[1:100], b[-99:]),
    lambda b: (b[1:100], b[500:501], b[:99], b[-99:]),
    lambda b: (b[:70], b[70:140], b[70:140], b[:70]),
    lambda b: (b[3000:3500], b[4000:5000:2], b[:1000:2], b[1:1000:2]),
    lambda b: (b[50:52], b[60:61], *(strided(b, k, (3, 2), (2, 3)) for k in (0, 20))),
    lambda b: (b[:1], b[:0], *[strided(b, 0, (2, 0), (0, 0))] * 2),
]


def reverse_in_place(b):
    return b[98::-1], b[200:299], b[:99], b[99:198]


def endless(b):
    """Marking each element of these outputs would never end."""
    return b[:1], b[:1], *[strided(b, 8, (2**50, 1), (0, 0))] * 2


BAD_MAPS = {
    r"broadcast input array 2 of shape \(1, 3\) to the output's shape \(1, 2\)": (
        lambda b: (b[:2], b[:3], b[10:12], b[20:22])
    ),
    r"output array 2 of shape \(1, 1\) to the first output's shape \(1, 3\)": (
        lambda b: (b[:1], b[:1], b[10:13], b[20:21])
    ),
    r"outputs overlap: output array 1 of shape \(2, 2\) and strides \(2, 1\), and "
    r"output array 2 of shape \(2, 2\) and strides \(5, 1\)": (
        lambda b: (b[:2], b[:2], b[10:14].reshape(2, 2), strided(b, 13, (2, 2), (5, 1)))
    ),
    r"elements overlap within output array 1 of shape \(3, 2\) and strides \(2, 4\)": (
        lambda b: (b[:2], b[:2], *(strided(b, k, (3, 2), (2, 4)) for k in (10, 30)))
    ),
}


def maps():
    cases = [
        *ORDERLY_MAPS,
        reverse_in_place,
        lambda b: (b[:9000], b[:1], b[1:9001], b[-9000:]),
        lambda b: (
            grid(b, 0, 50, 50).T,
            b[:50],
            grid(b, 0, 50, 50),
            grid(b, 1, 50, 50),
        ),
    ]
    runs = [run_maps(cases, 20000)]
    runs += [run_maps([case], 100, error) for error, case in BAD_MAPS.items()]
    runs.append(run_maps([endless], 100, r"overlap within .* and strides \(0, 0\)"))
    return Program("maps", map_source(f"{MAP} on DEVICE"), runs)


def maps_in_calls():
    types = ", ".join([VIEW] * 4)
    call = f"kin.dispatch @map(%v0, %v1, %v2, %v3) on DEVICE : ({types}) -> ()"
    runs = [run_maps([*ORDERLY_MAPS, reverse_in_place], 10000)]
    return Program("maps_in_calls", map_source(call), runs)


def maps_in_kernels():
    kernel = f"""
    kin.kernel @once(%item: !kin.item<1>, %a: {VIEW}, %b: {VIEW}, %c: {VIEW},
        %d: {VIEW}) {{
      func.call @map(%a, %b, %c, %d) : ({VIEW}, {VIEW}, {VIEW}, {VIEW}) -> ()
      kin.return
    }}"""
    types = ", ".join([VIEW] * 4)
    launch = f"kin.launch @once range(%c1) args(%v0, %v1, %v2, %v3 : {types}) on DEVICE"
    runs = [run_maps(ORDERLY_MAPS, 10000), run_maps([reverse_in_place], 300, "a copy")]
    runs += [run_maps([case], 100, error) for error, case in BAD_MAPS.items()]
    return Program("maps_in_kernels", map_source(launch) + kernel, runs)


def compose(maps_):
    """Composes the maps x -> high * x + low, on 32 bits, from left to right."""
    high, low = (maps_ >> 32).astype(np.uint32), maps_.astype(np.uint32)
    later = np.cumprod(np.append(high[1:], np.uint32(1))[::-1], dtype=np.uint32)[::-1]
    scale, offset = high.prod(dtype=np.uint32), (low * later).sum(dtype=np.uint32)
    return np.array(int(scale) << 32 | int(offset), np.uint64).astype(np.int64)


def reductions():
    source = f"""
    func.func private @compose(%f: i64, %g: i64) -> i64 {{
      %c32 = arith.constant 32 : i64
      %mask = arith.constant 0xffffffff : i64
      %f_high = arith.shrui %f, %c32 : i64
      %g_high = arith.shrui %g, %c32 : i64
      %scale = arith.muli %f_high, %g_high : i64
      %scaled = arith.muli %g_high, %f : i64
      %offset = arith.addi %scaled, %g : i64
      %high = arith.shli %scale, %c32 : i64
      %low = arith.andi %offset, %mask : i64
      %r = arith.ori %high, %low : i64
      return %r : i64
    }}
    func.func @main(%buffer: memref<?xi64>, %views: memref<?x5xindex>, %init: i64)
        -> memref<?x2xi64> {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rows = memref.dim %views, %c0 : memref<?x5xindex>
      %out = memref.alloc(%rows) : memref<?x2xi64>
      scf.for %r = %c0 to %rows step %c1 {{
        {make_view(0, "%r")}
        %x = kin.reduce @compose ins(%v0 : {VIEW}) init(%init : i64) on DEVICE
        %y = kin.reduce "arith.addi" ins(%v0 : {VIEW}) init(%init : i64) on DEVICE
        memref.store %x, %out[%r, %c0] : memref<?x2xi64>
        memref.store %y, %out[%r, %c1] : memref<?x2xi64>
      }}
      return %out : memref<?x2xi64>
    }}"""
    b = np.random.default_rng(0).integers(0, 2**62, 20000) | 2**32
    lengths = (0, 1, 7, 8, 113, 225, 256, 257, 1792, 1793, 2048, 2049, 19999)
    views = [b[1 : 1 + n] for n in lengths]
    views += [b[9000::-3], grid(b, 0).T, strided(b, 5, (70, 33), (0, 5))]
    # The last needs three levels of tiles.
    views += [strided(b, 0, (2, 0), (1, 1)), strided(b, 0, (2100, 2100), (3, 1))]
    init = 5 * 2**32 + 7
    rows = [np.append(init, view.ravel()) for view in views]
    expected = [[compose(row), row.sum()] for row in rows]
    run = Run([b, describe(b, views), init], [expected])
    return Program("reductions", source, [run])


def element_types():
    cases = [
        ("i1", "arith.xori", np.bitwise_xor),
        ("i8", "arith.addi", np.add),
        ("f16", "arith.maximumf", np.maximum),
        ("complex<f64>", "complex.add", np.add),
    ]
    arrays = [f"memref<?x{type_}>" for type_, _, _ in cases]
    parameters = ", ".join(f"%a{k}: {array}" for k, array in enumerate(arrays))
    body = "".join(
        f"""
        %i{k} = memref.load %a{k}[%c0] : {array}
        %r{k} = kin.reduce "{op}" ins(%a{k} : {array}) init(%i{k} : {type_}) on DEVICE
        memref.store %r{k}, %a{k}[%c0] : {array}"""
        for k, ((type_, op, _), array) in enumerate(zip(cases, arrays, strict=True))
    )
    source = f"""
    func.func @main({parameters}) -> ({", ".join(arrays)}) {{
      %c0 = arith.constant 0 : index
      {body}
      return %a0, %a1, %a2, %a3 : {", ".join(arrays)}
    }}"""
    x = np.random.default_rng(1).integers(-2000, 2000, 9001)
    inputs = [x > 0, x.astype(np.int8), x.astype(np.float16), x + 1j * x[::-1]]
    outputs = [a.copy() for a in inputs]
    for a, (_, _, ufunc) in zip(outputs, cases, strict=True):
        a[0] = ufunc.reduce(np.append(a[:1], a), dtype=a.dtype)
    return Program("element_types", source, [Run(inputs, outputs)])


def unusual_shapes():
    """Arrays with no dimension or no element, and a reversed one."""
    source = """
    !reversed = memref<4xf32, strided<[-1], offset: 3>>
    func.func @main(%one: memref<f32>, %none: memref<?xf32>, %wide: memref<2x0xf32>,
                    %four: memref<4xf32>)
        -> (memref<f32>, memref<?xf32>, memref<2x0xf32>, memref<4xf32>, f32, f32) {
      %init = arith.constant 2.5 : f32
      kin.map "arith.negf" ins(%one : memref<f32>) outs(%one : memref<f32>) on DEVICE
      kin.map "arith.negf" ins(%none : memref<?xf32>) outs(%none : memref<?xf32>)
          on DEVICE
      kin.map "arith.negf" ins(%one : memref<f32>) outs(%wide : memref<2x0xf32>)
          on DEVICE
      %back = memref.reinterpret_cast %four to offset: [3], sizes: [4], strides: [-1]
          : memref<4xf32> to !reversed
      kin.map "arith.negf" ins(%back : !reversed) outs(%four : memref<4xf32>) on DEVICE
      %x = kin.reduce "arith.addf" ins(%one : memref<f32>) init(%init : f32) on DEVICE
      %y = kin.reduce "arith.addf" ins(%wide : memref<2x0xf32>) init(%init : f32)
          on DEVICE
      return %one, %none, %wide, %four, %x, %y
          : memref<f32>, memref<?xf32>, memref<2x0xf32>, memref<4xf32>, f32, f32
    }"""
    single = np.float32
    none, wide = np.zeros(0, single), np.zeros((2, 0), single)
    four = np.arange(4, dtype=single)
    outputs = [single(-7), none, wide, -four[::-1], single(-4.5), single(2.5)]
    return Program(
        "unusual_shapes", source, [Run([single(7), none, wide, four], outputs)]
    )


def calls():
    """One work item runs loops, a reduction and a copy, and returns several numbers."""
    source = """
    memref.global "private" constant @weights : memref<4xi32>
        = dense<[1, 10, 100, 1000]>
    func.func private @append(%a: i32, %b: i32) -> i32 {
      %c3 = arith.constant 3 : i32
      %shifted = arith.muli %a, %c3 : i32
      %r = arith.addi %shifted, %b : i32
      return %r : i32
    }
    func.func private @work(%a: memref<?xi32>, %x: f32) -> (i32, i32, i1, f32, f32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %zero = arith.constant 0 : i32
      %weights = memref.get_global @weights : memref<4xi32>
      %own = memref.alloca(%c4) : memref<?xi32>
      memref.copy %a, %own : memref<?xi32> to memref<?xi32>
      %dot = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%zero) -> i32 {
        %w = memref.load %weights[%i] : memref<4xi32>
        %v = memref.load %own[%i] : memref<?xi32>
        %p = arith.muli %w, %v : i32
        memref.store %p, %a[%i] : memref<?xi32>
        scf.reduce(%p : i32) {
        ^bb0(%l: i32, %r: i32):
          %s = arith.addi %l, %r : i32
          scf.reduce.return %s : i32
        }
      }
      %digits = kin.reduce @append ins(%own : memref<?xi32>) init(%zero : i32)
      %is_less = arith.cmpi slt, %digits, %dot : i32
      %z = complex.create %x, %x : complex<f32>
      %square = complex.mul %z, %z : complex<f32>
      %re = complex.re %square : complex<f32>
      %im = complex.im %square : complex<f32>
      return %dot, %digits, %is_less, %re, %im : i32, i32, i1, f32, f32
    }
    func.func @main(%a: memref<?xi32>, %x: f32)
        -> (memref<?xi32>, i32, i32, i1, f32, f32) {
      %r:5 = kin.dispatch @work(%a, %x) on DEVICE
          : (memref<?xi32>, f32) -> (i32, i32, i1, f32, f32)
      return %a, %r#0, %r#1, %r#2, %r#3, %r#4 : memref<?xi32>, i32, i32, i1, f32, f32
    }"""
    int32, single = np.int32, np.float32
    outputs = [int32([1, 20, 300, 4000]), int32(4321), int32(58), True]
    runs = [
        Run([int32([1, 2, 3, 4]), single(3)], [*outputs, single(0), single(18)]),
        Run(
            [int32([1, 2]), single(3)], error="size 2 in the source and 4 in the target"
        ),
    ]
    return Program("calls", source, runs)


MAKERS = [
    maps,
    maps_in_calls,
    maps_in_kernels,
    reductions,
    element_types,
    unusual_shapes,
    calls,
]
