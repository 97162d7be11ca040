// A call that no provider can serve is an error, with the reason.
// RUN: not kin-opt %s --kin-resolve 2>&1 | FileCheck %s

!thread = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread"}>
!block = !kin.descriptor<"fft", {size = 20, precision = f32, fft_type = "r2c", execution = "block", ffts_per_block = 2, elements_per_thread = 5}>

kin.function @fft.execute

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}the element type of memref<8xcomplex<f64>> must be complex<f32>, not complex<f64>
func.func @element_type(%a: !thread, %b: memref<8xcomplex<f64>>) {
  kin.dispatch @fft.execute(%a, %b) : (!thread, memref<8xcomplex<f64>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}memref<7xcomplex<f32>> is too short: it needs at least 8 elements; size it by the query 'storage_size'
func.func @short_array(%a: !thread, %b: memref<7xcomplex<f32>>) {
  kin.dispatch @fft.execute(%a, %b) : (!thread, memref<7xcomplex<f32>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}must be one strided dimension of complex<f32>, or an array with no layout
func.func @strided_matrix(%a: !thread, %b: memref<2x4xcomplex<f32>, strided<[8, 1]>>) {
  kin.dispatch @fft.execute(%a, %b) : (!thread, memref<2x4xcomplex<f32>, strided<[8, 1]>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}thread execution takes one array, not 2
func.func @two_arrays(%a: !thread, %b: memref<8xcomplex<f32>>, %c: memref<8xcomplex<f32>>) {
  kin.dispatch @fft.execute(%a, %b, %c) : (!thread, memref<8xcomplex<f32>>, memref<8xcomplex<f32>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}it takes a descriptor, the work item and ranked memrefs, not f32
func.func @scalar(%a: !thread, %b: f32) {
  kin.dispatch @fft.execute(%a, %b) : (!thread, f32) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}it takes one descriptor, of the library 'fft'
func.func @no_descriptor(%a: memref<8xcomplex<f32>>) {
  kin.dispatch @fft.execute(%a) : (memref<8xcomplex<f32>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}block execution needs the work item, a !kin.nd_item, as an argument
func.func @no_item(%a: !block, %b: memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b) : (!block, memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}block execution needs the work item, a !kin.nd_item, as an argument
func.func @no_group(%a: !block, %b: !kin.item<2>, %c: memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b, %c) : (!block, !kin.item<2>, memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}it takes the work item once
func.func @two_items(%a: !block, %b: !kin.nd_item<2>, %c: !kin.nd_item<2>, %d: memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b, %c, %d) : (!block, !kin.nd_item<2>, !kin.nd_item<2>, memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}block execution takes group memory, or a private array and group memory, not 0 arrays
func.func @no_array(%a: !block, %b: !kin.nd_item<2>) {
  kin.dispatch @fft.execute(%a, %b) : (!block, !kin.nd_item<2>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}an ffts_per_block of 2 needs a launch of 2 or 3 dimensions, not 1
func.func @one_dimension(%a: !block, %b: !kin.nd_item<1>, %c: memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b, %c) : (!block, !kin.nd_item<1>, memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}memref<5xcomplex<f32>> must be group memory, or be followed by group memory as scratch
func.func @no_scratch(%a: !block, %b: !kin.nd_item<2>, %c: memref<5xcomplex<f32>>) {
  kin.dispatch @fft.execute(%a, %b, %c) : (!block, !kin.nd_item<2>, memref<5xcomplex<f32>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}memref<5xcomplex<f32>> must be group memory, since it is the scratch
func.func @private_scratch(%a: !block, %b: !kin.nd_item<2>, %c: memref<5xcomplex<f32>>, %d: memref<5xcomplex<f32>>) {
  kin.dispatch @fft.execute(%a, %b, %c, %d) : (!block, !kin.nd_item<2>, memref<5xcomplex<f32>>, memref<5xcomplex<f32>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}must be private, since scratch follows it
func.func @shared_data(%a: !block, %b: !kin.nd_item<2>, %c: memref<40xcomplex<f32>, #gpu.address_space<workgroup>>, %d: memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b, %c, %d) : (!block, !kin.nd_item<2>, memref<40xcomplex<f32>, #gpu.address_space<workgroup>>, memref<40xcomplex<f32>, #gpu.address_space<workgroup>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}is too short: it needs at least 320 elements; size it by the query 'shared_memory_size'
func.func @short_bytes(%a: !block, %b: !kin.nd_item<2>, %c: memref<5xcomplex<f32>>, %d: memref<319xi8, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b, %c, %d) : (!block, !kin.nd_item<2>, memref<5xcomplex<f32>>, memref<319xi8, #gpu.address_space<workgroup>>) -> ()
  return
}

// CHECK: [[#@LINE+3]]:3: error: no overload of @fft.execute accepts
// CHECK: provider 'fft' on generic {{.*}}must be complex<f32> or i8, not f32
func.func @real_scratch(%a: !block, %b: !kin.nd_item<2>, %c: memref<5xcomplex<f32>>, %d: memref<80xf32, #gpu.address_space<workgroup>>) {
  kin.dispatch @fft.execute(%a, %b, %c, %d) : (!block, !kin.nd_item<2>, memref<5xcomplex<f32>>, memref<80xf32, #gpu.address_space<workgroup>>) -> ()
  return
}
