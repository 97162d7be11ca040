// RUN: kin-opt %s --kin-to-llvm | FileCheck %s
// RUN: kin-run %s --input=4 --input=0 | FileCheck %s --check-prefix=GOOD
// RUN: not kin-run %s --input=4 --input=-2 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: kin-run %s --entry=fill --input='[0, 0, 0]' | FileCheck %s --check-prefix=FILLED

// Only the way in asks for the address of the status.
// CHECK-LABEL: llvm.func @main(
// CHECK: %[[STATUS:.*]] = llvm.call @kin_status()
// CHECK: llvm.call @main.recursive(%arg0, %arg1, %{{.*}}, %[[STATUS]])
// CHECK-LABEL: llvm.func internal @main.recursive(
// CHECK-NOT: llvm.call @kin_status
// CHECK: llvm.call @main.recursive(%{{.*}}, %arg1, %arg2, %arg3)

// GOOD: 25
func.func @main(%n: i64, %last: i64) -> i64 {
  %one = arith.constant 1 : i64
  %twelve = arith.constant 12 : i64
  %ends = arith.cmpi eq, %n, %last : i64
  %sum = scf.if %ends -> i64 {
    %zero = arith.constant 0 : i64
    scf.yield %zero : i64
  } else {
    // BAD: recursive-failures.mlir:[[@LINE+1]]:{{.*}}division by zero
    %term = arith.divsi %twelve, %n : i64
    %next = arith.subi %n, %one : i64
    %rest = func.call @main(%next, %last) : (i64, i64) -> i64
    %both = arith.addi %term, %rest : i64
    scf.yield %both : i64
  }
  return %sum : i64
}

// It returns nothing, and one of its arguments has an attribute.
func.func private @count(%a: memref<?xi64>, %n: index {llvm.noundef}) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %goes_on = arith.cmpi sgt, %n, %zero : index
  scf.if %goes_on {
    %last = arith.subi %n, %one : index
    func.call @count(%a, %last) : (memref<?xi64>, index) -> ()
    %number = arith.index_cast %n : index to i64
    memref.store %number, %a[%last] : memref<?xi64>
  }
  return
}

// FILLED: [1, 2, 3]
func.func @fill(%a: memref<?xi64>) -> memref<?xi64> {
  %zero = arith.constant 0 : index
  %size = memref.dim %a, %zero : memref<?xi64>
  call @count(%a, %size) : (memref<?xi64>, index) -> ()
  return %a : memref<?xi64>
}
