// A declaration that is pinned to a device gets the device's copy of an array.
// The file for the host is passed over.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %cc -c -emit-llvm -O1 --target=spirv64 negate.c -o negate.bc
// RUN: %cc -c negate.c -o negate.o
// RUN: kin-run main.mlir --input='[1, 2]' | FileCheck %s
// CHECK: [1, -2]

//--- negate.c
void negate_second(int *a) { a[1] = -a[1]; }

//--- main.mlir
func.func private @negate_second(memref<2xi32>)
  attributes {kin.hardware = #kin.hardware<spirv>, kin.link = ["negate.o", "negate.bc"]}

func.func @main(%a: memref<2xi32>) -> memref<2xi32> {
  func.call @negate_second(%a) : (memref<2xi32>) -> ()
  return %a : memref<2xi32>
}
