//===- Arrays.h - Strided arrays for maps and reductions ----------*- C -*-===//
//
// The compiler generates one loop for a map or a reduction, over a run of
// elements. These functions feed it arrays of any shape and strides.
//
// An array is described by consecutive `int64_t` words:
//
//   address of element (0, ..., 0), bytes per element, rank,
//   sizes[rank], strides[rank] in elements
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_ARRAYS_ARRAYS_H
#define KIN_RUNTIME_ARRAYS_ARRAYS_H

#include "kin-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// How the elements of a run lie in memory. For an input, the value is the
/// stride.
enum kin_run_layout {
  /// Inputs only: one element stands for all.
  KIN_RUN_BROADCAST = 0,
  KIN_RUN_DENSE = 1,
  /// Inputs only: every other element, as in one part of a complex array.
  KIN_RUN_ALTERNATE = 2,
  /// Outputs only: dense, and best stored past the cache.
  KIN_RUN_STREAMED = 3
};

/// The elements of one array that a call of the loop works on.
typedef struct kin_run {
  void *data;
  /// A `kin_run_layout`.
  int64_t layout;
} kin_run;

/// Maps `count` elements, with a run for each array, inputs first. An output's
/// elements are either apart from every other run's or the same as an input's.
/// A loop that can fail stops at its first failure, and leaves that element's
/// position in the run in `*position`.
typedef void (*kin_map_loop)(void *environment, const kin_run *runs,
                             int64_t count, int64_t *position);

/// The part of a map's plan that generated code reads.
typedef struct kin_map_plan {
  /// The `count` and `grain` to give `kin_parallel_for`.
  int64_t count;
  int64_t grain;
} kin_map_plan;

/// Checks a map's arrays and plans its loop nest. `arrays` describes the inputs
/// and then at least one output, and `grain` is in elements. If `can_fail` is
/// set, elements are visited in row-major order, so that the first failure is
/// the lowest. Returns null after recording a failure at `location`.
kin_map_plan *kin_map_begin(const kin_location *location, kin_map_loop loop,
                            void *environment, const int64_t *arrays,
                            int64_t num_inputs, int64_t num_outputs,
                            int64_t grain, int64_t can_fail);

/// The `kin_parallel_body` of every map; its environment is the plan. The index
/// of a failure is the element's row-major position in the outputs.
void kin_map_chunk(void *plan, int64_t begin, int64_t end, int64_t *index);

/// Releases a plan. If the map failed, the failing call does that instead.
void kin_map_end(kin_map_plan *plan);

/// Returns the address of `count` elements of `array`, in row-major order from
/// position `first`: in place if they are contiguous, or else in `buffer`.
const void *kin_array_read(const int64_t *array, int64_t first, int64_t count,
                           void *buffer);

/// Copies between two arrays that lie apart. The pointers are to the first
/// elements, and the strides are in elements. The shared library hides this.
void kinrt_copy_elements(char *to, const int64_t *to_strides, const char *from,
                         const int64_t *from_strides, const int64_t *sizes,
                         int64_t rank, int64_t element_bytes);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_ARRAYS_ARRAYS_H
