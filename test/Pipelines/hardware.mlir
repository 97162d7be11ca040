// RUN: kin-opt %s --kin-to-llvm=hardware=x86_64_v3 | FileCheck %s -DCPU=x86-64-v3
// RUN: kin-opt %s --kin-resolve=hardware=x86_64_v2 | kin-opt --kin-to-llvm | FileCheck %s -DCPU=x86-64-v2
// RUN: kin-opt %s --kin-to-llvm='hardware=npu host=x86_64_v3' | FileCheck %s -DCPU=x86-64-v3
// RUN: not kin-opt %s --kin-to-llvm=hardware=gpu 2>&1 | FileCheck %s --check-prefix=ABSTRACT
// RUN: not kin-opt %s --kin-to-llvm=hardware=other 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not kin-opt %s --kin-to-llvm=hardware=cpuu 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not kin-opt %s --kin-to-llvm=host=dpu 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: not kin-opt %s --kin-to-llvm=hardware=aarch64 2>&1 | FileCheck %s --check-prefix=MIXED

// ABSTRACT: error: cannot lower code for gpu, which has no back end
// ABSENT:   error: cannot lower code for other: the back end 'elsewhere' is not available
// UNKNOWN:  error: unknown hardware 'cpuu'; did you mean 'cpu'?
// HOST:     error: the host must be a CPU, not dpu
// MIXED:    error: one module cannot hold code for both aarch64 and x86_64_v4

// CHECK:     module attributes {llvm.target_triple = "x86_64-{{.*}}"} {
// CHECK-NOT: kin.target
kin.target npu extends dpu
kin.target other extends npu {backend = "elsewhere"}

// CHECK: llvm.func @main() attributes {target_cpu = "[[CPU]]"}
func.func @main() {
  func.call @helper() : () -> ()
  return
}

// CHECK-DAG: llvm.func internal @helper{{.*}}dpu{{.*}} target_cpu = "[[CPU]]"
func.func private @helper() {
  return
}

// CHECK-DAG: llvm.func @pinned() attributes {target_cpu = "x86-64-v4"}
func.func @pinned() attributes {kin.hardware = #kin.hardware<x86_64_v4>} {
  kin.dispatch @helper() on dpu : () -> ()
  return
}
