//===- Contraction.h - Sums of products, in register tiles ------*- C++ -*-===//
//
// One factor is packed into panels of a few vectors' width. The other is read
// where it lies, an element at a time, so its rows may be anywhere: that makes
// a convolution a matrix product with no copy of its image.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_STEPS_CONTRACTION_H
#define KIN_TRANSFORMS_STEPS_CONTRACTION_H

#include "Transforms/Steps/Nest.h"

namespace mlir::kin {

/// The roles of a nest's loops, and the sizes of its tiles.
struct Contraction {
  /// Nothing if a tile of registers would not pay.
  static std::optional<Contraction> match(const Nest &nest,
                                          const Generator &generator);

  /// The numbers in a row of a panel or of a tile, and the columns that those
  /// make.
  int64_t getPanelLanes() const { return tileVectors * lanes; }
  int64_t getPanelColumns() const { return getPanelLanes() / parts; }

  Nest nest;
  /// The access whose elements are broadcast, and the one that is packed.
  unsigned left = 0, right = 0;
  /// `left` does not vary along `columns`, nor `right` along `rows`.
  Nest::Loop columns{};
  SmallVector<Nest::Loop> batches{}, rows{};
  bool isRightConstant = false;

  /// What the lanes hold. A complex element is two `parts`, and takes two rows
  /// of a panel: its own, and that of its product with i.
  Type number{};
  int64_t parts = 1, lanes = 1;
  int64_t tileRows = 1, tileVectors = 1;
};

/// Has an elementwise op convert each factor of `op` that needs it, so that
/// the elements are converted once. Returns those ops, and last what `op`
/// has become.
SmallVector<linalg::LinalgOp> separateConversions(linalg::LinalgOp op);

/// A part of the reduction loops that fills at most one panel.
struct DepthBlock {
  /// The innermost reductions, and their trips in this block.
  ArrayRef<Nest::Loop> loops;
  Values trips;
};

//===----------------------------------------------------------------------===//
// Packing.cpp
//===----------------------------------------------------------------------===//

/// Copies `columns` columns of the right factor, from `point` on, to `panel`.
void emitPacking(Emitter &b, Generator &generator, const Contraction &plan,
                 const Point &point, const DepthBlock &block, Value columns,
                 Value panel);

bool canTranspose(Type element);

/// Copies a matrix with contiguous rows so that its columns become contiguous.
/// Each of those is rounded up to whole vectors.
void emitTransposedCopy(Emitter &b, Generator &generator, Type element,
                        Value source, Value sourceStride, Value target,
                        Value targetStride, Value rows, Value columns);

//===----------------------------------------------------------------------===//
// MicroKernel.cpp
//===----------------------------------------------------------------------===//

struct KernelArguments {
  /// The left factor, at row 0 and the start of the block.
  Value left;
  Value firstRow;
  /// How many rows and columns are wanted; no more than a tile has.
  Value rows, columns;
  /// The right factor, and its strides in numbers for each loop of the block.
  Value right;
  Values rightStrides;
  /// The tile's sums, which are added to unless this is the first block.
  Value sums, isFirst;
  /// What to prefetch, and how many bytes to go on for each term.
  Value upcoming, upcomingStep;
};

/// Multiplies one block of one tile, with its sums in registers.
void emitMicroKernel(Emitter &b, Generator &generator, const Contraction &plan,
                     const DepthBlock &block, const KernelArguments &arguments);

//===----------------------------------------------------------------------===//
// EmitContraction.cpp
//===----------------------------------------------------------------------===//

/// The address of the right factor's panels if it is constant, and else null.
Value emitConstantPanels(Emitter &b, const Contraction &plan,
                         Generator &generator);

/// `panels` is what that returned.
void emitContraction(Emitter &b, const Contraction &plan, Value panels,
                     Generator &generator);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_STEPS_CONTRACTION_H
