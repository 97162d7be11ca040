// Resolve answers each query, and leaves no trace of a descriptor.
// RUN: kin-opt %s --kin-resolve > %t.once
// RUN: FileCheck %s --implicit-check-not=kin.descriptor --implicit-check-not=kin.query < %t.once
// RUN: kin-opt %t.once --kin-resolve | diff %t.once -
// RUN: kin-run %s | FileCheck %s --check-prefix=VALUE --match-full-lines

// Kept overloads keep the descriptors, until the run that drops them.
// RUN: kin-opt %s --kin-resolve=keep-overloads=true > %t.kept
// RUN: kin-opt %t.kept --kin-resolve=keep-overloads=true | diff %t.kept -
// RUN: kin-opt %t.kept --kin-resolve | not grep -E 'kin.descriptor|kin.query'
// RUN: kin-run %t.kept | FileCheck %s --check-prefix=VALUE --match-full-lines

!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "thread"}>
!e = !kin.descriptor<"fft", {size = 6, precision = f64, fft_type = "r2c", execution = "thread"}>
!T = !kin.var<T>
!ofT = !kin.descriptor<"fft", {size = 6, precision = !T, fft_type = "r2c", execution = "thread"}>

// CHECK-LABEL: func.func private @external(i32 {test.kept}, f32)
func.func private @external(!d {test.dropped}, i32 {test.kept}, !d, f32) -> !d

// CHECK-LABEL: func.func @signature(%{{.*}}: i32) -> i32
func.func @signature(%d: !d, %x: i32) -> (!d, i32) {
  return %d, %x : !d, i32
}

// CHECK-LABEL: func.func @calls(
// CHECK:         call @signature(%{{[^,]*}}) {arg_attrs = [{test.kept}]} : (i32) -> i32
// CHECK:         call_indirect %{{.*}}(%{{[^,]*}}) : (i32) -> i32
func.func @calls(%d: !d, %x: i32) -> i32 {
  %e, %y = call @signature(%d, %x) {arg_attrs = [{}, {test.kept}]} : (!d, i32) -> (!d, i32)
  %f = func.constant @signature : (!d, i32) -> (!d, i32)
  %g, %z = func.call_indirect %f(%e, %y) : (!d, i32) -> (!d, i32)
  return %z : i32
}

func.func private @structured(%d: !d, %flag: i1) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = kin.query %d["size"] : !d -> index
  %a, %sum = scf.for %i = %c0 to %n step %c1 iter_args(%e = %d, %s = %c0) -> (!d, index) {
    %t = arith.addi %s, %i : index
    scf.yield %e, %t : !d, index
  }
  %b = scf.if %flag -> !d {
    scf.yield %a : !d
  } else {
    %poison = ub.poison : !d
    %chosen = arith.select %flag, %poison, %d : !d
    scf.yield %chosen : !d
  }
  %twice, %c = scf.while (%e = %b, %s = %sum) : (!d, index) -> (index, !d) {
    %again = arith.cmpi eq, %s, %sum : index
    scf.condition(%again) %s, %e : index, !d
  } do {
  ^bb0(%s: index, %e: !d):
    %t = arith.addi %s, %s : index
    scf.yield %e, %t : !d, index
  }
  return %twice : index
}

func.func private @branches(%d: !d, %flag: i1, %x: i32) -> i32 {
  cf.cond_br %flag, ^pick(%d, %x : !d, i32), ^exit(%x, %d : i32, !d)
^pick(%e: !d, %y: i32):
  %size = kin.query %e["size"] : !d -> i32
  cf.switch %y : i32, [
    default: ^exit(%y, %e : i32, !d),
    5: ^exit(%size, %d : i32, !d)
  ]
^exit(%z: i32, %f: !d):
  return %z : i32
}

// A descriptor may be a type variable, or hold one.
kin.function @length
kin.overload @length on generic (%d: !T, %x: i32) -> i32 {
  %n = kin.query %d["output_length"] : !T -> i32
  %sum = arith.addi %n, %x : i32
  kin.return %sum : i32
}
kin.function @zero
kin.overload @zero on generic (%d: !ofT) -> !T {
  %zero = kin.constant 0.0 : !T
  kin.return %zero : !T
}

kin.kernel @fill(%item: !kin.item<1>, %d: !d, %out: memref<3xi32>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %n = kin.query %d["size"] : !d -> i32
  memref.store %n, %out[%i] : memref<3xi32>
  kin.return
}
// CHECK: kin.specialize @{{.*}} on cpu : (!kin.item<1>, memref<3xi32>)
kin.specialize @fill on cpu : (!d, memref<3xi32>)

// VALUE:      5
// VALUE-NEXT: 56
// VALUE-NEXT: 8
// VALUE-NEXT: 10
// VALUE-NEXT: 0
// VALUE-NEXT: [12, 12, 12]
// CHECK-LABEL: func.func @main(
// CHECK:         kin.launch @{{.*}} range(%{{.*}}) args(%{{[^,]*}} : memref<3xi32>)
// CHECK:         kin.map @{{.*}} ins(%{{[^,]*}} : memref<3xi32>)
func.func @main() -> (i32, index, i32, i32, f64, memref<3xi32>) {
  %d = kin.descriptor : !d
  %e = kin.descriptor : !e
  %true = arith.constant true
  %c5 = arith.constant 5 : i32
  %called = call @calls(%d, %c5) : (!d, i32) -> i32
  %looped = call @structured(%d, %true) : (!d, i1) -> index
  %branched = call @branches(%d, %true, %c5) : (!d, i1, i32) -> i32
  %length = kin.dispatch @length(%d, %c5) : (!d, i32) -> i32
  %zero = kin.dispatch @zero(%e) : (!e) -> f64

  %out = memref.alloc() : memref<3xi32>
  %count = kin.query %e["output_ept"] : !e -> index
  %c1 = arith.constant 1 : index
  %c3 = arith.subi %count, %c1 : index
  kin.launch @fill range(%c3) args(%d, %out : !d, memref<3xi32>)
  kin.map @length ins(%e, %out : !e, memref<3xi32>) outs(%out : memref<3xi32>)
  return %called, %looped, %branched, %length, %zero, %out : i32, index, i32, i32, f64, memref<3xi32>
}

// A descriptor is enough for resolve to take a module in hand.
// CHECK-LABEL: module @only_a_type
// CHECK-NEXT:    func.func private @takes()
module @only_a_type {
  func.func private @takes(!d)
}
