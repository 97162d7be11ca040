// Only recursion and large or dynamic frames pay for a check of the stack.
// RUN: kin-opt %s --kin-to-llvm | FileCheck %s

func.func private @use(memref<600xf32>)

// CHECK-LABEL: llvm.func @small(
// CHECK-NOT:     @kin_
// CHECK:         llvm.return
func.func @small() {
  %a = memref.alloca() : memref<600xf32>
  call @use(%a) : (memref<600xf32>) -> ()
  return
}

// Its frame and its callee's are too large together.
// CHECK-LABEL: llvm.func @outer(
// CHECK:         llvm.call @kin_stack_limit()
// CHECK:         llvm.call @outer.frame()
func.func @outer() {
  %a = memref.alloca() : memref<600xf32>
  call @use(%a) : (memref<600xf32>) -> ()
  call @small() : () -> ()
  return
}

// A checked callee does not count.
// CHECK-LABEL: llvm.func @caller(
// CHECK-NOT:     @kin_stack_limit
// CHECK:         llvm.return
func.func @caller() {
  call @outer() : () -> ()
  return
}

// One check serves a cycle.
// CHECK-LABEL: llvm.func @ping(
// CHECK:         llvm.call @kin_stack_limit()
// CHECK-LABEL: llvm.func @pong(
// CHECK-NOT:     @kin_stack_limit
// CHECK:         llvm.return
func.func @ping() {
  call @pong() : () -> ()
  return
}

func.func @pong() {
  call @ping() : () -> ()
  return
}

// CHECK: llvm.func internal @outer.frame() attributes {no_inline
