// Devices that lack what OpenCL leaves optional.

// RUN: %cc %includes -shared -fPIC %S/Inputs/faults.c -o %t.so
// DEFINE: %{with} = env OCL_ICD_VENDORS=%vendors OPENCL_LAYERS=%t.so
// DEFINE: %{run} = kin-run %s --input='[1, 2, 3]'
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefixes

// Without 64-bit atomics, a failed check is still reported.
// RUN: %{with} FAULT=no-f64 %{run} --entry=checked --check --input=3 %{check} TWICE
// RUN: not %{with} FAULT=no-f64 %{run} --entry=checked --check --input=4 %{check} BEYOND
// BEYOND: index 3 is out of bounds for dimension 0 of size 3
kin.kernel @double(%item: !kin.item<1>, %x: memref<?xi32>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %old = memref.load %x[%i] : memref<?xi32>
  %new = arith.addi %old, %old : i32
  memref.store %new, %x[%i] : memref<?xi32>
  kin.return
}

func.func @checked(%x: memref<?xi32>, %n: index) -> memref<?xi32> {
  kin.launch @double range(%n) args(%x : memref<?xi32>) on spirv
  return %x : memref<?xi32>
}

// Offload leaves on the host what the device cannot run.
// RUN: %{with} FAULT=no-f64 %{run} --entry=wide --offload=spirv --explain %{check} F64,TWICE
// F64: stays on {{.*}}f64
func.func @wide(%x: memref<?xf64>) -> memref<?xf64> {
  kin.map "arith.addf" ins(%x, %x : memref<?xf64>, memref<?xf64>) outs(%x : memref<?xf64>)
  return %x : memref<?xf64>
}

// RUN: %{with} FAULT=minimal %{run} --entry=ordered --offload=spirv --explain %{check} ORDERED,TWICE
// RUN: %{with} FAULT=minimal kin-run %s --list-devices %{check} LIST
// ORDERED: stays on {{.*}}ordered atomics
// LIST: spirv, 0: {{.*}}, no ordered atomics)
kin.kernel @release(%item: !kin.item<1>, %x: memref<?xi32>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %old = memref.load %x[%i] : memref<?xi32>
  kin.atomic_rmw add %old, %x[%i] order(release) : memref<?xi32>
  kin.return
}

func.func @ordered(%x: memref<?xi32>) -> memref<?xi32> {
  %n = arith.constant 3 : index
  kin.launch @release range(%n) args(%x : memref<?xi32>)
  return %x : memref<?xi32>
}

// Tables beyond constant memory come in a buffer, even beside group memory, and
// to a function that is not to be inlined. A file of SPIR-V holds its own.
// RUN: %{with} FAULT=minimal %{run} --entry=tables --inline-threshold=0 %{check} TABLES
// RUN: kin-compile %s --emit=spv | spirv-dis - | grep 'OpVariable.*CrossWorkgroup'
// TABLES: [17, 27, 37]
memref.global "private" constant @sevens : memref<20000xi32> = dense<7>
memref.global "private" constant @tens : memref<4xi8> = dense<[0, 10, 20, 30]>

func.func private @look_up(%x: i32) -> i32 {
  %i = arith.index_cast %x : i32 to index
  %sevens = memref.get_global @sevens : memref<20000xi32>
  %tens = memref.get_global @tens : memref<4xi8>
  %seven = memref.load %sevens[%i] : memref<20000xi32>
  %ten = memref.load %tens[%i] : memref<4xi8>
  %wide = arith.extui %ten : i8 to i32
  %sum = arith.addi %seven, %wide : i32
  return %sum : i32
}

!row = memref<?xi32, #gpu.address_space<workgroup>>
kin.kernel @through_group(%item: !kin.nd_item<1>, %x: memref<?xi32>) {
  %i = kin.id global %item[0] : !kin.nd_item<1>
  %n = kin.range local %item[0] : !kin.nd_item<1>
  %row = kin.group_memory(%n) : !row
  %old = memref.load %x[%i] : memref<?xi32>
  memref.store %old, %row[%i] : !row
  kin.barrier %item : !kin.nd_item<1>
  %same = memref.load %row[%i] : !row
  %new = func.call @look_up(%same) : (i32) -> i32
  memref.store %new, %x[%i] : memref<?xi32>
  kin.return
}

func.func @tables(%x: memref<?xi32>) -> memref<?xi32> {
  %first = arith.constant 0 : index
  %n = memref.dim %x, %first : memref<?xi32>
  kin.launch @through_group range(%n) local(%n) args(%x : memref<?xi32>) on spirv
  return %x : memref<?xi32>
}

// An array whose kind of memory is chosen at run time needs no generic pointer.
// RUN: %{with} FAULT=minimal kin-run %S/memory.mlir --offload=spirv --entry=spaces --input='[1, 2]' \
// RUN:   | FileCheck %S/memory.mlir --match-full-lines --check-prefix=SPACES

// What linked code may need is refused by name.
// RUN: echo 'void touch(void) { static volatile __global int n; n = 1; }' \
// RUN:   | %cc -c -emit-llvm -xcl -cl-std=CL2.0 --target=spirv64 - -o %t.bc
// RUN: sed 's|^// LINKED ||; s|FILE|%t.bc|' %s > %t.mlir
// RUN: not %{with} FAULT=minimal kin-run %t.mlir --entry=linked %{check} VARIABLE
// VARIABLE: error: {{.*}}this device has no program-scope variables
// LINKED func.func private @touch() attributes {kin.link = ["FILE"]}
// LINKED func.func @linked() { kin.dispatch @touch() on spirv : () -> () return }

// TWICE: [2, 4, 6]
