//===- BlockVectorizer.h - The vectorizer's state ---------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_BLOCKVECTORIZER_H
#define KIN_TRANSFORMS_VECTORIZE_BLOCKVECTORIZER_H

#include "Transforms/Vectorize/LaneFailures.h"
#include "Transforms/Vectorize/LaneMemory.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Emits each op of a scalar block for all lanes, as `vectorize` describes.
///
/// Code that could trap is reached only while some lane is active. A uniform op
/// therefore needs no mask: it runs once, and that lane would have run it.
class BlockVectorizer {
public:
  BlockVectorizer(Emitter &b, const VectorPlan &plan, int64_t width,
                  Value count);

  SmallVector<Lanes> run(ArrayRef<Lanes> arguments,
                         function_ref<void(Value)> onFailure);

private:
  // Vectorizer.cpp
  /// Whether `op` is an access or a division that some operands would make
  /// fault.
  static bool canTrap(Operation *op);
  void emitBlock(Block &block);
  void emitOp(Operation *op);
  void emitUniform(Operation *op);
  void emitLinear(Operation *op);
  void emitLanewise(Operation *op);
  void emitDivision(Operation *op);
  void emitCheck(CheckOp op);
  Lanes addLanes(const Lanes &left, const Lanes &right);
  Lanes scaleLanes(const Lanes &lanes, Value factor);

  SmallVector<Value, 2> getParts(Value value);
  Value getVector(Value value) { return getParts(value).front(); }
  Value getUniform(Value value) { return lanes.at(value).first; }

  // LaneAccesses.cpp
  void emitAlloca(memref::AllocaOp op);
  void emitLoad(memref::LoadOp op);
  void emitStore(memref::StoreOp op);
  void emitInterleaveGroup(const InterleaveGroup &group);
  void emitScalarized(Operation *op);
  Lanes getOffsets(Value memref, ValueRange indices);
  bool canTouchAllLanes(Value memref, ValueRange indices);
  /// An array with an element of `type` for each lane.
  Value allocateLaneArray(Type type);
  Value spill(Type type, ValueRange parts);

  // ControlFlow.cpp
  void emitUniformIf(scf::IfOp op);
  void emitDivergentIf(scf::IfOp op);
  Values emitBranch(scf::IfOp op, Region &region, Value taken);
  void emitFor(scf::ForOp op);
  void emitWhile(scf::WhileOp op);
  /// The scalars and vectors that carry `sources` into `targets`, which are the
  /// arguments of a block or the results of an op.
  Values flatten(ValueRange sources, ValueRange targets);
  /// Gives `targets` their values from the front of `flat`; returns the rest.
  ValueRange unflatten(ValueRange targets, ValueRange flat);
  SmallVector<Type> getFlatTypes(ValueRange targets);
  Values getZeros(ValueRange targets);
  Values blend(Value condition, ValueRange ifSet, ValueRange ifClear);

  /// How many lanes, from the first, are within the count and have not failed.
  Value getRunningCount();
  /// The lanes that are within the count and the branch's mask, and have not
  /// failed.
  Value getActive();
  LaneMask getMask();
  /// The lanes of `first` that are also in `second`, which may be poison in the
  /// others.
  Value intersect(Value first, Value second);

  Emitter &b;
  const VectorPlan &plan;
  const Uniformity &uniformity;
  int64_t width;
  Value count;
  /// The lanes that entered the branch or loop being emitted; null if all did.
  Value branchMask;
  /// Set if the block has checks.
  std::optional<LaneFailures> failures;
  DenseMap<Value, Lanes> lanes;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_BLOCKVECTORIZER_H
