// Accesses that the random tests do not make. Each runs on the host and on a device.

// DEFINE: %{run} = kin-run %s --input='[[1, 2, 3], [4, 5, 6], [7, 8, 9]]' --input=1
// DEFINE: %{check} = FileCheck %s --match-full-lines
// RUN: %{run} --entry=accesses | %{check}
// RUN: %{run} --entry=on_device | %{check}
// RUN: %{run} --entry=in_kernel | %{check} --check-prefix=KERNEL

!grid = memref<3x3xi32>
!column = memref<3xi32, strided<[?]>>
!mask = vector<3xi1>
!row = vector<3xi32>
func.func @accesses(%a: !grid, %one: index) -> (!row, !row, !row, vector<3x3xi32>) {
  %c0 = arith.constant 0 : index
  %ends = arith.constant dense<[true, false, true]> : !mask
  %others = arith.constant dense<[-1, -2, -3]> : !row
  %column = memref.subview %a[0, 0] [3, 1] [%one, 1] : !grid to !column
  // CHECK: [1, -2, 7]
  %masked = vector.maskedload %column[%c0], %ends, %others : !column, !mask, !row into !row
  // CHECK-NEXT: [1, -2, 4]
  %expanded = vector.expandload %column[%c0], %ends, %others : !column, !mask, !row into !row
  // CHECK-NEXT: [1, -2, 3]
  %row = memref.subview %a[0, 0] [1, 3] [1, %one] : !grid to !column
  %dense = vector.maskedload %row[%c0], %ends, %others : !column, !mask, !row into !row

  vector.maskedstore %column[%c0], %ends, %expanded : !column, !mask, !row
  vector.compressstore %column[%c0], %ends, %others : !column, !mask, !row
  %old = memref.generic_atomic_rmw %a[%one, %one] : !grid {
  ^bb0(%x: i32):
    %c5 = arith.constant 5 : i32
    %isFive = arith.cmpi eq, %x, %c5 : i32
    %y = scf.if %isFive -> i32 {
      %square = arith.muli %x, %x : i32
      scf.yield %square : i32
    } else {
      scf.yield %x : i32
    }
    memref.atomic_yield %y : i32
  }
  // A vector's rows are padded to 16 bytes, and the array's are not.
  // CHECK-NEXT{LITERAL}: [[-1, 2, 3], [-3, 25, 6], [4, 8, 9]]
  %cast = vector.type_cast %a : !grid to memref<vector<3x3xi32>>
  %all = memref.load %cast[] : memref<vector<3x3xi32>>
  return %masked, %expanded, %dense, %all : !row, !row, !row, vector<3x3xi32>
}

func.func @on_device(%a: !grid, %one: index) -> (!row, !row, !row, vector<3x3xi32>) {
  %r:4 = kin.dispatch @accesses(%a, %one) on spirv : (!grid, index) -> (!row, !row, !row, vector<3x3xi32>)
  return %r#0, %r#1, %r#2, %r#3 : !row, !row, !row, vector<3x3xi32>
}

// A kernel's views are folded into its accesses.
// KERNEL{LITERAL}: [[-1, 2, 3], [-3, 25, 6], [4, 8, 9]]
kin.kernel @kernel(%item: !kin.item<1>, %a: !grid, %one: index) {
  %r:4 = func.call @accesses(%a, %one) : (!grid, index) -> (!row, !row, !row, vector<3x3xi32>)
  kin.return
}

func.func @in_kernel(%a: !grid, %one: index) -> !grid {
  kin.launch @kernel range(%one) args(%a, %one : !grid, index)
  return %a : !grid
}

// RUN: kin-run %s --entry=floats --input='[-inf, -0, nan, 5]' --input=2 | %{check} --check-prefix=FLOATS
// RUN: kin-run %s --entry=floats --input='[-inf, 1, 2, 5]' --input=1 | %{check} --check-prefix=INFINITE
// FLOATS:        -0
// FLOATS-NEXT:   -0
// FLOATS-NEXT:   nan
// INFINITE:      -inf
// INFINITE-NEXT: -inf
// INFINITE-NEXT: -inf
func.func @floats(%v: vector<4xf64>, %n: index) -> (f64, f64, f64) {
  %used = vector.create_mask %n : vector<4xi1>
  %a = vector.mask %used { vector.reduction <maximumf>, %v : vector<4xf64> into f64 } : vector<4xi1> -> f64
  %b = vector.mask %used { vector.reduction <maxnumf>, %v : vector<4xf64> into f64 } : vector<4xi1> -> f64
  %c = vector.mask %used { vector.reduction <mul>, %v : vector<4xf64> into f64 } : vector<4xi1> -> f64
  return %a, %b, %c : f64, f64, f64
}

