// RUN: kin-opt %s --kin-resolve --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown library 'ftt'; expected fft; did you mean 'fft'?}}
func.func private @library(!kin.descriptor<"ftt", {}>)

// -----

// expected-error @+1 {{unknown fft field 'sise'; expected one of size, precision, fft_type, direction, execution, sm, ffts_per_block, elements_per_thread, real_fft_options; did you mean 'size'?}}
func.func private @field(!kin.descriptor<"fft", {sise = 8}>)

// -----

!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "thread"}>
func.func @query(%d: !d) {
  // expected-error-re @+1 {{unknown fft query 'strides'; expected one of size, {{.*}}; did you mean 'stride'?}}
  kin.query %d["strides"] : !d -> index
  return
}

// -----

!d = !kin.descriptor<"fft", {size = 256, precision = f32, fft_type = "r2c", execution = "block"}>
func.func @results(%d: !d) {
  // expected-error @+1 {{'block_dim' is 3 integers, but the query gives 1}}
  kin.query %d["block_dim"] : !d -> index
  // expected-error @+1 {{'size' is 1 integer, but the query gives 2}}
  kin.query %d["size"] : !d -> index, index
  // expected-error @+1 {{'size' is 256, which 'i8' cannot hold}}
  kin.query %d["size"] : !d -> i8
  // expected-error @+1 {{'value_type' is complex<f32>, but kin.query gives only integers}}
  kin.query %d["value_type"] : !d -> index
  return
}

// -----

!T = !kin.var<T>
!d = !kin.descriptor<"fft", {size = 8, precision = !T, fft_type = "r2c", execution = "thread"}>
kin.function @size
kin.overload @size on generic (%x: !T) -> index {
  %d = kin.descriptor : !d
  // expected-error @+1 {{'precision' must be f32 or f64, not i32}}
  %n = kin.query %d["stride"] : !d -> index
  kin.return %n : index
}
func.func @substituted(%x: i32) -> index {
  // expected-note @+1 {{@size}}
  %n = kin.dispatch @size(%x) : (i32) -> index
  return %n : index
}

// -----

!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "thread"}>
func.func @other_op(%d: !d) -> i64 {
  // expected-error @+1 {{'builtin.unrealized_conversion_cast' cannot hold a descriptor, which exists only when compiling}}
  %bits = builtin.unrealized_conversion_cast %d : !d to i64
  return %bits : i64
}

// -----

!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "thread"}>
// expected-error @+1 {{'func.func' cannot hold a descriptor}}
func.func private @inside_a_type(tuple<i32, !d>)
