// A dispatch of an op that has no overload becomes that op, as its parser would
// have made it.
// RUN: split-file %s %t
// RUN: kin-opt %t/dispatched.mlir --kin-resolve | kin-opt --mlir-print-op-generic -o %t/a
// RUN: kin-opt %t/plain.mlir --kin-resolve | kin-opt --mlir-print-op-generic -o %t/b
// RUN: diff %t/a %t/b
// RUN: kin-opt %t/dispatched.mlir --kin-resolve --linalg-generalize-named-ops -o %t/c
// RUN: kin-opt %t/plain.mlir --kin-resolve --linalg-generalize-named-ops -o %t/d
// RUN: diff %t/c %t/d

//--- dispatched.mlir
!M = memref<4x4xf32>
!T = tensor<4x4xi8>
func.func @main(%x: f32, %m: !M, %t: !T) -> !T {
  %0 = kin.dispatch "arith.cmpf"(%x, %x) {predicate = 4, test.note} : (f32, f32) -> i1
  kin.dispatch "linalg.fill"(%x, %m) : (f32, !M) -> ()
  kin.dispatch "linalg.matmul"(%m, %m, %m) : (!M, !M, !M) -> ()
  kin.dispatch "linalg.transpose"(%m, %m) {permutation = array<i64: 1, 0>} : (!M, !M) -> ()
  kin.dispatch "linalg.elementwise"(%m, %m) {kind = #linalg.elementwise_kind<exp>} : (!M, !M) -> ()
  %1 = kin.dispatch "linalg.add"(%t, %t, %t) : (!T, !T, !T) -> !T
  return %1 : !T
}

//--- plain.mlir
!M = memref<4x4xf32>
!T = tensor<4x4xi8>
func.func @main(%x: f32, %m: !M, %t: !T) -> !T attributes {kin.hardware = #kin.hardware<cpu>} {
  %0 = arith.cmpf olt, %x, %x {test.note} : f32
  linalg.fill ins(%x : f32) outs(%m : !M)
  linalg.matmul ins(%m, %m : !M, !M) outs(%m : !M)
  linalg.transpose ins(%m : !M) outs(%m : !M) permutation = [1, 0]
  linalg.elementwise kind = #linalg.elementwise_kind<exp> ins(%m : !M) outs(%m : !M)
  %1 = linalg.add ins(%t, %t : !T, !T) outs(%t : !T) -> !T
  return %1 : !T
}
