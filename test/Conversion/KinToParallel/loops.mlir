// DEFINE: %{run} = kin-run %s --threads=3
// RUN: %{run} --entry=stepped --input=-3 --input=4 --input=3 | FileCheck %s --check-prefix=STEPPED
// RUN: %{run} --entry=stepped --input=4 --input=-3 --input=0 | FileCheck %s --check-prefix=EMPTY
// RUN: %{run} --entry=two_reductions --input=1000 | FileCheck %s --check-prefix=TWO
// RUN: %{run} --entry=nested --input=300 | FileCheck %s --check-prefix=NESTED
// RUN: %{run} --entry=recursive --input='[0, 1, 10, 20]' | FileCheck %s --check-prefix=RECURSIVE
// RUN: %{run} --entry=guarded --input='[5, 6]' --input='[1, 4000000000000, 0, -9000000000000]' \
// RUN:   | FileCheck %s --check-prefix=GUARDED
// RUN: %{run} --entry=stack --input=3000000 | FileCheck %s --check-prefix=STACK
// RUN: %{run} --entry=above_32_bits | FileCheck %s --check-prefix=HUGE

// STEPPED: {{^}}118{{$}}
// EMPTY: {{^}}100{{$}}
func.func @stepped(%begin: index, %end: index, %step: index) -> index {
  %init = arith.constant 100 : index
  %sum = scf.parallel (%i) = (%begin) to (%end) step (%step) init(%init) -> index {
    %square = arith.muli %i, %i : index
    scf.reduce(%square : index) {
    ^bb0(%a: index, %b: index):
      %r = arith.addi %a, %b : index
      scf.reduce.return %r : index
    }
  }
  return %sum : index
}

// The second keeps its right operand, so it shows the order.
// TWO:      {{^}}2997000{{$}}
// TWO-NEXT: {{^}}1002{{$}}
func.func @two_reductions(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %sum, %last = scf.parallel (%i, %j, %k) = (%c0, %c0, %c0) to (%c2, %n, %c3)
      step (%c1, %c1, %c1) init(%c0, %c0) -> (index, index) {
    %ij = arith.addi %i, %j : index
    %ijk = arith.addi %ij, %k : index
    scf.reduce(%j, %ijk : index, index) {
    ^bb0(%a: index, %b: index):
      %r = arith.addi %a, %b : index
      scf.reduce.return %r : index
    }, {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  return %sum, %last : index, index
}

// Each row has a map and a reduction of its own. The sum of the squares below n.
// NESTED: {{^}}8955050{{$}}
func.func @nested(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sums = memref.alloc(%n) : memref<?xindex>
  scf.forall (%i) in (%n) {
    %row = memref.alloc(%i) : memref<?xindex>
    kin.map "arith.muli" ins(%i, %c1 : index, index) outs(%row : memref<?xindex>)
    %sum = kin.reduce "arith.addi" ins(%row : memref<?xindex>) init(%c0 : index)
    memref.store %sum, %sums[%i] : memref<?xindex>
    memref.dealloc %row : memref<?xindex>
  }
  %total = kin.reduce "arith.addi" ins(%sums : memref<?xindex>) init(%c0 : index)
  memref.dealloc %sums : memref<?xindex>
  return %total : index
}

// RECURSIVE: [0, 1, 55, 6765]
func.func private @fibonacci(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %small = arith.cmpi sle, %n, %c1 : i32
  %r = scf.if %small -> i32 {
    scf.yield %n : i32
  } else {
    %n1 = arith.subi %n, %c1 : i32
    %n2 = arith.subi %n1, %c1 : i32
    %a = func.call @fibonacci(%n1) : (i32) -> i32
    %b = func.call @fibonacci(%n2) : (i32) -> i32
    %sum = arith.addi %a, %b : i32
    scf.yield %sum : i32
  }
  return %r : i32
}
func.func @recursive(%x: memref<?xi32>) -> memref<?xi32> {
  kin.map @fibonacci ins(%x : memref<?xi32>) outs(%x : memref<?xi32>)
  return %x : memref<?xi32>
}

// Lanes that the condition turns away hold addresses that would fault.
// GUARDED: [6, 4000000000000, 5, -9000000000000]
func.func @guarded(%table: memref<2xindex>, %x: memref<?xindex>) -> memref<?xindex> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %far = arith.constant 1000000000000 : index
  %n = memref.dim %x, %c0 : memref<?xindex>
  scf.forall (%i) in (%n) {
    %k = memref.load %x[%i] : memref<?xindex>
    %never = arith.cmpi eq, %k, %far : index
    scf.if %never {
      %v = memref.load %table[%far] : memref<2xindex>
      memref.store %v, %table[%k] : memref<2xindex>
    }
    %inside = arith.cmpi ult, %k, %c2 : index
    scf.if %inside {
      %v = memref.load %table[%k] : memref<2xindex>
      memref.store %v, %x[%i] : memref<?xindex>
    }
  }
  return %x : memref<?xindex>
}

// Each iteration's stack is released.
// STACK: {{^}}4499998500000{{$}}
func.func @stack(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%c0) -> index {
    %k = arith.andi %i, %c7 : index
    %size = arith.addi %k, %c7 : index
    %scratch = memref.alloca(%size) : memref<?xindex>
    %sum = scf.for %j = %c0 to %size step %c1 iter_args(%last = %c0) -> index {
      memref.store %i, %scratch[%j] : memref<?xindex>
      scf.yield %j : index
    }
    %v = memref.load %scratch[%k] : memref<?xindex>
    scf.reduce(%v : index) {
    ^bb0(%a: index, %b: index):
      %r = arith.addi %a, %b : index
      scf.reduce.return %r : index
    }
  }
  return %sum : index
}

// HUGE: {{^}}4294967299{{$}}
func.func @above_32_bits() -> index {
  %n = arith.constant 4294967300 : index
  %last = arith.constant 4294967299 : index
  %out = memref.alloca() : memref<index>
  scf.forall (%i) in (%n) {
    %found = arith.cmpi sge, %i, %last : index
    scf.if %found {
      memref.store %i, %out[] : memref<index>
    }
  }
  %r = memref.load %out[] : memref<index>
  return %r : index
}
