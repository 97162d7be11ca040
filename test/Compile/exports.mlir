// The exported C interface, from a C99 program under AddressSanitizer, which
// also finds leaks.
// RUN: rm -rf %t && mkdir %t
// RUN: kin-compile %s --emit=header -o %t/exports.h
// RUN: kin-compile %s --emit=shared -o %t/exports.so
// RUN: %c99 -fsanitize=address -I%t %S/Inputs/exports.c %t/exports.so -o %t/main
// RUN: env KIN_NUM_THREADS=3 %t/main

// The header is C++ too, and goes with the runtime's in either order.
// RUN: %cc -x c++ -pedantic-errors -Wall -Werror -fsyntax-only -I%include \
// RUN:   -include %t/exports.h -include kin-c/Runtime.h /dev/null
// RUN: %c99 -x c -fsyntax-only -I%include \
// RUN:   -include kin-c/Runtime.h -include %t/exports.h /dev/null

// Nothing is visible without the prefix, and only the system's libraries are
// needed.
// RUN: llvm-nm -D --defined-only -j %t/exports.so > %t/symbols
// RUN: grep -q '^exports_free$' %t/symbols
// RUN: not grep -Ev '^exports_[a-z_]+$' %t/symbols
// RUN: not grep helper %t/symbols
// RUN: llvm-readelf -d %t/exports.so | grep NEEDED > %t/needed
// RUN: not grep -Ev 'lib(c|m|dl|pthread|gcc_s)\.so|ld-linux' %t/needed

!any1 = memref<?xf32, strided<[?], offset: ?>>
!any2 = memref<?x?xf32, strided<[?, ?], offset: ?>>
!even = memref<?xf32, strided<[-2], offset: ?>>
!c64 = complex<f32>
!c128 = complex<f64>

func.func @nothing() {
  return
}

func.func @scalars(%a: i1, %b: i8, %c: ui16, %d: si32, %e: index, %f: f16,
                   %g: bf16, %h: f32, %i: f64, %j: !c64, %k: !c128)
    -> (!c128, !c64, f64, f32, bf16, f16, index, si32, ui16, i8, i1) {
  return %k, %j, %i, %h, %g, %f, %e, %d, %c, %b, %a
    : !c128, !c64, f64, f32, bf16, f16, index, si32, ui16, i8, i1
}

// On x86-64, %e no longer fits in registers, %f does, and the rest do not.
func.func @crowded(%a: !c128, %b: !c128, %c: !c128, %d: f64, %e: !c128,
                   %f: f64, %g: !c64, %h: f32) -> (!c128, f64, !c64, f32) {
  return %e, %f, %g, %h : !c128, f64, !c64, f32
}

func.func @narrow(%x: f32, %y: f64) -> (f16, bf16, f16, bf16, f32) {
  %a = arith.truncf %x : f32 to f16
  %b = arith.truncf %x : f32 to bf16
  %c = arith.truncf %y : f64 to f16
  %d = arith.truncf %y : f64 to bf16
  %e = arith.extf %a : f16 to f32
  return %a, %b, %c, %d, %e : f16, bf16, f16, bf16, f32
}

func.func @copy(%from: !any1, %to: !any1) {
  kin.map @helper ins(%from : !any1) outs(%to : !any1)
  return
}

func.func private @helper(%x: f32) -> f32 {
  return %x : f32
}

func.func @corner(%a: memref<?x3xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = memref.load %a[%c1, %c2] : memref<?x3xf32>
  return %x : f32
}

func.func @second(%a: memref<2xf32, strided<[2], offset: 5>>, %out: memref<f32>) {
  %c1 = arith.constant 1 : index
  %x = memref.load %a[%c1] : memref<2xf32, strided<[2], offset: 5>>
  memref.store %x, %out[] : memref<f32>
  return
}

func.func @same(%a: !any2) -> !any2 {
  return %a : !any2
}

func.func @same_strided(%a: !even) -> !even {
  return %a : !even
}

func.func @release(%a: memref<?xf32>) {
  memref.dealloc %a : memref<?xf32>
  return
}

memref.global "private" @table : memref<2xi32> = dense<[7, 8]>

func.func @global() -> memref<2xi32> {
  %table = memref.get_global @table : memref<2xi32>
  return %table : memref<2xi32>
}

// Returns [0, 1, ...] from its second element, and then twice whole.
func.func @aliases(%n: index) -> (memref<?xindex, strided<[1], offset: 1>>,
                                  memref<?xindex>, memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc(%n) {alignment = 256} : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %a[%i] : memref<?xindex>
  }
  %m = arith.subi %n, %c1 : index
  %tail = memref.subview %a[1][%m][1]
    : memref<?xindex> to memref<?xindex, strided<[1], offset: 1>>
  return %tail, %a, %a
    : memref<?xindex, strided<[1], offset: 1>>, memref<?xindex>, memref<?xindex>
}

func.func @divide(%x: i32, %by: memref<?xi32>) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %by, %c0 : memref<?xi32>
  %out = memref.alloc(%n) : memref<?xi32>
  kin.map "arith.divsi" ins(%x, %by : i32, memref<?xi32>) outs(%out : memref<?xi32>) loc("a \"b\" */ c.py":12:34)
  return %out : memref<?xi32>
}

// The first result is made before the second proves too large to copy.
func.func @too_large(%a: !any2) -> (memref<4xf32>, !any2) {
  %fresh = memref.alloc() {alignment = 64} : memref<4xf32>
  return %fresh, %a : memref<4xf32>, !any2
}
