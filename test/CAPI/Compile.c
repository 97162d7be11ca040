//===- Compile.c - Compiling and calling from C ---------------------------===//

#include "Test.h"

#include "kin-c/Execution.h"

#include <pthread.h>
#include <string.h>

static const char program[] =
    "!view = memref<?xi32, strided<[?], offset: ?>>\n"
    "kin.overload \"arith.divsi\" on dpu (%a: i32, %b: i32) -> i32 { "
    "kin.return %b : i32 }\n"
    "func.func @scale(%x: !view, %by: i32) -> (memref<?xi32>, index) {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %n = memref.dim %x, %c0 : !view\n"
    "  %y = memref.alloc(%n) : memref<?xi32>\n"
    "  kin.map \"arith.divsi\" ins(%by, %x : i32, !view) outs(%y : "
    "memref<?xi32>)\n"
    "  return %y, %n : memref<?xi32>, index\n"
    "}\n"
    "func.func private @unfit(%x: vector<4xf32>) { return }";

typedef struct array {
  int32_t *data;
  int64_t size, stride;
} array;

/// The function outlives its module and its context.
static KinFunction compile(KinOptions options) {
  session self = begin_session();
  MlirModule module = parse(self, program);
  KinFunction function = kinFunctionCompile(module, str("scale"), options);
  EXPECT(prints_with(module, "kin.map"));
  mlirModuleDestroy(module);
  end_session(self);
  EXPECT(!kinFunctionIsNull(function));
  return function;
}

/// Calls it on a reversed view, whose first element gives `first`.
static void expect_call(KinFunction function, int32_t first) {
  int32_t data[] = {0, 2, 3, 4}, by = 12;
  array x = {data + 3, 3, -1}, y = {0};
  int64_t count = 0;
  void *values[] = {&x, &by, &y, &count};
  EXPECT(kinFunctionCall(function, values, NULL) == KIN_OK);
  EXPECT(count == 3 && y.size == 3 && y.stride == 1 && y.data[0] == first);
  kinArrayFree(y.data);
}

static void expect_errors(KinFunction function) {
  int32_t data[] = {1, 1, 0}, by = 12;
  array x = {data, 3, 1}, y = {0};
  int64_t count = 0;
  void *values[] = {&x, &by, &y, &count};
  kin_error error;
  EXPECT(kinFunctionCall(function, values, &error) ==
         KIN_ERROR_DIVISION_BY_ZERO);
  EXPECT(error.has_index && error.index == 2 && error.location.line == 7);
  EXPECT(strcmp(error.location.file, "test.mlir") == 0 && !y.data);
  x.size = -1;
  EXPECT(kinFunctionCall(function, values, &error) == KIN_ERROR_SHAPE);
  EXPECT(strstr(error.message, "argument 1 of @scale") &&
         error.location.line == 3);
}

static void *compile_and_call(void *hardware) {
  KinOptions options = kinOptionsCreate();
  kinOptionsSetOffload(options, str(hardware));
  KinFunction function = compile(options);
  kinOptionsDestroy(options);
  bool is_dpu = strcmp(hardware, "dpu") == 0;
  if (!is_dpu)
    expect_errors(function);
  expect_call(function, is_dpu ? 4 : 3);
  kinFunctionDestroy(function);
  return NULL;
}

static void test_threads(void) {
  char *hardware[] = {"", "dpu", "spirv", "", "dpu", "spirv"};
  pthread_t threads[6];
  for (int i = 0; i < 6; ++i)
    EXPECT(pthread_create(&threads[i], NULL, compile_and_call, hardware[i]) ==
           0);
  for (int i = 0; i < 6; ++i)
    EXPECT(pthread_join(threads[i], NULL) == 0);
}

static void append_phase(MlirStringRef phase, unsigned depth, double seconds,
                         void *to) {
  append(phase, to);
}

static void test_timings(void) {
  text phases = {0};
  KinOptions options = kinOptionsCreate();
  kinOptionsSetTimingCallback(options, append_phase, &phases);
  kinFunctionDestroy(compile(options));
  EXPECT(strstr(phases.data, "ResolvePass") && strstr(phases.data, "Total"));
  kinOptionsDestroy(options);
}

static bool generates_code(KinOptions options) {
  text phases = {0};
  kinOptionsSetTimingCallback(options, append_phase, &phases);
  kinFunctionDestroy(compile(options));
  return strstr(phases.data, "Generate machine code") != NULL;
}

static void test_cache(void) {
  KinOptions options = kinOptionsCreate();
  kinOptionsSetCheck(options, true);
  EXPECT(generates_code(options));
  EXPECT(!generates_code(options));
  kinOptionsSetCache(options, false);
  EXPECT(generates_code(options));
  kinOptionsDestroy(options);
}

/// capi.test looks at the files.
static void test_device_options(void) {
  session self = begin_session();
  MlirModule module = parse(self, program);
  KinOptions options = kinOptionsCreate();
  kinOptionsSetOffload(options, str("spirv"));
  kinOptionsSetInlineThreshold(options, 0);
  kinOptionsSetDumpDirectory(options, str("dump"));
  EXPECT(mlirLogicalResultIsSuccess(kinCompileToFile(
      module, str("spv"), str("demo"), str("scale.spv"), options)));
  kinOptionsSetDeviceFormat(options, str("elf"));
  EXPECT(kinFunctionIsNull(kinFunctionCompile(module, str("scale"), options)));
  EXPECT(has_said(self, "'elf'"));
  kinOptionsDestroy(options);
  mlirModuleDestroy(module);
  end_session(self);
}

