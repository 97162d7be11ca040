// The IR after each pass can be printed, read again, and run.
// RUN: kin-opt %s --kin-resolve --kin-assign-hardware --kin-insert-checks --kin-split-kernels \
// RUN:   --mlir-print-debuginfo -o %t.split
// RUN: kin-opt %t.split --verify-roundtrip --kin-outline-cpu -o %t.outlined
// RUN: kin-opt %t.outlined --verify-roundtrip --kin-vectorize -o %t.vectorized
// RUN: kin-opt %t.vectorized --kin-atomics-to-llvm -o %t.lowered
// RUN: kin-run %t.split | FileCheck %s --match-full-lines
// RUN: kin-run %t.outlined | FileCheck %s --match-full-lines
// RUN: kin-run %t.vectorized | FileCheck %s --match-full-lines
// RUN: kin-run %t.lowered | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=KIN < %t.vectorized
// RUN: FileCheck %s --check-prefix=LLVM --implicit-check-not='{{kin.atomic|kin_cpu}}' < %t.lowered

// One pass runs them all.
// RUN: kin-opt %s --kin-resolve --kin-assign-hardware --kin-insert-checks --kin-outline-parallel \
// RUN:   | diff - %t.lowered

// KIN:  kin.atomic_rmw
// LLVM: llvm.atomicrmw add

!item = !kin.nd_item<1>
!row = memref<4xindex, #gpu.address_space<workgroup>>
kin.kernel @reverse(%item: !item, %x: memref<8xindex>, %count: memref<i32>) {
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %i = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %row = kin.group_memory : !row
  memref.store %i, %row[%local] : !row
  kin.barrier %item : !item
  %opposite = arith.subi %c3, %local : index
  %v = memref.load %row[%opposite] : !row
  memref.store %v, %x[%i] : memref<8xindex>
  %old = kin.atomic_rmw add %one, %count[] : memref<i32>
  kin.return
}

// CHECK:      [9, 4, 1, 0, 49, 36, 25, 16]
// CHECK-NEXT: 140
// CHECK-NEXT: 8
func.func @main() -> (memref<8xindex>, index, i32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %x = memref.alloc() : memref<8xindex>
  %count = memref.alloca() : memref<i32>
  memref.store %zero, %count[] : memref<i32>
  kin.launch @reverse range(%c8) local(%c4) args(%x, %count : memref<8xindex>, memref<i32>)
  kin.map "arith.muli" ins(%x, %x : memref<8xindex>, memref<8xindex>) outs(%x : memref<8xindex>)
  %sum = kin.reduce "arith.addi" ins(%x : memref<8xindex>) init(%c0 : index)
  %items = memref.load %count[] : memref<i32>
  return %x, %sum, %items : memref<8xindex>, index, i32
}
