//===- ExportArrays.c - The arrays that exports exchange ------------------===//

#include "ExportArrays.h"

#include "Runtime/Arrays/Arrays.h"
#include "Runtime/Core/Call.h"

#include <string.h>

static bool is_empty(int64_t rank, const int64_t *sizes) {
  for (int64_t d = 0; d < rank; ++d)
    if (sizes[d] == 0)
      return true;
  return false;
}

/// In integers, since a device's address points to no object.
static char *advance(const char *address, int64_t count, int64_t bytes) {
  return (char *)((uintptr_t)address + ((uintptr_t)count * bytes));
}

char *kinrt_array_data(const kin_export_type *type,
                       const kinrt_memref *memref) {
  if (is_empty(type->rank, memref->shape))
    return memref->block;
  return advance(memref->base, memref->offset, type->element_bytes);
}

/// Returns false if the elements are too many to count.
static bool make_dense(int64_t rank, const int64_t *sizes, int64_t *strides) {
  bool overflows = false;
  for (int64_t d = rank - 1, stride = 1; d >= 0; --d) {
    strides[d] = stride;
    overflows |= __builtin_mul_overflow(stride, sizes[d], &stride);
  }
  return !overflows || is_empty(rank, sizes);
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

/// Records "argument 1 of f has type T, but " and `problem`, and then
/// `numbers`, if any.
static bool refuse(const kin_export *function, int64_t index,
                   const char *problem, const int64_t *numbers) {
  const kin_export_type *type = &function->types[index];
  kin_error *error = kinrt_begin_failure(KIN_ERROR_SHAPE, function->location);
  kinrt_append_text(error, "argument ");
  kinrt_append_number(error, index + 1);
  const char *parts[] = {" of ",     function->name, " has type ",
                         type->name, ", but ",       problem};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; ++i)
    kinrt_append_text(error, parts[i]);
  if (numbers)
    kinrt_append_tuple(error, numbers, type->rank);
  return false;
}

bool kinrt_borrow_array(const kin_export *function, int64_t index,
                        const kinrt_c_array *array, kinrt_memref *memref) {
  const kin_export_type *type = &function->types[index];
  int64_t rank = type->rank;
  const int64_t *sizes = array->shape, *given = sizes + rank;
  int64_t *strides = memref->shape + rank;
  for (int64_t d = 0; d < rank; ++d) {
    if (sizes[d] < 0 ||
        (type->sizes[d] != KIN_EXPORT_DYNAMIC && sizes[d] != type->sizes[d]))
      return refuse(function, index, "its sizes are ", sizes);
    memref->shape[d] = sizes[d];
  }
  if (!make_dense(rank, sizes, strides))
    return refuse(function, index, "no array has the sizes ", sizes);

  bool has_elements = !is_empty(rank, sizes);
  bool fits = true;
  for (int64_t d = 0; d < rank; ++d) {
    if (type->strides)
      strides[d] =
          type->strides[d] == KIN_EXPORT_DYNAMIC ? given[d] : type->strides[d];
    // The stride of a dimension that is never stepped along means nothing.
    fits &= !has_elements || sizes[d] <= 1 || strides[d] == given[d];
  }
  if (!fits && !type->is_value)
    return refuse(function, index, "its strides are ", given);
  if (has_elements && !array->data)
    return refuse(function, index, "its data is null", NULL);
  if (has_elements && (uintptr_t)array->data % type->alignment != 0)
    return refuse(function, index, "its data is misaligned", NULL);

  memref->offset = type->offset;
  memref->base = advance(array->data, -type->offset, type->element_bytes);
  // The array is only lent, so a dealloc of it frees nothing.
  memref->block = NULL;
  if (fits)
    return true;
  memcpy(strides, given, rank * sizeof *strides);
  return kinrt_copy_array(type, memref, function->location);
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

/// A copy is dense, unless it needs its original's strides to fit its type. A
/// device's block must start with its first element.
static bool keeps_strides(const kin_export_type *type, const int64_t *strides) {
  bool is_fixed = false;
  for (int64_t d = 0; type->strides && d < type->rank; ++d) {
    if (type->device && strides[d] < 0)
      return false;
    is_fixed |= type->strides[d] != KIN_EXPORT_DYNAMIC;
  }
  return is_fixed;
}

/// Finds the bytes that the elements of `memref` span, and the offset of the
/// first among them. Returns false if that overflows.
static bool measure(const kin_export_type *type, kinrt_memref *memref,
                    int64_t *bytes) {
  const int64_t *sizes = memref->shape, *strides = sizes + type->rank;
  memref->offset = *bytes = 0;
  if (is_empty(type->rank, sizes))
    return true;
  int64_t count = 1;
  for (int64_t d = 0; d < type->rank; ++d) {
    int64_t reach = 0;
    if (sizes[d] > 1 &&
        (__builtin_mul_overflow(sizes[d] - 1, kinrt_abs(strides[d]), &reach) ||
         __builtin_add_overflow(count, reach, &count)))
      return false;
    memref->offset += strides[d] < 0 ? reach : 0;
  }
  return !__builtin_mul_overflow(count, type->element_bytes, bytes);
}

bool kinrt_copy_array(const kin_export_type *type, kinrt_memref *memref,
                      const kin_location *location) {
  int64_t rank = type->rank, *sizes = memref->shape, *strides = sizes + rank;
  int64_t old_strides[rank + 1];
  memcpy(old_strides, strides, rank * sizeof *strides);
  kin_device_view from = {type->device, kinrt_array_data(type, memref),
                          old_strides};

  int64_t bytes = 0;
  memref->block = NULL;
  if ((keeps_strides(type, strides) || make_dense(rank, sizes, strides)) &&
      measure(type, memref, &bytes))
    memref->block = type->device
                        ? kin_device_alloc(type->device, bytes, location)
                        : kin_alloc(bytes);
  if (!memref->block && *kin_status() == KIN_OK)
    kin_fail(KIN_ERROR_OUT_OF_MEMORY, location,
             "out of memory: cannot copy an array", NULL, 0);
  memref->base = memref->block;
  if (bytes == 0 || *kin_status() != KIN_OK)
    return *kin_status() == KIN_OK;

  kin_device_view to = {type->device, kinrt_array_data(type, memref), strides};
  if (type->device)
    kin_device_copy(&to, &from, rank, sizes, type->element_bytes, location);
  else
    kinrt_copy_elements(to.first, strides, from.first, old_strides, sizes, rank,
                        type->element_bytes);
  return *kin_status() == KIN_OK;
}
