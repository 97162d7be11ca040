// The peers of speed.py, written as a CUDA programmer would: one thread to an
// element, and 32-bit indices. Each entry takes an array as its address and its
// sizes, repeats its work, waits, and returns CUDA's status.

#include <cstdint>

using Size = int64_t;
constexpr int kBlock = 256;

static unsigned blocks(Size count, int size = kBlock) {
  return (count + size - 1) / size;
}

template <typename Work>
static int repeat(int repeats, Work work) {
  for (int round = 0; round < repeats; ++round)
    work();
  cudaError_t status = cudaGetLastError();
  return status ? status : cudaDeviceSynchronize();
}

static __device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
static __device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

extern "C" int run_copy(int repeats, float *from, Size n, float *to, Size) {
  return repeat(repeats, [&] {
    cudaMemcpyAsync(to, from, n * sizeof(float), cudaMemcpyDeviceToDevice);
  });
}

__global__ void axpy(float a, const float *x, const float *y, float *out, int n) {
  if (int i = column(); i < n)
    out[i] = a * x[i] + y[i];
}

extern "C" int run_axpy(int repeats, float a, float *x, Size n, float *y, Size,
                        float *out, Size) {
  return repeat(repeats, [&] { axpy<<<blocks(n), kBlock>>>(a, x, y, out, n); });
}

__global__ void wave(const double *x, const double *y, double *out, int n) {
  if (int i = column(); i < n)
    out[i] = sin(x[i]) * exp(-y[i]) + log1p(x[i] * y[i]);
}

extern "C" int run_wave(int repeats, double *x, Size n, double *y, Size,
                        double *out, Size) {
  return repeat(repeats, [&] { wave<<<blocks(n), kBlock>>>(x, y, out, n); });
}

static __device__ double normalCDF(double x) {
  return 0.5 * erfc(x * -0.70710678118654757);
}

__global__ void price(const double *spots, const double *strikes,
                      const double *terms, double rate, double volatility,
                      double *calls, double *puts, int n) {
  int i = column();
  if (i >= n)
    return;
  double spot = spots[i], strike = strikes[i], years = terms[i];
  double deviation = volatility * sqrt(years), growth = rate * years;
  double middle = (log(spot / strike) + growth) / deviation;
  double present = strike * exp(-growth);
  double call = spot * normalCDF(middle + 0.5 * deviation) -
                present * normalCDF(middle - 0.5 * deviation);
  calls[i] = call;
  puts[i] = call - (spot - present);
}

extern "C" int run_price(int repeats, double *spots, Size n, double *strikes,
                         Size, double *terms, Size, double rate,
                         double volatility, double *calls, Size, double *puts,
                         Size) {
  return repeat(repeats, [&] {
    price<<<blocks(n), kBlock>>>(spots, strikes, terms, rate, volatility, calls,
                                 puts, n);
  });
}

// Fused arithmetic would give other counts, so the products are rounded.
__global__ void escape(const double *re, const double *im, int limit, int *out,
                       int n) {
  int i = column();
  if (i >= n)
    return;
  double cr = re[i], ci = im[i], zr = 0, zi = 0;
  int count = 0;
  for (; count < limit; ++count) {
    double rr = __dmul_rn(zr, zr), ii = __dmul_rn(zi, zi);
    if (!(rr + ii <= 4))
      break;
    zi = __dmul_rn(2 * zr, zi) + ci;
    zr = rr - ii + cr;
  }
  out[i] = count;
}

extern "C" int run_escape(int repeats, double *re, Size n, double *im, Size,
                          int limit, int *out, Size) {
  return repeat(repeats,
                [&] { escape<<<blocks(n), kBlock>>>(re, im, limit, out, n); });
}

__global__ void broadcast(const double *a, const double *b, double *out, int n) {
  if (int j = column(); j < n)
    out[row() * n + j] = a[row()] + b[j];
}

extern "C" int run_broadcast(int repeats, double *a, Size m, Size, double *b,
                             Size n, double *out, Size, Size) {
  return repeat(repeats, [&] {
    broadcast<<<dim3(blocks(n), m), kBlock>>>(a, b, out, n);
  });
}

__global__ void transposed(const double *a, const double *b, double *out, int m,
                           int n) {
  if (int i = row(), j = column(); j < n)
    out[i * n + j] = a[i * n + j] + b[j * m + i];
}

extern "C" int run_transposed(int repeats, double *a, Size m, Size n, double *b,
                              Size, Size, double *out, Size, Size) {
  return repeat(repeats, [&] {
    transposed<<<dim3(blocks(n), m), kBlock>>>(a, b, out, m, n);
  });
}

