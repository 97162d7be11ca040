//===- RowTiles.cpp - Runs several steps on a few rows --------------------===//

#include "Transforms/Steps/Steps.h"

#include "Codegen/TypeSizes.h"
#include "Transforms/Steps/Accumulator.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

/// The largest array of a tile, so that a few of them fit the nearest cache.
static constexpr int64_t kTileBytes = 8 << 10;
/// The fewest rows that repay a product's packing.
static constexpr int64_t kMinProductRows = 96;
/// The steps within a tile get threads too only if they are this much larger.
static constexpr int64_t kNestedHandOff = 64;

namespace {
struct RowTiler {
  void findTemporaries();
  Value chooseHeight(Value extent, Value &cost);
  /// The shape of `operand` in a tile of `height` rows, and where that starts.
  std::pair<Values, Values> getSlice(OpOperand &operand, ValueRange first,
                                     Value height);
  void withTemporaries(Value height, size_t next, function_ref<void()> body);
  LinalgOp cloneOnTile(LinalgOp op, ValueRange first, Value height,
                       IRMapping &slices);

  Emitter &b;
  const RowGroup &group;
  Generator &generator;
  SmallVector<LinalgOp> ops;
  /// A use of each array that only the group sees, and so needs a tile's room.
  SmallVector<OpOperand *> temporaries{};
  IRMapping rooms{};
};
} // namespace

void RowTiler::findTemporaries() {
  DenseSet<Value> seen;
  for (LinalgOp op : ops)
    for (OpOperand &output : op.getDpsInitsMutable())
      if (Value array = output.get();
          array.getDefiningOp<memref::AllocOp>() && seen.insert(array).second &&
          array.getParentBlock() == op->getBlock() &&
          llvm::all_of(array.getUsers(), [&](Operation *user) {
            return group.rows.contains(user) || isa<memref::DeallocOp>(user);
          }))
        temporaries.push_back(&output);
}

std::pair<Values, Values> RowTiler::getSlice(OpOperand &operand,
                                             ValueRange first, Value height) {
  auto op = cast<LinalgOp>(operand.getOwner());
  ArrayRef<unsigned> rows = group.rows.at(op);
  Values sizes = b.sizes(operand.get()), offsets(sizes.size(), b.index(0));
  for (auto [dim, index] :
       llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
    for (auto [row, loop] : llvm::enumerate(rows))
      if (index == b.getAffineDimExpr(loop)) {
        sizes[dim] = row + 1 == rows.size() ? height : b.index(1);
        if (!first.empty())
          offsets[dim] = first[row];
      }
  return {sizes, offsets};
}

/// The rows in a tile, out of `extent`. Sets the `cost` of one row.
Value RowTiler::chooseHeight(Value extent, Value &cost) {
  Value one = b.index(1), bytes = one;
  int64_t budget = kTileBytes, fewest = 1;
  cost = b.index(0);
  for (LinalgOp op : ops) {
    Value iterations = one;
    for (auto [loop, range] :
         llvm::enumerate(op.createLoopRanges(b, b.getLoc())))
      if (!llvm::is_contained(group.rows.at(op), loop))
        iterations =
            b.mul(iterations,
                  getValueOrCreateConstantIndexOp(b, b.getLoc(), range.size));
    bool isProduct = matchReusedProduct(op).has_value();
    cost = b.add(cost, b.ceilDiv(iterations, b.index(isProduct ? 16 : 2)));
    if (isProduct)
      budget = generator.getCPU().getCacheBytes() / 8;
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<MemRefType>(operand.get().getType()))
        continue;
      if (isInvariant(operand, group.rows.at(op).back())) {
        fewest = isProduct ? kMinProductRows : fewest;
        continue;
      }
      Value element =
          b.index(*getElementBytes(getElementTypeOrSelf(operand.get())));
      bytes = b.max(
          bytes, b.mul(b.product(getSlice(operand, {}, one).first), element));
    }
  }
  Value most = b.max(b.div(b.index(budget), bytes), b.index(fewest));
  Value tiles = b.max(b.ceilDiv(extent, most), one);
  return b.max(b.ceilDiv(extent, tiles), one);
}

void RowTiler::withTemporaries(Value height, size_t next,
                               function_ref<void()> body) {
  if (next == temporaries.size())
    return body();
  Value array = temporaries[next]->get();
  Generator::withScratch(b, getElementTypeOrSelf(array),
                         getSlice(*temporaries[next], {}, height).first,
                         [&](Value room) {
                           rooms.map(array, room);
                           withTemporaries(height, next + 1, body);
                         });
}

LinalgOp RowTiler::cloneOnTile(LinalgOp op, ValueRange first, Value height,
                               IRMapping &slices) {
  Values operands = op->getOperands();
  for (auto [operand, value] : llvm::zip_equal(op->getOpOperands(), operands)) {
    if (!isa<MemRefType>(value.getType()))
      continue;
    Value room = rooms.lookupOrNull(value);
    auto [sizes, offsets] =
        getSlice(operand, room ? ValueRange() : first, height);
    Value slice = memref::SubViewOp::create(
        b, room ? room : value, getAsOpFoldResult(offsets),
        getAsOpFoldResult(sizes),
        SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(1)));
    // All ops slice an array that one of them writes alike.
    bool isWritten = llvm::any_of(ops, [&, value = value](LinalgOp other) {
      return llvm::is_contained(other.getDpsInits(), value);
    });
    if (isWritten && !slices.contains(value))
      slices.map(value, slice);
    value = isWritten ? slices.lookup(value) : slice;
  }
  auto copy = cast<LinalgOp>(b.clone(*op));
  copy->setOperands(operands);
  copy->walk([&](linalg::IndexOp index) {
    const auto *row = llvm::find(group.rows.at(op), index.getDim());
    if (row == group.rows.at(op).end())
      return;
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfter(index);
    auto shifted =
        arith::AddIOp::create(b, index, first[row - group.rows.at(op).begin()]);
    index.getResult().replaceAllUsesExcept(shifted, shifted);
  });
  return copy;
}

void kin::emitRowTiles(Emitter &b, const RowGroup &group, Generator &generator,
                       function_ref<void(ArrayRef<LinalgOp>)> emitTile) {
  RowTiler tiler = {b, group, generator, group.getOps()};
  tiler.findTemporaries();
  LinalgOp lead = group.steps.front().main;
  SmallVector<Range> ranges = lead.createLoopRanges(b, b.getLoc());
  Values counts = llvm::map_to_vector(group.rows.at(lead), [&](unsigned loop) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), ranges[loop].size);
  });
  Value extent = counts.back(), cost;
  Value height = tiler.chooseHeight(extent, cost);
  counts.back() = b.ceilDiv(extent, height);
  cost = b.mul(cost, height);

  int64_t nested = kNestedHandOff * Generator::kHandOffCost;
  if (getConstantIntValue(cost).value_or(INT64_MAX) < 2 * nested ||
      generator.handOffCost == Generator::kSerial)
    nested = Generator::kSerial;
  generator.emitTasks(b, b.product(counts), cost, [&](Value begin, Value end) {
    llvm::SaveAndRestore handOff(generator.handOffCost, nested);
    tiler.withTemporaries(height, 0, [&] {
      b.forLoop(begin, end, b.index(1), [&](Value task) {
        Values first = b.delinearize(task, counts);
        Piece rows = Piece::get(b, first.back(), height, extent);
        first.back() = rows.begin;
        IRMapping slices;
        emitTile(llvm::map_to_vector(tiler.ops, [&](LinalgOp op) {
          return tiler.cloneOnTile(op, first, rows.count, slices);
        }));
      });
    });
  });
}
