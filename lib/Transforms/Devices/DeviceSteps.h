//===- DeviceSteps.h - Steps that the host drives -----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DEVICES_DEVICESTEPS_H
#define KIN_TRANSFORMS_DEVICES_DEVICESTEPS_H

#include "Analysis/ArrayAccesses.h"
#include "Codegen/Inliner.h"
#include "Codegen/Outline.h"

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::kin {

// ParallelLoops.cpp

/// Why the iterations of `loop`, an `scf.for` or a `kin.prange` loop, cannot
/// each be a work item on any device, or are too few for that to pay. Empty if
/// they can. It changes the loop.
std::string findReasonForOrder(Operation *loop);

/// Whether `loop` is an `scf.for` that takes up one item of data in each trip,
/// and holds only plain, flat loops. Unlike steps in time, its trips are many
/// and their work is little, so a launch in each would cost far more than it
/// saves.
bool walksData(Operation *loop);

/// Gives each outermost loop of `function` that can be launched a copy that is
/// a plain `scf.parallel`, behind one test if it needs any. The other copy is
/// `kin.serial`. No loop is launched that holds an op which `needsHost`.
LogicalResult parallelizeLoops(func::FuncOp function, const HardwareNode &node,
                               function_ref<bool(Operation *)> needsHost);

// SerialSteps.cpp

/// Moves each stretch of `block` that needs the device into a function on
/// `node`, called after `name`. `isHostOnly` picks the ops that end one, and
/// `needsDevice` those that cannot be left out. Returns the calls.
SmallVector<func::CallOp>
outlineSerialSteps(Block &block, const HardwareNode &node, StringRef name,
                   FunctionTable &functions,
                   function_ref<bool(Operation *)> isHostOnly,
                   function_ref<bool(Operation *)> needsDevice);

/// Warns of each loop in `root` that one work item runs, unless it is short.
void warnOfSerialLoops(Operation *root, const HardwareNode &node);

/// Has the device do the loads and stores that stand between the loops which it
/// is given, so that their arrays need not come back for one element.
void moveElementAccesses(FunctionOpInterface function,
                         const SymbolTable &symbols,
                         const ModuleHardware &hardware,
                         FunctionTable &functions);

// LibraryCalls.cpp

/// Marks `call` as a step, and says which of its arrays stay on the host.
void markLibraryCall(func::CallOp call, func::FuncOp callee,
                     const HardwareNode &node);

/// Tells the library calls in `controller` of the arrays that the overload
/// which it was made from never writes.
void markInputs(func::FuncOp controller);

// Controllers.cpp

/// Whether `callee`, which may be null, is marked `kin.on_host`.
bool staysOnHost(func::FuncOp callee);

/// Makes *controllers*: host functions that do what a device's function does,
/// by giving the device its parallel work, and its serial work, as steps.
class ControllerBuilder {
public:
  ControllerBuilder(RuntimeSymbols &symbols, const ModuleHardware &hardware,
                    FunctionTable &functions, Inliner &inliner);

  /// Null if `function` has no parallel work and needs nothing of the host, and
  /// so is one step already.
  FailureOr<func::FuncOp> get(func::FuncOp function, bool isVendors = false);

  /// Has `call` go to the controller of its callee. Returns whether there is
  /// one.
  FailureOr<bool> redirect(func::CallOp call, bool isVendors = false);

  /// Inlines the host functions that `function` calls and that hold steps, so
  /// that arrays can stay on the device from one to the next.
  void inlineSteps(FunctionOpInterface function);

  /// Whether `op` is a step, or a linalg op that will be one.
  bool isStep(Operation *op) const;

private:
  /// One function on its way to being a controller.
  struct Draft;

  bool needsHost(Operation *op, const HardwareNode &node, bool isVendors);

  /// Whether the host must make a call of `callee` for code on `node`, which
  /// `isVendors` if it is, or is called by, an overload for that device. In
  /// LibraryCalls.cpp.
  bool isHostLibrary(func::FuncOp callee, const HardwareNode &node,
                     bool isVendors);

  RuntimeSymbols &symbols;
  const ModuleHardware &hardware;
  FunctionTable &functions;
  Inliner &inliner;
  FrozenRewritePatternSet patterns;
  DenseMap<llvm::PointerIntPair<Operation *, 1, bool>, func::FuncOp>
      controllers;
  DenseSet<Operation *> made;
  /// For a declaration and a node, whether its files hold only the host's code.
  DenseMap<std::pair<Operation *, const HardwareNode *>, bool> linksHostCode;
  /// For each host function that `inlineSteps` has finished, whether it has
  /// any.
  DenseMap<Operation *, std::optional<bool>> holdsSteps;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DEVICES_DEVICESTEPS_H
