// The peer of tensors.py.

#include <cublas_v2.h>

// Adds a times b to c, `repeats` times, and waits. The matrices are square and
// in row-major order. cuBLAS's default mode keeps f32 off the tensor cores.
extern "C" int run_gemm(int repeats, float *a, float *b, float *c, int side) {
  static cublasHandle_t handle;
  int status = handle ? 0 : cublasCreate(&handle);
  const float one = 1;
  for (int round = 0; round < repeats && !status; ++round)
    status = cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one,
                         b, side, a, side, &one, c, side);
  return status ? status : cudaDeviceSynchronize();
}
