// The kernels of kernels.mlir, in OpenCL C.

__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void matmul(global const float *a, global const float *b, global float *c) {
  local float a_tile[16][16], b_tile[16][16];
  int n = get_global_size(0);
  int i = get_global_id(1), j = get_global_id(0);
  int y = get_local_id(1), x = get_local_id(0);
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[y][x] = a[i * n + start + x];
    b_tile[y][x] = b[(start + y) * n + j];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k)
      sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[i * n + j] = sum;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void reduction(global const float *x, global float *sums) {
  local float scratch[256];
  int own = get_local_id(0);
  scratch[own] = x[get_global_id(0)];
  for (int step = 128; step > 0; step >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step)
      scratch[own] += scratch[own + step];
  }
  if (own == 0)
    sums[get_group_id(0)] = scratch[0];
}
