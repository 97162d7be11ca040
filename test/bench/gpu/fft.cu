// The peer of fft.py: cuFFTDx called from C++, on registers, as its own examples
// call it. The entry repeats its work, waits, and returns CUDA's status.

#include <cufftdx.hpp>

using namespace cufftdx;

template <typename FFT>
__launch_bounds__(FFT::max_threads_per_block) __global__
    void transform(const float2 *in, float2 *out) {
  using Value = typename FFT::value_type;
  extern __shared__ __align__(16) Value scratch[];
  Value own[FFT::storage_size];
  unsigned first =
      (blockIdx.x * FFT::ffts_per_block + threadIdx.y) * size_of<FFT>::value +
      threadIdx.x;
  for (unsigned i = 0; i < FFT::elements_per_thread; ++i)
    own[i] = reinterpret_cast<const Value *>(in)[first + i * FFT::stride];
  FFT().execute(own, scratch);
  for (unsigned i = 0; i < FFT::elements_per_thread; ++i)
    reinterpret_cast<Value *>(out)[first + i * FFT::stride] = own[i];
}

template <unsigned size, unsigned perThread, unsigned batch>
static int run(int repeats, const float2 *in, float2 *out, int rows) {
  using FFT = decltype(Size<size>() + Precision<float>() +
                       Type<fft_type::c2c>() +
                       Direction<fft_direction::forward>() +
                       ElementsPerThread<perThread>() + FFTsPerBlock<batch>() +
                       SM<CAPABILITY * 10>() + Block());
  for (int round = 0; round < repeats; ++round)
    transform<FFT>
        <<<rows / batch, FFT::block_dim, FFT::shared_memory_size>>>(in, out);
  cudaError_t status = cudaGetLastError();
  return status ? status : cudaDeviceSynchronize();
}

// The tunings are those that Kin suggests.
extern "C" int run_fft(int size, int repeats, const float2 *in, float2 *out,
                       int rows) {
  switch (size) {
  case 64:
    return run<64, 8, 16>(repeats, in, out, rows);
  case 256:
    return run<256, 16, 8>(repeats, in, out, rows);
  case 1024:
    return run<1024, 16, 2>(repeats, in, out, rows);
  case 4096:
    return run<4096, 16, 1>(repeats, in, out, rows);
  default:
    return cudaErrorInvalidValue;
  }
}
