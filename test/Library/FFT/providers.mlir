// Which provider serves, and why the others do not.
// RUN: kin-opt %s '--kin-resolve=hardware=sm_90 explain=true' -o %t 2>&1 | FileCheck %s --check-prefix=CUDA
// RUN: FileCheck %s --check-prefix=LINKED < %t
// RUN: env KIN_LIBMATHDX=%t.absent kin-opt %s '--kin-resolve=hardware=cuda explain=true' -o %t 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not grep -E 'kin.link|f64' %t
// RUN: kin-opt %s '--kin-resolve=hardware=x86_64_v3 explain=true' -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not grep f64 %t

!thread = !kin.descriptor<"fft", {size = 16, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread"}>
!refused = !kin.descriptor<"fft", {size = 12, precision = f32, fft_type = "r2c", execution = "block", elements_per_thread = 4}>
!smooth = !kin.descriptor<"fft", {size = 90, precision = f32, fft_type = "r2c", execution = "block", elements_per_thread = 2}>
!prime = !kin.descriptor<"fft", {size = 67, precision = f32, fft_type = "r2c", execution = "block"}>
!item = !kin.nd_item<1>
!group = memref<?xcomplex<f32>, #gpu.address_space<workgroup>>
!tight = memref<67xcomplex<f32>, #gpu.address_space<workgroup>>
!view = memref<?xcomplex<f32>, strided<[1], offset: ?>, #gpu.address_space<workgroup>>

kin.function @fft.execute

// Two calls share one copy of NVIDIA's code.
// LINKED:     func.func private @cufftdx_16_sm90_{{.*}}kin.link = [dense<
// LINKED-NOT: kin.link

// CUDA:   resolves to the overload on cuda
// CUDA:   provider 'cufftdx' on cuda is chosen
// CUDA:   resolves to the overload on cuda
// ABSENT: resolves to the overload on generic
// ABSENT: provider 'cufftdx' on cuda declines: libmathdx cannot be loaded ({{.*}}.absent{{.*}}); install the Python package nvidia-libmathdx-cu13
// CPU:    provider 'fft vectors' on cpu is chosen
func.func @a_served(%d: !thread, %a: memref<16xcomplex<f32>>, %b: memref<?xcomplex<f32>, strided<[2]>>) {
  kin.dispatch @fft.execute(%d, %a) : (!thread, memref<16xcomplex<f32>>) -> ()
  kin.dispatch @fft.execute(%d, %b) : (!thread, memref<?xcomplex<f32>, strided<[2]>>) -> ()
  return
}

// CUDA: resolves to the overload on generic
// CUDA: declines: cuFFTDx has no such transform of size 12 with 4 elements per thread
// CPU:  provider 'fft vectors' on cpu declines: a transform of 12 elements is not a multiple of 16 with small factors
func.func @b_refused(%d: !refused, %item: !item, %a: !group) {
  kin.dispatch @fft.execute(%d, %item, %a) : (!refused, !item, !group) -> ()
  return
}

// CUDA: declines: cuFFTDx would share this transform among 128 threads, not 45
func.func @c_other_layout(%d: !smooth, %item: !item, %a: !group) {
  kin.dispatch @fft.execute(%d, %item, %a) : (!smooth, !item, !group) -> ()
  return
}

// CUDA: declines: cuFFTDx needs 1056 bytes of group memory, not 536
// CUDA: declines: cuFFTDx needs aligned and contiguous group memory
func.func @d_other_memory(%d: !prime, %item: !item, %a: !tight, %b: !view) {
  kin.dispatch @fft.execute(%d, %item, %a) : (!prime, !item, !tight) -> ()
  kin.dispatch @fft.execute(%d, %item, %b) : (!prime, !item, !view) -> ()
  return
}
