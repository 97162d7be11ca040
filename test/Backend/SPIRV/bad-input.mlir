// Whatever is wrong with the machine or the device, a call returns an error that
// names the cause, and the next call works.

// RUN: rm -rf %t && mkdir -p %t/empty %t/broken
// RUN: kin-compile %s --prefix=device --emit=shared -o %t/device.so
// RUN: %cc %includes %S/Inputs/calls.c %t/device.so -o %t/calls
// RUN: %cc %includes -shared -fPIC %S/Inputs/faults.c -o %t/faults.so
// DEFINE: %{faulty} = env OCL_ICD_VENDORS=%vendors OPENCL_LAYERS=%t/faults.so
// DEFINE: %{check} = FileCheck %s --check-prefixes

// RUN: touch %t/broken/libOpenCL.so.1
// RUN: env LD_LIBRARY_PATH=%t/broken %t/calls count host | %{check} LOADER,NEXT
// LOADER: error 9 {{.*}}cannot load OpenCL's ICD loader ({{.*}}libOpenCL.so.1{{.*}}); install it

// RUN: env OCL_ICD_VENDORS=%t/empty %t/calls count host | %{check} PLATFORM,NEXT
// RUN: env OCL_ICD_VENDORS=%t/empty not kin-run %s --entry=with_f64 2>&1 | %{check} PLATFORM
// PLATFORM: found no OpenCL platform in OCL_ICD_VENDORS={{.*}}empty; install an OpenCL implementation

// RUN: echo %t/gone.so > %t/broken/gone.icd
// RUN: env OCL_ICD_VENDORS=%t/broken %t/calls count host | %{check} GONE,NEXT
// GONE: found no OpenCL platform in {{.*}} ({{.*}}gone.so: cannot open {{.*}}); install

// RUN: %{faulty} FAULT=no-spirv %t/calls count host | %{check} SPIRV,NEXT
// SPIRV: no OpenCL device takes 64-bit SPIR-V, 'Faulty' included; install

// RUN: %{faulty} FAULT=no-linker PATH=%t/empty %t/calls count host | %{check} LINKER,NEXT
// LINKER: PoCL needs the linker 'ld' on PATH

// RUN: %{faulty} FAULT=no-f64 %t/calls f64 count | %{check} F64,NEXT
// F64: needs f64, which the device 'Faulty' lacks

// RUN: %{faulty} FAULT=build %t/calls count count | %{check} BUILD,NEXT
// BUILD: cannot build the kernels (CL_BUILD_PROGRAM_FAILURE): ran out of registers

// RUN: %{faulty} FAULT=allocation %t/calls count count | %{check} ALLOCATION,NEXT
// ALLOCATION: error 8 {{.*}}cannot allocate 4 bytes on the device: CL_MEM_OBJECT_ALLOCATION_FAILURE

// RUN: %{faulty} FAULT=kernel %t/calls count count | %{check} KERNEL,NEXT
// KERNEL: a kernel failed on the device with CL_OUT_OF_RESOURCES

// RUN: %t/calls huge count | %{check} HUGE,NEXT
// RUN: %t/calls group count | %{check} GROUP,NEXT
// RUN: %t/calls dynamic count | %{check} DYNAMIC,NEXT
// RUN: %t/calls static count | %{check} STATIC,NEXT
// HUGE:    error 8 {{.*}}cannot allocate 4503599627370496 bytes on the device, whose largest buffer has
// GROUP:   16384 {{.*}}too large
// DYNAMIC: 1073741824 bytes of group memory are too much for the device
// STATIC:  67108864 bytes of group memory are too much for the device

// NEXT-NEXT: {{^4$}}

!item = !kin.nd_item<1>
!row = memref<?xi32, #gpu.address_space<workgroup>>
!words = memref<?xi32, #kin.device<spirv>>

kin.kernel @group_size(%item: !item, %out: memref<?xi32>, %group_words: index) {
  %c0 = arith.constant 0 : index
  %row = kin.group_memory(%group_words) : !row
  %size = kin.range local %item[0] : !item
  %word = arith.index_cast %size : index to i32
  memref.store %word, %row[%c0] : !row
  kin.barrier %item : !item
  %seen = memref.load %row[%c0] : !row
  memref.store %seen, %out[%c0] : memref<?xi32>
  kin.return
}

func.func @count(%items: index, %group_words: index, %words: index) -> i32 {
  %c0 = arith.constant 0 : index
  %there = memref.alloc(%words) : !words
  kin.launch @group_size range(%items) local(%items) args(%there, %group_words : !words, index)
  %here = memref.alloc(%words) : memref<?xi32>
  memref.copy %there, %here : !words to memref<?xi32>
  %count = memref.load %here[%c0] : memref<?xi32>
  memref.dealloc %there : !words
  memref.dealloc %here : memref<?xi32>
  return %count : i32
}

!vast = memref<16777216xi32, #gpu.address_space<workgroup>>

kin.kernel @hoard(%item: !item, %out: memref<i32>) {
  %i = kin.id local %item[0] : !item
  %all = kin.group_memory : !vast
  kin.barrier %item : !item
  %seen = kin.atomic_load %all[%i] : !vast
  memref.store %seen, %out[] : memref<i32>
  kin.return
}

func.func @with_static_memory() -> i32 {
  %c1 = arith.constant 1 : index
  %out = memref.alloca() : memref<i32>
  kin.launch @hoard range(%c1) local(%c1) args(%out : memref<i32>) on spirv
  %seen = memref.load %out[] : memref<i32>
  return %seen : i32
}

func.func private @root(%x: f64) -> i32 {
  %root = math.sqrt %x : f64
  %whole = arith.fptosi %root : f64 to i32
  return %whole : i32
}

// The code for each node is a program of its own.
kin.target precise extends spirv

func.func @with_f64() -> i32 {
  %x = arith.constant 16.0 : f64
  %root = kin.dispatch @root(%x) on precise : (f64) -> i32
  return %root : i32
}

func.func @on_host() -> i32 {
  %x = arith.constant 16.0 : f64
  %root = func.call @root(%x) : (f64) -> i32
  return %root : i32
}
