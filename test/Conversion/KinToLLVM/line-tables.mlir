// RUN: kin-compile %s -g --emit=llvm | FileCheck %s
// RUN: kin-compile %s --emit=llvm | not grep DILocation

// CHECK-DAG: !DIFile(filename: "line-tables.mlir"
// CHECK-DAG: !DISubprogram(name: "square"
func.func @square(%x: i32) -> i32 {
  // CHECK-DAG: !DILocation(line: [[@LINE+1]],
  %y = arith.muli %x, %x : i32
  return %y : i32
}
