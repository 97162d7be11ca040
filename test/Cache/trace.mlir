// The trace and the statistics tell a miss from a hit.
// REQUIRES: asserts
// DEFINE: %{run} = env KIN_CACHE_DIR=%t kin-run %s --debug-only=kin-cache --stats
// RUN: rm -rf %t && %{run} > %t.log 2>&1 && %{run} >> %t.log 2>&1
// RUN: FileCheck %s < %t.log

// CHECK:      miss [[KEY:[0-9a-f]+]]
// CHECK-NEXT: storing [[KEY]]
// CHECK:      1 kin-cache {{ *}}- Steps whose code was not in the cache
// CHECK:      hit [[KEY]]
// CHECK:      1 kin-cache {{ *}}- Steps whose code was in the cache
func.func @main() {
  return
}
