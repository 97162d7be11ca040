//===- Buffers.c - OpenCL buffers, by address -----------------------------===//

#include "Context.h"

#include "Runtime/Core/Support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// Shared by all devices, so that an address names one block. No host address
/// is this high, so following it faults. Any thread adds to it, and nothing is
/// ordered by it.
static _Atomic uintptr_t next_address = (uintptr_t)1 << 60;

/// Up to this much of the host's memory is set aside for queued copies, so that
/// the host need not wait for the work before them.
enum { MAX_STAGED_BYTES = 4 << 20 };

enum { MAX_SPARE_BYTES = 256 << 20 };

/// The block that `address` is in or just after, or null.
static kinrt_cl_block *find_block(const kinrt_cl_context *context,
                                  uintptr_t address) {
  size_t low = 0;
  size_t high = context->num_blocks;
  while (low < high) {
    size_t middle = low + ((high - low) / 2);
    kinrt_cl_block *block = &context->blocks[middle];
    if (address < block->start)
      high = middle;
    else if (address - block->start > block->bytes)
      low = middle + 1;
    else
      return block;
  }
  return NULL;
}

kinrt_cl_place kinrt_cl_locate(const kinrt_cl_context *context,
                               uintptr_t address) {
  const kinrt_cl_block *block = find_block(context, address);
  return block ? (kinrt_cl_place){block->buffer, address - block->start}
               : (kinrt_cl_place){NULL, 0};
}

static bool reserve_block(kinrt_cl_context *context) {
  if (context->num_blocks < context->block_capacity)
    return true;
  size_t capacity = (2 * context->block_capacity) + 16;
  kinrt_cl_block *blocks = realloc(context->blocks, capacity * sizeof *blocks);
  if (!blocks)
    return false;
  context->blocks = blocks;
  context->block_capacity = capacity;
  return true;
}

static int32_t create_buffer(const kinrt_cl_context *context, size_t bytes,
                             cl_handle *buffer) {
  int32_t status;
  *buffer = kinrt_cl.clCreateBuffer(context->context, CL_MEM_READ_WRITE,
                                    kinrt_cl_whole_words(bytes), NULL, &status);
  if (status != CL_SUCCESS)
    return status;
  // A buffer gets its memory at its first use, which is too late to report.
  status = kinrt_cl.clEnqueueMigrateMemObjects(
      context->queue, 1, buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
      NULL, NULL);
  if (status != CL_SUCCESS)
    kinrt_cl.clReleaseMemObject(*buffer);
  return status;
}

static cl_handle remove_spare(kinrt_cl_context *context, size_t number) {
  kinrt_cl_block *spare = &context->spares[number];
  cl_handle buffer = spare->buffer;
  context->spare_bytes -= spare->bytes;
  memmove(spare, spare + 1, (--context->num_spares - number) * sizeof *spare);
  return buffer;
}

/// Releases the oldest spares, until at most `count` and `bytes` are left.
static void trim_spares(kinrt_cl_context *context, size_t count, size_t bytes) {
  while (context->num_spares > count || context->spare_bytes > bytes)
    kinrt_cl.clReleaseMemObject(remove_spare(context, 0));
}

/// The queue is in order, so a spare's earlier users are done before its next.
static int32_t get_buffer(kinrt_cl_context *context, size_t bytes,
                          cl_handle *buffer) {
  for (size_t number = context->num_spares; number-- > 0;)
    if (context->spares[number].bytes == bytes) {
      *buffer = remove_spare(context, number);
      return CL_SUCCESS;
    }
  int32_t status = create_buffer(context, bytes, buffer);
  if (status == CL_SUCCESS || context->num_pending + context->num_spares == 0)
    return status;
  // Queued work may hold on to blocks that have been released.
  trim_spares(context, 0, 0);
  return kinrt_cl.clFinish(context->queue) == CL_SUCCESS
             ? create_buffer(context, bytes, buffer)
             : status;
}

bool kinrt_cl_allocate(void *opened, int64_t bytes, void **address,
                       kin_error *error) {
  kinrt_cl_context *context = opened;
  if ((uint64_t)bytes > context->max_block_bytes)
    return kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY,
                           "cannot allocate %" PRId64 " bytes on the device, "
                           "whose largest buffer has %" PRIu64,
                           bytes, context->max_block_bytes);

  cl_handle buffer = NULL;
  int32_t status = reserve_block(context) ? get_buffer(context, bytes, &buffer)
                                          : CL_OUT_OF_HOST_MEMORY;
  if (status != CL_SUCCESS)
    return kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY,
                           "cannot allocate %" PRId64
                           " bytes on the device: %s",
                           bytes, kinrt_cl_status_name(status).text);

  // The end of one block is never the start of the next.
  uintptr_t start = atomic_fetch_add_explicit(
      &next_address, kinrt_round_up(bytes + 1, KIN_DEVICE_ALIGNMENT),
      memory_order_relaxed);
  context->blocks[context->num_blocks++] =
      (kinrt_cl_block){start, bytes, buffer};
  *address = (void *)start;
  return true;
}

bool kinrt_cl_release(void *opened, void *address, kin_error *error) {
  kinrt_cl_context *context = opened;
  kinrt_cl_block *block = find_block(context, (uintptr_t)address);
  if (!block || block->start != (uintptr_t)address)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "cannot free %p, which is not a live block of "
                           "this device",
                           address);
  trim_spares(context, KINRT_CL_MAX_SPARES - 1, SIZE_MAX);
  context->spares[context->num_spares++] = *block;
  context->spare_bytes += block->bytes;
  trim_spares(context, KINRT_CL_MAX_SPARES, MAX_SPARE_BYTES);
  size_t num_after = --context->num_blocks - (block - context->blocks);
  memmove(block, block + 1, num_after * sizeof *block);
  return true;
}

static bool write_buffer(kinrt_cl_context *context, kinrt_cl_place to,
                         const void *from, size_t bytes, kin_error *error) {
  kinrt_cl_command command = {.what = "a copy"};
  if (context->staged_bytes + bytes <= MAX_STAGED_BYTES)
    command.staging = malloc(bytes);
  if (command.staging) {
    from = memcpy(command.staging, from, bytes);
    context->staged_bytes += bytes;
  }
  if (KINRT_CL_CALL(error, clEnqueueWriteBuffer, context->queue, to.buffer,
                    !command.staging, to.offset, bytes, from, 0, NULL,
                    &command.event))
    return kinrt_cl_submit(context, command, error);
  free(command.staging);
  return false;
}

bool kinrt_cl_copy(void *opened, kin_direction direction, void *to,
                   const void *from, int64_t bytes, kin_error *error) {
  kinrt_cl_context *context = opened;
  kinrt_cl_place target = kinrt_cl_locate(context, (uintptr_t)to);
  kinrt_cl_place source = kinrt_cl_locate(context, (uintptr_t)from);
  if (direction == KIN_TO_DEVICE)
    return write_buffer(context, target, from, bytes, error);
  if (direction == KIN_TO_HOST)
    return KINRT_CL_CALL(error, clEnqueueReadBuffer, context->queue,
                         source.buffer, true, source.offset, bytes, to, 0, NULL,
                         NULL) &&
           kinrt_cl_wait(context, error);

  kinrt_cl_command command = {.what = "a copy"};
  return KINRT_CL_CALL(error, clEnqueueCopyBuffer, context->queue,
                       source.buffer, target.buffer, source.offset,
                       target.offset, bytes, 0, NULL, &command.event) &&
         kinrt_cl_submit(context, command, error);
}
