//===- Accumulator.cpp - How a linalg op accumulates ----------------------===//

#include "Transforms/Steps/Accumulator.h"

#include "Analysis/Reductions.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::kin;

SmallVector<Accumulator, 1> Accumulator::match(linalg::LinalgOp op) {
  SmallVector<Accumulator, 1> accumulators;
  if (op.getNumReductionLoops() == 0)
    return accumulators;
  for (auto [total, yielded] :
       llvm::zip_equal(op.getRegionOutputArgs(),
                       op.getBlock()->getTerminator()->getOperands())) {
    Operation *update = yielded.getDefiningOp();
    if (!total.hasOneUse() || *total.user_begin() != update ||
        !yielded.hasOneUse() || update->hasAttr(KinDialect::kInOrderAttrName) ||
        !(isa<complex::AddOp>(update) || getReductionKind(update)))
      return {};
    accumulators.push_back(
        {update, update->getOperand(update->getOperand(0) == total ? 1 : 0)});
  }
  return accumulators;
}

bool Accumulator::isInexactSum() const {
  return isa<arith::AddFOp, complex::AddOp>(op);
}

Value Accumulator::emitIdentity(Emitter &b) const {
  if (auto type = dyn_cast<ComplexType>(term.getType())) {
    Value part = arith::ConstantOp::create(
        b, getIdentity(ReductionKind::addf, type.getElementType()));
    return complex::CreateOp::create(b, type, part, part);
  }
  arith::FastMathFlags flags = {};
  if (auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op))
    flags = fastMath.getFastMathFlagsAttr().getValue();
  return arith::ConstantOp::create(
      b, getIdentity(*getReductionKind(op), term.getType(), flags));
}

Value Accumulator::emit(Emitter &b, Value left, Value right) const {
  Operation *copy = b.clone(*op);
  copy->setOperands({left, right});
  copy->getResult(0).setType(left.getType());
  return copy->getResult(0);
}

std::optional<std::array<Value, 2>> kin::matchFactors(linalg::LinalgOp op) {
  SmallVector<Accumulator, 1> accumulators = Accumulator::match(op);
  if (accumulators.size() != 1 ||
      !isa<arith::AddFOp, arith::AddIOp, complex::AddOp>(
          accumulators[0].getOp()))
    return std::nullopt;
  Value term = accumulators[0].getTerm();
  Operation *product = term.getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::MulIOp, complex::MulOp>(product) ||
      product->getBlock() != op.getBlock() || term.getType().isIndex() ||
      term.getType().isInteger(1))
    return std::nullopt;
  return std::array{product->getOperand(0), product->getOperand(1)};
}

std::optional<std::array<OpOperand *, 2>>
kin::matchProduct(linalg::LinalgOp op) {
  std::optional<std::array<Value, 2>> factors = matchFactors(op);
  if (!factors)
    return std::nullopt;
  std::array<OpOperand *, 2> operands = {};
  for (auto [operand, factor] : llvm::zip_equal(operands, *factors)) {
    auto element = dyn_cast<BlockArgument>(factor);
    if (!element || element.getOwner() != op.getBlock())
      return std::nullopt;
    operand = op.getMatchingOpOperand(element);
  }
  return operands;
}

bool kin::isInvariant(OpOperand &operand, unsigned loop) {
  return !cast<linalg::LinalgOp>(operand.getOwner())
              .getMatchingIndexingMap(&operand)
              .isFunctionOfDim(loop);
}

bool kin::areBothReused(const std::array<OpOperand *, 2> &factors) {
  auto op = cast<linalg::LinalgOp>(factors[0]->getOwner());
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  SmallVector<unsigned> loops;
  op.getParallelDims(loops);
  return llvm::all_of(factors, [&](OpOperand *factor) {
    return llvm::any_of(loops, [&](unsigned loop) {
      return extents[loop] != 1 && isInvariant(*factor, loop);
    });
  });
}

std::optional<std::array<OpOperand *, 2>>
kin::matchReusedProduct(linalg::LinalgOp op) {
  auto factors = matchProduct(op);
  return factors && areBothReused(*factors) ? factors : std::nullopt;
}
