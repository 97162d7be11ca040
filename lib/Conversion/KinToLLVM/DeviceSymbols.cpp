//===- DeviceSymbols.cpp - Constants for calls of a device ----------------===//

#include "Conversion/KinToLLVM/DeviceSymbols.h"

#include "Codegen/HostCode.h"
#include "Codegen/Pointers.h"
#include "Dispatch/Sites.h"
#include "kin/Backend/GPUBackend.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::kin;

static_assert(sizeof(kin_device_id) == 16 && sizeof(kin_program) == 48 &&
                  sizeof(kin_kernel) == 40 && sizeof(kin_check) == 24,
              "each field of the structs below is eight bytes");

LogicalResult DeviceSymbols::verifyDrivers(Operation *op) const {
  SmallVector<HardwareAttr> names;
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (DeviceAttr device = kin::getDevice(type))
      names.push_back(device.getHardware());
  if (auto device = op->getAttrOfType<DeviceAttr>(KinDialect::kDeviceAttrName))
    names.push_back(device.getHardware());
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    if (auto name =
            runtime.getTable()
                .lookup(launch.getKernelModuleName())
                ->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName))
      names.push_back(name);
  for (HardwareAttr name : names)
    if (getDriver(name).empty())
      return emitCannotLower(op)
             << " for " << name.getName() << ", which has no driver";
  return success();
}

StringRef DeviceSymbols::getDriver(HardwareAttr node) const {
  return lookupDriver(node.getContext(), hardware.lookup(node));
}

Value DeviceSymbols::getDevice(Emitter &b, DeviceAttr device) {
  if (!device)
    return LLVM::ZeroOp::create(b, getPointerType(b));
  return runtime.getStruct(b, "__kin_device", device, [&] {
    return Values{runtime.getString(b, getDriver(device.getHardware())),
                  getLLVMConstant(b, device.getOrdinal())};
  });
}

static uint64_t getNeeds(gpu::BinaryOp binary) {
  auto names = binary->getAttrOfType<ArrayAttr>(KinDialect::kNeedsAttrName);
  uint64_t needs = 0;
  for (auto [capability, bit] : kDeviceCapabilities)
    if (names && llvm::is_contained(names.getAsValueRange<StringAttr>(),
                                    getCapabilityName(capability)))
      needs |= bit;
  return needs;
}

Value DeviceSymbols::getProgram(Emitter &b, gpu::BinaryOp binary) {
  return runtime.getStruct(b, "__kin_program", binary.getSymNameAttr(), [&] {
    StringRef image = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
    llvm::XXH128_hash_t digest =
        llvm::xxh3_128bits(llvm::arrayRefFromStringRef(image));
    auto node =
        binary->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName);
    return Values{runtime.getString(b, image, /*alignment=*/16),
                  getLLVMConstant(b, image.size()),
                  getLLVMConstant(b, digest.low64),
                  getLLVMConstant(b, digest.high64),
                  runtime.getString(b, node.getName()),
                  getLLVMConstant(b, getNeeds(binary))};
  });
}

Attribute kin::getKernelMetadata(gpu::BinaryOp binary, StringAttr kernel,
                                 StringRef name) {
  gpu::KernelTableAttr kernels =
      cast<gpu::ObjectAttr>(binary.getObjects()[0]).getKernels();
  gpu::KernelMetadataAttr entry = kernels ? kernels.lookup(kernel) : nullptr;
  return entry ? entry.getAttr(name) : nullptr;
}

static int64_t getPrivateBytes(gpu::BinaryOp binary, StringAttr name) {
  auto bytes = dyn_cast_if_present<IntegerAttr>(
      getKernelMetadata(binary, name, kPrivateBytesName));
  return bytes ? bytes.getValue().getLimitedValue(INT64_MAX) : 0;
}

Value DeviceSymbols::getKernel(Emitter &b, gpu::BinaryOp binary,
                               StringAttr name,
                               ArrayRef<uint8_t> parameterSizes) {
  auto key =
      SymbolRefAttr::get(binary.getSymNameAttr(), FlatSymbolRefAttr::get(name));
  return runtime.getStruct(b, "__kin_kernel", key, [&] {
    return Values{getProgram(b, binary), runtime.getString(b, name),
                  runtime.getString(b, llvm::toStringRef(parameterSizes)),
                  getLLVMConstant(b, parameterSizes.size()),
                  getLLVMConstant(b, getPrivateBytes(binary, name))};
  });
}

Value DeviceSymbols::getChecks(Emitter &b, ArrayAttr failures) {
  return runtime.getStruct(b, "__kin_checks", failures, [&] {
    Values fields;
    Location own = b.getLoc();
    for (auto check : failures.getAsRange<FailureAttr>()) {
      b.setLoc(check.getLocation());
      fields.append({getLLVMConstant(b, static_cast<uint64_t>(check.getCode())),
                     runtime.getString(b, check.getMessage()),
                     runtime.getLocation(b)});
    }
    b.setLoc(own);
    return fields;
  });
}
