//===- Driver.c - What every driver needs ---------------------------------===//

#include "Driver.h"

#include "Runtime/Core/Call.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool kinrt_driver_fail(kin_error *error, int32_t code, const char *format,
                       ...) {
  // One byte longer than a message, so that appending marks a cut.
  char text[KIN_MESSAGE_CAPACITY + 1];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  *error = (kin_error){.code = code};
  kinrt_append_text(error, text);
  return false;
}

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
