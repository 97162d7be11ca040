// Arithmetic that upstream's folds, patterns or lowerings would change.

// DEFINE: %{casts} = kin-run %s --entry=casts --input='[65736, 40000]' --input='[65736, 40000]' \
// DEFINE:   --input='[1152921573326323713, 3]' --input='[4294967301, 7]' --input='[-100, -90]' \
// DEFINE:   --input='[-1, 5]'
// RUN: %{casts} | FileCheck %s --check-prefix=CASTS --match-full-lines
// RUN: %{casts} --offload=spirv | FileCheck %s --check-prefix=CASTS --match-full-lines

// CASTS: [200, -25536]
func.func private @signed_pair(%i: index) -> index {
  %half = arith.index_cast %i : index to i16
  %r = arith.index_cast %half : i16 to index
  return %r : index
}

// CASTS-NEXT: [200, 40000]
func.func private @unsigned_pair(%i: index) -> index {
  %half = index.castu %i : index to i16
  %r = index.castu %half : i16 to index
  return %r : index
}

// 2^60 + 2^36 + 1 is a tie in f32 only once it has been rounded to f64.
// CASTS-NEXT: [1152921504606846976, 3]
func.func private @rounds_twice(%n: i64) -> i64 {
  %wide = arith.sitofp %n : i64 to f64
  %narrow = arith.truncf %wide : f64 to f32
  %r = arith.fptosi %narrow : f32 to i64
  return %r : i64
}

// Only the second truncation promises to lose nothing.
// CASTS-NEXT: [5, 7]
func.func private @truncates_twice(%n: i64) -> i64 {
  %word = arith.trunci %n : i64 to i32
  %byte = arith.trunci %word overflow<nuw> : i32 to i8
  %r = arith.extui %byte : i8 to i64
  return %r : i64
}

// Neither sum overflows, though that of the constants does.
// CASTS-NEXT: [100, 110]
func.func private @adds_twice(%n: i64) -> i64 {
  %c100 = arith.constant 100 : i8
  %byte = arith.trunci %n : i64 to i8
  %once = arith.addi %byte, %c100 overflow<nsw> : i8
  %twice = arith.addi %once, %c100 overflow<nsw> : i8
  %r = arith.extsi %twice : i8 to i64
  return %r : i64
}

// CASTS-NEXT: [1, 0]
func.func private @carry(%i: index) -> index {
  %sum, %carry = arith.addui_extended %i, %i : index, i1
  %r = arith.index_castui %carry : i1 to index
  return %r : index
}

!indices = memref<2xindex>
!longs = memref<2xi64>
func.func @casts(%a: !indices, %b: !indices, %c: !longs, %d: !longs, %e: !longs, %f: !indices)
    -> (!indices, !indices, !longs, !longs, !longs, !indices) {
  kin.map @signed_pair ins(%a : !indices) outs(%a : !indices)
  kin.map @unsigned_pair ins(%b : !indices) outs(%b : !indices)
  kin.map @rounds_twice ins(%c : !longs) outs(%c : !longs)
  kin.map @truncates_twice ins(%d : !longs) outs(%d : !longs)
  kin.map @adds_twice ins(%e : !longs) outs(%e : !longs)
  kin.map @carry ins(%f : !indices) outs(%f : !indices)
  return %a, %b, %c, %d, %e, %f : !indices, !indices, !longs, !longs, !longs, !indices
}

// Between 2048 and 4096, f16 holds the even numbers.
// DEFINE: %{modes} = kin-run %s --input='[2049, -2049, 2050.5, -2051.5, 2052, 1e9, 1e-9, -inf, nan]'
// RUN: %{modes} --entry=modes | FileCheck %s --check-prefix=MODES --match-full-lines
// RUN: %{modes} --entry=modes_on_device | FileCheck %s --check-prefix=MODES --match-full-lines
// MODES:      [2048, -2050, 2050, -2052, 2052, 65500, 0, -inf, nan]
// MODES-NEXT: [2050, -2048, 2052, -2050, 2052, inf, 6e-08, -inf, nan]
// MODES-NEXT: [2048, -2048, 2050, -2050, 2052, 65500, 0, -inf, nan]
// MODES-NEXT: [2050, -2050, 2050, -2052, 2052, inf, 0, -inf, nan]
// MODES-NEXT: [2048, -2048, 2050, -2052, 2052, inf, 0, -inf, nan]
!wide = vector<9xf32>
!half = vector<9xf16>
func.func @modes(%x: !wide) -> (!half, !half, !half, !half, !half) {
  %a = arith.truncf %x downward : !wide to !half
  %b = arith.truncf %x upward : !wide to !half
  %c = arith.truncf %x toward_zero : !wide to !half
  %d = arith.truncf %x to_nearest_away : !wide to !half
  %e = arith.truncf %x to_nearest_even : !wide to !half
  return %a, %b, %c, %d, %e : !half, !half, !half, !half, !half
}

func.func @modes_on_device(%x: !wide) -> (!half, !half, !half, !half, !half) {
  %r:5 = kin.dispatch @modes(%x) on spirv : (!wide) -> (!half, !half, !half, !half, !half)
  return %r#0, %r#1, %r#2, %r#3, %r#4 : !half, !half, !half, !half, !half
}

