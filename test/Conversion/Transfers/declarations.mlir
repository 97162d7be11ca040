// A declaration that is pinned to a device gets the device's copy of an array.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %cc -c -emit-llvm -O1 --target=spirv64 negate.c -o negate.bc
// RUN: kin-run main.mlir --input='[1, 2]' | FileCheck %s
// CHECK: [1, -2]

//--- negate.c
void negate_second(int *a) { a[1] = -a[1]; }

//--- main.mlir
func.func private @negate_second(memref<2xi32>)
  attributes {kin.hardware = #kin.hardware<spirv>, kin.link = ["negate.bc"]}

func.func @main(%a: memref<2xi32>) -> memref<2xi32> {
  func.call @negate_second(%a) : (memref<2xi32>) -> ()
  return %a : memref<2xi32>
}
