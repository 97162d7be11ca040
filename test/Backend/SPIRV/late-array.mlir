// RUN: kin-run %s --input='[4, 7]' --offload=spirv | FileCheck %s
// RUN: %if !emulated %{ kin-opt %s --kin-to-spirv=offload=spirv --mlir-print-ir-after-all \
// RUN:   --mlir-disable-threading 2>&1 >/dev/null | FileCheck %s --check-prefix=FRAME %}

// A callee's array that follows a branch is still part of its fixed frame.
// Otherwise LLVM's inliner saves the stack pointer, which SPIR-V has none of.
// FRAME: (kin-expand-for-device)
// FRAME: func.func private @pick
// FRAME-NOT: scf.if
// FRAME: memref.alloca
func.func private @pick(%x: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %is_large = arith.cmpi sgt, %x, %five : index
  %other = scf.if %is_large -> index {
    %square = arith.muli %x, %x : index
    scf.yield %square : index
  } else {
    scf.yield %five : index
  }
  %pair = memref.alloca() : memref<2xindex>
  memref.store %x, %pair[%zero] : memref<2xindex>
  memref.store %other, %pair[%one] : memref<2xindex>
  %parity = arith.andi %x, %one : index
  %picked = memref.load %pair[%parity] : memref<2xindex>
  return %picked : index
}

// CHECK: [4, 49]
func.func @main(%a: memref<?xindex>) -> memref<?xindex> {
  kin.map @pick ins(%a : memref<?xindex>) outs(%a : memref<?xindex>)
  return %a : memref<?xindex>
}