// 2^24 + 2^16 + 1 is just above a tie in bf16, and f32 rounds it to that tie.
// RUN: kin-run %s --entry=to_bf16 --input='[16842753, -16842753, 16842752, 3, -2147483648]' \
// RUN:   | FileCheck %s --check-prefix=BF16 --match-full-lines
// BF16: [16908288, -16908288, 16777216, 3, -2147483648]
func.func @to_bf16(%n: vector<5xi32>) -> vector<5xi64> {
  %x = arith.sitofp %n : vector<5xi32> to vector<5xbf16>
  %r = arith.fptosi %x : vector<5xbf16> to vector<5xi64>
  return %r : vector<5xi64>
}

// RUN: kin-run %s --entry=small_floats --input='[0.25, 0.75, 1.25, 2.5, 3.5, 5, -0.4, -0, -9]' \
// RUN:   --input='[0, 127, 255]' | FileCheck %s --check-prefix=SMALL --match-full-lines
// SMALL:      [0, 1, 1, 2, 4, 4, -0.5, -0, -6]
// SMALL-NEXT: [0, 0.5, 1, 2, 3, 4, -0.5, -0, -6]
// SMALL-NEXT: [5.877472e-39, 1, nan]
!tiny = vector<9xf4E2M1FN>
func.func @small_floats(%x: !wide, %bytes: vector<3xi8>) -> (!wide, !wide, vector<3xf32>) {
  %nearest = arith.truncf %x : !wide to !tiny
  %lower = arith.truncf %x downward : !wide to !tiny
  %scales = arith.bitcast %bytes : vector<3xi8> to vector<3xf8E8M0FNU>
  %a = arith.extf %nearest : !tiny to !wide
  %b = arith.extf %lower : !tiny to !wide
  %c = arith.extf %scales : vector<3xf8E8M0FNU> to vector<3xf32>
  return %a, %b, %c : !wide, !wide, vector<3xf32>
}

// RUN: kin-run %s --entry=angles | FileCheck %s --check-prefix=ANGLES --match-full-lines
// RUN: kin-run %s --entry=angles_on_device | FileCheck %s --check-prefix=ANGLES --match-full-lines
// ANGLES:      0
// ANGLES-NEXT: -3.1415927
func.func @angles() -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %negative = arith.constant -0.0 : f32
  %a = math.atan2 %zero, %zero : f32
  %b = math.atan2 %negative, %negative : f32
  return %a, %b : f32, f32
}

func.func @angles_on_device() -> (f32, f32) {
  %r:2 = kin.dispatch @angles() on spirv : () -> (f32, f32)
  return %r#0, %r#1 : f32, f32
}

// The C library is 2 ULP off here.
// RUN: kin-run %s --entry=constant_argument --input=0.220616 | FileCheck %s --check-prefix=SAME
// SAME: true
func.func @constant_argument(%x: f64) -> i1 {
  %constant = arith.constant 0.220616 : f64
  %a = math.tanh %constant : f64
  %b = math.tanh %x : f64
  %same = arith.cmpf oeq, %a, %b : f64
  return %same : i1
}

// RUN: kin-run %s --entry=low_bit --input='[0, 0, 7]' | FileCheck %s --check-prefix=BIT --match-full-lines
// BIT: -1
func.func @low_bit(%a: memref<3xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %words = vector.load %a[%c0] : memref<3xi32>, vector<3xi32>
  %bits = arith.trunci %words : vector<3xi32> to vector<3xi1>
  %bit = vector.extract %bits[2] : i1 from vector<3xi1>
  %r = arith.extsi %bit : i1 to i32
  return %r : i32
}

// RUN: kin-run %s --entry=wide_extrema --input='[1, -0, 0, nan]' --input='[2, 0, -0, 3]' \
// RUN:   | FileCheck %s --check-prefix=EXTREMA --match-full-lines
// EXTREMA:      [2, 0, 0, nan]
// EXTREMA-NEXT: [1, -0, -0, nan]
!doubles = vector<4xf64>
func.func @wide_extrema(%x: !doubles, %y: !doubles) -> (!doubles, !doubles) {
  %x80 = arith.extf %x : !doubles to vector<4xf80>
  %y80 = arith.extf %y : !doubles to vector<4xf80>
  %x128 = arith.extf %x : !doubles to vector<4xf128>
  %y128 = arith.extf %y : !doubles to vector<4xf128>
  %largest = arith.maximumf %x80, %y80 : vector<4xf80>
  %least = arith.minimumf %x128, %y128 : vector<4xf128>
  %a = arith.truncf %largest : vector<4xf80> to !doubles
  %b = arith.truncf %least : vector<4xf128> to !doubles
  return %a, %b : !doubles, !doubles
}

// RUN: kin-run %s --entry=odd_constants --input=true | FileCheck %s --check-prefix=ODD --match-full-lines
// ODD:      [1, 0]
// ODD-NEXT: 1
func.func @odd_constants(%skips: i1) -> (vector<2xi32>, i32) {
  %ones = arith.constant dense<1> : vector<1xindex>
  %halves = vector.bitcast %ones : vector<1xindex> to vector<2xi32>
  %one = arith.constant 1 : i32
  %poison = ub.poison : i32
  %sum, %carry = arith.addui_extended %poison, %one : i32, i1
  %r = arith.select %skips, %one, %sum : i32
  return %halves, %r : vector<2xi32>, i32
}
