// Reductions and group operations use the wavefront's own shuffles.
// RUN: %python %S/Inputs/inspect_code.py %s %t gfx90a,gfx1100
// RUN: FileCheck %s < %t.gfx90a.s
// RUN: FileCheck %s < %t.gfx1100.s
// RUN: kin-opt %s --kin-to-rocdl=offload=gfx942 | kin-opt | FileCheck %s --check-prefix=STAGE

// CHECK: ds_bpermute_b32
// CHECK: s_barrier
// STAGE: gpu.binary {{.*}}#rocdl.target<O = 3, chip = "gfx942", features = "+wavefrontsize64", abi = "500">, {{.*}}bin = "\7FELF
func.func @sum(%x: memref<?xf64>) -> f64 {
  %zero = arith.constant 0.0 : f64
  %sum = kin.reduce "arith.addf" ins(%x : memref<?xf64>) init(%zero : f64)
  return %sum : f64
}
