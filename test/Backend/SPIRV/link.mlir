// kin.link takes LLVM bitcode, from OpenCL C or from C, optimized or not.

// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{bitcode} = %cc -c -emit-llvm
// RUN: %{bitcode} --target=spirv64 -O2 -Xclang -disable-llvm-passes shapes.cl -o shapes.bc
// RUN: %{bitcode} --target=spir64 -O0 scale.c -o scale.bc
// RUN: kin-run main.mlir --input='[3, 5, 8]' | FileCheck %s --match-full-lines
// RUN: %{bitcode} --target=spir64 -O2 shapes.cl -o shapes.bc
// RUN: %{bitcode} --target=spirv64 -O2 -g scale.c -o scale.bc
// RUN: kin-run main.mlir --input='[3, 5, 8]' | FileCheck %s --match-full-lines
// CHECK: [55, 99, 165]

// DEFINE: %{fails} = not kin-compile main.mlir --emit=spv -o main.spv 2>&1 | FileCheck %s --check-prefix

// RUN: %{bitcode} --target=spirv64 -Dscale=other scale.c -o scale.bc
// RUN: %{fails} SYMBOL
// SYMBOL: main.mlir:3:{{.*}}undefined symbol 'scale' {{.*}}scale.bc

// RUN: %{bitcode} --target=spirv64 -Dfloat=double scale.c -o scale.bc
// RUN: %{fails} TYPE
// TYPE: main.mlir:3:{{.*}}'scale' is declared as {{.*}}float{{.*}}, but is linked as {{.*}}double

// RUN: %{bitcode} --target=x86_64-linux-gnu scale.c -o scale.bc
// RUN: %{fails} HOST
// HOST: scale.bc{{.*}}x86_64

// RUN: %{bitcode} --target=spirv64 scale.c -o scale.bc
// RUN: %python from_the_future.py scale.bc
// RUN: %{fails} NEW
// NEW: scale.bc{{.*}}Incompatible epoch

// RUN: cp scale.c scale.bc
// RUN: %{fails} FILE
// RUN: rm scale.bc
// RUN: %{fails} FILE
// RUN: mkdir scale.bc
// RUN: %{fails} FILE
// FILE: main.mlir:3:{{.*}}error: {{.*}}scale.bc

//--- main.mlir
!row = memref<3xf32>
func.func private @side(f32, i8) -> f32 attributes {kin.link = ["shapes.bc"]}
func.func private @scale(memref<f32, strided<[], offset: ?>>, f32) attributes {kin.link = ["scale.bc"]}
func.func private @publish(memref<f32, strided<[], offset: ?>>, !row) attributes {kin.link = ["shapes.bc"]}

kin.kernel @k(%item: !kin.item<1>, %a: !row) {
  %i = kin.id global %item[0] : !kin.item<1>
  %which = arith.constant -1 : i8
  %eleven = arith.constant 11.0 : f32
  %x = memref.load %a[%i] : !row
  %side = func.call @side(%x, %which) : (f32, i8) -> f32
  %own = memref.alloca() : !row
  memref.store %side, %own[%i] : !row
  %element = memref.subview %a[%i] [1] [1] : !row to memref<f32, strided<[], offset: ?>>
  func.call @publish(%element, %own) : (memref<f32, strided<[], offset: ?>>, !row) -> ()
  func.call @scale(%element, %eleven) : (memref<f32, strided<[], offset: ?>>, f32) -> ()
  kin.return
}

func.func @main(%a: !row) -> !row {
  %c3 = arith.constant 3 : index
  kin.launch @k range(%c3) args(%a : !row) on spirv
  return %a : !row
}

//--- shapes.cl
typedef struct { float slope; short shift; } line;
constant line lines[] = {{2, -1}, {7, 7}};

float side(float x, char which) {
  line chosen = lines[which + 1];
  float2 legs = (float2)(chosen.slope * x + chosen.shift, 0);
  return round(hypot(legs.x, legs.y) * dot(legs, legs) / (legs.x * legs.x));
}

void publish(global float *out, private const float *own) {
  *out = own[get_global_id(0)];
}

//--- scale.c
void scale(float *x, float factor) { *x *= factor; }

//--- from_the_future.py
"""Raises the epoch in a bitcode file, which LLVM does when it breaks the format."""
import sys
from pathlib import Path

path = Path(sys.argv[1])
data = path.read_bytes()
# The first block ends with a record of the epoch, an end mark of five bits, and padding.
end = 12 + 4 * int.from_bytes(data[8:12], "little")
block = int.from_bytes(data[:end], "little")
# The record is its abbreviation's number, 5, in five bits, and then the epoch, 0.
epoch = block.bit_length() + 2
path.write_bytes((block | 1 << epoch).to_bytes(end, "little") + data[end:])
