//===- Drivers.c - Finds drivers and their devices ------------------------===//

#include "Driver.h"

#include "Call.h"

#include <stdarg.h>
#include <stdio.h>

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
