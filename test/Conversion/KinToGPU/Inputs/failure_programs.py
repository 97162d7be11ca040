"""Checks that fail on a device."""

import numpy as np
from program import Program, Run


def failed_items():
    """Each failure would fault, trap or spin if the item went on."""
    source = """
    func.func private @quotient(%a: i64, %b: i64) -> i64 {
      %q = arith.divsi %a, %b : i64
      return %q : i64
    }
    func.func private @sum_to(%n: index, %step: index) -> index {
      %c0 = arith.constant 0 : index
      %sum = scf.for %i = %c0 to %n step %step iter_args(%s = %c0) -> index {
        %next = arith.addi %s, %i : index
        scf.yield %next : index
      }
      return %sum : index
    }
    kin.kernel @other(%item: !kin.item<1>, %a: memref<?x?x3xi64>, %step: index) {
      %c0 = arith.constant 0 : index
      %sum = func.call @sum_to(%step, %step) : (index, index) -> index
      %ok = arith.cmpi eq, %sum, %c0 : index
      cf.assert %ok, "not reached"
      kin.return
    }
    kin.kernel @work(%item: !kin.item<2>, %a: memref<?x?x3xi64>,
                     %out: memref<?x?xi64>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c9 = arith.constant 9 : index
      %i = kin.id global %item[0] : !kin.item<2>
      %j = kin.id global %item[1] : !kin.item<2>
      %row = memref.load %a[%i, %j, %c0] : memref<?x?x3xi64>
      %r = arith.index_cast %row : i64 to index
      %x = memref.load %a[%r, %j, %c1] : memref<?x?x3xi64>
      %hundred = arith.constant 100 : i64
      %q = func.call @quotient(%hundred, %x) : (i64, i64) -> i64
      %step = memref.load %a[%i, %j, %c2] : memref<?x?x3xi64>
      %s = arith.index_cast %step : i64 to index
      %sum = func.call @sum_to(%c9, %s) : (index, index) -> index
      %t = arith.index_cast %sum : index to i64
      %y = arith.addi %q, %t : i64
      memref.store %y, %out[%i, %j] : memref<?x?xi64>
      kin.return
    }
    func.func @main(%a: memref<?x?x3xi64>) -> memref<?x?xi64> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %m = memref.dim %a, %c0 : memref<?x?x3xi64>
      %n = memref.dim %a, %c1 : memref<?x?x3xi64>
      %out = memref.alloc(%m, %n) : memref<?x?xi64>
      // This kernel's check comes between those of the other's callees.
      kin.launch @other range(%c1) args(%a, %m : memref<?x?x3xi64>, index) on DEVICE
      kin.launch @work range(%m, %n)
          args(%a, %out : memref<?x?x3xi64>, memref<?x?xi64>) on DEVICE
      return %out : memref<?x?xi64>
    }"""
    good = np.empty((30, 100, 3), np.int64)
    good[..., 0], good[..., 1:] = np.arange(30)[:, None], (7, 4)

    def spoil(error, *changes):
        a = good.copy()
        for position, value in changes:
            a[position] = value
        return Run([a], error=error)

    runs = [
        Run([good], [np.full((30, 100), 14 + 12)]),
        spoil(
            r"index -1234567890123456 is out of bounds for dimension 0 of size 30 "
            r"\(at index 1207\)",
            ((12, 7, 0), -1234567890123456),
            ((12, 8, 1), 0),
            ((29, 99, 0), 2**40),
        ),
        spoil(
            r":3:\d+: error: integer division by zero \(at index 399\)",
            ((3, 99, 1), 0),
            ((3, 99, 2), 0),
            ((4, 0, 0), 30),
        ),
        spoil(r"step must be positive, not 0 \(at index 2999\)", ((29, 99, 2), 0)),
    ]
    return Program("failed_items", source, runs, ("--check",))


def failed_without_wide_atomics():
    """The record goes to the first item that fails, so only one does."""
    source = """
    kin.target narrow extends DEVICE {atomics64 = false}
    kin.kernel @work(%item: !kin.item<1>, %a: memref<?xi64>) {
      %i = kin.id global %item[0] : !kin.item<1>
      %x = memref.load %a[%i] : memref<?xi64>
      %zero = arith.constant 0 : i64
      %ok = arith.cmpi sge, %x, %zero : i64
      kin.check range %ok, "{0} is negative"(%x : i64)
      kin.return
    }
    func.func @main(%a: memref<?xi64>) {
      %c0 = arith.constant 0 : index
      %n = memref.dim %a, %c0 : memref<?xi64>
      kin.launch @work range(%n) args(%a : memref<?xi64>) on narrow
      return
    }"""
    a = np.arange(1000)
    error = rf"{-(2**60)} is negative \(at index 777\)"
    runs = [Run([a]), Run([np.where(a == 777, -(2**60), a)], error=error)]
    return Program("failed_without_wide_atomics", source, runs)


