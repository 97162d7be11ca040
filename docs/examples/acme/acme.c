// Stands in for the card. Its addresses have a high bit set, so the host would
// crash on any of them, as the card does on the host's.

#include "acme.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 128, TERMS_PER_CYCLE = 16 };

static const char *fault;

static void *flip(const void *address) {
  return (void *)((uintptr_t)address ^ (UINT64_C(1) << 55));
}

void *acme_alloc(int64_t bytes) {
  void *block = aligned_alloc(ALIGNMENT, (bytes + ALIGNMENT - 1) & -ALIGNMENT);
  return block ? flip(block) : NULL;
}

void acme_free(void *block) { free(flip(block)); }

void acme_write(void *card, const void *host, int64_t bytes) {
  memcpy(flip(card), host, bytes);
}

void acme_read(void *host, const void *card, int64_t bytes) {
  memcpy(host, flip(card), bytes);
}

void acme_move(void *to, const void *from, int64_t bytes) {
  memcpy(flip(to), flip(from), bytes);
}

const char *acme_sync(void) {
  const char *found = fault;
  fault = NULL;
  return found;
}

void acme_matmul(const float *a, int64_t lda, const float *b, int64_t ldb,
                 float *c, int64_t ldc, int64_t m, int64_t n, int64_t k) {
  if (k % TERMS_PER_CYCLE != 0) {
    fault = "the depth of a product is no multiple of 16";
    return;
  }
  a = flip(a), b = flip(b), c = flip(c);
  for (int64_t i = 0; i < m; ++i)
    for (int64_t term = 0; term < k; ++term)
      for (int64_t j = 0; j < n; ++j)
        c[(i * ldc) + j] += a[(i * lda) + term] * b[(term * ldb) + j];
}

void acme_dense(const float *x, const float *w, const float *bias, float *y,
                int64_t m, int64_t n, int64_t k) {
  for (int64_t i = 0; i < m * n; i += n)
    acme_move(y + i, bias, n * (int64_t)sizeof(float));
  acme_matmul(x, k, w, n, y, n, m, n, k);
  y = flip(y);
  for (int64_t i = 0; i < m * n; ++i)
    y[i] = isless(y[i], 0) ? 0 : y[i];
}
