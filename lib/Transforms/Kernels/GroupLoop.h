//===- GroupLoop.h - A thread's loop over work groups -----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_GROUPLOOP_H
#define KIN_TRANSFORMS_KERNELS_GROUPLOOP_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// What the groups of one launch need from it.
struct LaunchValues {
  /// Computes and checks the sizes of `kernel`'s group memory too.
  LaunchValues(Emitter &b, LaunchOp launch, func::FuncOp kernel);

  Values range, local, numGroups, arguments;
  /// The dynamic sizes of each `kin.group_memory` in turn.
  Values memorySizes;
};

/// The code for some groups.
struct GroupCode {
  /// The global ids of the current group's first item.
  Values origin;
  /// The dimensions that the loops run over. The other local ids are 0.
  SmallVector<size_t> dims;
  /// Loops over local ids, from 0 in steps of 1. Each belongs to one thread.
  SmallVector<scf::ParallelOp> itemLoops;
};

/// Emits the groups of a prepared `kernel` that have the row-major numbers from
/// `begin` up to `end`, or just `begin` if that is null. This destroys
/// `kernel`'s body. With `checkBarriers`, a collective that an item misses is a
/// failure.
FailureOr<GroupCode> splitKernel(Emitter &b, func::FuncOp kernel,
                                 const LaunchValues &launch, Value begin,
                                 Value end, bool checkBarriers);

/// Erases `loop` if it does nothing, and returns false. Otherwise shortens it
/// if all its work is under a condition such as `local id < n`.
bool trimItemLoop(scf::ParallelOp loop);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_GROUPLOOP_H
