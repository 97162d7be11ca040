//===- ModuleMemory.h - Memory that outlives a call ---------------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_MODULEMEMORY_H
#define KIN_RUNTIME_CORE_MODULEMEMORY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The global of a compiled module that holds its `kin_module_memory`.
#define KIN_MODULE_MEMORY_NAME "__kin_memory"

enum { KIN_MODULE_MEMORY_WORDS = 66 };

/// A module's idle arenas and computed constants. It starts as zeros.
typedef struct kin_module_memory {
  void *words[KIN_MODULE_MEMORY_WORDS];
} kin_module_memory;

/// Like `kin_alloc`, for a block that this thread gives to `kin_free` before
/// the call ends. The array starts at the next multiple of 64 bytes.
void *kin_alloc_temporary(kin_module_memory *module, size_t bytes);

/// The constant that has been kept in `slot`, or null.
void *kin_find_constant(kin_module_memory *module, void *slot);

/// Room for a constant, aligned to 64 bytes, or null. Unless it is kept, it
/// must be because the call has failed.
void *kin_alloc_constant(size_t bytes);

/// Gives such a constant to `module`, and returns what `slot` then holds, which
/// is another thread's copy if that came first.
void *kin_keep_constant(kin_module_memory *module, void *slot, void *constant);

/// The same for one that holds more, which `release` frees before it.
void *kinrt_keep_constant(kin_module_memory *module, void *slot, void *constant,
                          void (*release)(void *constant));

/// Frees all that `module` holds, unless a call is still using it.
void kin_release_module_memory(kin_module_memory *module);

/// Frees `block` if it is in this thread's arena, and returns whether it was.
bool kinrt_free_temporary(const void *block);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_CORE_MODULEMEMORY_H
