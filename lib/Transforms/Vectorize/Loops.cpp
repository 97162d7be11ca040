//===- Loops.cpp - A loop over work items, on vector lanes ----------------===//
//
// Lanes run either along a row, where the other ids are uniform and accesses
// are contiguous, or across rows, which fills them however short the rows are.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Loops.h"

#include "Conversion/KinToParallel/ElementLoop.h"
#include "Transforms/Kernels/Segments.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// The lanes for a length that only the run can tell. More would often be idle.
static constexpr int64_t kAssumedLength = 16;

namespace {
class ItemLoopLowering {
public:
  ItemLoopLowering(const Outliner &outliner, scf::ParallelOp op,
                   ValueRange local,
                   function_ref<void(Emitter &, ValueRange)> noteItem)
      : outliner(outliner), op(op), b(op), local(local),
        ends(op.getUpperBound()), noteItem(noteItem),
        captured(getCapturedValues(op.getRegion())) {}

  bool emit();

private:
  ScalarBody buildRowBody();
  ScalarBody buildFlatBody();
  int64_t getTripCost(const ElementLoop &loop) const;
  void emitRows(const ElementLoop &loop);
  void emitFlat(const ElementLoop &loop);
  void emitScalar(const ScalarBody &body);

  const Outliner &outliner;
  scf::ParallelOp op;
  Emitter b;
  Values local, ends;
  function_ref<void(Emitter &, ValueRange)> noteItem;
  Values captured;
};
} // namespace

/// The body takes the last id, then the others, and then `captured`.
ScalarBody ItemLoopLowering::buildRowBody() {
  return outliner.buildBody(
      op.getBody()->getArgumentTypes(), captured,
      [&](Emitter &inner, ValueRange arguments, IRMapping &mapping) {
        Values ids = arguments.drop_front();
        ids.push_back(arguments.front());
        return inner.cloneBlock(*op.getBody(), ids, mapping);
      });
}

/// The body takes the item's number, and then `captured` and `ends`.
ScalarBody ItemLoopLowering::buildFlatBody() {
  Values used = captured;
  llvm::append_range(used, ends);
  std::optional<int64_t> count = getConstantIntValue(b.product(ends));
  return outliner.buildBody(
      b.getIndexType(), used,
      [&](Emitter &inner, ValueRange number, IRMapping &mapping) {
        // Vectors divide by a constant much faster in 32 bits.
        Type type = count && llvm::isInt<32>(*count) ? Type(inner.getI32Type())
                                                     : b.getIndexType();
        Values shape = llvm::map_to_vector(ends, [&](Value end) {
          return inner.castInteger(mapping.lookup(end), type);
        });
        Values ids = llvm::map_to_vector(
            toPosition(inner, inner.castInteger(number[0], type), shape),
            [&](Value id) { return inner.castInteger(id, b.getIndexType()); });
        inner.cloneBlock(*op.getBody(), ids, mapping);

        // The group's buffers stay contiguous across rows.
        op.walk([&](affine::AffineLinearizeIndexOp own) {
          if (own.getMultiIndex() == op.getBody()->getArguments() &&
              own.getDynamicBasis() == ValueRange(ends).drop_front())
            mapping.lookup(own.getResult()).replaceAllUsesWith(number[0]);
        });
        return Values();
      });
}

int64_t ItemLoopLowering::getTripCost(const ElementLoop &loop) const {
  return loop.getPlan().estimateVectorCost(outliner.getCPU(), loop.getWidth());
}

void ItemLoopLowering::emitRows(const ElementLoop &loop) {
  loop.explain(outliner, "the loop over work items", op.getLoc());
  b.loopNest(ValueRange(ends).drop_back(), [&](ValueRange row) {
    Values arguments = row;
    llvm::append_range(arguments, captured);
    loop.emit(b, b.index(0), ends.back(), arguments, [&](Value last) {
      Values ids = row;
      ids.push_back(last);
      noteItem(b, ids);
    });
  });
}

void ItemLoopLowering::emitFlat(const ElementLoop &loop) {
  loop.explain(outliner, "the loop across rows of work items", op.getLoc());
  Values arguments = captured;
  llvm::append_range(arguments, ends);
  loop.emit(b, b.index(0), b.product(ends), arguments,
            [&](Value number) { noteItem(b, toPosition(b, number, ends)); });
}

/// For a loop of one item.
void ItemLoopLowering::emitScalar(const ScalarBody &body) {
  Values arguments(ends.size(), b.index(0));
  if (body.canFail())
    noteItem(b, arguments);
  llvm::append_range(arguments, captured);
  body.emit(b, arguments);
}

bool ItemLoopLowering::emit() {
  ScalarBody body = buildRowBody();
  bool canFail = body.canFail();
  std::optional<int64_t> count = getConstantIntValue(b.product(ends));
  if (count == 1) {
    emitScalar(body);
    return canFail;
  }

  std::optional<int64_t> length = getConstantIntValue(ends.back());
  int64_t longest = length.value_or(
      std::min(getConstantIntValue(local.back()).value_or(kAssumedLength),
               kAssumedLength));
  ElementLoop rows(outliner, std::move(body), longest);

  // Rows up to this length are faster on lanes that run across them.
  int64_t mostFlat = 0;
  std::optional<ElementLoop> flat;
  if (ends.size() > 1 && !rows.getPlan().getObstacle() &&
      length.value_or(0) < kAssumedLength) {
    flat.emplace(outliner, buildFlatBody(), count.value_or(kAssumedLength));
    if (!flat->getPlan().getObstacle())
      mostFlat = std::min(getTripCost(rows) * flat->getWidth() /
                              (getTripCost(*flat) + 1),
                          flat->getWidth() / 2);
  }
  if (flat && length && *length <= mostFlat) {
    emitFlat(*flat);
  } else if (length || mostFlat == 0) {
    emitRows(rows);
  } else {
    auto choice = scf::IfOp::create(
        b, b.compare(Emitter::Predicate::sle, ends.back(), mostFlat),
        /*withElseRegion=*/true);
    b.setInsertionPoint(choice.thenYield());
    emitFlat(*flat);
    b.setInsertionPoint(choice.elseYield());
    emitRows(rows);
  }
  return canFail;
}

bool kin::lowerItemLoop(const Outliner &outliner, scf::ParallelOp loop,
                        ValueRange local,
                        function_ref<void(Emitter &, ValueRange)> noteItem) {
  bool canFail = ItemLoopLowering(outliner, loop, local, noteItem).emit();
  loop.erase();
  return canFail;
}
