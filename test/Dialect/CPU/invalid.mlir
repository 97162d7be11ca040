// RUN: kin-opt %s --split-input-file --verify-diagnostics

func.func @sizes(%n: index) {
  // expected-error @below {{needs a count and a local size for each dimension}}
  kin_cpu.groups counts(%n, %n) local(%n) grain(%n) {
  ^bb0(%begin: index, %end: index, %failed_item: !llvm.ptr):
  }
  return
}

// -----

func.func @no_dimension(%n: index) {
  // expected-error @below {{needs at least one dimension}}
  kin_cpu.simd from %n to() {
  } on_failure {
  }
  return
}

// -----

func.func @position(%n: index) {
  // expected-error @below {{expects region 1 to have the type '(index, index) -> ()', not '(index) -> ()'}}
  kin_cpu.simd from %n to(%n, %n) {
  ^bb0(%i: index, %j: index):
  } on_failure {
  ^bb0(%i: index):
  }
  return
}

// -----

func.func @gaps(%x: memref<?xi1, strided<[2]>>, %seed: i1) {
  // expected-error @below {{needs an array with no layout}}
  %last = kin_cpu.reduce %x, %seed if %seed : memref<?xi1, strided<[2]>> {
  ^bb0(%a: i1, %b: i1):
    kin_cpu.yield %b : i1
  } on_failure {
  ^bb0(%i: index):
  }
  return
}
