// Added in order, each 1 is lost beside 2^24. Partial sums keep some.
// RUN: kin-run %s --input=1000 | FileCheck %s --match-full-lines

// CHECK: false
// CHECK-NEXT: true
// CHECK-NEXT: true
// CHECK-NEXT: true

!row = tensor<?xf32>

func.func @main(%n: index) -> (i1, i1, i1, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %large = arith.constant 16777216.0 : f32
  %x = tensor.splat %one[%n] : !row
  %init = tensor.splat %large : tensor<f32>

  %free = linalg.reduce { arith.addf } ins(%x : !row) outs(%init : tensor<f32>) dimensions = [0]
  %marked = linalg.dot {kin.in_order} ins(%x, %x : !row, !row) outs(%init : tensor<f32>)
      -> tensor<f32>
  %unknown = linalg.reduce ins(%x : !row) outs(%init : tensor<f32>) dimensions = [0]
    (%term: f32, %total: f32) {
      %size = math.absf %total : f32
      %sum = arith.addf %size, %term : f32
      linalg.yield %sum : f32
    }
  %loop = scf.for %i = %c0 to %n step %c1 iter_args(%total = %large) -> f32 {
    %term = tensor.extract %x[%i] : !row
    %sum = arith.addf %total, %term : f32
    scf.yield %sum : f32
  }

  %a = tensor.extract %free[] : tensor<f32>
  %b = tensor.extract %marked[] : tensor<f32>
  %c = tensor.extract %unknown[] : tensor<f32>
  %0 = arith.cmpf oeq, %a, %large : f32
  %1 = arith.cmpf oeq, %b, %large : f32
  %2 = arith.cmpf oeq, %c, %large : f32
  %3 = arith.cmpf oeq, %loop, %large : f32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}
