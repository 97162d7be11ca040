// Every kind of file, in kin-run and in kin-compile, with the C ABI.
// RUN: rm -rf %t && mkdir -p %t/sub && cp %s %t/sub/abi.mlir && cd %t
// DEFINE: %{run} = kin-run sub/abi.mlir --input=511 | FileCheck %s --match-full-lines
// DEFINE: %{ship} = kin-compile sub/abi.mlir -o abi.so && %t/main | FileCheck %s --check-prefix=C

// RUN: %cc -O2 -fvisibility=hidden -c %S/Inputs/abi.c -o sub/linked
// RUN: %{run}
// RUN: kin-compile sub/abi.mlir -o abi.h && kin-compile sub/abi.mlir -o abi.so
// RUN: %cc -I. %S/Inputs/call_abi.c %t/abi.so -o main && ./main | FileCheck %s --check-prefix=C
// RUN: llvm-nm -D --defined-only -j abi.so | not grep -v ^abi_

// RUN: %cc -O2 -c %S/Inputs/abi.c -o abi.o
// RUN: rm sub/linked && llvm-ar rc sub/linked abi.o
// RUN: %{run}
// RUN: %{ship}
// RUN: kin-compile sub/abi.mlir -o whole.o && %cc -I. %S/Inputs/call_abi.c whole.o abi.o -o whole
// RUN: ./whole | FileCheck %s --check-prefix=C

// RUN: %cc -O2 -shared -fPIC %S/Inputs/abi.c -o sub/linked
// RUN: %{run}
// The system's loader prefers the C library's `isascii` to a later library's.
// RUN: kin-compile sub/abi.mlir -o abi.so && ./main | FileCheck %s --check-prefix=LOADED

// RUN: %clang -O2 -c -emit-llvm %S/Inputs/abi.c -o sub/linked
// RUN: %{run}
// RUN: %{ship}
// Bitcode is inlined.
// RUN: kin-compile sub/abi.mlir --emit=llvm | not grep -E '@(widen|crowded|swap|add_corner)'

// RUN: kin-opt sub/abi.mlir --kin-to-llvm | not grep -E 'kin\.link|unrealized|@unused'

!c64 = complex<f32>
!c128 = complex<f64>
!corner = memref<2x2xf32, strided<[4, 1], offset: ?>>

func.func private @widen_signed(i8, i16) -> i32 attributes {kin.link = ["linked"]}
func.func private @widen_unsigned(i8 {llvm.zeroext}, i16 {llvm.zeroext}, i1) -> i32
  attributes {kin.link = ["linked"]}
func.func private @narrow(index) -> i8 attributes {kin.link = ["./linked"]}
func.func private @swap_f32(!c64) -> !c64 attributes {kin.link = ["../sub/linked"]}
func.func private @crowded(!c128, !c128, !c128, f64, !c128, f64, !c64, f32) -> !c128
  attributes {kin.link = ["linked"]}
func.func private @square(vector<4xf32>) -> vector<4xf32> attributes {kin.link = ["linked"]}
func.func private @add_corner(!corner, memref<f32>) attributes {kin.link = ["linked"]}
func.func private @isascii(i32) -> i32 attributes {kin.link = ["linked"]}
func.func private @unused() attributes {kin.link = ["missing"]}

kin.function @swap
kin.overload @swap on cpu (%z: !c64) -> !c64 = @swap_f32

memref.global "private" constant @grid : memref<3x4xf32> =
  dense<[[0., 1., 2., 3.], [4., 5., 6., 7.], [8., 9., 10., 11.]]>

func.func @main(%x: index) -> (i32, i32, i8, !c64, !c128, f32, f32, i32) {
  %a = arith.index_cast %x : index to i8
  %b = arith.index_cast %x : index to i16
  %c = arith.index_cast %x : index to i1
  %minus = arith.muli %b, %b : i16
  // CHECK: -1024
  %signed = func.call @widen_signed(%a, %minus) : (i8, i16) -> i32
  // CHECK: 64769
  %unsigned = func.call @widen_unsigned(%a, %minus, %c) : (i8, i16, i1) -> i32
  // CHECK: -1
  %narrow = func.call @narrow(%x) : (index) -> i8

  // CHECK: 2+1j
  %z = complex.constant [1.0 : f32, 2.0 : f32] : !c64
  %zs = memref.alloca() : memref<1x!c64>
  kin.map @swap ins(%z : !c64) outs(%zs : memref<1x!c64>)
  %c0 = arith.constant 0 : index
  %swapped = memref.load %zs[%c0] : memref<1x!c64>

  // CHECK: 61558+2046j
  %w = complex.constant [1.0, 2.0] : !c128
  %e = complex.constant [5.0, 4.0] : !c128
  %d = arith.constant 5.0 : f64
  %h = arith.constant 6.0 : f32
  %crowded = func.call @crowded(%w, %w, %w, %d, %e, %d, %z, %h)
    : (!c128, !c128, !c128, f64, !c128, f64, !c64, f32) -> !c128

  // CHECK: 16
  %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  %squares = func.call @square(%v) : (vector<4xf32>) -> vector<4xf32>
  %last = vector.extract %squares[3] : f32 from vector<4xf32>

  // Directly and through a pointer: 6 + 2 * (6 + 11).
  // CHECK: 40
  %grid = memref.get_global @grid : memref<3x4xf32>
  %c1 = arith.constant 1 : index
  %corner = memref.subview %grid[%c1, 2][2, 2][1, 1] : memref<3x4xf32> to !corner
  %cell = memref.alloca() : memref<f32>
  memref.store %h, %cell[] : memref<f32>
  func.call @add_corner(%corner, %cell) : (!corner, memref<f32>) -> ()
  %pointer = func.constant @add_corner : (!corner, memref<f32>) -> ()
  func.call_indirect %pointer(%corner, %cell) : (!corner, memref<f32>) -> ()
  %sum = memref.load %cell[] : memref<f32>

  // CHECK: 108
  %eight = arith.constant 8 : i32
  %own = func.call @isascii(%eight) : (i32) -> i32
  return %signed, %unsigned, %narrow, %swapped, %crowded, %last, %sum, %own
    : i32, i32, i8, !c64, !c128, f32, f32, i32
}

// LOADED: -1024 64769 -1 2+1j 61558+2046j 16 40
// C: -1024 64769 -1 2+1j 61558+2046j 16 40 108
