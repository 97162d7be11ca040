//===- IR.c - Types, attributes, hardware and diagnostics from C ----------===//

#include "Test.h"

#include "kin-c/Hardware.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

static bool is_type(session self, MlirType type, const char *spelling) {
  return mlirTypeEqual(type, mlirTypeParseGet(self.context, str(spelling)));
}

static MlirAttribute parse_attribute(session self, const char *spelling) {
  return mlirAttributeParseGet(self.context, str(spelling));
}

static void test_types(session self) {
  MlirLocation nowhere = mlirLocationUnknownGet(self.context);
  MlirType var = kinVarTypeGet(self.context, str("T"));
  MlirType real = kinRealTypeGet(self.context, str("U"));
  MlirType item = kinItemTypeGetChecked(nowhere, 2, true);
  EXPECT(is_type(self, var, "!kin.var<T>") && kinTypeIsAVar(var) &&
         !kinTypeIsAVar(real));
  EXPECT(is_type(self, real, "!kin.real<U>") && kinTypeIsAReal(real));
  EXPECT(is(kinVarTypeGetVariable(var), "T") &&
         is(kinRealTypeGetVariable(real), "U"));
  EXPECT(is_type(self, item, "!kin.nd_item<2>") && kinTypeIsAItem(item));
  EXPECT(kinItemTypeGetRank(item) == 2 && kinItemTypeIsGrouped(item));
  EXPECT(mlirTypeIsNull(kinItemTypeGetChecked(nowhere, 4, false)));
  EXPECT(has_said(self, "error: a work item has 1 to 3 dimensions, not 4"));
}

static void test_descriptors(session self) {
  MlirLocation nowhere = mlirLocationUnknownGet(self.context);
  MlirAttribute fields =
      parse_attribute(self, "{size = 8, precision = f64, fft_type = \"R2C\", "
                            "execution = \"thread\"}");
  MlirType fft = kinDescriptorTypeGetChecked(nowhere, str("fft"), fields);
  EXPECT(kinTypeIsADescriptor(fft) &&
         is(kinDescriptorTypeGetLibrary(fft), "fft"));
  MlirAttribute direction = mlirDictionaryAttrGetElementByName(
      kinDescriptorTypeGetFields(fft), str("direction"));
  EXPECT(is(mlirStringAttrGetValue(direction), "forward"));
  EXPECT(mlirIntegerAttrGetValueInt(
             kinDescriptorTypeQuery(fft, str("size"), str("cpu"))) == 8);
  EXPECT(is_type(self,
                 mlirTypeAttrGetValue(
                     kinDescriptorTypeQuery(fft, str("value_type"), str(""))),
                 "complex<f64>"));
  EXPECT(
      mlirAttributeIsNull(kinDescriptorTypeQuery(fft, str("sise"), str(""))));
  EXPECT(has_said(self, "did you mean 'size'"));
  EXPECT(mlirTypeIsNull(
      kinDescriptorTypeGetChecked(nowhere, str("fft"), direction)));
  EXPECT(has_said(self, "must be a dictionary"));
}

static void test_attributes(session self) {
  MlirAttribute node = kinHardwareAttrGet(self.context, str("DPU"));
  EXPECT(kinAttributeIsAHardware(node) &&
         is(kinHardwareAttrGetName(node), "dpu"));
  MlirAttribute device = kinDeviceAttrGet(self.context, str("cuda"), 1);
  EXPECT(mlirAttributeEqual(device,
                            parse_attribute(self, "#kin.device<cuda, 1>")));
  EXPECT(kinAttributeIsADevice(device) && !kinAttributeIsADevice(node));
  EXPECT(is(kinDeviceAttrGetHardware(device), "cuda") &&
         kinDeviceAttrGetOrdinal(device) == 1);
  MlirAttribute op = kinOpNameAttrGet(self.context, str("math.sin"));
  EXPECT(kinAttributeIsAOpName(op) && is(kinOpNameAttrGetName(op), "math.sin"));
}

static void remember_last(KinHardware node, void *last) {
  *(KinHardware *)last = node;
}

static void count_spirv(const KinDevice *device, void *count) {
  if (!is(kinHardwareGetName(device->family), "spirv"))
    return;
  EXPECT(device->hardware.ptr == device->family.ptr);
  EXPECT(device->ordinal == (*(int *)count)++);
  EXPECT(device->name.length > 0 && device->maxGroupItems > 0);
}

static void test_hardware(session self) {
  KinCapabilitySetting no_f64 = {KinCapabilityF64, false};
  KinHardware npu = kinContextAddHardware(self.context, str("NPU"), str("dpu"),
                                          str(""), str("n1"), 1, &no_f64);
  KinHardware gpu = kinContextLookupHardware(self.context, str("gpu"));
  EXPECT(is(kinHardwareGetName(npu), "npu") &&
         is(kinHardwareGetName(kinHardwareGetParent(npu)), "dpu"));
  EXPECT(is(kinHardwareGetBackend(npu), "host") &&
         is(kinHardwareGetChip(npu), "n1"));
  EXPECT(!kinHardwareHas(npu, KinCapabilityF64) &&
         kinHardwareHas(npu, KinCapabilityF16));
  EXPECT(kinHardwareIsWithin(npu, gpu) && !kinHardwareIsWithin(gpu, npu));
  EXPECT(kinHardwareCanRunEntry(npu) && !kinHardwareCanRunEntry(gpu));
  KinHardware last = {NULL};
  kinContextWalkHardware(self.context, remember_last, &last);
  EXPECT(last.ptr == npu.ptr);

  EXPECT(kinHardwareIsNull(kinContextAddHardware(
      self.context, str("npu"), str("dpu"), str(""), str(""), 0, NULL)));
  EXPECT(has_said(self, "already exists"));
  EXPECT(
      kinHardwareIsNull(kinContextLookupHardware(self.context, str("nppu"))));
  EXPECT(has_said(self, "did you mean 'npu'"));
  int count = 0;
  kinContextWalkDevices(self.context, false, count_spirv, &count);
  EXPECT(count > 0);
}

static void test_diagnostics(session self) {
  const char *source = "\xEF\xBB\xBF"
                       "kin.function @f\n  kin.function @f";
  EXPECT(mlirModuleIsNull(
      kinModuleCreateParse(self.context, str(source), str("twice.mlir"))));
  EXPECT(kinDiagnosticLogGetSize(self.log) == 2);
  const KinDiagnostic *error = kinDiagnosticLogGet(self.log, 0);
  EXPECT(error->severity == MlirDiagnosticError &&
         is(error->file, "twice.mlir"));
  EXPECT(error->line == 2 && error->column == 3);
  EXPECT(is(error->message, "redefinition of symbol named 'f'"));
  EXPECT(has_said(self, "\ntwice.mlir:1:1: note: "));
}

static void test_dialect_alone(void) {
  MlirContext context = mlirContextCreate();
  EXPECT(is(mlirDialectGetNamespace(mlirDialectHandleLoadDialect(
                mlirGetDialectHandle__kin__(), context)),
            "kin"));
  EXPECT(mlirContextIsRegisteredOperation(context, str("kin.launch")));
  mlirContextDestroy(context);
}

void test_ir(void) {
  session self = begin_session();
  test_types(self);
  test_descriptors(self);
  test_attributes(self);
  test_hardware(self);
  test_diagnostics(self);
  end_session(self);
  test_dialect_alone();
}
