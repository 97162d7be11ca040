// exp2 of a whole number is exact, and shows a lane that went astray.

// RUN: kin-run %s --input=0 --entry odd_length | FileCheck %s --check-prefix=ODD
// RUN: kin-run %s --input=0 --entry odd_length --hardware=cpu | FileCheck %s --check-prefix=ODD
// ODD: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144]
func.func @odd_length(%first: index) -> memref<19xf64> {
  %steps = vector.step : vector<19xindex>
  %firsts = vector.broadcast %first : index to vector<19xindex>
  %indices = arith.addi %steps, %firsts : vector<19xindex>
  %integers = arith.index_cast %indices : vector<19xindex> to vector<19xi32>
  %x = arith.sitofp %integers : vector<19xi32> to vector<19xf64>
  %y = math.exp2 %x : vector<19xf64>
  %result = memref.alloc() : memref<19xf64>
  vector.store %y, %result[%first] : memref<19xf64>, vector<19xf64>
  return %result : memref<19xf64>
}

// RUN: kin-run %s --entry matrix --input='[[0, 1, 2], [3, 4, 5]]' \
// RUN:   | FileCheck %s --check-prefix=MATRIX
// MATRIX{LITERAL}: [[1, 2, 4], [8, 16, 32]]
func.func @matrix(%a: memref<2x3xf16>) -> memref<2x3xf16> {
  %zero = arith.constant 0 : index
  %padding = arith.constant 0.0 : f16
  %x = vector.transfer_read %a[%zero, %zero], %padding : memref<2x3xf16>, vector<2x3xf16>
  %y = math.exp2 %x : vector<2x3xf16>
  vector.transfer_write %y, %a[%zero, %zero] : vector<2x3xf16>, memref<2x3xf16>
  return %a : memref<2x3xf16>
}

// RUN: kin-run %s --entry one_lane --input=3 | FileCheck %s --check-prefix=ONE
// ONE:      {{^8$}}
// ONE-NEXT: {{^8$}}
func.func @one_lane(%x: f32) -> (f32, bf16) {
  %rankless = vector.broadcast %x : f32 to vector<f32>
  %0 = math.exp2 %rankless : vector<f32>
  %1 = vector.extract %0[] : f32 from vector<f32>
  %narrow = arith.truncf %x : f32 to bf16
  %single = vector.broadcast %narrow : bf16 to vector<1xbf16>
  %2 = math.exp2 %single : vector<1xbf16>
  %3 = vector.extract %2[0] : bf16 from vector<1xbf16>
  return %1, %3 : f32, bf16
}