def failed_groups():
    """The items that go on need what a failed one would have read and written."""
    source = """
    !shared = memref<40xindex, #gpu.address_space<workgroup>>
    kin.kernel @rounds(%item: !kin.nd_item<1>, %trips: memref<1xindex>,
                       %a: memref<?xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c40 = arith.constant 40 : index
      %g = kin.id global %item[0] : !kin.nd_item<1>
      %l = kin.id local %item[0] : !kin.nd_item<1>
      %shared = kin.group_memory : !shared
      %start = memref.load %a[%g] : memref<?xindex>
      %is_valid = arith.cmpi sge, %start, %c0 : index
      cf.assert %is_valid, "negative start"
      %n = memref.load %trips[%c0] : memref<1xindex>
      %after = scf.for %trip = %c0 to %n step %c1 iter_args(%x = %start) -> index {
        %fits = arith.cmpi ult, %x, %c40 : index
        kin.check range %fits, "{0} is too large in trip {1}"(%x, %trip : index, index)
        memref.store %x, %shared[%l] : !shared
        kin.barrier %item : !kin.nd_item<1>
        %pointer = memref.load %shared[%c0] : !shared
        %found = memref.load %shared[%pointer] : !shared
        %next = arith.addi %x, %found : index
        kin.barrier %item : !kin.nd_item<1>
        scf.yield %next : index
      }
      // Counts down until the largest is 1, which an item at 13 does not survive.
      %last = scf.while (%x = %after) : (index) -> index {
        %top = kin.group_reduce max %x in %item : index, !kin.nd_item<1>
        %c13 = arith.constant 13 : index
        %is_lucky = arith.cmpi ne, %x, %c13 : index
        cf.assert %is_lucky, "unlucky"
        %more = arith.cmpi ne, %top, %c1 : index
        scf.condition(%more) %x : index
      } do {
      ^bb0(%x: index):
        %next = arith.subi %x, %c1 : index
        scf.yield %next : index
      }
      memref.store %last, %a[%g] : memref<?xindex>
      kin.return
    }
    func.func @main(%trips: memref<1xindex>, %a: memref<?xindex>) -> memref<?xindex> {
      %c0 = arith.constant 0 : index
      %c40 = arith.constant 40 : index
      %n = memref.dim %a, %c0 : memref<?xindex>
      kin.launch @rounds range(%n) local(%c40)
          args(%trips, %a : memref<1xindex>, memref<?xindex>) on DEVICE
      return %a : memref<?xindex>
    }"""

    def start(**changes):
        a = np.ones(120, np.int64)
        for position, value in changes.items():
            a[int(position[2:])] = value
        return a

    expected = start()
    expected[40:80], expected[45] = -2, 1
    runs = [
        Run([[3], start(at45=4)], [expected]),
        Run([[3], start(at80=-1, at119=-1)], error=r"negative start \(at index 80\)"),
        Run(
            [[3], start(at41=2**50, at90=-1)],
            error=rf"{2**50} is too large in trip 0 \(at index 41\)",
        ),
        Run([[3], start(at77=38)], error=r"41 is too large in trip 2 \(at index 77\)"),
        Run([[3], start(at6=9)], error=r"unlucky \(at index 6\)"),
    ]
    return Program("failed_groups", source, runs)


def failed_elements():
    """Maps, reductions and calls report an element's position, or none."""
    source = """
    func.func private @add(%a: i32, %b: i32) -> i32 {
      %bad = arith.constant -7 : i32
      %ok = arith.cmpi ne, %b, %bad : i32
      cf.assert %ok, "bad term"
      %sum = arith.addi %a, %b : i32
      return %sum : i32
    }
    !turned = memref<?x?xi32, strided<[1, ?]>>
    func.func @main(%a: memref<?x?xi32>, %last: i32) -> i32 {
      %t = memref.transpose %a (i, j) -> (j, i) : memref<?x?xi32> to !turned
      %k = arith.constant 70 : i32
      kin.map "arith.divsi" ins(%k, %t : i32, !turned) outs(%t : !turned) on DEVICE
      %sum = kin.reduce @add ins(%a : memref<?x?xi32>) init(%k : i32) on DEVICE
      %r = kin.dispatch @add(%sum, %last) on DEVICE : (i32, i32) -> i32
      return %r : i32
    }"""

    def run(last, *changes, **answer):
        a = np.full((50, 100), 35, np.int32)
        for position, value in changes:
            a[position] = value
        return Run([a, np.int32(last)], **answer)

    runs = [
        run(1, outputs=[np.int32(10071)]),
        run(1, ((3, 90), 0), ((40, 21), 0), error=r"by zero \(at index 1090\)"),
        run(1, ((45, 1), -10), ((49, 2), -10), error=r"bad term \(at index 4501\)"),
        run(-7, error=r"error: bad term\n"),
    ]
    return Program("failed_elements", source, runs)


MAKERS = [failed_items, failed_without_wide_atomics, failed_groups, failed_elements]
