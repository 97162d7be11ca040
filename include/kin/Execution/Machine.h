//===- Machine.h - The hardware that code can run on here -------*- C++ -*-===//

#ifndef KIN_EXECUTION_MACHINE_H
#define KIN_EXECUTION_MACHINE_H

#include "kin/Dialect/ModuleHardware.h"
#include "kin/Pipelines/Pipelines.h"

namespace mlir::kin {

/// Whether an entry can be run on `node`: it has the host back end, and is
/// either a CPU that this machine has or shares the module of one.
bool canRunEntry(const HardwareNode &node);

/// Emits an error unless `entry` can be run on the hardware that it is pinned
/// to, or else on `option`.
LogicalResult checkEntryCanRun(Operation *entry, const ModuleHardware &hardware,
                               StringRef option);

/// Makes `cuda` and the like, wherever `module` or `options` place code on
/// them, stand for the deepest node that this machine's device runs. That node
/// takes the device's chip and capabilities. Emits an error if there is no code
/// for the device. A missing device is reported only when code reaches for it.
LogicalResult bindToMachine(ModuleOp module, LoweringOptions &options);

/// A device that a driver has found.
struct MachineDevice {
  bool has(Capability capability) const {
    return !llvm::is_contained(lacks, capability);
  }

  /// With `ordinal`, what `#kin.device` calls it.
  const HardwareNode *family = nullptr;
  int64_t ordinal = 0;
  /// The deepest node that it runs; null if none fits it.
  const HardwareNode *hardware = nullptr;
  std::string name;
  std::string chip;
  int64_t memoryBytes = 0;
  int64_t maxGroupItems = 0;
  int64_t maxGroupBytes = 0;
  SmallVector<Capability> lacks;
  bool isCPU = false;
};

/// Loads the driver of each back end in `tree`, or `only` that one. With
/// `explain`, a remark says why one has no device.
std::vector<MachineDevice> findDevices(MLIRContext *context,
                                       const HardwareTree &tree, bool explain,
                                       StringRef only = "");

/// Prints a line for each node that an entry can be run on, and for each
/// device. With `explain`, also says why each driver that has no device has
/// none.
void printDevices(ModuleOp module, const ModuleHardware &hardware, bool explain,
                  raw_ostream &os);

/// Emits an error if a function of the lowered `module` is for a CPU that this
/// machine lacks.
LogicalResult checkCodeCanRun(ModuleOp module, const HardwareTree &tree);

} // namespace mlir::kin

#endif // KIN_EXECUTION_MACHINE_H
