//===- Steps.h - Linalg ops that run as one ---------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_STEPS_STEPS_H
#define KIN_TRANSFORMS_STEPS_STEPS_H

#include "Transforms/Steps/Generator.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"

namespace mlir::kin {

/// An op on buffers. If it reduces, `init` may be the elementwise op that gives
/// its totals their first values, and `finish` the one that goes on with them.
struct Step {
  SmallVector<linalg::LinalgOp, 3> getOps() const;
  /// Such as "contraction 128x64x? + elementwise".
  std::string describe() const;

  linalg::LinalgOp main;
  linalg::LinalgOp init{}, finish{};
};

//===----------------------------------------------------------------------===//
// FindSteps.cpp
//===----------------------------------------------------------------------===//

/// Emits the remark `message` at `loc`, with a note at each of `ops` that is
/// elsewhere.
void explainStep(Location loc, const Twine &message,
                 ArrayRef<linalg::LinalgOp> ops);

/// Whether code can be generated for `op`: its maps are linear, its elements
/// fit lanes, and its body cannot fail.
bool canGenerate(linalg::LinalgOp op);

/// The arrays that `op` reads or writes, as operands or in its body.
Values getArrays(linalg::LinalgOp op);

/// Whether adjacent `ops` would do the same if they came right before `target`.
bool canSink(ArrayRef<linalg::LinalgOp> ops, Operation *target);

/// Joins `ops`, which are in order and in one block, and makes the ops of each
/// step adjacent.
SmallVector<Step> findSteps(ArrayRef<linalg::LinalgOp> ops);

/// The operand through which `finish` gets the totals of `main`, or null.
OpOperand *findTotals(linalg::LinalgOp main, linalg::LinalgOp finish);

/// Whether anything but the ops of `step` may see its totals.
bool areTotalsSeen(Step step);

//===----------------------------------------------------------------------===//
// Layouts.cpp
//===----------------------------------------------------------------------===//

/// Moves the channels of a convolution's result to the end, where its kernel
/// has its lanes, and has the temporaries that are computed from it follow.
void chooseLayouts(ArrayRef<linalg::LinalgOp> ops, const Generator &generator);

//===----------------------------------------------------------------------===//
// Constants.cpp
//===----------------------------------------------------------------------===//

/// An allocation whose contents are computed from constants alone.
struct ComputedConstant {
  Value array;
  /// The ops that write it, and the views that come before the last of those.
  SmallVector<Operation *> prefix;
};

/// Finds those that `ops` write, and tells `generator` that they are constant.
SmallVector<ComputedConstant> findConstants(ArrayRef<linalg::LinalgOp> ops,
                                            Generator &generator);

/// Has only the first call compute `constant`. Returns the ops that it runs.
SmallVector<linalg::LinalgOp> computeOnce(const ComputedConstant &constant,
                                          Generator &generator);

//===----------------------------------------------------------------------===//
// RowGroups.cpp and RowTiles.cpp
//===----------------------------------------------------------------------===//

/// Adjacent steps in which each row of the data is independent of the others,
/// as in a softmax. They can all run on a few rows while those are in the
/// cache.
struct RowGroup {
  SmallVector<linalg::LinalgOp> getOps() const;

  SmallVector<Step, 1> steps;
  /// For each op, the loops that number the rows. Empty for a single step.
  DenseMap<Operation *, SmallVector<unsigned>> rows{};
};

/// Groups `steps`, which are in order and in one block, and makes the ops of
/// each group adjacent.
SmallVector<RowGroup> findRowGroups(ArrayRef<Step> steps);

/// Emits a loop over tiles of rows. It gives `emitTile` copies of the group's
/// ops that work on one tile, to replace.
void emitRowTiles(Emitter &b, const RowGroup &group, Generator &generator,
                  function_ref<void(ArrayRef<linalg::LinalgOp>)> emitTile);

//===----------------------------------------------------------------------===//
// Lifetimes.cpp
//===----------------------------------------------------------------------===//

/// Frees each temporary right after the last group, or other op, that uses it.
void shortenLifetimes(Operation *function, ArrayRef<RowGroup> groups);

/// Erases the temporaries that steps have come to keep in registers or tiles.
void eraseUnusedTemporaries(Operation *function);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_STEPS_STEPS_H
