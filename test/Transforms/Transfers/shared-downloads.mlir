// A step's array is copied back whole, so iterations that share it take turns.

// RUN: kin-run %s --threads=4 | FileCheck %s --check-prefix=SUM
// RUN: kin-opt %s --kin-to-gpu | FileCheck %s
// RUN: kin-opt %s --kin-to-gpu | kin-run --threads=4 --explain | FileCheck %s --check-prefix=SUM
// RUN: kin-run %s --explain 2>&1 | FileCheck %s --check-prefix=WHY

// SUM: {{^}}3000{{$}}
// WHY: remark: this runs on one thread, since its iterations may share an array that is copied back

!array = memref<1000xi32>

func.func private @increment(%a: !array, %i: index) attributes {kin.hardware = #kin.hardware<spirv>} {
  %one = arith.constant 1 : i32
  %old = memref.load %a[%i] : !array
  %new = arith.addi %old, %one : i32
  memref.store %new, %a[%i] : !array
  return
}

func.func private @through(%a: !array, %i: index) {
  func.call @increment(%a, %i) : (!array, index) -> ()
  return
}

kin.kernel @each(%item: !kin.item<1>, %a: !array) {
  %i = kin.id global %item[0] : !kin.item<1>
  func.call @through(%a, %i) : (!array, index) -> ()
  kin.return
}

// CHECK-LABEL: func.func @main(
// CHECK-COUNT-3: kin.serial
func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %n = arith.constant 1000 : index
  %a = memref.alloca() : !array
  linalg.fill ins(%zero : i32) outs(%a : !array)
  scf.forall (%i) in (%n) {
    func.call @increment(%a, %i) : (!array, index) -> ()
  }
  %f = func.constant @through : (!array, index) -> ()
  scf.forall (%i) in (%n) {
    func.call_indirect %f(%a, %i) : (!array, index) -> ()
  }
  kin.launch @each range(%n) args(%a : !array)
  %sum = kin.reduce "arith.addi" ins(%a : !array) init(%zero : i32)
  return %sum : i32
}

// CHECK-LABEL: func.func @own_arrays(
// CHECK-NOT:     kin.serial
// CHECK:         return
func.func @own_arrays(%shared: !array, %results: memref<8xi32>) {
  scf.forall (%i) in (8) {
    %own = memref.alloca() : !array
    kin.map "arith.addi" ins(%shared, %shared : !array, !array) outs(%own : !array) on spirv
    %x = memref.load %own[%i] : !array
    memref.store %x, %results[%i] : memref<8xi32>
  }
  return
}
