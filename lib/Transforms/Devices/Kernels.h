//===- Kernels.h - Generates the kernels of linalg ops ----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DEVICES_KERNELS_H
#define KIN_TRANSFORMS_DEVICES_KERNELS_H

#include "Transforms/Steps/Nest.h"
#include "kin/Backend/GPUBackend.h"

namespace mlir::kin {

/// Launches the kernels of one step, which are Kin's own kernels: with work
/// items, group memory and barriers, and nothing of any back end.
class KernelLauncher {
public:
  KernelLauncher(Emitter &b, Step step, const HardwareNode &node,
                 FunctionTable &functions)
      : b(b), node(node), step(step), functions(functions) {}

  /// Runs what `build` emits on each item of `range`, in groups unless `local`
  /// is empty. The values that it uses of the host's become arguments.
  void launch(ValueRange range, ValueRange local,
              function_ref<void(Value item)> build);

  /// The same for each iteration of `loops`, with no groups.
  void launchEach(const Nest &nest, ArrayRef<Nest::Loop> loops,
                  function_ref<void(const Point &)> build);

  Emitter &b;
  const HardwareNode &node;

private:
  Step step;
  FunctionTable &functions;
};

/// A `kin.group_memory` of constant shape.
Value allocateInGroup(Emitter &b, Type element, ArrayRef<int64_t> shape);

/// Emits the launches that run `step`, which stays in place.
void launchStep(Emitter &b, Step step, const HardwareNode &node,
                FunctionTable &functions);

// ContractionKernel.cpp

/// Launches a tiled kernel, unless `nest` is no product that would gain by one.
bool launchContraction(KernelLauncher &launcher, const Nest &nest);

// ReductionKernels.cpp

/// Launches any nest. One with no reduction loops gets an item for each
/// element.
void launchReduction(KernelLauncher &launcher, const Nest &nest);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DEVICES_KERNELS_H