static __device__ double sumWarp(double x) {
  for (int distance = 16; distance > 0; distance /= 2)
    x += __shfl_down_sync(~0u, x, distance);
  return x;
}

__global__ void sum(const double *x, int n, double *sums) {
  __shared__ double warps[kBlock / 32];
  double own = 0;
  for (int i = column(); i < n; i += gridDim.x * kBlock)
    own += x[i];
  own = sumWarp(own);
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x >= 32)
    return;
  own = sumWarp(threadIdx.x < kBlock / 32 ? warps[threadIdx.x] : 0);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = own;
}

// The host gets each sum, as it does from kin.reduce.
extern "C" int run_sum(int repeats, double *x, Size n, double *out, Size) {
  constexpr int kParts = 2048;
  static double *parts;
  if (!parts)
    cudaMalloc(&parts, kParts * sizeof(double));
  return repeat(repeats, [&] {
    double total;
    sum<<<kParts, kBlock>>>(x, n, parts);
    sum<<<1, kBlock>>>(parts, kParts, out);
    cudaMemcpy(&total, out, sizeof total, cudaMemcpyDeviceToHost);
  });
}

__global__ void multiply(const float *a, const float *b, float *c, int rows,
                         int depth, int columns) {
  __shared__ float left[16][16], right[16][16];
  int i = row(), j = column(), y = threadIdx.y, x = threadIdx.x;
  float total = 0;
  for (int start = 0; start < depth; start += 16) {
    left[y][x] = i < rows && start + x < depth ? a[i * depth + start + x] : 0;
    right[y][x] =
        start + y < depth && j < columns ? b[(start + y) * columns + j] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      total += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (i < rows && j < columns)
    c[i * columns + j] = total;
}

extern "C" int run_multiply(int repeats, float *a, Size m, Size depth, float *b,
                            Size, Size n, float *c, Size, Size) {
  dim3 grid(blocks(n, 16), blocks(m, 16));
  return repeat(repeats, [&] {
    multiply<<<grid, dim3(16, 16)>>>(a, b, c, m, depth, n);
  });
}

__global__ void sumGroups(const float *x, int n, float *sums) {
  __shared__ float scratch[256];
  int i = column(), local = threadIdx.x;
  scratch[local] = i < n ? x[i] : 0;
  for (int half = 128; half != 0; half /= 2) {
    __syncthreads();
    if (local < half)
      scratch[local] += scratch[local + half];
  }
  if (local == 0)
    sums[blockIdx.x] = scratch[0];
}

extern "C" int run_sum_groups(int repeats, float *x, Size n, float *sums, Size) {
  return repeat(repeats, [&] { sumGroups<<<blocks(n), 256>>>(x, n, sums); });
}

__global__ void count(const int *x, int n, int share, int *bins, int numBins) {
  extern __shared__ int counts[];
  for (int bin = threadIdx.x; bin < numBins; bin += blockDim.x)
    counts[bin] = 0;
  __syncthreads();
  int start = blockIdx.x * share, end = min(start + share, n);
  for (int i = start + threadIdx.x; i < end; i += blockDim.x)
    if (unsigned bin = x[i]; bin < numBins)
      atomicAdd(&counts[bin], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < numBins; bin += blockDim.x)
    atomicAdd(&bins[bin], counts[bin]);
}

extern "C" int run_count(int repeats, int *x, Size n, Size share, int *bins,
                         Size numBins) {
  return repeat(repeats, [&] {
    count<<<blocks(n, share), 128, numBins * sizeof(int)>>>(x, n, share, bins,
                                                            numBins);
  });
}

__global__ void diffuse(const float *old, float *next, int m, int n) {
  int i = row(), j = column();
  if (i >= m || j >= n)
    return;
  float vertical = old[max(i - 1, 0) * n + j] + old[min(i + 1, m - 1) * n + j];
  float horizontal = old[i * n + max(j - 1, 0)] + old[i * n + min(j + 1, n - 1)];
  next[i * n + j] = old[i * n + j] * 0.5f + (vertical + horizontal) * 0.125f;
}

extern "C" int run_diffuse(int repeats, float *old, Size m, Size n, float *next,
                           Size, Size) {
  dim3 grid(blocks(n, 64), blocks(m, 4));
  return repeat(repeats,
                [&] { diffuse<<<grid, dim3(64, 4)>>>(old, next, m, n); });
}
