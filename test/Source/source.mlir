// A module is read however it was saved, by each tool alike. Grüße!

// DEFINE: %{save} = %python %S/Inputs/save_as.py %s
// DEFINE: %{says} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: kin-run %s | FileCheck %s
// RUN: kin-run - < %s | FileCheck %s
// RUN: kin-opt %s --emit-bytecode -o %t.mlirbc && kin-run %t.mlirbc | FileCheck %s
// RUN: kin-run < %t.mlirbc | FileCheck %s
// RUN: %{save} utf-8-sig > %t.windows && kin-run %t.windows | FileCheck %s
// RUN: kin-opt %t.windows | kin-run | FileCheck %s
// RUN: mkdir -p '%t.Grüße 日本' && cp %t.windows '%t.Grüße 日本/é.mlir'
// RUN: kin-run '%t.Grüße 日本/é.mlir' | FileCheck %s
// CHECK: {{^}}42{{$}}

// DEFINE: %{compile} = kin-compile --emit=header --prefix=p
// RUN: %{compile} %s > %t.h
// RUN: %{compile} '%t.Grüße 日本/é.mlir' | diff %t.h -
// RUN: %{compile} < %t.mlirbc | diff %t.h -
func.func @main() -> i32 {
  %answer = arith.constant 42 : i32
  return %answer : i32
}

// RUN: %{save} utf-16 | not kin-run 2>&1 | %{says}=UTF16
// RUN: %{save} utf-16-be | not kin-run 2>&1 | %{says}=UTF16
// RUN: %{save} utf-16-le | not kin-opt 2>&1 | %{says}=UTF16
// RUN: %{save} utf-16 | not %{compile} 2>&1 | %{says}=UTF16
// RUN: %{save} utf-32 | not kin-run 2>&1 | %{says}=UTF32
// UTF16: <stdin>: error: the file is encoded as UTF-16; save it as UTF-8
// UTF32: <stdin>: error: the file is encoded as UTF-32; save it as UTF-8

// RUN: not kin-run %t.absent 2>&1 | %{says}=ABSENT
// ABSENT: kin-run: error: cannot read '{{.*}}absent': No such file or directory

// RUN: head -c 60 %t.mlirbc | not kin-run 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: <stdin>: error:

// A diagnostic shows the line, and no dump of the op.
// RUN: echo 'func.func @main() -> i32 { return }' | not kin-run 2>&1 \
// RUN:   | FileCheck %s --check-prefix=INVALID --implicit-check-not=note
// INVALID:      <stdin>:1:28: error: 'func.return' op has 0 operands
// INVALID-NEXT: func.func @main() -> i32 { return }
// INVALID-NEXT: ^

// RUN: %python %S/Inputs/nest.py 512 | kin-run | FileCheck %s
// RUN: %python %S/Inputs/nest.py 513 | not kin-run 2>&1 | %{says}=DEEP
// RUN: %python %S/Inputs/nest.py 100000 | not kin-opt 2>&1 | %{says}=DEEP
// RUN: %python %S/Inputs/nest.py 600 | mlir-opt --emit-bytecode > %t.deep
// RUN: not kin-run < %t.deep 2>&1 | %{says}=DEEP
// RUN: not kin-opt < %t.deep 2>&1 | %{says}=DEEP
// RUN: not kin-run %s --libraries=%t.deep 2>&1 | %{says}=DEEP
// RUN: %python %S/Inputs/nest.py 512 --aliases | kin-run | FileCheck %s
// RUN: %python %S/Inputs/nest.py 513 --aliases | not kin-opt 2>&1 | %{says}=DEEP
// RUN: %python -c "print('!t = ' + 'tuple<' * 100000)" | not kin-run 2>&1 | %{says}=DEEP
// DEEP: <stdin>:{{[0-9]+}}:{{[0-9]+}}: error: nesting is deeper than the limit of 512

// An affine expression nests without brackets.
// DEFINE: %{affine} = %python -c "import sys; print('#m = affine_map<(d)[s] -> (' + sys.argv[1] * int(sys.argv[2]) + 'd)>')"
// RUN: %{affine} '- ' 4096 | kin-opt
// RUN: %{affine} 'd mod s + ' 2048 | kin-opt
// RUN: %{affine} '- ' 1000000 | not kin-opt 2>&1 | %{says}=LONG
// RUN: %{affine} 'd floordiv ' 4097 | not kin-run 2>&1 | %{says}=LONG
// LONG: <stdin>:1:{{[0-9]+}}: error: an affine expression has more operators than the limit of 4096

// Brackets in comments and strings, arrows and comparisons do not nest.
// RUN: %python %S/Inputs/nest.py 2 --decoys | kin-run | FileCheck %s
