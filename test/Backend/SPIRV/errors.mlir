// RUN: kin-opt %s --kin-to-spirv --split-input-file --verify-diagnostics -o /dev/null

kin.kernel @wide(%item: !kin.item<1>, %a: memref<i128>) {
  // expected-error @+1 {{cannot lower 'memref.load'}}
  %x = memref.load %a[] : memref<i128>
  %y = arith.muli %x, %x : i128
  memref.store %y, %a[] : memref<i128>
  kin.return
}
kin.specialize @wide on spirv : (memref<i128>)

// -----

module attributes {gpu.container_module} {
  gpu.module @by_hand attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @wide(%a: memref<i128>) kernel {
      // expected-error @+1 {{cannot lower 'memref.load' on 'i128' to SPIR-V, which has integers of up to 64 bits}}
      %x = memref.load %a[] : memref<i128>
      %y = arith.muli %x, %x : i128
      memref.store %y, %a[] : memref<i128>
      gpu.return
    }
  }
}
