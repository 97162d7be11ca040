// DEFINE: %{fails} = not kin-run %s 2>&1
// RUN: %{fails} --entry=divide --input=7 --input=0 | FileCheck %s --check-prefix=ZERO
// RUN: %{fails} --entry=divide --input=-2147483648 --input=-1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: kin-run %s --entry=remainder --input=-2147483648 --input=-1 | FileCheck %s --check-prefix=REMAINDER
// RUN: %{fails} --entry=lanes --input='[1, 2, 0, 4]' | FileCheck %s --check-prefix=LANES
// RUN: %{fails} --entry=on_index --input=0 | FileCheck %s --check-prefix=INDEX
// RUN: %{fails} --entry=power --input=0 --input=-1 | FileCheck %s --check-prefix=POWER
// RUN: %{fails} --entry=allocate --input=-2 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %{fails} --entry=allocate --input=4294967296 | FileCheck %s --check-prefix=WRAPS
// RUN: %{fails} --entry=allocate --input=100000000 | FileCheck %s --check-prefix=MEMORY
// RUN: %{fails} --entry=copy --input='[1, 2]' --input='[1, 2, 3]' | FileCheck %s --check-prefix=COPY
// RUN: %{fails} --entry=copy_unranked --input='[1, 2]' --input='[1, 2, 3]' --shared-libs=%llvm_lib/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s --check-prefix=UNRANKED
// RUN: %{fails} --entry=cast --input='[1, 2]' | FileCheck %s --check-prefix=CAST
// RUN: %{fails} --entry=matmul --input='[[1, 2]]' | FileCheck %s --check-prefix=MATMUL
// RUN: %{fails} --entry=convolve --input='[1, 2]' | FileCheck %s --check-prefix=WINDOW
// RUN: %{fails} --entry=indirect --input=false | FileCheck %s --check-prefix=ASSERT

func.func @divide(%a: i32, %b: i32) -> i32 {
  // ZERO:     always.mlir:[[@LINE+2]]:8: error: integer division by zero{{$}}
  // OVERFLOW: always.mlir:[[@LINE+1]]:8: error: integer overflow in division
  %r = arith.floordivsi %a, %b : i32
  return %r : i32
}

// REMAINDER: {{^}}0{{$}}
func.func @remainder(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32
  return %r : i32
}

func.func @lanes(%v: vector<4xi8>) -> vector<4xi8> {
  // LANES: always.mlir:[[@LINE+1]]:8: error: integer division by zero
  %r = arith.remui %v, %v : vector<4xi8>
  return %r : vector<4xi8>
}

func.func @on_index(%n: index) -> index {
  // INDEX: always.mlir:[[@LINE+1]]:8: error: integer division by zero
  %r = index.ceildivu %n, %n
  return %r : index
}

func.func @power(%a: i32, %b: i32) -> i32 {
  // POWER: always.mlir:[[@LINE+1]]:8: error: integer division by zero in a negative power of 0
  %r = math.ipowi %a, %b : i32
  return %r : i32
}

func.func @allocate(%n: index) -> memref<?x?xf64> {
  // NEGATIVE: always.mlir:[[@LINE+3]]:8: error: cannot allocate an array with the negative size -2
  // WRAPS:    always.mlir:[[@LINE+2]]:8: error: cannot allocate an array whose size in bytes overflows
  // MEMORY:   always.mlir:[[@LINE+1]]:8: error: out of memory: cannot allocate 800000000000000{{[0-9][0-9]}} bytes
  %r = memref.alloc(%n, %n) : memref<?x?xf64>
  return %r : memref<?x?xf64>
}

func.func @copy_unranked(%from: memref<*xi32>, %to: memref<*xi32>) {
  // UNRANKED: always.mlir:[[@LINE+1]]:3: error: {{.*}} dimension 0 has size 2 in the source and 3 in the target
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  return
}

func.func @copy(%a: memref<?xi8>, %b: memref<?xi8>) {
  // COPY: always.mlir:[[@LINE+1]]:3: error: {{.*}} dimension 0 has size 2 in the source and 3 in the target
  memref.copy %a, %b : memref<?xi8> to memref<?xi8>
  return
}

func.func @cast(%a: memref<?xi8>) -> memref<3xi8> {
  // CAST: always.mlir:[[@LINE+1]]:8: error: cannot cast an array whose size in dimension 0 is 2 to one with 3
  %r = memref.cast %a : memref<?xi8> to memref<3xi8>
  return %r : memref<3xi8>
}

func.func @matmul(%a: memref<?x?xf32>) {
  // MATMUL: always.mlir:[[@LINE+1]]:3: error: shape mismatch in linalg.matmul: operand 2 has size 1 in dimension 0, where the others need 2
  linalg.matmul ins(%a, %a : memref<?x?xf32>, memref<?x?xf32>) outs(%a : memref<?x?xf32>)
  return
}

func.func @convolve(%a: memref<?xf32>) {
  // WINDOW: always.mlir:[[@LINE+1]]:3: error: shape mismatch in linalg.conv_1d: operand 1 has size 2 in dimension 0, but is accessed at 2
  linalg.conv_1d ins(%a, %a : memref<?xf32>, memref<?xf32>) outs(%a : memref<?xf32>)
  return
}

// The caller stops at once, or it would report its own failure.
func.func private @require(%holds: i1) -> i32 {
  // ASSERT: always.mlir:[[@LINE+1]]:3: error: braces {0} and 100%d are text
  cf.assert %holds, "braces {0} and 100%d are text"
  %one = arith.constant 1 : i32
  return %one : i32
}
func.func @indirect(%holds: i1) -> i32 {
  %f = func.constant @require : (i1) -> i32
  %r = func.call @apply(%f, %holds) : ((i1) -> i32, i1) -> i32
  %quotient = arith.divui %r, %r : i32
  return %quotient : i32
}
func.func private @apply(%f: (i1) -> i32, %x: i1) -> i32 {
  %r = func.call_indirect %f(%x) : (i1) -> i32
  return %r : i32
}