// RUN: kin-run %s --entry=slice --input='[[1, 2], [3, 4]]' --input='[[8], [9]]' | %{check} --check-prefix=SLICE
// SLICE{LITERAL}: [[9, 4]]
func.func @slice(%v: vector<2x2xi32>, %column: vector<2x1xi32>) -> vector<1x2xi32> {
  %w = vector.insert_strided_slice %column, %v {offsets = [0, 0], strides = [1, 1]} : vector<2x1xi32> into vector<2x2xi32>
  %r = vector.extract_strided_slice %w {offsets = [1], sizes = [1], strides = [1]} : vector<2x2xi32> to vector<1x2xi32>
  return %r : vector<1x2xi32>
}

// Each takes 16 bytes in an array, and 10 in a vector.
// RUN: kin-run %s --entry=long_doubles --input=1.5 | %{check} --check-prefix=LONG
// LONG: [1.5, -1.5]
func.func @long_doubles(%x: f64) -> vector<2xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = memref.alloca() : memref<2xf80>
  %first = arith.extf %x : f64 to f80
  %second = arith.negf %first : f80
  memref.store %first, %pair[%c0] : memref<2xf80>
  memref.store %second, %pair[%c1] : memref<2xf80>
  %v = vector.load %pair[%c0] : memref<2xf80>, vector<2xf80>
  %r = arith.truncf %v : vector<2xf80> to vector<2xf64>
  return %r : vector<2xf64>
}

// RUN: kin-run %s --entry=clones --input='[[1, 2], [3, 4]]' \
// RUN:   --shared-libs=%llvm_lib/libmlir_c_runner_utils.so | %{check} --check-prefix=CLONES
// CLONES{LITERAL}: [[1, 2], [3, 4]]
!matrix = memref<?x2xi32>
func.func @clones(%a: !matrix) -> !matrix {
  %true = arith.constant true
  %first = bufferization.clone %a : !matrix to !matrix
  %second = bufferization.clone %first : !matrix to !matrix
  %unranked = memref.cast %second : !matrix to memref<*xi32>
  %third = bufferization.clone %unranked : memref<*xi32> to memref<*xi32>
  bufferization.dealloc (%first, %second : !matrix, !matrix) if (%true, %true)
  %r = memref.cast %third : memref<*xi32> to !matrix
  return %r : !matrix
}

// RUN: kin-run %s --entry=unsigned_indices --check --input='[5, 6, 7, 8]' --input='[3, 2]' \
// RUN:   | %{check} --check-prefix=UNSIGNED
// UNSIGNED: [8, 7]
func.func @unsigned_indices(%a: memref<4xi32>, %indices: vector<2xui2>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %all = arith.constant dense<true> : vector<2xi1>
  %zeros = arith.constant dense<0> : vector<2xi32>
  %r = vector.gather %a[%c0][%indices], %all, %zeros
      : memref<4xi32>, vector<2xui2>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// The loop takes no room on the stack.
// DEFINE: %{sizes} = kin-run %s --input='[[1, 2]]' --input=1000000
// RUN: %{sizes} --entry=sizes | %{check} --check-prefix=SIZES
// RUN: %{sizes} --entry=sizes_on_device | %{check} --check-prefix=SIZES
// SIZES: 1500000
func.func @sizes(%a: memref<?x?xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %dim = arith.andi %i, %c1 : index
    %size = memref.dim %a, %dim : memref<?x?xi32>
    %next = arith.addi %sum, %size : index
    scf.yield %next : index
  }
  return %r : index
}

func.func @sizes_on_device(%a: memref<?x?xi32>, %n: index) -> index {
  %r = kin.dispatch @sizes(%a, %n) on spirv : (memref<?x?xi32>, index) -> index
  return %r : index
}

// RUN: kin-run %s --entry=array_of_vectors --input='[[true, false, true], [false, true, false]]' \
// RUN:   --input=1 | %{check} --check-prefix=VECTORS
// VECTORS{LITERAL}:      [[false, true, false], [true, true, true]]
// VECTORS-NEXT{LITERAL}: [[false, true, false], [false, true, false]]
!flags = memref<?xvector<3xi1>>
func.func @array_of_vectors(%a: !flags, %one: index) -> (vector<2x3xi1>, !flags) {
  %c0 = arith.constant 0 : index
  %padding = arith.constant dense<true> : vector<3xi1>
  %r = vector.transfer_read %a[%one], %padding : !flags, vector<2x3xi1>
  vector.transfer_write %r, %a[%c0] : vector<2x3xi1>, !flags
  vector.transfer_write %r, %a[%one] : vector<2x3xi1>, !flags
  return %r, %a : vector<2x3xi1>, !flags
}
