//===- acme.h - The runtime of the Acme card ----------------------*- C -*-===//
//
// As its maker would ship it. It knows nothing of Kin. Matrices are row-major,
// and `ld` is the distance from one row to the next.
//
//===----------------------------------------------------------------------===//

#ifndef ACME_H
#define ACME_H

#include <stdint.h>

/// Returns an address in the card's memory, or null if that is full.
void *acme_alloc(int64_t bytes);
void acme_free(void *block);

void acme_write(void *card, const void *host, int64_t bytes);
void acme_read(void *host, const void *card, int64_t bytes);
void acme_move(void *to, const void *from, int64_t bytes);

/// Waits for the card. Returns why its work has failed, or null.
const char *acme_sync(void);

/// `c += a * b`, for an m x k and a k x n matrix. `k` is a multiple of 16.
void acme_matmul(const float *a, int64_t lda, const float *b, int64_t ldb,
                 float *c, int64_t ldc, int64_t m, int64_t n, int64_t k);

/// `y = max(x * w + bias, 0)`, with no gaps between rows. Likewise for `k`.
void acme_dense(const float *x, const float *w, const float *bias, float *y,
                int64_t m, int64_t n, int64_t k);

#endif // ACME_H
