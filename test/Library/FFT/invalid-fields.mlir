// RUN: kin-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{an fft needs the field 'size', which is an integer from 2 to 4096 for block execution}}
!d = !kin.descriptor<"fft", {precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{'size' must be an integer from 2 to 4096 for block execution, not 1}}
!d = !kin.descriptor<"fft", {size = 1, precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{'size' must be an integer from 2 to 4096 for block execution, not 4097}}
!d = !kin.descriptor<"fft", {size = 4097, precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{'size' must be an integer from 2 to 64 for thread execution, not 65}}
!d = !kin.descriptor<"fft", {size = 65, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread"}>

// -----

// expected-error @+1 {{'size' must be an integer from 2 to 4096 for block execution, not 8.0}}
!d = !kin.descriptor<"fft", {size = 8.0, precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{'size' must be an integer from 2 to 4096 for block execution, not 18446744073709551624}}
!d = !kin.descriptor<"fft", {size = 18446744073709551624 : i128, precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{'precision' must be f32 or f64, not f16}}
!d = !kin.descriptor<"fft", {size = 8, precision = f16, fft_type = "c2c", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{unknown fft_type 'r2r'; expected one of c2c, r2c, c2r}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2r", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{unknown execution 'blok'; expected one of thread, block; did you mean 'block'?}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "blok"}>

// -----

// expected-error @+1 {{'execution' must be one of "thread", "block", not 1}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = 1}>

// -----

// expected-error @+1 {{an fft needs the field 'direction', which is one of "forward", "inverse"}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", execution = "block"}>

// -----

// expected-error @+1 {{'direction' must be "inverse" for c2r, not "forward"}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2r", direction = "forward", execution = "block"}>

// -----

// expected-error @+1 {{'sm' must be a compute capability of 70 or more, such as 90, not 52}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", sm = 52}>

// -----

// expected-error @+1 {{'ffts_per_block' must be 1 for thread execution, not 2}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread", ffts_per_block = 2}>

// -----

// expected-error @+1 {{'elements_per_thread' must be 8 for thread execution, not 4}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread", elements_per_thread = 4}>

// -----

// expected-error @+1 {{'elements_per_thread' must be one of 1, 2, 4, 8 for size 8 and ffts_per_block 1, not 3}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", elements_per_thread = 3}>

// -----

// expected-error @+1 {{'elements_per_thread' must be one of 16, 32, 64 for size 4096 and ffts_per_block 4, not 8}}
!d = !kin.descriptor<"fft", {size = 4096, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", elements_per_thread = 8, ffts_per_block = 4}>

// -----

// expected-error @+1 {{'ffts_per_block' must be an integer from 1 to 16 for size 4096, not 0}}
!d = !kin.descriptor<"fft", {size = 4096, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", ffts_per_block = 0}>

// -----

// expected-error @+1 {{'real_fft_options' is for r2c and c2r, not c2c}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", real_fft_options = {}}>

// -----

// expected-error @+1 {{'real_fft_options' must be a dictionary of complex_layout and real_mode, not "packed"}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "block", real_fft_options = "packed"}>

// -----

// expected-error @+1 {{unknown real fft option 'layout'; expected one of complex_layout, real_mode}}
!d = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "block", real_fft_options = {layout = "packed"}}>

// -----

// expected-error @+1 {{'complex_layout' must be "natural" or "full" for an odd size, not "packed"}}
!d = !kin.descriptor<"fft", {size = 9, precision = f32, fft_type = "r2c", execution = "block", real_fft_options = {complex_layout = "packed"}}>

// -----

// expected-error @+1 {{'real_mode' must be "normal" for an odd size, not "folded"}}
!d = !kin.descriptor<"fft", {size = 9, precision = f32, fft_type = "r2c", execution = "block", real_fft_options = {real_mode = "folded"}}>
