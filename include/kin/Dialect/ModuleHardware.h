//===- ModuleHardware.h - The hardware that a module knows ------*- C++ -*-===//

#ifndef KIN_DIALECT_MODULEHARDWARE_H
#define KIN_DIALECT_MODULEHARDWARE_H

#include "kin/Dialect/Kin.h"

#include <optional>

namespace mlir::kin {

/// The context's tree, with the `kin.target`s of a module and those around it,
/// and with what its `kin.present` says.
class ModuleHardware {
public:
  /// Emits an error, and returns nothing, if a target is wrong or the module
  /// names unknown hardware. Nested modules are not examined. The targets of
  /// `libraries` are added too, and may repeat a target word for word.
  static std::optional<ModuleHardware> get(ModuleOp module,
                                           ArrayRef<ModuleOp> libraries = {});

  /// The targets that only the libraries declare.
  ArrayRef<TargetOp> getLibraryTargets() const { return libraryTargets; }

  /// Emits an error if `scope` names hardware that the tree lacks.
  LogicalResult verifyNames(ModuleOp scope) const;

  const HardwareTree &getTree() const { return tree; }

  /// The node for an attribute in the module.
  const HardwareNode &lookup(HardwareAttr attr) const;

  /// The node for a pass option. An empty option stands for what resolve
  /// recorded, or else `cpu`. Emits an error and returns null if it is unknown.
  const HardwareNode *lookupOption(StringRef option) const;

  /// The hardware that `function` is marked with, or else the module's.
  const HardwareNode &getHardware(Operation *function) const;

  /// The CPU whose instructions run `function`, on the host back end: its own
  /// hardware, or else the host whose module it shares.
  const HardwareNode &getCPU(Operation *function) const;

private:
  explicit ModuleHardware(ModuleOp module);
  LogicalResult addTargets(ArrayRef<TargetOp> targets);
  LogicalResult applyFacts();
  const HardwareNode *lookupMark(Operation *op, StringRef name) const;

  ModuleOp module;
  HardwareTree tree;
  SmallVector<TargetOp, 0> libraryTargets;
};

} // namespace mlir::kin

#endif // KIN_DIALECT_MODULEHARDWARE_H
