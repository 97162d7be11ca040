// A wrong --input is one error at the argument, which names both sides.

// DEFINE: %{fails} = not kin-run %s 2>&1
// DEFINE: %{says} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: %{fails} --entry=pair --input=1 | %{says}=FEW
// RUN: %{fails} --entry=pair --input=1 --input=2 --input=3 | %{says}=MANY
// RUN: %{fails} --entry=pair --input=1 --input=x | %{says}=LOCATED
// FEW:     input-errors.mlir:[[@LINE+3]]:1: error: @pair takes 2 arguments, but got 1 input{{$}}
// MANY:    error: @pair takes 2 arguments, but got 3 inputs
// LOCATED: input-errors.mlir:[[@LINE+1]]:25: error: argument 2 of @pair has type 'f16', but 'x' is not a number
func.func @pair(%a: i8, %b: f16) {
  return
}

// RUN: %{fails} --entry=pair --input=256 --input=0 | %{says}=HIGH
// RUN: %{fails} --entry=pair --input=-129 --input=0 | %{says}=LOW
// RUN: %{fails} --entry=pair --input=1.5 --input=0 | %{says}=FRACTION
// RUN: %{fails} --entry=pair --input=0 --input=65520 | %{says}=HUGE
// RUN: %{fails} --entry=pair --input=0 --input=1e | %{says}=EXPONENT
// RUN: %{fails} --entry=pair --input=0 --input=--1 | %{says}=SIGNS
// RUN: %{fails} --entry=pair --input= --input=0 | %{says}=BLANK
// RUN: %{fails} --entry=pair --input=[1] --input=0 | %{says}=LIST
// RUN: %{fails} --entry=pair --input=0 --input=1,5 | %{says}=COMMA
// HIGH:     error: argument 1 of @pair has type 'i8', but '256' is outside the range from -128 to 255
// LOW:      error: {{.*}} '-129' is outside the range from -128 to 255
// FRACTION: error: {{.*}} '1.5' is not an integer
// HUGE:     error: {{.*}} '65520' is too large for f16
// EXPONENT: error: {{.*}} '1e' is not a number
// SIGNS:    error: {{.*}} '--1' is not a number
// BLANK:    error: {{.*}} the input ends where a number or a list should be
// LIST:     error: {{.*}} the input '[1]' has rank 1, not 0
// COMMA:    error: {{.*}} the input has ',5' where its end should be

// RUN: %{fails} --entry=kinds --input=128 --input=0 --input=0 --input=0 | %{says}=SIGNED
// RUN: %{fails} --entry=kinds --input=0 --input=-1 --input=0 --input=0 | %{says}=UNSIGNED
// RUN: %{fails} --entry=kinds --input=0 --input=0 --input=2 --input=0 | %{says}=BOOL
// RUN: %{fails} --entry=kinds --input=0 --input=0 --input=0 --input=1+2i | %{says}=COMPLEX
// SIGNED:   error: {{.*}} '128' is outside the range from -128 to 127
// UNSIGNED: error: {{.*}} '-1' is outside the range from 0 to 255
// BOOL:     error: {{.*}} '2' is neither true nor false
// COMPLEX:  error: {{.*}} '1+2i' is not a complex number such as 1+2j
func.func @kinds(%a: si8, %b: ui8, %c: i1, %d: complex<f32>) {
  return
}

// RUN: %{fails} --entry=matrix --input='[[1, 2], [3]]' | %{says}=RAGGED
// RUN: %{fails} --entry=matrix --input='[[1, 2], 3]' | %{says}=MIXED
// RUN: %{fails} --entry=matrix --input='[1, [2, 3]]' | %{says}=MIXED
// RUN: %{fails} --entry=matrix --input='[1, 2]' | %{says}=RANK
// RUN: %{fails} --entry=matrix --input='[[1, 2, 3]]' | %{says}=SHAPE
// RUN: %{fails} --entry=matrix --input='[[1, 2]' | %{says}=OPEN
// RUN: %{fails} --entry=matrix --input='[[1,, 2]]' | %{says}=GAP
// RUN: %{fails} --entry=matrix --input=missing.npy | %{says}=MISSING
// RAGGED:  error: {{.*}} the input is ragged: a list of 1 follows one of 2
// MIXED:   error: {{.*}} the input is ragged: it mixes numbers and lists at depth 1
// RANK:    error: argument 1 of @matrix has type 'memref<?x2xf32>', but the input '[1, 2]' has rank 1, not 2
// SHAPE:   error: argument 1 of @matrix has type 'memref<?x2xf32>', but the input {{.*}} has shape (1, 3)
// OPEN:    error: {{.*}} the input ends where ',' or ']' should be
// GAP:     error: {{.*}} the input has ', 2]]' where a number or a list should be
// MISSING: error: {{.*}} 'missing.npy' cannot be read: No such file or directory
func.func @matrix(%a: memref<?x2xf32>) {
  return
}

// RUN: %python -c "print('[' * 512 + '1' + ']' * 512)" | xargs kin-run %s --entry=any --input
// RUN: %python -c "print('[' * 513 + '1' + ']' * 513)" | not xargs kin-run %s --entry=any --input 2>&1 \
// RUN:   | %{says}=DEEP
// DEEP: error: {{.*}} the input's nesting is deeper than the limit of 512
func.func @any(%a: memref<*xf32>) {
  return
}

// RUN: %{fails} --entry=overlapping --input='[1, 2]' | %{says}=OVERLAP
// OVERLAP: error: {{.*}} that layout puts different elements of the input in one place
func.func @overlapping(%a: memref<?xf32, strided<[0]>>) {
  return
}

// RUN: %{fails} --entry=vast --input='[1, 2]' | %{says}=VAST
// VAST: error: {{.*}} its layout spans more memory than can be addressed
func.func @vast(%a: memref<?xf32, strided<[4611686018427387904]>>) {
  return
}
