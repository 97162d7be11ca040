// Only an export can exchange arrays that are on a device.
// RUN: not kin-run %s --entry=takes --input=[1] 2>&1 | FileCheck %s --check-prefix=TAKES
// RUN: not kin-run %s --entry=returns 2>&1 | FileCheck %s --check-prefix=RETURNS

// TAKES: :[[@LINE+1]]:18: error: argument 1 of @takes has type {{.*}}, but an entry cannot exchange an array in a device's memory
func.func @takes(%a: memref<?xf32, #kin.device<spirv>>) {
  return
}

// RETURNS: :[[@LINE+1]]:1: error: result 1 of @returns has type {{.*}}, but an entry cannot exchange an array in a device's memory
func.func @returns() -> memref<4xf32, #kin.device<cuda>> {
  %a = memref.alloc() : memref<4xf32, #kin.device<cuda>>
  return %a : memref<4xf32, #kin.device<cuda>>
}
