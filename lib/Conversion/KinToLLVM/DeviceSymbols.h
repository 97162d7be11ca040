//===- DeviceSymbols.h - Constants for calls of a device --------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_DEVICESYMBOLS_H
#define KIN_CONVERSION_KINTOLLVM_DEVICESYMBOLS_H

#include "Codegen/ABI/DeviceMetadata.h"
#include "Codegen/RuntimeSymbols.h"
#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// Gives the addresses of the constant structs of Runtime/Devices/Device.h.
class DeviceSymbols {
public:
  DeviceSymbols(RuntimeSymbols &runtime, const ModuleHardware &hardware)
      : runtime(runtime), hardware(hardware) {}

  /// Emits an error unless each device that `op` names has a driver.
  LogicalResult verifyDrivers(Operation *op) const;

  /// The name of the driver of `node`; empty if it has none.
  StringRef getDriver(HardwareAttr node) const;

  /// A `kin_device_id`, or null if `device` is.
  Value getDevice(Emitter &b, DeviceAttr device);

  /// A `kin_kernel`, with its `kin_program`.
  Value getKernel(Emitter &b, gpu::BinaryOp binary, StringAttr name,
                  ArrayRef<uint8_t> parameterSizes);

  /// An array of `kin_check`.
  Value getChecks(Emitter &b, ArrayAttr failures);

private:
  Value getProgram(Emitter &b, gpu::BinaryOp binary);

  RuntimeSymbols &runtime;
  const ModuleHardware &hardware;
};

/// What the back end has said of `kernel` under `name`, or null.
Attribute getKernelMetadata(gpu::BinaryOp binary, StringAttr kernel,
                            StringRef name);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_DEVICESYMBOLS_H
