//===- Call.c - Calls and their failures ----------------------------------===//

#include "Call.h"

#include "ThreadSetting.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

_Thread_local kinrt_thread kinrt_self;

KIN_EXPORT int32_t *kin_status(void) { return &kinrt_self.status; }

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

static void append(kin_error *error, const char *text, size_t length) {
  static const char ellipsis[] = "...";
  char *message = error->message;
  size_t used = strlen(message);
  size_t room = KIN_MESSAGE_CAPACITY - 1 - used;
  if (length <= room) {
    memcpy(message + used, text, length);
    message[used + length] = '\0';
    return;
  }
  memcpy(message + used, text, room);
  // Dots replace the whole of a UTF-8 sequence that they would split, so that
  // the message stays valid and full.
  size_t cut = KIN_MESSAGE_CAPACITY - sizeof ellipsis;
  memcpy(message + cut + 1, ellipsis + 1, sizeof ellipsis - 1);
  for (int i = 0; i < 3 && (message[cut] & 0xC0) == 0x80; ++i)
    message[cut--] = '.';
  message[cut] = '.';
}

void kinrt_append_text(kin_error *error, const char *text) {
  append(error, text, strlen(text));
}

void kinrt_append_number(kin_error *error, int64_t number) {
  char digits[sizeof "-9223372036854775808"];
  int length = snprintf(digits, sizeof digits, "%" PRId64, number);
  append(error, digits, (size_t)length);
}

void kinrt_append_message(kin_error *error, const char *message,
                          const int64_t *values, int64_t num_values) {
  const char *next = message ? message : "";
  while (*next) {
    if (next[0] == '{' && next[1] >= '0' && next[1] <= '9' && next[2] == '}' &&
        next[1] - '0' < num_values) {
      kinrt_append_number(error, values[next[1] - '0']);
      next += 3;
      continue;
    }
    size_t length = 1 + strcspn(next + 1, "{");
    append(error, next, length);
    next += length;
  }
}

void kinrt_append_tuple(kin_error *error, const int64_t *numbers,
                        int64_t count) {
  kinrt_append_text(error, "(");
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0)
      kinrt_append_text(error, ", ");
    kinrt_append_number(error, numbers[i]);
  }
  kinrt_append_text(error, ")");
}

//===----------------------------------------------------------------------===//
// Failures
//===----------------------------------------------------------------------===//

kin_error *kinrt_begin_failure(int32_t code, const kin_location *location) {
  kinrt_thread *self = &kinrt_self;
  kin_error *error = &self->error;
  self->status = code;
  error->has_index = 0;
  error->index = 0;
  error->location = location ? *location : (kin_location){NULL, 0, 0};
  error->message[0] = '\0';
  return error;
}

KIN_EXPORT void kin_fail(int32_t code, const kin_location *location,
                         const char *message, const int64_t *values,
                         int64_t num_values) {
  kinrt_append_message(kinrt_begin_failure(code, location), message, values,
                       num_values);
}

int32_t kinrt_take_failure(kinrt_thread *self, kin_error *error) {
  int32_t code = self->status;
  self->status = KIN_OK;
  if (error) {
    *error = self->error;
    error->code = code;
  }
  return code;
}

void kinrt_put_failure(kinrt_thread *self, const kin_error *error) {
  self->error = *error;
  self->status = error->code;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

KIN_INLINE int call(kinrt_thread *self, void (*function)(void *),
                    void *argument, kin_error *error) {
  kinrt_scope scope;
  scope.parent = self->scope;
  scope.owner = self;
  atomic_init(&scope.ledgers, NULL);
  atomic_init(&scope.resources, NULL);
  atomic_init(&scope.is_interrupted, false);
  self->status = KIN_OK;
  self->scope = &scope;
  self->ledger = NULL;

  function(argument);

  self->scope = scope.parent;
  self->ledger = NULL;
  // Each region has ended, which ordered its workers' writes before this.
  if (atomic_load_explicit(&scope.ledgers, memory_order_relaxed) ||
      atomic_load_explicit(&scope.resources, memory_order_relaxed))
    kinrt_close_scope(&scope);
  return self->status == KIN_OK ? KIN_OK : kinrt_take_failure(self, error);
}

/// Makes a call while the enclosing one is failing, as clean-up code might.
static KIN_NOINLINE int call_during_failure(kinrt_thread *self,
                                            void (*function)(void *),
                                            void *argument, kin_error *error) {
  kin_error pending;
  kinrt_take_failure(self, &pending);
  int code = call(self, function, argument, error);
  kinrt_put_failure(self, &pending);
  return code;
}

KIN_EXPORT int kin_call(void (*function)(void *), void *argument,
                        kin_error *error) {
  // Here and not in a region, so that small inputs do not hide a bad setting.
  if (!atomic_load_explicit(&kinrt_thread_setting.is_valid,
                            memory_order_relaxed)) {
    int code = kinrt_check_thread_count(error);
    if (code != KIN_OK)
      return code;
  }
  kinrt_thread *self = &kinrt_self;
  if (self->status != KIN_OK && self->scope)
    return call_during_failure(self, function, argument, error);
  return call(self, function, argument, error);
}
