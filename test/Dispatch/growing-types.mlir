// The types double in size at each step, along two branches; then they only nest.
// RUN: not kin-opt %s --kin-offload=inherited --kin-resolve=explain 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: sed 's/!T, !T>/!T>/g; s/!T, !T>/!T, i1>/g' %s > %t
// RUN: not kin-opt %t --kin-resolve 2>&1 | FileCheck %s --implicit-check-not=error:

!T = !kin.var<T>
kin.function @grow
kin.overload @grow on generic (%x: !T) {
  %pair = ub.poison : tuple<!T, !T>
  %triple = ub.poison : tuple<!T, !T, !T>
  // CHECK: :[[@LINE+1]]:3: error: instantiation of @grow on {{.*}} keeps growing its types past depth 1000
  kin.dispatch @grow(%pair) : (tuple<!T, !T>) -> ()
  kin.dispatch @grow(%triple) : (tuple<!T, !T, !T>) -> ()
  kin.return
}

// CHECK: note: ({{[0-9]+}} more calls are not shown)
// CHECK: note: in @grow on {{.*}}, called from @main
func.func @main(%x: f32) {
  kin.dispatch @grow(%x) : (f32) -> ()
  return
}