static void test_refusals_and_files(void) {
  session self = begin_session();
  MlirModule module = parse(self, program);
  KinOptions options = kinOptionsCreate();
  EXPECT(kinFunctionIsNull(kinFunctionCompile(module, str("scal"), options)));
  EXPECT(has_said(self, "did you mean @scale"));
  EXPECT(kinFunctionIsNull(kinFunctionCompile(module, str("unfit"), options)));
  EXPECT(has_said(self, "argument 1 of @unfit has type"));
  EXPECT(mlirLogicalResultIsSuccess(kinCompileToFile(
      module, str("header"), str("demo"), str("scale.h"), options)));
  EXPECT(mlirLogicalResultIsFailure(kinCompileToFile(
      module, str("elf"), str("demo"), str("scale.h"), options)));
  EXPECT(has_said(self, "cannot emit 'elf'"));
  kinOptionsDestroy(options);
  mlirModuleDestroy(module);
  end_session(self);
}

static const char views[] =
    "!view = memref<2xi32, strided<[1], offset: ?>>\n"
    "memref.global \"private\" constant @table : memref<2xi32> = dense<7>\n"
    "func.func @views(%a: !view, %b: !view)\n"
    "    -> (!view, memref<2xi32>, memref<2xi32>, memref<2xi32>) {\n"
    "  %new = memref.alloc() : memref<2xi32>\n"
    "  %table = memref.get_global @table : memref<2xi32>\n"
    "  memref.dealloc %a : !view\n"
    "  return %b, %new, %new, %table\n"
    "      : !view, memref<2xi32>, memref<2xi32>, memref<2xi32>\n"
    "}";

static void test_sharing(void) {
  session self = begin_session();
  MlirModule module = parse(self, views);
  KinOptions options = kinOptionsCreate();
  KinFunction function = kinFunctionCompile(module, str("views"), options);
  EXPECT(!kinFunctionIsNull(function));
  int32_t data[] = {1, 2};
  array x = {data, 2, 1}, out[4];
  void *values[] = {&x, &x, &out[0], &out[1], &out[2], &out[3]};
  int64_t lenders[4];

  EXPECT(kinFunctionCallSharing(function, values, lenders, NULL) == KIN_OK);
  EXPECT(lenders[0] == 1 && out[0].data == data);
  EXPECT(lenders[1] == KinLenderNone);
  EXPECT(lenders[2] == 3 && out[2].data == out[1].data);
  EXPECT(lenders[3] == KinLenderStatic && out[3].data[1] == 7);
  kinArrayFree(out[1].data);

  EXPECT(kinFunctionCallLending(function, values, lenders, NULL) == KIN_OK);
  EXPECT(lenders[0] >= 0 && out[0].data == data && out[2].data != out[1].data);
  for (int i = 1; i < 4; ++i) {
    EXPECT(lenders[i] == -1);
    kinArrayFree(out[i].data);
  }
  kinFunctionDestroy(function);
  kinOptionsDestroy(options);
  mlirModuleDestroy(module);
  end_session(self);
}

static void test_shared_globals(void) {
  session self = begin_session();
  MlirModule module =
      parse(self, "memref.global @last : memref<i32> = dense<0>\n"
                  "func.func @put(%x: i32) {\n"
                  "  %g = memref.get_global @last : memref<i32>\n"
                  "  memref.store %x, %g[] : memref<i32>\n"
                  "  return\n"
                  "}\n"
                  "func.func @get() -> i32 {\n"
                  "  %g = memref.get_global @last : memref<i32>\n"
                  "  %x = memref.load %g[] : memref<i32>\n"
                  "  return %x : i32\n"
                  "}");
  KinOptions options = kinOptionsCreate();
  MlirStringRef names[] = {str("put"), str("get"), str("absent")};
  KinFunction functions[3];
  EXPECT(mlirLogicalResultIsFailure(
      kinFunctionCompileTogether(module, 3, names, options, functions)));
  EXPECT(has_said(self, "@absent") && kinFunctionIsNull(functions[0]));
  EXPECT(mlirLogicalResultIsSuccess(
      kinFunctionCompileTogether(module, 2, names, options, functions)));

  int32_t given = 7, found = 0;
  EXPECT(kinFunctionCall(functions[0], (void *[]){&given}, NULL) == KIN_OK);
  kinFunctionDestroy(functions[0]);
  EXPECT(kinFunctionCall(functions[1], (void *[]){&found}, NULL) == KIN_OK);
  EXPECT(found == 7);
  kinFunctionDestroy(functions[1]);
  kinOptionsDestroy(options);
  mlirModuleDestroy(module);
  end_session(self);
}

void test_compile(void) {
  // First, so that whatever is done once is done by several threads at once.
  test_threads();
  test_shared_globals();
  test_timings();
  test_cache();
  test_device_options();
  test_refusals_and_files();
  test_sharing();
}
