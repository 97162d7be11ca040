//===- Steps.h - The parts of the lowering of device code -------*- C++ -*-===//

#ifndef KIN_CONVERSION_GPUTOLLVM_STEPS_H
#define KIN_CONVERSION_GPUTOLLVM_STEPS_H

#include "Conversion/GPUToLLVM/GPUToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// Gives every memref the number of its address space. Kernel parameters,
/// private arrays and globals get their own, and are cast to the generic one.
void assignAddressSpaces(gpu::GPUModuleOp module, const AddressSpaces &spaces);

/// Loads and stores each complex number of a kernel's parameters as a vector,
/// if the array turns out to be aligned for that.
void widenComplexAccesses(gpu::GPUModuleOp module, const AddressSpaces &spaces);

/// Gives each declaration, and the calls of it, the C ABI.
LogicalResult lowerExternalCalls(gpu::GPUModuleOp module,
                                 const AddressSpaces &spaces);

/// Expands `ipowi`, `fpowi`, `sincos`, `clampf` and the tests of a float's
/// class.
void expandMath(gpu::GPUModuleOp module);

/// Does the above, lowers atomics, and expands the ops that have no conversion
/// of their own.
std::unique_ptr<Pass> createExpandForDevicePass(const DeviceTarget &target);

/// Converts what is left, and reports an op that it cannot.
std::unique_ptr<Pass> createDeviceToLLVMPass(const DeviceTarget &target);

} // namespace mlir::kin

#endif // KIN_CONVERSION_GPUTOLLVM_STEPS_H
