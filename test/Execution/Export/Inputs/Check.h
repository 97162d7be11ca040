// What the C programs of these tests share.

#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                       \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);  \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

/// `call` must pass the address of a `kin_error` named `error`.
#define CHECK_FAILS(call, expected_code, text)                                 \
  do {                                                                         \
    kin_error error;                                                           \
    CHECK((call) == (expected_code) && error.code == (expected_code));         \
    if (!strstr(error.message, text))                                          \
      fprintf(stderr, "the message is: %s\n", error.message);                  \
    CHECK(strstr(error.message, text));                                        \
  } while (0)

#endif
