//===- Context.h - An open OpenCL device --------------------------*- C -*-===//
//
// The functions here are those of `kin_driver`, which describes them, and
// what they share.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_SPIRV_DRIVER_CONTEXT_H
#define KIN_BACKEND_SPIRV_DRIVER_CONTEXT_H

#include "Platforms.h"

/// The most commands that are queued before the host waits for them.
enum { KINRT_CL_MAX_PENDING = 4096 };

/// The most buffers that are kept for later allocations.
enum { KINRT_CL_MAX_SPARES = 64 };

/// A buffer has no address, so each is given a range of a made-up space.
typedef struct kinrt_cl_block {
  uintptr_t start;
  size_t bytes;
  cl_handle buffer;
} kinrt_cl_block;

/// A queued command, whose outcome is not known yet.
typedef struct kinrt_cl_command {
  cl_handle event;
  /// Such as "a kernel".
  const char *what;
  /// A copy of the host's memory that it reads, or null.
  void *staging;
} kinrt_cl_command;

/// One thread at a time uses it.
typedef struct kinrt_cl_context {
  cl_handle platform;
  cl_handle device;
  cl_handle context;
  cl_handle queue;

  bool has_generic_pointers;
  bool has_program_variables;
  /// For the private arrays of a whole group.
  int64_t max_private_bytes;
  uint64_t max_block_bytes;
  /// In order of address. No address is handed out twice.
  kinrt_cl_block *blocks;
  size_t num_blocks;
  size_t block_capacity;
  /// Blocks that were released, the oldest first. A new buffer's pages cost
  /// more than most kernels that fill them.
  kinrt_cl_block spares[KINRT_CL_MAX_SPARES];
  size_t num_spares;
  size_t spare_bytes;

  kinrt_cl_command pending[KINRT_CL_MAX_PENDING];
  size_t num_pending;
  size_t staged_bytes;
} kinrt_cl_context;

/// An atomic on a byte works on the word that holds it.
static inline size_t kinrt_cl_whole_words(size_t bytes) {
  return (bytes + 3) & ~(size_t)3;
}

// Queue.c

/// Starts a command that was just queued, and takes over its event and staging.
bool kinrt_cl_submit(kinrt_cl_context *context, kinrt_cl_command command,
                     kin_error *error);
bool kinrt_cl_wait(void *opened, kin_error *error);

// Buffers.c

typedef struct kinrt_cl_place {
  /// Null if the address is in no block.
  cl_handle buffer;
  uint64_t offset;
} kinrt_cl_place;

kinrt_cl_place kinrt_cl_locate(const kinrt_cl_context *context,
                               uintptr_t address);
bool kinrt_cl_allocate(void *opened, int64_t bytes, void **address,
                       kin_error *error);
bool kinrt_cl_release(void *opened, void *address, kin_error *error);
bool kinrt_cl_copy(void *opened, kin_direction direction, void *to,
                   const void *from, int64_t bytes, kin_error *error);

// Programs.c

bool kinrt_cl_build(void *opened, const kin_program *program, void **built,
                    kin_error *error);
bool kinrt_cl_find(void *opened, void *built, const char *name, void **function,
                   kin_kernel_limits *limits, kin_error *error);
bool kinrt_cl_launch(void *opened, void *function, const kin_kernel *kernel,
                     const kin_grid *grid, const uint64_t *arguments,
                     kin_error *error);

#endif // KIN_BACKEND_SPIRV_DRIVER_CONTEXT_H
