"""Two kernels of kernels.cl, as numba.cuda spells them. Kin checks their indices."""

from kin import cuda, float32


@cuda.jit
def matmul(a, b, c):
    a_tile = cuda.shared.array((16, 16), float32)
    b_tile = cuda.shared.array((16, 16), float32)
    j, i = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, cuda.gridsize(1), 16):
        a_tile[y, x] = a[i, start + x]
        b_tile[y, x] = b[start + y, j]
        cuda.syncthreads()
        for k in range(16):
            total += a_tile[y, k] * b_tile[k, x]
        cuda.syncthreads()
    c[i, j] = total


@cuda.jit
def reduction(x, sums):
    scratch = cuda.shared.array(256, float32)
    own, step = cuda.threadIdx.x, 128
    scratch[own] = x[cuda.grid(1)]
    while step > 0:
        cuda.syncthreads()
        if own < step:
            scratch[own] += scratch[own + step]
        step >>= 1
    if own == 0:
        sums[cuda.blockIdx.x] = scratch[0]
