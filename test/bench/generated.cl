// The work of generated.mlir, tiled by hand. Each has several forms.

// A group of 16x16 items makes a tile, and each item R x R of its elements.
#define MATMUL(R)                                                              \
  __attribute__((reqd_work_group_size(16, 16, 1))) kernel void matmul_##R(     \
      global const float *a, global const float *b, global float *c) {         \
    local float a_tile[16][16 * R + 1], b_tile[16][16 * R];                    \
    int n = get_global_size(0) * R;                                            \
    int y = get_local_id(1), x = get_local_id(0);                              \
    int row = get_group_id(1) * 16 * R + y;                                    \
    int column = get_group_id(0) * 16 * R + x;                                 \
    float sums[R][R] = {{0}};                                                  \
    for (int start = 0; start < n; start += 16) {                              \
      _Pragma("unroll") for (int r = 0; r < R; ++r) {                          \
        a_tile[x][y + 16 * r] = a[(row + 16 * r) * n + start + x];             \
        b_tile[y][x + 16 * r] = b[(start + y) * n + column + 16 * r];          \
      }                                                                        \
      barrier(CLK_LOCAL_MEM_FENCE);                                            \
      for (int k = 0; k < 16; ++k)                                             \
        _Pragma("unroll") for (int r = 0; r < R; ++r)                          \
          _Pragma("unroll") for (int s = 0; s < R; ++s)                        \
            sums[r][s] += a_tile[k][y + 16 * r] * b_tile[k][x + 16 * s];       \
      barrier(CLK_LOCAL_MEM_FENCE);                                            \
    }                                                                          \
    _Pragma("unroll") for (int r = 0; r < R; ++r)                              \
      _Pragma("unroll") for (int s = 0; s < R; ++s)                            \
        c[(row + 16 * r) * n + column + 16 * s] = sums[r][s];                  \
  }
MATMUL(1)
MATMUL(4)
MATMUL(8)

// A group of N items sums a row of 4096, and combines its results as a tree.
#define ROW_SUMS(N)                                                            \
  __attribute__((reqd_work_group_size(N, 1, 1))) kernel void row_sums_##N(     \
      global const float *x, global float *sums) {                             \
    local float scratch[N];                                                    \
    int own = get_local_id(0);                                                 \
    float sum = 0;                                                             \
    for (int j = own; j < 4096; j += N)                                        \
      sum += x[get_group_id(0) * 4096 + j];                                    \
    scratch[own] = sum;                                                        \
    for (int step = N / 2; step > 0; step >>= 1) {                             \
      barrier(CLK_LOCAL_MEM_FENCE);                                            \
      if (own < step)                                                          \
        scratch[own] += scratch[own + step];                                   \
    }                                                                          \
    if (own == 0)                                                              \
      sums[get_group_id(0)] = scratch[0];                                      \
  }
ROW_SUMS(64)
ROW_SUMS(256)

// The same, with two rounds of 16 in place of the tree.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void row_sums_rounds(global const float *x, global float *sums) {
  local float first[256], second[16];
  long own = get_local_id(0), row = get_group_id(0);
  float sum = 0;
  for (long j = 0; j < 4096; j += 256)
    sum += x[row * 4096 + j + own];
  first[own] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own < 16) {
    for (int i = 1; i < 16; ++i)
      sum += first[own + 16 * i];
    second[own] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own == 0) {
    for (int i = 1; i < 16; ++i)
      sum += second[i];
    sums[row] = sum;
  }
}

// Each item sums one column, or the group 16 columns in 16 slices.
kernel void column_sums_plain(global const float *x, global float *sums) {
  float sum = 0;
  for (int i = 0; i < 4096; ++i)
    sum += x[i * 4096 + get_global_id(0)];
  sums[get_global_id(0)] = sum;
}

__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void column_sums_tiled(global const float *x, global float *sums) {
  local float scratch[16][16];
  int y = get_local_id(1), own = get_local_id(0);
  float sum = 0;
  for (int i = y; i < 4096; i += 16)
    sum += x[i * 4096 + get_global_id(0)];
  scratch[y][own] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (y == 0) {
    for (int i = 1; i < 16; ++i)
      sum += scratch[i][own];
    sums[get_global_id(0)] = sum;
  }
}

kernel void stencil_plain(global const float *x, global float *y) {
  int n = get_global_size(0), i = get_global_id(1), j = get_global_id(0);
  global const float *centre = x + (i + 1) * (n + 2) + j + 1;
  y[i * n + j] = centre[-n - 2] + centre[-1] + centre[0] + centre[1] + centre[n + 2];
}

__attribute__((reqd_work_group_size(32, 8, 1)))
kernel void stencil_tiled(global const float *x, global float *y) {
  local float tile[10][34];
  int n = get_global_size(0), v = get_local_id(1), u = get_local_id(0);
  x += get_group_id(1) * 8 * (n + 2) + get_group_id(0) * 32;
  for (int i = v; i < 10; i += 8)
    for (int j = u; j < 34; j += 32)
      tile[i][j] = x[i * (n + 2) + j];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(1) * n + get_global_id(0)] =
      tile[v][u + 1] + tile[v + 1][u] + tile[v + 1][u + 1] + tile[v + 1][u + 2] +
      tile[v + 2][u + 1];
}
