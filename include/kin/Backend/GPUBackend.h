//===- GPUBackend.h - A back end for the GPU dialect ------------*- C++ -*-===//
//
// `--kin-to-gpu` gives the code for each node one `gpu.module`. A back end of
// this kind only compiles that module; outlining, transfers, launches and
// errors are shared.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_GPUBACKEND_H
#define KIN_BACKEND_GPUBACKEND_H

#include "kin/Backend/Backend.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace mlir::kin {

struct DeviceOptions {
  /// One of the back end's formats. Empty stands for the best one to run.
  std::string format;
  /// How costly a device function may be and still be inlined, in LLVM's units;
  /// 0 inlines only what must be. Unset leaves it to the back end.
  std::optional<unsigned> inlineThreshold;
  /// A folder that gets the code after each stage. Empty means none.
  std::string dumpDirectory;
  /// Whether machine code that LLVM generates carries the IR that it came from.
  bool embedsBitcode = std::getenv("KIN_EMBED_BITCODE") == StringRef("1");
};

/// What code for a node may assume of every device that runs it. Arrays are in
/// the order x, y, z.
struct GPULimits {
  /// The most groups in one `gpu.launch_func`.
  std::array<int64_t, 3> grid;
  /// The most work items that a group can have along each dimension, on the
  /// most generous device.
  std::array<int64_t, 3> block;
  /// The lanes that `gpu.shuffle` spans, or 0 if it cannot be used.
  unsigned subgroupSize = 0;
  bool hasRecursion = false;
  /// Whether a library on the host can be handed the device's addresses.
  bool hasPlainAddresses = false;
};

class GPUBackend : public Backend {
public:
  const GPUBackend *asGPU() const final { return this; }

  /// Accepts what `--kin-to-gpu` can put in a `gpu.module`.
  bool canLower(Operation *op) const override;

  /// Why no such back end can lower `op`, with the remedy. Empty if there is no
  /// more to say than its name.
  static StringRef explainObstacle(Operation *op);

  /// The runtime's driver that loads its binaries, such as "opencl".
  virtual StringRef getDriver() const = 0;

  /// What `kin-compile --emit` may ask of it, such as "ptx".
  virtual SmallVector<StringRef> getFormats() const = 0;

  virtual GPULimits getLimits(const HardwareNode &node) const = 0;

  /// Whether a `kin.link` file with these contents is meant for it.
  virtual bool canLink(StringRef contents) const = 0;

  /// The paths of the programs and libraries that `serialize` would use now,
  /// leaving out those that are missing. Its code is cached until one changes,
  /// and never unless this is overridden.
  virtual std::optional<std::vector<std::string>> getTools() const {
    return std::nullopt;
  }

  /// The dialects and interfaces that compiling needs, since a running pass
  /// cannot load any.
  virtual void getDependentDialects(DialectRegistry &registry) const = 0;

  /// Adds the passes that lower a `gpu.module` for `node` to what `serialize`
  /// takes.
  virtual void buildModulePipeline(OpPassManager &pm, const HardwareNode &node,
                                   const DeviceOptions &options) const = 0;

  /// Compiles and links a lowered module. Emits an error and returns null on
  /// failure.
  virtual gpu::ObjectAttr serialize(gpu::GPUModuleOp module,
                                    const HardwareNode &node,
                                    const DeviceOptions &options) const = 0;
};

/// The back end of `node`, if it is of this kind; else null.
const GPUBackend *lookupGPUBackend(MLIRContext *context,
                                   const HardwareNode &node);

/// The driver that holds the arrays of `node`: the one that it names, or else
/// its back end's. Empty if they are in the host's memory.
StringRef lookupDriver(MLIRContext *context, const HardwareNode &node);

} // namespace mlir::kin

#endif // KIN_BACKEND_GPUBACKEND_H
