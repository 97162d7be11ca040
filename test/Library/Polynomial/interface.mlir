// getDescriptor and queryDescriptor, which also give types and strings.
// RUN: kin-polynomial-opt %s --ask-descriptors | FileCheck %s

module attributes {test.requests = [
  // CHECK: [!kin.descriptor<"polynomial", {coefficients = array<f64: 2.000000e+00>}>, 0]
  {library = "polynomial", fields = {coefficients = array<f64: 2.0, 0.0>}, keys = ["degree"]},
  // CHECK-NEXT: unknown library 'polynomal'; expected one of fft, polynomial; did you mean 'polynomial'?
  {library = "polynomal", fields = {}, keys = []},
  // CHECK-NEXT: 'coefficients' must be array<f64: ...>
  {library = "polynomial", fields = {}, keys = []},

  // CHECK-NEXT: size = 8 : i64}>, complex<f32>, f32, complex<f32>, f32, "r2c", "forward", "thread", {complex_layout = "natural", real_mode = "normal"}]
  {library = "fft", fields = {size = 8 : i32, precision = f32, fft_type = "R2C", execution = "Thread"},
   keys = ["value_type", "input_type", "output_type", "precision", "fft_type", "direction", "execution", "real_fft_options"]},
  // CHECK-NEXT: size = 8 : i64}>, complex<f64>, f64, "inverse"]
  {library = "fft", fields = {size = 8, precision = f64, fft_type = "c2r", execution = "block"},
   keys = ["input_type", "output_type", "direction"]},
  // CHECK-NEXT: size = 8 : i64}>, complex<f64>, complex<f64>]
  {library = "fft", fields = {size = 8, precision = f64, fft_type = "c2r", execution = "block", real_fft_options = {real_mode = "folded"}},
   keys = ["input_type", "output_type"]},
  // CHECK-NEXT: this descriptor has no 'real_fft_options'
  {library = "fft", fields = {size = 8, precision = f64, fft_type = "c2c", direction = "forward", execution = "block"},
   keys = ["real_fft_options"]}
]} {
}
