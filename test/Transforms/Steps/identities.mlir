// A regrouped reduction starts its partial totals from an identity. That must be a
// value of its type, and one that its fast-math flags allow: not NaN, for `nnan`.
// RUN: kin-run %s --input=[3,1,4,1,5,9,2,6,5,3,5] | FileCheck %s --match-full-lines

// CHECK:      9
// CHECK-NEXT: 1
// CHECK-NEXT: 9

!row = tensor<?xf32>

func.func @main(%x: !row) -> (tensor<f32>, tensor<f32>, tensor<index>) {
  %low = arith.constant dense<-100.0> : tensor<f32>
  %high = arith.constant dense<100.0> : tensor<f32>
  %none = arith.constant dense<-1> : tensor<index>

  %most = linalg.reduce ins(%x : !row) outs(%low : tensor<f32>) dimensions = [0]
    (%term: f32, %total: f32) {
      %next = arith.maxnumf %term, %total fastmath<fast> : f32
      linalg.yield %next : f32
    }
  %least = linalg.reduce ins(%x : !row) outs(%high : tensor<f32>) dimensions = [0]
    (%term: f32, %total: f32) {
      %next = arith.minnumf %term, %total fastmath<nnan> : f32
      linalg.yield %next : f32
    }
  %last = linalg.reduce ins(%x : !row) outs(%none : tensor<index>) dimensions = [0]
    (%term: f32, %total: index) {
      %whole = arith.fptosi %term : f32 to i64
      %position = arith.index_cast %whole : i64 to index
      %next = arith.maxsi %position, %total : index
      linalg.yield %next : index
    }
  return %most, %least, %last : tensor<f32>, tensor<f32>, tensor<index>
}
