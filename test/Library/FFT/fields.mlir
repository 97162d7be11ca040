// Each function returns its argument, so it verifies only if the two spellings
// are one type.
// RUN: kin-opt %s --verify-roundtrip | kin-opt | FileCheck %s

// CHECK-LABEL: func.func @case_and_width(
// CHECK-SAME:    !kin.descriptor<"fft", {direction = "inverse", execution = "thread", fft_type = "c2c", precision = f64, size = 4 : i64}>
func.func @case_and_width(%d: !kin.descriptor<"FFT", {size = 4 : index, precision = "Float64", fft_type = "C2C", direction = "Inverse", execution = "Thread"}>)
    -> !kin.descriptor<"fft", {size = 4, precision = f64, fft_type = "c2c", direction = "inverse", execution = "thread", elements_per_thread = 4}> {
  return %d : !kin.descriptor<"fft", {size = 4 : ui8, precision = f64, fft_type = "c2c", direction = "inverse", execution = "thread"}>
}

// CHECK-LABEL: func.func @implied(
// CHECK-SAME:    {direction = "forward", elements_per_thread = 8 : i64, execution = "block", fft_type = "r2c", ffts_per_block = 1 : i64, precision = f32, real_fft_options = {complex_layout = "natural", real_mode = "normal"}, size = 128 : i64}
!short = !kin.descriptor<"fft", {size = 128, precision = f32, fft_type = "r2c", execution = "block"}>
!long = !kin.descriptor<"fft", {size = 128, precision = f32, fft_type = "r2c", execution = "block", direction = "forward", ffts_per_block = 1,
                                elements_per_thread = "suggested", real_fft_options = {complex_layout = "Natural"}}>
func.func @implied(%d: !short) -> !long {
  return %d : !short
}

// CHECK-LABEL: func.func @sm(
// CHECK-SAME:    sm = 90 : i64
func.func @sm(%d: !kin.descriptor<"fft", {size = 4, precision = f32, fft_type = "r2c", execution = "thread", sm = 900}>)
    -> !kin.descriptor<"fft", {size = 4, precision = f32, fft_type = "r2c", execution = "thread", sm = "SM_90"}> {
  return %d : !kin.descriptor<"fft", {size = 4, precision = f32, fft_type = "r2c", execution = "thread", sm = #kin.hardware<sm_90>}>
}

// CHECK-LABEL: func.func private @suggested_batch(
// CHECK-SAME:    elements_per_thread = 16 : i64, {{.*}} ffts_per_block = 8 : i64
func.func private @suggested_batch(!kin.descriptor<"fft", {size = 256, precision = f32, fft_type = "r2c", execution = "block", ffts_per_block = "suggested"}>)

// Each item holds more, so that the group has at most 1024.
// CHECK-LABEL: func.func private @large_batch(
// CHECK-SAME:    elements_per_thread = 32 : i64, {{.*}} ffts_per_block = 100 : i64
func.func private @large_batch(!kin.descriptor<"fft", {size = 256, precision = f32, fft_type = "r2c", execution = "block", ffts_per_block = 100}>)
