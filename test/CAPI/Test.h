//===- Test.h - Helpers for the tests of the C API ----------------*- C -*-===//

#ifndef KIN_TEST_CAPI_TEST_H
#define KIN_TEST_CAPI_TEST_H

#include "kin-c/Diagnostics.h"
#include "kin-c/Dialect.h"

/// Ends the process unless the condition holds.
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
void expect(bool holds, const char *text, const char *file, int line);

/// A context, with its diagnostics.
typedef struct session {
  MlirContext context;
  KinDiagnosticLog log;
} session;

session begin_session(void);
/// It must have no diagnostic left.
void end_session(session self);

/// Whether some diagnostic, as it is printed, has `part`. Clears them all.
bool has_said(session self, const char *part);

/// It must be valid.
MlirModule parse(session self, const char *source);

/// Text that a callback is appending to.
typedef struct text {
  char data[1 << 14];
  size_t length;
} text;

void append(MlirStringRef part, void *to);
bool prints_with(MlirModule module, const char *part);

static inline MlirStringRef str(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static inline bool is(MlirStringRef actual, const char *expected) {
  return mlirStringRefEqual(actual, str(expected));
}

void test_ir(void);
void test_dispatch(void);
void test_compile(void);

#endif // KIN_TEST_CAPI_TEST_H
