//===- Image.h - What the back end hands the CUDA driver ----------*- C -*-===//
//
// An image is PTX, a cubin, both, or a bundle of parts that the driver links
// for the card that is present.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_NVVM_DRIVER_IMAGE_H
#define KIN_BACKEND_NVVM_DRIVER_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A bundle is these eight bytes, and then its parts.
#define KINRT_CUDA_BUNDLE "KINLINK1"

/// These are followed by two parts: PTX, and a cubin of it for a driver that is
/// too old to read that.
#define KINRT_CUDA_EITHER "KINPICK1"

/// The bytes of a part follow this, and then zeros up to a multiple of eight.
typedef struct kinrt_cuda_part {
  uint64_t kind;
  /// For PTX, it counts the zero at the end.
  uint64_t size;
} kinrt_cuda_part;

/// The kinds of part, numbered as `CUjitInputType` is.
enum { KINRT_CUDA_CUBIN = 0, KINRT_CUDA_PTX = 1, KINRT_CUDA_FATBIN = 2 };

/// Writes the name that a kernel has in PTX, which allows fewer characters than
/// MLIR. `symbol` needs room for `3 * length + 1` bytes.
static inline void kinrt_cuda_spell(const char *name, size_t length,
                                    char *symbol) {
  for (size_t i = 0; i < length; ++i) {
    unsigned char c = (unsigned char)name[i];
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (is_letter || (c == '_' && length > 1) ||
        (c >= '0' && c <= '9' && i > 0)) {
      *symbol++ = name[i];
      continue;
    }
    *symbol++ = '$';
    *symbol++ = "0123456789abcdef"[c / 16];
    *symbol++ = "0123456789abcdef"[c % 16];
  }
  *symbol = '\0';
}

#endif // KIN_BACKEND_NVVM_DRIVER_IMAGE_H
