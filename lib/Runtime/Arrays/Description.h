//===- Description.h - Reading an array's description -------------*- C -*-===//

#ifndef KIN_RUNTIME_ARRAYS_DESCRIPTION_H
#define KIN_RUNTIME_ARRAYS_DESCRIPTION_H

#include <stdint.h>

/// The words that Arrays.h defines, by name.
typedef struct kinrt_array {
  char *data;
  int64_t element_bytes;
  int64_t rank;
  const int64_t *sizes;
  /// In elements.
  const int64_t *strides;
} kinrt_array;

enum { KINRT_HEADER_WORDS = 3 };

static inline kinrt_array kinrt_decode(const int64_t *words) {
  const int64_t *sizes = words + KINRT_HEADER_WORDS;
  char *data = (char *)(intptr_t)words[0];
  return (kinrt_array){data, words[1], words[2], sizes, sizes + words[2]};
}

/// Returns the description that is `count` arrays after `words`.
static inline const int64_t *kinrt_skip_arrays(const int64_t *words,
                                               int64_t count) {
  for (; count > 0; --count)
    words += KINRT_HEADER_WORDS + (2 * words[2]);
  return words;
}

#endif // KIN_RUNTIME_ARRAYS_DESCRIPTION_H
