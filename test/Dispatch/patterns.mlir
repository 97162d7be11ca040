// Each overload returns a number of its own, so that a match shows.
// RUN: rm -rf %t && split-file %s %t && cd %t

//--- scalars.mlir
// RUN: kin-run scalars.mlir --input=2 --input=3 --hardware=dpu | FileCheck %s --match-full-lines --check-prefix=SCALARS
// RUN: kin-run scalars.mlir --input=2 --input=3 --offload=dpu | FileCheck %s --match-full-lines --check-prefix=SCALARS
// RUN: kin-opt scalars.mlir --kin-resolve="hardware=dpu explain" -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY
// The larger pattern comes first. In its overload only the smaller one matches.
// SCALARS:      1098
// SCALARS-NEXT: 100
// SCALARS-NEXT: 8
// SCALARS-NEXT: 6
// SCALARS-NEXT: 8
// WHY: remark: these ops spell @fused, but a value among them is used elsewhere
func.func private @fused(%a: i32, %b: i32, %c: i32) -> i32 attributes {kin.pattern} {
  %p = arith.muli %a, %b : i32
  %s = arith.addi %p, %c : i32
  return %s : i32
}
func.func private @larger(%a: i32, %b: i32) -> i32 attributes {kin.pattern} {
  %p = arith.muli %a, %b : i32
  %s = arith.addi %p, %b : i32
  %d = arith.subi %s, %a : i32
  return %d : i32
}
kin.overload @fused on dpu (%a: i32, %b: i32, %c: i32) -> i32 {
  %r = arith.constant 100 : i32
  kin.return %r : i32
}
kin.overload @larger on dpu (%a: i32, %b: i32) -> i32 {
  %p = arith.muli %a, %b : i32
  %s = arith.addi %p, %b : i32
  %d = arith.subi %s, %a : i32
  %c1000 = arith.constant 1000 : i32
  %r = arith.addi %d, %c1000 : i32
  kin.return %r : i32
}
func.func private @literal(%a: i32, %b: i32) -> i32 attributes {kin.literal} {
  %p = arith.muli %a, %b : i32
  %s = arith.addi %p, %a : i32
  return %s : i32
}
func.func @main(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %p0 = arith.muli %b, %a : i32
  %s0 = arith.addi %b, %p0 : i32
  %larger = arith.subi %s0, %a : i32
  %p1 = arith.muli %a, %b : i32
  %commuted = arith.addi %a, %p1 : i32
  %shared = arith.muli %a, %b : i32
  %kept = arith.addi %shared, %a : i32
  %literal = call @literal(%a, %b) : (i32, i32) -> i32
  return %larger, %commuted, %kept, %shared, %literal : i32, i32, i32, i32, i32
}

//--- linalg.mlir
// RUN: kin-run linalg.mlir --hardware=dpu | FileCheck %s --match-full-lines --check-prefix=LINALG
// RUN: kin-run linalg.mlir --offload=dpu | FileCheck %s --match-full-lines --check-prefix=LINALG
// The overload serves the generic spelling and each item of a batch, but not another product.
// LINALG:      {{\[\[}}7, 7]]
// LINALG-NEXT: {{\[\[\[}}7, 7]], {{\[\[}}7, 7]]]
// LINALG-NEXT: {{\[\[}}4, 4]]
!m = memref<?x?xi32, strided<[?, 1], offset: ?>>
kin.overload "linalg.matmul" on dpu (%a: !m, %b: !m, %c: !m) {
  %c7 = arith.constant 7 : i32
  linalg.fill ins(%c7 : i32) outs(%c : !m)
  kin.return
}
#product = {
  indexing_maps = [affine_map<(k, j, i) -> (k, j)>, affine_map<(k, j, i) -> (i, k)>, affine_map<(k, j, i) -> (i, j)>],
  iterator_types = ["reduction", "parallel", "parallel"]
}
!row = tensor<1x2xi32>
!square = tensor<2x2xi32>
func.func @main() -> (!row, tensor<2x1x2xi32>, !row) {
  %row = arith.constant dense<0> : !row
  %square = arith.constant dense<2> : !square
  %0 = linalg.generic #product ins(%square, %row : !square, !row) outs(%row : !row) {
  ^bb0(%b: i32, %a: i32, %c: i32):
    %p = arith.muli %b, %a : i32
    %s = arith.addi %p, %c : i32
    linalg.yield %s : i32
  } -> !row
  %rows = arith.constant dense<1> : tensor<2x1x2xi32>
  %squares = arith.constant dense<1> : tensor<2x2x2xi32>
  %1 = linalg.batch_matmul ins(%rows, %squares : tensor<2x1x2xi32>, tensor<2x2x2xi32>)
      outs(%rows : tensor<2x1x2xi32>) -> tensor<2x1x2xi32>
  %2 = linalg.generic #product ins(%square, %row : !square, !row) outs(%row : !row) {
  ^bb0(%b: i32, %a: i32, %c: i32):
    %p = arith.addi %b, %a : i32
    %s = arith.addi %p, %c : i32
    linalg.yield %s : i32
  } -> !row
  return %0, %1, %2 : !row, tensor<2x1x2xi32>, !row
}

//--- errors.mlir
// RUN: kin-opt errors.mlir --split-input-file --verify-diagnostics
func.func private @effects(%a: memref<f32>) -> f32 attributes {kin.pattern} {
  // expected-error @below {{the pattern @effects may hold only pure ops, but 'memref.load' may have effects}}
  %x = memref.load %a[] : memref<f32>
  return %x : f32
}

// -----

// expected-error @below {{the pattern @unused does not use argument 2}}
func.func private @unused(%x: f32, %y: f32) -> f32 attributes {kin.pattern} {
  %r = math.sin %x : f32
  return %r : f32
}
