// The trace shows a transform's plan, and what SPIR-V's legalizer does with it.
// REQUIRES: asserts
// RUN: kin-opt %s --kin-to-spirv --debug-only=kin-fft,kin-spirv-legalize -o /dev/null 2>&1 \
// RUN:   | FileCheck %s

!fft = !kin.descriptor<"fft", {size = 32, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", elements_per_thread = 8}>
!group = memref<32xcomplex<f32>, #gpu.address_space<workgroup>>

kin.function @fft.execute

// CHECK:      generating on generic: {{.*}}size = 32
// CHECK-NEXT: a team of 4 makes a pass of radix 8 over 32 points
// CHECK-NEXT: a team of 4 makes a pass of radix 4 over 32 points
// CHECK:      instructions after function(dce,unreachableblockelim),globaldce
kin.kernel @transform(%item: !kin.nd_item<1>) {
  %d = kin.descriptor : !fft
  %points = kin.group_memory() : !group
  kin.dispatch @fft.execute(%d, %item, %points) : (!fft, !kin.nd_item<1>, !group) -> ()
  kin.return
}

func.func @main() {
  %four = arith.constant 4 : index
  kin.launch @transform range(%four) local(%four) on spirv
  return
}
