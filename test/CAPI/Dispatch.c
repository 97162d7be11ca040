//===- Dispatch.c - Providers, the resolver and passes from C -------------===//

#include "Test.h"

#include "kin-c/Dispatch.h"
#include "kin-c/Passes.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <string.h>

static const char program[] =
    "kin.target npu extends dpu\n"
    "kin.function @f\n"
    "kin.overload @f on generic (%x: !kin.var<T>) -> !kin.var<T> {\n"
    "  kin.return %x : !kin.var<T>\n"
    "}\n"
    "func.func @main(%x: f32) -> f32 {\n"
    "  %y = kin.dispatch @f(%x) : (f32) -> f32\n"
    "  return %y : f32\n"
    "}";

/// Serves f32, fails on f16, and leaves the rest.
static void provide(const KinCall *call, KinOffer offer, void *unused) {
  MlirType type = mlirFunctionTypeGetInput(call->type, 0);
  EXPECT(is(mlirFlatSymbolRefAttrGetValue(call->callee), "f"));
  EXPECT(is(kinHardwareGetName(call->hardware), "npu"));
  EXPECT(mlirAttributeIsADictionary(call->attributes));
  const char *answer = "kin.function @f\n"
                       "kin.overload @f on dpu (%x: f32) -> f32 {\n"
                       "  %y = math.cbrt %x : f32\n"
                       "  kin.return %y : f32\n"
                       "}";
  if (mlirTypeIsAF32(type))
    kinOfferAccept(
        offer, mlirModuleCreateParse(mlirTypeGetContext(type), str(answer)));
  else if (mlirTypeIsAF16(type))
    kinOfferFail(offer, str("it is broken"));
  else
    kinOfferDecline(offer, str("it takes only f32"));
}

static void count_destruction(void *count) { ++*(int *)count; }

static bool add_provider(session self, const char *dialect, int *destroyed) {
  MlirStringRef needed = str(dialect);
  return mlirLogicalResultIsSuccess(kinContextAddProvider(
      self.context, str("roots"), str("@f"), str("dpu"), 1, &needed,
      (KinProviderCallbacks){provide, count_destruction}, destroyed));
}

static void append_line(MlirLocation location, MlirStringRef line, void *to) {
  append(line, to);
}

static void expect_lookup(session self, KinResolver resolver, const char *type,
                          KinOutcome outcome, const char *reason) {
  KinCall call = {mlirFlatSymbolRefAttrGet(self.context, str("f")),
                  kinResolverLookupHardware(resolver, str("npu")),
                  mlirTypeParseGet(self.context, str(type)),
                  {NULL}};
  MlirOperation overload;
  text account = {0};
  EXPECT(kinResolverLookup(resolver, &call, &overload, append_line, &account) ==
         outcome);
  EXPECT(mlirOperationIsNull(overload) == (outcome != KinOutcomeOverloaded));
  EXPECT(strstr(account.data, reason));
}

static void test_resolver(session self) {
  MlirModule module = parse(self, program);
  KinResolver resolver = kinResolverCreate(module, 0, NULL);
  expect_lookup(self, resolver, "(f32) -> f32", KinOutcomeOverloaded,
                "'roots' on dpu is chosen");
  expect_lookup(self, resolver, "(i8) -> i8", KinOutcomeOverloaded,
                "it takes only f32");
  expect_lookup(self, resolver, "(f16) -> f16", KinOutcomeInvalid,
                "it is broken");
  expect_lookup(self, resolver, "(i8) -> i1", KinOutcomeNoMatch,
                "searched npu, dpu");
  kinResolverDestroy(resolver);

  MlirStringRef missing = str("missing.mlir");
  EXPECT(kinResolverIsNull(kinResolverCreate(module, 1, &missing)));
  EXPECT(has_said(self, "cannot read library 'missing.mlir'"));
  mlirModuleDestroy(module);
}

static const char guarded[] =
    "func.func @main(%x: f32) -> f32 {\n"
    "  %y = math.sin %x : f32\n"
    "  %z = math.cos %y : f32\n"
    "  return %z : f32\n"
    "}\n"
    "func.func private @both(%x: f32) -> f32 attributes {kin.pattern} {\n"
    "  %y = math.sin %x : f32\n"
    "  %z = math.cos %y : f32\n"
    "  return %z : f32\n"
    "}\n"
    "func.func private @is_number(%x: f32) -> i1 {\n"
    "  %r = arith.cmpf ord, %x, %x : f32\n"
    "  return %r : i1\n"
    "}\n"
    "kin.overload @both on dpu (%x: f32) -> f32 when @is_number {\n"
    "  kin.return %x : f32\n"
    "}";

static void keep_call(const KinSpelling *spelling, void *call) {
  EXPECT(spelling->numOps == 2);
  EXPECT(mlirValueIsABlockArgument(spelling->arguments[0]));
  EXPECT(mlirValueEqual(spelling->results[0],
                        mlirOperationGetResult(spelling->ops[1], 0)));
  *(KinCall *)call = spelling->call;
}

