//===- Main.c - Runs the tests of the C API -------------------------------===//

#include "Test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void expect(bool holds, const char *text, const char *file, int line) {
  if (holds)
    return;
  (void)fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
  _Exit(1);
}

void append(MlirStringRef part, void *to) {
  text *self = to;
  EXPECT(self->length + part.length < sizeof self->data);
  memcpy(self->data + self->length, part.data, part.length);
  self->length += part.length;
}

session begin_session(void) {
  MlirContext context = kinContextCreate(false);
  return (session){context, kinDiagnosticLogCreate(context)};
}

bool has_said(session self, const char *part) {
  text said = {0};
  kinDiagnosticLogPrint(self.log, append, &said);
  kinDiagnosticLogClear(self.log);
  if (!strstr(said.data, part))
    (void)fputs(said.data, stderr);
  return strstr(said.data, part) != NULL;
}

static void expect_silence(session self) {
  text said = {0};
  kinDiagnosticLogPrint(self.log, append, &said);
  (void)fputs(said.data, stderr);
  EXPECT(said.length == 0);
}

void end_session(session self) {
  expect_silence(self);
  kinDiagnosticLogDestroy(self.log);
  mlirContextDestroy(self.context);
}

MlirModule parse(session self, const char *source) {
  MlirModule module =
      kinModuleCreateParse(self.context, str(source), str("test.mlir"));
  expect_silence(self);
  EXPECT(!mlirModuleIsNull(module));
  return module;
}

bool prints_with(MlirModule module, const char *part) {
  text printed = {0};
  mlirOperationPrint(mlirModuleGetOperation(module), append, &printed);
  return strstr(printed.data, part) != NULL;
}

int main(void) {
  test_ir();
  test_dispatch();
  test_compile();
}
