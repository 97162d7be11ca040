//===- TrimItemLoop.cpp - Leaves out the items that do nothing ------------===//
//
// A guard around all of a loop's work becomes its bound:
//
//   for %id in 0..256 {                  for %id in 0..min(%n, 256) {
//     if %id < %n { body }        =>       body
//   }                                    }
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/GroupLoop.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

/// The predicate that means the same with its operands exchanged.
static Predicate swapPredicate(Predicate predicate) {
  constexpr std::pair<Predicate, Predicate> kPairs[] = {
      {Predicate::slt, Predicate::sgt},
      {Predicate::sle, Predicate::sge},
      {Predicate::ult, Predicate::ugt},
      {Predicate::ule, Predicate::uge}};
  for (auto [left, right] : kPairs)
    if (predicate == left || predicate == right)
      return predicate == left ? right : left;
  return predicate;
}

/// Shortens `loop` to the items for which `position predicate limit` holds, and
/// returns whether it could.
static bool tightenBound(scf::ParallelOp loop, Value position,
                         Predicate predicate, Value limit) {
  Emitter b(loop);
  // Python's kernels compare 64-bit integers.
  if (auto cast = position.getDefiningOp<arith::IndexCastOp>();
      cast && cast.getType().isInteger(64))
    position = cast.getIn();
  Value origin;
  if (auto sum = position.getDefiningOp<arith::AddIOp>();
      sum && sum.hasNoSignedWrap() && sum.hasNoUnsignedWrap() &&
      loop.isDefinedOutsideOfLoop(sum.getRhs())) {
    position = sum.getLhs();
    origin = sum.getRhs();
  }
  auto id = dyn_cast<BlockArgument>(position);
  if (!id || id.getOwner() != loop.getBody() ||
      !loop.isDefinedOutsideOfLoop(limit))
    return false;

  origin = origin ? origin : b.index(0);
  if (!limit.getType().isIndex())
    limit = b.createOrFold<arith::IndexCastOp>(b.getIndexType(), limit);
  Value count;
  if (predicate == Predicate::slt)
    count = b.sub(b.max(limit, origin), origin);
  else if (predicate == Predicate::ult)
    count = b.sub(b.createOrFold<arith::MaxUIOp>(limit, origin), origin);
  else if (predicate == Predicate::eq && isZeroInteger(limit) &&
           isZeroInteger(origin))
    count = b.index(1);
  else
    return false;
  OpOperand &end = loop.getUpperBoundMutable()[id.getArgNumber()];
  end.set(b.createOrFold<arith::MinUIOp>(count, end.get()));
  return true;
}

/// Moves what it can of `condition` into the bounds, and returns whether that
/// is all of it.
static bool foldIntoBounds(scf::ParallelOp loop, Value condition) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>()) {
    bool left = foldIntoBounds(loop, both.getLhs());
    return foldIntoBounds(loop, both.getRhs()) && left;
  }
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  return test &&
         (tightenBound(loop, test.getLhs(), test.getPredicate(),
                       test.getRhs()) ||
          tightenBound(loop, test.getRhs(), swapPredicate(test.getPredicate()),
                       test.getLhs()));
}

/// The branch that holds all the effects of `block`, if there is one.
static scf::IfOp findGuard(Block &block) {
  auto effects =
      llvm::make_filter_range(block.without_terminator(), [](Operation &op) {
        return !isMemoryEffectFree(&op) && !isa<memref::AllocaOp>(op);
      });
  if (!llvm::hasSingleElement(effects))
    return nullptr;
  auto guard = dyn_cast<scf::IfOp>(*effects.begin());
  return guard && guard.getElseRegion().empty() ? guard : nullptr;
}

bool kin::trimItemLoop(scf::ParallelOp loop) {
  loop.getBody()->walk<WalkOrder::PostOrder, ReverseIterator>(
      [](Operation *op) {
        if (isOpTriviallyDead(op))
          op->erase();
      });
  if (loop.getBody()->without_terminator().empty()) {
    loop.erase();
    return false;
  }
  while (scf::IfOp guard = findGuard(*loop.getBody())) {
    if (!foldIntoBounds(loop, guard.getCondition()))
      break;
    guard.thenYield().erase();
    IRRewriter(guard).inlineBlockBefore(guard.thenBlock(), guard);
    guard.erase();
  }
  return true;
}
