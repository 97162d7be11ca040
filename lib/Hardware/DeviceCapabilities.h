//===- DeviceCapabilities.h - Capabilities as bits --------------*- C++ -*-===//
//-*-===//

#ifndef KIN_HARDWARE_DEVICECAPABILITIES_H
#define KIN_HARDWARE_DEVICECAPABILITIES_H

#include "kin-c/Driver.h"
#include "kin/Hardware/HardwareTree.h"

namespace mlir::kin {

/// The capabilities that a device may lack, with the runtime's bit for each.
inline constexpr std::pair<Capability, uint32_t> kDeviceCapabilities[] = {
    {Capability::F16, KIN_DEVICE_F16},
    {Capability::F64, KIN_DEVICE_F64},
    {Capability::Atomics64, KIN_DEVICE_ATOMICS64},
    {Capability::OrderedAtomics, KIN_DEVICE_ORDERED_ATOMICS}};

inline llvm::SmallVector<Capability> findLacking(uint32_t bits) {
  llvm::SmallVector<Capability> lacks;
  for (auto [capability, bit] : kDeviceCapabilities)
    if (!(bits & bit))
      lacks.push_back(capability);
  return lacks;
}

} // namespace mlir::kin

#endif // KIN_HARDWARE_DEVICECAPABILITIES_H
