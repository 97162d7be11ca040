// The files of --output are all written, or none is.

// RUN: rm -rf %t && mkdir -p %t/100% && cd %t/100%
// DEFINE: %{fails} = not kin-run %s 2>&1
// DEFINE: %{says} = FileCheck %s --implicit-check-not=error: --check-prefix
// DEFINE: %{untouched} = ls -A | %{says}=FOLDER --implicit-check-not={{.}} && grep -qx old a.npy

// RUN: echo old > a.npy
// FOLDER: a.npy

// RUN: %{fails} --input=true --output=a.npy | %{says}=COUNT
// RUN: %{fails} --input=true --output=a.npy --output=./a.npy | %{says}=SAME
// RUN: %{fails} --input=true --output=a.npy --output=no/b.npy | %{says}=NO-FOLDER
// RUN: %{fails} --input=true --output=a.npy --output=. | %{says}=IS-FOLDER
// RUN: %{fails} --input=true --output=a.npy --output=/dev/full | %{says}=FULL
// RUN: %{fails} --input=false --output=a.npy --output=b.npy | %{says}=CHECK
// RUN: %{untouched}
// COUNT:     error: @main returns 2 results, but got 1 output
// SAME:      kin-run: error: the outputs 'a.npy' and './a.npy' are the same file
// NO-FOLDER: kin-run: error: cannot write 'no/b.npy': No such file or directory
// IS-FOLDER: kin-run: error: cannot write '.': Is a directory
// FULL:      kin-run: error: cannot write '/dev/full': No space left on device
// CHECK:     error: it failed
func.func @main(%succeed: i1) -> (i32, f64) {
  cf.assert %succeed, "it failed"
  %a = arith.constant 1 : i32
  %b = arith.constant 2.5 : f64
  return %a, %b : i32, f64
}

// RUN: %{fails} --entry=brain --output=a.npy | %{says}=TYPE
// TYPE: error: result 1 of @brain has type 'bf16', but a .npy file cannot hold bf16
func.func @brain() -> bf16 {
  %one = arith.constant 1.0 : bf16
  return %one : bf16
}

// The program puts a folder where the last file goes, so the others are undone.
// RUN: %{fails} --entry=obstructs --output=a.npy --output=b.npy --output=c | %{says}=LATE
// RUN: rmdir c && %{untouched}
// LATE: kin-run: error: cannot write 'c': Is a directory
llvm.mlir.global private constant @name("c\00")
llvm.func @mkdir(!llvm.ptr, i32) -> i32
func.func @obstructs() -> (i32, i32, i32) {
  %name = llvm.mlir.addressof @name : !llvm.ptr
  %mode = arith.constant 448 : i32
  %status = llvm.call @mkdir(%name, %mode) : (!llvm.ptr, i32) -> i32
  return %status, %status, %status : i32, i32, i32
}

// A link is followed, not replaced.
// RUN: ln -s a.npy link.npy
// RUN: kin-run %s --input=true --output=link.npy --output=b.npy | count 0
// RUN: test -L link.npy && ls -A | count 3
// RUN: %python -c "import numpy as n; print(n.load('a.npy'), n.load('b.npy'))" | %{says}=SAVED
// SAVED: 1 2.5

// RUN: not kin-run %s --input=true > /dev/full 2> errors && %{says}=STDOUT < errors
// STDOUT: kin-run: error: cannot print the results: No space left on device
