// A dispatch takes its meaning from the function around it, so it is inlined
// only between functions that are marked alike.
// RUN: kin-opt %s --inline | FileCheck %s

kin.function @f
func.func private @alike() {
  kin.dispatch @f() : () -> ()
  return
}
func.func private @pinned() attributes {kin.hardware = #kin.hardware<dpu>} {
  kin.dispatch @f() : () -> ()
  return
}

// CHECK-LABEL: func.func @main(
// CHECK-NEXT:    kin.dispatch @f()
// CHECK-NEXT:    call @pinned()
// CHECK-NEXT:    kin.check assertion %{{.*}}, "may fail"
// CHECK-NEXT:    return
func.func @main(%c: i1) {
  call @alike() : () -> ()
  call @pinned() : () -> ()
  %true = arith.constant true
  kin.check assertion %true, "cannot fail"
  kin.check assertion %c, "may fail"
  return
}
