//===- Backend.h - The interface of a code generator ------------*- C++ -*-===//

#ifndef KIN_BACKEND_BACKEND_H
#define KIN_BACKEND_BACKEND_H

#include "kin/Hardware/HardwareTree.h"
#include "mlir/Support/LLVM.h"

#include <memory>

namespace mlir {
class MLIRContext;
class OpPassManager;
class Operation;
} // namespace mlir

namespace mlir::kin {
class GPUBackend;

/// Generates code for the hardware whose nodes name it. One object serves every
/// module of a context, from several threads at once.
class Backend {
public:
  virtual ~Backend();

  virtual StringRef getName() const = 0;

  /// The nodes that come with this back end, each after its parent.
  virtual SmallVector<HardwareSpec, 0> getHardware() const { return {}; }

  /// Whether it can lower `op`, leaving aside the ops in its regions. Offload
  /// moves a site only if this holds for everything beneath it.
  virtual bool canLower(Operation *op) const = 0;

  /// Adds the passes that turn a resolved module's code for this back end into
  /// something that the host can call. `--kin-to-llvm` runs them, before the
  /// host's lowering, on a module that has such code. They must leave no
  /// function that is marked with this back end's hardware.
  virtual void buildDevicePipeline(OpPassManager &pm) const {}

  /// Whether code for `node` runs on a device whose driver calls its chip
  /// `chip`. When code is run, that picks the node that `cuda` stands for.
  virtual bool runsOn(const HardwareNode &node, StringRef chip) const {
    return node.getChip() == chip;
  }

  /// Whether code for `node` can be compiled for `chip` instead, which is that
  /// of the device that is about to run it.
  virtual bool canTakeChip(const HardwareNode &node, StringRef chip) const {
    return false;
  }

  /// Null unless it takes its code from the GPU dialect instead.
  virtual const GPUBackend *asGPU() const { return nullptr; }
};

/// Adds a back end and its hardware to `context`, or emits an error.
LogicalResult addBackend(MLIRContext *context,
                         std::unique_ptr<Backend> backend);

/// The back end of `node`; null if it has none, or `context` does not have it.
const Backend *lookupBackend(MLIRContext *context, const HardwareNode &node);

} // namespace mlir::kin

#endif // KIN_BACKEND_BACKEND_H
