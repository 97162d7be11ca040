// LeakSanitizer sees the arrays of generated code, from any thread. Without
// this, no other test would show that Kin frees those that it makes.
// REQUIRES: sanitizers

// RUN: kin-run %s --threads=2 --input=100 --input=true
// RUN: not --crash kin-run %s --threads=2 --input=100 --input=false 2>&1 | FileCheck %s
// RUN: not --crash kin-run %s --input=1 --input=false 2>&1 | FileCheck %s

// CHECK: LeakSanitizer: detected memory leaks
// CHECK: in kin_alloc

func.func @main(%n: index, %frees: i1) {
  scf.forall (%i) in (%n) {
    %array = memref.alloc(%n) : memref<?xindex>
    memref.store %i, %array[%i] : memref<?xindex>
    scf.if %frees {
      memref.dealloc %array : memref<?xindex>
    }
  }
  return
}
