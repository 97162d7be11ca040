//===- Driver.h - What Kin's own drivers share --------------------*- C -*-===//
// A folder lib/Backend/<Name>/Driver defines `kinrt_<name>_driver`, a table
// of kin-c/Driver.h, and is compiled into the runtime.
// It loads its vendor's shared object on first use.
//
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_DEVICES_DRIVER_H
#define KIN_RUNTIME_DEVICES_DRIVER_H

#include "Device.h"

#include <stdbool.h>
#include <stddef.h>

static inline bool kinrt_out_of_memory(kin_error *error) {
  return kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY, "out of memory");
}

/// A vendor's function, and its place in a struct of pointers to functions.
typedef struct kinrt_symbol {
  const char *name;
  size_t offset;
} kinrt_symbol;

/// Fills that struct, `table`, from `handle`, which is from `dlopen`. `symbols`
/// ends with a null name. Returns the first name that is missing, or null.
const char *kinrt_bind_symbols(void *handle, const kinrt_symbol *symbols,
                               void *table);

#endif // KIN_RUNTIME_DEVICES_DRIVER_H
