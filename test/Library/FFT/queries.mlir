// RUN: kin-run %s | FileCheck %s --match-full-lines

!block = !kin.descriptor<"fft", {size = 128, precision = f64, fft_type = "r2c", execution = "block", ffts_per_block = 2}>
!prime = !kin.descriptor<"fft", {size = 127, precision = f32, fft_type = "c2r", execution = "block", sm = 80}>
!thread = !kin.descriptor<"fft", {size = 6, precision = f32, fft_type = "c2r", execution = "thread", real_fft_options = {real_mode = "folded"}}>

// CHECK:      [16, 2, 1, 16, 8, 8, 4096, 65, 5, 1, 90, 0]
// CHECK-NEXT: [16, 1, 1, 16, 16, 16, 2048, 127, 16, 1, 80, 80]
// CHECK-NEXT: [1, 1, 1, 1, 6, 4, 0, 3, 3, 1, 90, 0]
kin.function @describe
!T = !kin.var<T>
kin.overload @describe on generic (%d: !T) -> vector<12xi32> {
  %x, %y, %z = kin.query %d["block_dim"] : !T -> i32, i32, i32
  %stride = kin.query %d["stride"] : !T -> i32
  %count = kin.query %d["elements_per_thread"] : !T -> i32
  %storage = kin.query %d["storage_size"] : !T -> i32
  %bytes = kin.query %d["shared_memory_size"] : !T -> i32
  %length = kin.query %d["output_length"] : !T -> i32
  %outputs = kin.query %d["output_ept"] : !T -> i32
  %batching = kin.query %d["implicit_type_batching"] : !T -> i32
  %sm = kin.query %d["sm"] on sm_90 : !T -> i32
  %no_sm = kin.query %d["sm"] on gfx90a : !T -> i32
  %all = vector.from_elements %x, %y, %z, %stride, %count, %storage, %bytes, %length, %outputs, %batching, %sm, %no_sm : vector<12xi32>
  kin.return %all : vector<12xi32>
}

func.func @main() -> (vector<12xi32>, vector<12xi32>, vector<12xi32>) {
  %block = kin.descriptor : !block
  %prime = kin.descriptor : !prime
  %thread = kin.descriptor : !thread
  %0 = kin.dispatch @describe(%block) : (!block) -> vector<12xi32>
  %1 = kin.dispatch @describe(%prime) : (!prime) -> vector<12xi32>
  %2 = kin.dispatch @describe(%thread) : (!thread) -> vector<12xi32>
  return %0, %1, %2 : vector<12xi32>, vector<12xi32>, vector<12xi32>
}