static void test_guarded_pattern(session self) {
  MlirModule module = parse(self, guarded);
  MlirOperation function =
      mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  MlirOperation last = mlirOperationGetNextInBlock(mlirBlockGetFirstOperation(
      mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0))));
  KinResolver resolver = kinResolverCreate(module, 0, NULL);
  KinCall call = {0};
  EXPECT(!kinResolverFindPattern(
      resolver, last, kinResolverLookupHardware(resolver, str("cpu")),
      keep_call, &call));
  EXPECT(kinResolverFindPattern(resolver, last,
                                kinResolverLookupHardware(resolver, str("dpu")),
                                keep_call, &call));

  MlirOperation winner = {NULL};
  bool is_guarded = false;
  EXPECT(kinResolverLookupAfter(resolver, &call, winner, &winner, &is_guarded,
                                NULL, NULL) == KinOutcomeOverloaded &&
         is_guarded);
  EXPECT(kinResolverLookupAfter(resolver, &call, winner, NULL, &is_guarded,
                                NULL, NULL) == KinOutcomeDefault &&
         !is_guarded);
  kinResolverDestroy(resolver);
  mlirModuleDestroy(module);
}

/// Runs and destroys `pm`. The program must then have `part`.
static void expect_passes(session self, MlirPassManager pm, const char *part) {
  MlirModule module = parse(self, program);
  EXPECT(mlirLogicalResultIsSuccess(
      mlirPassManagerRunOnOp(pm, mlirModuleGetOperation(module))));
  EXPECT(prints_with(module, part));
  mlirModuleDestroy(module);
  mlirPassManagerDestroy(pm);
}

static void test_passes(session self) {
  KinOptions options = kinOptionsCreate();
  kinOptionsSetOffload(options, str("npu"));
  kinOptionsSetExplain(options, true);
  MlirPassManager pm = mlirPassManagerCreate(self.context);
  mlirPassManagerAddOwnedPass(pm, kinCreateOffloadPass(options, false));
  mlirPassManagerAddOwnedPass(pm, kinCreateResolvePass(options, true));
  expect_passes(self, pm, "math.cbrt");
  EXPECT(has_said(self, "moves to npu"));

  MlirModule missed = parse(self, "kin.target npu extends dpu\n"
                                  "func.func private @f(i8) -> i8\n"
                                  "func.func @main(%x: i8) -> i8 {\n"
                                  "  %y = call @f(%x) : (i8) -> i8\n"
                                  "  return %y : i8\n"
                                  "}");
  pm = mlirPassManagerCreate(self.context);
  mlirPassManagerAddOwnedPass(pm, kinCreateOffloadPass(options, false));
  EXPECT(mlirLogicalResultIsSuccess(
      mlirPassManagerRunOnOp(pm, mlirModuleGetOperation(missed))));
  EXPECT(has_said(self, "it takes only f32"));
  mlirPassManagerDestroy(pm);
  mlirModuleDestroy(missed);
  kinOptionsDestroy(options);

  options = kinOptionsCreate();
  kinOptionsSetHardware(options, str("x86_64_v3"));
  void (*const stages[])(MlirOpPassManager, KinOptions) = {
      kinBuildToLoopsPipeline, kinBuildToParallelPipeline,
      kinBuildToGPUPipeline, kinBuildToLLVMPipeline};
  for (int i = 0; i < 4; ++i) {
    pm = mlirPassManagerCreate(self.context);
    stages[i](mlirPassManagerGetAsOpPassManager(pm), options);
    expect_passes(self, pm,
                  i == 3 ? "llvm.call @f_x86_64_v3" : " call @f_x86_64_v3");
  }
  kinOptionsSetHardware(options, str("spirv"));
  pm = mlirPassManagerCreate(self.context);
  kinBuildToBackendPipeline(mlirPassManagerGetAsOpPassManager(pm), str("spirv"),
                            options);
  expect_passes(self, pm, "gpu.binary");
  kinOptionsDestroy(options);

  kinRegisterAllPasses();
  kinRegisterAllPasses();
  pm = mlirPassManagerCreate(self.context);
  text problem = {0};
  EXPECT(mlirLogicalResultIsSuccess(mlirParsePassPipeline(
      mlirPassManagerGetAsOpPassManager(pm),
      str("builtin.module(kin-resolve{hardware=npu},cse)"), append, &problem)));
  expect_passes(self, pm, "math.cbrt");
}

void test_dispatch(void) {
  session self = begin_session();
  int destroyed = 0;
  EXPECT(!add_provider(self, "maths", &destroyed) && destroyed == 1);
  EXPECT(has_said(self, "needs the unknown dialect 'maths'"));
  EXPECT(add_provider(self, "math", &destroyed) && destroyed == 1);
  test_resolver(self);
  test_guarded_pattern(self);
  test_passes(self);
  end_session(self);
  EXPECT(destroyed == 2);
}
