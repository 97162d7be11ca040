// The flags that reach the pipeline and the runtime.

// RUN: split-file %s %t
// DEFINE: %{run} = kin-run %t/main.mlir
// DEFINE: %{says} = FileCheck %s --check-prefix

// RUN: %{run} --input=0 --libraries=%t/library.mlir --offload=dpu | %{says}=STAYS
// RUN: %{run} --input=0 --libraries=%t/library.mlir --offload=dpu --offload-ops=math.cos | %{says}=MOVES
// STAYS: {{^}}1{{$}}
// MOVES: {{^}}42{{$}}

// RUN: %{run} --input=0 --libraries=%t/library.mlir --hardware=dpu --explain 2>&1 | %{says}=EXPLAIN
// EXPLAIN: main.mlir:2:8: remark: {{.*}}math.cos

// RUN: %{run} --entry=threads --threads=5 | %{says}=FIVE
// RUN: env KIN_NUM_THREADS=5 %{run} --entry=threads | %{says}=FIVE
// RUN: env KIN_NUM_THREADS=3 %{run} --entry=threads --threads=5 | %{says}=FIVE
// RUN: env KIN_NUM_THREADS=all not %{run} --entry=threads 2>&1 | %{says}=ALL
// ALL: kin-run: error: KIN_NUM_THREADS must be a positive whole number, not 'all'
// FIVE: {{^}}5{{$}}

// RUN: not %{run} --threads=0 2>&1 | %{says}=THREADS
// RUN: not %{run} --repeat=-1 2>&1 | %{says}=REPEAT
// RUN: not %{run} --offload-ops=math.cos 2>&1 | %{says}=OPS
// THREADS: kin-run: error: --threads must be at least 1, not 0
// REPEAT:  kin-run: error: --repeat must be at least 1, not -1
// OPS:     kin-run: error: --offload-ops needs --offload

// RUN: not kin-opt %t/main.mlir --kin-to-llvm=ops=math.cos 2>&1 | %{says}=PIPELINE
// RUN: not %{run} --list-devices --output=%t/r.npy 2>&1 | %{says}=LIST
// RUN: not %{run} --input=0 --output=%t/main.mlir 2>&1 | %{says}=REPLACE
// RUN: not %{run} --input=0 --libraries=%t/library.mlir --save-object=%t/library.mlir 2>&1 | %{says}=REPLACE
// PIPELINE: error: the option 'ops' needs 'offload'
// LIST:     kin-run: error: --list-devices runs nothing, so it takes no --output
// REPLACE:  kin-run: error: the output '{{.*}}.mlir' would replace the input

// RUN: %{run} --input=0 --save-object=%t/code.o
// RUN: llvm-nm --defined-only --extern-only %t/code.o | %{says}=OBJECT --implicit-check-not=main
// OBJECT: T __kin_packed_entry

//--- main.mlir
func.func @main(%x: f64) -> f64 {
  %y = math.cos %x : f64
  return %y : f64
}

func.func private @kin_get_num_threads() -> i32

func.func @threads() -> i32 {
  %count = func.call @kin_get_num_threads() : () -> i32
  return %count : i32
}

//--- library.mlir
kin.overload "math.cos" on dpu (%x: f64) -> f64 {
  %answer = arith.constant 42.0 : f64
  kin.return %answer : f64
}
