// One file of device code holds one node's.
// RUN: kin-compile %s --emit=spv | spirv-val -
// RUN: not kin-compile %s --emit=ptx 2> %t
// RUN: not kin-compile %s --emit=hsaco 2>> %t
// RUN: not kin-compile %s --emit=spv --hardware=cpu,native 2>> %t
// RUN: not kin-compile %s -o %t.exe 2>> %t
// RUN: FileCheck %s < %t

// CHECK: error: there is no device code to emit as ptx; place some on one of cuda, sm_75, {{.*}}, with --offload, 'on' or kin.specialize
// CHECK: error: one hsaco file holds the code of one node, but there is code for {{gfx90a and gfx1100|gfx1100 and gfx90a}}; place it all on one, or use --emit=shared
// CHECK: error: --emit=spv takes one node as --hardware, not 2
// CHECK: error: cannot emit 'exe'; the formats are llvm, obj, shared, header, ptx, cubin, hsaco, spv

kin.kernel @clear(%item: !kin.item<1>, %a: memref<?xi32>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %zero = arith.constant 0 : i32
  memref.store %zero, %a[%i] : memref<?xi32>
  kin.return
}
kin.specialize @clear on spirv : (memref<?xi32>)
kin.specialize @clear on gfx90a : (memref<?xi32>)
kin.specialize @clear on gfx1100 : (memref<?xi32>)
