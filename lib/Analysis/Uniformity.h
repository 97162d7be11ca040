//===- Uniformity.h - How values differ from lane to lane -------*- C++ -*-===//
//
// This is the uniformity, or divergence, analysis of GPU compilers. Every value
// starts as uniform, and is widened until a fixed point is reached. If lane k
// has %i = k, and all have the same %n:
//
//   %m = arith.muli %n, %n      uniform
//   %j = arith.muli %i, %m      linear, with the stride %m
//   %x = memref.load %a[%j]     varying
//
//===----------------------------------------------------------------------===//

#ifndef KIN_ANALYSIS_UNIFORMITY_H
#define KIN_ANALYSIS_UNIFORMITY_H

#include "mlir/IR/Block.h"
#include "mlir/IR/Value.h"

namespace mlir::kin {

/// How a value differs among the lanes that reach it. Each includes the one
/// before.
enum class Variation : uint8_t {
  /// The same in every lane.
  Uniform,
  /// An integer that grows by a uniform stride from each lane to the next.
  Linear,
  Varying,
};

/// Classifies the values of a block, and the `scf` in it, that several lanes
/// run in lockstep. In a kernel, the lanes are the work items of a group.
class Uniformity {
public:
  Uniformity(Block &body, ArrayRef<Variation> arguments);

  Variation get(Value value) const { return variations.lookup(value); }
  bool isUniform(Value value) const { return get(value) == Variation::Uniform; }

  /// Whether lanes may disagree on a branch, or on when to leave a loop.
  bool isDivergent(Operation *op) const;

  /// Whether `value`, if it is not linear, is likely to be so in most vectors,
  /// as a clamped, wrapped or widened index is.
  bool isNearlyLinear(Value value, int64_t depth = 0) const;

  /// Whether each lane has a copy of its own of `memref`.
  static bool isPrivate(Value memref);

private:
  void visit(Operation *op);
  Variation classify(Operation *op) const;
  void widen(Value value, Variation variation);
  void propagate(ValueRange from, ValueRange to, bool isDivergent = false);

  DenseMap<Value, Variation> variations;
  bool changed = true;
};

} // namespace mlir::kin

#endif // KIN_ANALYSIS_UNIFORMITY_H
