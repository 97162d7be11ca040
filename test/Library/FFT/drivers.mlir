// cuFFTDx serves only where its code can be linked and loaded.

// RUN: rm -rf %t && mkdir -p %t/lib && cd %t
// DEFINE: %{card} = env LD_LIBRARY_PATH=%stand_ins FAKE_GPU_TRACE=/dev/stdout FAKE_CUDA_CHIPS=86
// DEFINE: %{run} = kin-run %s --input='[1, 1, 1, 1]' --explain 2>&1

// RUN: %{card} FAKE_CUDA_VERSION=13090 %{run} | FileCheck %s --check-prefixes=SERVES,CHECK
// SERVES: provider 'cufftdx' on cuda is chosen

// RUN: %{card} FAKE_CUDA_VERSION=12040 %{run} | FileCheck %s --check-prefixes=OLD,CHECK
// OLD: declines: cuFFTDx needs a driver of CUDA 13.0, and this one is of 12.4
// RUN: %{card} FAKE_CUDA_VERSION=13090 FAKE_CUDA_CHIPS=70 %{run} | FileCheck %s --check-prefixes=VOLTA,CHECK
// VOLTA: declines: cuFFTDx needs sm_75 or later

// RUN: ln -sf %cuda/lib*/libnvrtc*.so.13* lib
// RUN: %{card} FAKE_CUDA_VERSION=13090 KIN_CUDA_HOME=%t %{run} | FileCheck %s --check-prefixes=ABSENT,CHECK
// ABSENT: declines: cannot find libnvJitLink.so.13
// RUN: echo 'int nvJitLinkVersion(int *major, int *minor) { *major = 12; *minor = 9; return 0; }' \
// RUN:   | %cc -shared -xc - -o lib/libnvJitLink.so.13
// RUN: %{card} FAKE_CUDA_VERSION=13090 KIN_CUDA_HOME=%t %{run} | FileCheck %s --check-prefixes=EARLIER,CHECK
// EARLIER: declines: libmathdx compiles with NVRTC 13.{{.}}, but nvJitLink is 12.9

// CHECK: load sm_
// CHECK: [4+0j, 0+0j, 0+0j, 0+0j]

// A library cannot know its driver, so it has a cubin for one that refuses its
// PTX. The test device loads that, and cannot run it.
// RUN: kin-opt %s --kin-to-nvvm -o compiled.mlir
// DEFINE: %{refusing} = not %{card} FAKE_GPU_EDIT='^.version.*=.version 9.9'
// RUN: %{refusing} FAKE_CUDA_VERSION=13000 kin-run compiled.mlir --input='[1, 1, 1, 1]' | grep 'load machine code'
// RUN: %{refusing} kin-run compiled.mlir --input='[1, 1, 1, 1]' 2>&1 | grep "PTX_VERSION.*update NVIDIA's driver"

!fft = !kin.descriptor<"fft", {size = 4, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread"}>
!row = memref<4xcomplex<f32>>

kin.function @fft.execute

kin.kernel @transform(%item: !kin.item<1>, %row: !row) {
  %fft = kin.descriptor : !fft
  kin.dispatch @fft.execute(%fft, %row) : (!fft, !row) -> ()
  kin.return
}

func.func @main(%row: !row) -> !row {
  %one = arith.constant 1 : index
  kin.launch @transform range(%one) args(%row : !row) on cuda
  return %row : !row
}
