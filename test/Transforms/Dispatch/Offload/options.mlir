// RUN: split-file %s %t

// The library's bodies are host code too, so the module takes them in.
// RUN: kin-opt %t/main.mlir --kin-offload="hardware=npu libraries=%t/library.mlir" -o %t/moved
// RUN: FileCheck %s --input-file=%t/moved --check-prefix=LIBRARY
// RUN: kin-opt %t/moved --kin-resolve -o %t/resolved
// RUN: kin-opt %t/moved --kin-resolve=libraries=%t/library.mlir | diff %t/resolved -
// LIBRARY:      kin.dispatch @g() on npu
// LIBRARY:      kin.target npu
// LIBRARY:      kin.overload @f on cpu
// LIBRARY-NEXT:   kin.dispatch @g() on npu

// RUN: kin-opt %t/main.mlir --kin-offload="host=dpu hardware=npu libraries=%t/library.mlir" | FileCheck %s --check-prefix=HOST
// HOST: kin.dispatch @g() on npu
// HOST: kin.overload @f on cpu () = @g

// RUN: not kin-opt %t/main.mlir --kin-offload=hardware=dpuu 2>&1 | FileCheck %s --check-prefix=HARDWARE
// RUN: not kin-opt %t/main.mlir --kin-offload=host=dpuu 2>&1 | FileCheck %s --check-prefix=HARDWARE
// RUN: not kin-opt %t/main.mlir --kin-offload=ops=math.sine 2>&1 | FileCheck %s --check-prefix=OP
// RUN: not kin-opt %t/main.mlir --kin-offload=ops=func.call 2>&1 | FileCheck %s --check-prefix=KIND
// HARDWARE: error: unknown hardware 'dpuu'; did you mean 'dpu'?
// OP:       error: unknown op "math.sine"; did you mean "math.sin"?
// KIND:     error: "func.call" cannot be overloaded: it is a call

//--- main.mlir
kin.function @f
func.func private @g()
func.func @main(%x: f32) {
  %y = math.sin %x : f32
  kin.dispatch @f() : () -> ()
  call @g() : () -> ()
  return
}

//--- library.mlir
kin.target npu extends dpu
kin.function @f
func.func private @g()
kin.overload @f on cpu () = @g
kin.overload @g on npu () { kin.return }
