// The loops are analyzed in a copy of the module, which must be as valid as the module.
// RUN: kin-opt %s --kin-find-parallel-loops | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @nothing() kernel { gpu.return }
  }

  // CHECK-LABEL: @main
  // CHECK: } {kin.independent}
  func.func @main(%x: memref<?xindex>, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@nothing blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    scf.for %i = %c0 to %n step %c1 {
      memref.store %i, %x[%i] : memref<?xindex>
    }
    return
  }
}
