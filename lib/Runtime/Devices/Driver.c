//===- Driver.c - What every driver needs ---------------------------------===//

#include "Driver.h"

#include <dlfcn.h>
#include <string.h>

const char *kinrt_bind_symbols(void *handle, const kinrt_symbol *symbols,
                               void *table) {
  for (; symbols->name; ++symbols) {
    void *function = dlsym(handle, symbols->name);
    if (!function)
      return symbols->name;
    memcpy((char *)table + symbols->offset, (const void *)&function,
           sizeof function);
  }
  return NULL;
}
