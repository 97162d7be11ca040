//===- Files.h - Arrays in files, for what cross_run.py writes ----*- C -*-===//

#ifndef KIN_TEST_AARCH64_FILES_H
#define KIN_TEST_AARCH64_FILES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/// Prints a `kin_error *` as kin-run would, and gives the exit status.
#define REPORT(error)                                                          \
  (fprintf(stderr, "%s:%d:%d: error: %s", (error)->location.file,              \
           (error)->location.line, (error)->location.column,                   \
           (error)->message),                                                  \
   fprintf(stderr, (error)->has_index ? " (at index %ld)\n" : "\n",            \
           (error)->index),                                                    \
   1)

__attribute__((unused)) static void *load(const char *path, size_t bytes) {
  void *data = malloc(bytes);
  FILE *file = fopen(path, "rb");
  if (!file || fread(data, 1, bytes, file) != bytes)
    abort();
  (void)fclose(file);
  return data;
}

static inline void write_elements(FILE *file, const char *first, int64_t bytes,
                                  int rank, const int64_t *sizes,
                                  const int64_t *strides) {
  if (rank == 0)
    (void)fwrite(first, bytes, 1, file);
  for (int64_t i = 0; rank > 0 && i < *sizes; ++i)
    write_elements(file, first + (i * *strides * bytes), bytes, rank - 1,
                   sizes + 1, strides + 1);
}

/// Writes the sizes, and then the elements in row-major order.
__attribute__((unused)) static void save(const char *path, const void *first,
                                         int64_t bytes, int rank,
                                         const int64_t *sizes,
                                         const int64_t *strides) {
  FILE *file = fopen(path, "wb");
  if (!file)
    abort();
  if (rank > 0)
    (void)fwrite(sizes, sizeof *sizes, rank, file);
  write_elements(file, first, bytes, rank, sizes, strides);
  (void)fclose(file);
}

#endif // KIN_TEST_AARCH64_FILES_H
