// RUN: kin-run %s | FileCheck %s --match-full-lines
// RUN: kin-run %s --check --hardware=cpu | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not='{{unrealized|kin\.}}'
// RUN: kin-opt %s --kin-to-llvm | mlir-translate --mlir-to-llvmir | opt -passes=verify -disable-output

// Each stage can be printed, read again and carried on, or run a second time.
// RUN: kin-opt %s --kin-resolve | kin-opt --kin-to-loops | kin-opt --kin-to-parallel -o %t.parallel
// RUN: kin-run %t.parallel | FileCheck %s --match-full-lines
// RUN: kin-opt %t.parallel --kin-to-parallel | kin-run - | FileCheck %s --match-full-lines
// RUN: kin-opt %t.parallel --kin-to-llvm -o %t.llvm
// RUN: kin-opt %t.llvm --kin-to-llvm | mlir-translate --mlir-to-llvmir | opt -passes=verify -disable-output

// LLVM: llvm.func @main(

memref.global "private" constant @values : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0]]>

func.func @main() -> (memref<2x2xf32>, f32, f32, index, complex<f32>, vector<2xf32>, memref<?xf32>) {
  %c0 = index.constant 0
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %a = memref.get_global @values : memref<2x2xf32>

  // CHECK: {{\[\[}}-7, -10], [-15, -22]]
  %product = memref.alloc() : memref<2x2xf32>
  linalg.fill ins(%zero : f32) outs(%product : memref<2x2xf32>)
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%product : memref<2x2xf32>)
  kin.map "arith.negf" ins(%product : memref<2x2xf32>) outs(%product : memref<2x2xf32>)

  // CHECK-NEXT: 5
  %trace = affine.parallel (%i) = (0) to (2) reduce ("addf") -> f32 {
    %v = affine.load %a[%i, %i] : memref<2x2xf32>
    affine.yield %v : f32
  }

  // CHECK-NEXT: 2
  %root = memref.alloca_scope -> f32 {
    %slot = memref.alloca() : memref<f32>
    scf.for %i = %c0 to %c1 step %c1 {
      %v = memref.load %a[%c1, %c1] : memref<2x2xf32>
      %r = math.sqrt %v : f32
      memref.store %r, %slot[] : memref<f32>
    }
    %r = memref.load %slot[] : memref<f32>
    memref.alloca_scope.return %r : f32
  }

  // CHECK-NEXT: 3
  %c2 = index.add %c1, %c1
  %c5 = index.constant 5
  %half = index.ceildivs %c5, %c2

  // CHECK-NEXT: 21+20j
  %z = complex.create %trace, %root : complex<f32>
  %square = complex.mul %z, %z : complex<f32>

  // CHECK-NEXT: [3, 7]
  %matrix = vector.transfer_read %a[%c0, %c0], %zero : memref<2x2xf32>, vector<2x2xf32>
  %zeros = vector.broadcast %zero : f32 to vector<2xf32>
  %rows = vector.multi_reduction <add>, %matrix, %zeros [1] : vector<2x2xf32> to vector<2xf32>

  // CHECK-NEXT: [2, 4]
  %column = memref.subview %a[0, 1] [2, 1] [1, 1] : memref<2x2xf32> to memref<2xf32, strided<[2], offset: 1>>
  %short = memref.alloc() : memref<1xf32>
  %copy = memref.realloc %short(%c2) : memref<1xf32> to memref<?xf32>
  %static = memref.cast %copy : memref<?xf32> to memref<2xf32>
  memref.copy %column, %static : memref<2xf32, strided<[2], offset: 1>> to memref<2xf32>
  cf.br ^done
^done:
  return %product, %trace, %root, %half, %square, %rows, %copy
      : memref<2x2xf32>, f32, f32, index, complex<f32>, vector<2xf32>, memref<?xf32>
}
