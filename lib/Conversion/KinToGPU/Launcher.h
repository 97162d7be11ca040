//===- Launcher.h - Other work for a device, as launches --------*- C++ -*-===//
//
// Maps, reductions and calls become generated kernels, which are then
// outlined like any other.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_KINTOGPU_LAUNCHER_H
#define KIN_CONVERSION_KINTOGPU_LAUNCHER_H

#include "Codegen/Emitter.h"
#include "kin/Backend/GPUBackend.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// The kernels that have been made for one module, by what they do.
using GeneratedKernels = DenseMap<Attribute, func::FuncOp>;

/// Makes and launches the kernels of one site.
class Launcher {
public:
  /// Builds a kernel from its work item and its arguments.
  using Body = function_ref<void(Emitter &, Value item, ValueRange)>;

  Launcher(Operation *site, const HardwareNode &node, SymbolTable &symbols,
           GeneratedKernels &generated);

  const GPULimits &getLimits() const { return limits; }
  /// The work items of a group that Kin chooses.
  int64_t getGroupItems() const;
  /// The site's callee and each function beneath it.
  ArrayRef<func::FuncOp> getCallees() const { return callees.getArrayRef(); }
  /// Whether the site's callee has checks, at any depth.
  bool mayFail() const { return calleeMayFail; }

  /// Launches `groups` groups of `items`. Sites with the same callee and types
  /// share one kernel, so `body` may depend on nothing else.
  void launch(Emitter &b, Value groups, int64_t items, ValueRange arguments,
              Body body);

  /// The same with an item, and no group, for each position of `range`.
  void launch(Emitter &b, ValueRange range, ValueRange arguments, Body body);

  /// Combines `init` and the elements of a device's `array`, in order, as the
  /// block `combiner` of an `scf.reduce` does. This waits for the device.
  Value reduce(Emitter &b, Value array, Value init, Block &combiner);

  /// A new, dense array on the site's device.
  Value allocate(Emitter &b, ArrayRef<int64_t> shape, Type element,
                 ValueRange dynamicSizes = {}) const;
  /// The element of a device's array of rank 0. This waits for the device.
  Value fetch(Emitter &b, Value cell) const;

private:
  void launch(Emitter &b, ValueRange range, ValueRange local,
              ValueRange arguments, Body body);

  Operation *site;
  const HardwareNode &node;
  SymbolTable &symbols;
  GeneratedKernels &generated;
  GPULimits limits;
  Attribute callee, calleeAttrs;
  SetVector<func::FuncOp> callees;
  bool calleeMayFail = false;
};

/// Whether the block `combiner` of an `scf.reduce` is one commutative op.
bool isPlainCombiner(Block &combiner);

/// Frees an array from `Launcher::allocate`, once the device is done with it.
void deallocate(Emitter &b, Value array);
/// Copies between any two places.
void copyArray(Emitter &b, Value from, Value to);

/// Each of these replaces its op with launches.
void launchMap(MapOp op, Launcher &launcher);
void launchReduce(ReduceOp op, Launcher &launcher);
/// Emits an error if a result cannot be brought back.
LogicalResult launchCall(func::CallOp op, Launcher &launcher);

/// If the callee is one parallel loop, launches it in front of `op`, replaces
/// the results, and returns true.
bool launchLoop(func::CallOp op, Launcher &launcher);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_LAUNCHER_H
