//===- Accumulator.h - How a linalg op accumulates --------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_STEPS_ACCUMULATOR_H
#define KIN_TRANSFORMS_STEPS_ACCUMULATOR_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::kin {

/// An associative and commutative op that adds a term to one total, which the
/// body does not use otherwise.
class Accumulator {
public:
  /// One for each output of `op`; none unless they may all be regrouped.
  static SmallVector<Accumulator, 1> match(linalg::LinalgOp op);

  Operation *getOp() const { return op; }
  Value getTerm() const { return term; }

  /// Whether it adds floats, so that its grouping decides its error.
  bool isInexactSum() const;

  Value emitIdentity(Emitter &b) const;
  /// The operands may be vectors.
  Value emit(Emitter &b, Value left, Value right) const;

private:
  Accumulator(Operation *op, Value term) : op(op), term(term) {}

  Operation *op;
  Value term;
};

/// The two factors of a sum of products, in the body of `op`.
std::optional<std::array<Value, 2>> matchFactors(linalg::LinalgOp op);

/// The operands of a sum of products whose factors are just their elements.
std::optional<std::array<OpOperand *, 2>> matchProduct(linalg::LinalgOp op);

/// Whether `operand` has the same element in all iterations of `loop`.
bool isInvariant(OpOperand &operand, unsigned loop);

/// Whether each of the two is reused along a parallel loop of their op.
bool areBothReused(const std::array<OpOperand *, 2> &factors);

/// `matchProduct`, if both factors are reused, as in a matmul.
std::optional<std::array<OpOperand *, 2>>
matchReusedProduct(linalg::LinalgOp op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_STEPS_ACCUMULATOR_H
