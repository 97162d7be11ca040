//===- RowGroups.cpp - Finds steps that share their rows ------------------===//

#include "Transforms/Steps/Steps.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Transforms/Steps/Accumulator.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

/// With fewer rows, a tile would be most of the data.
static constexpr int64_t kMinRows = 8;
static constexpr size_t kMaxSteps = 16;

namespace {
/// A group while it grows. It is copied, so that a step can be tried.
class GroupBuilder {
public:
  explicit GroupBuilder(Step first);

  /// Fails if `step` would leave too few rows.
  LogicalResult add(Step step);
  bool isViable() const;
  RowGroup finish() const;

  SmallVector<LinalgOp> getOps() const;

private:
  /// For each row of the first step, the loop of an op that numbers it.
  using Loops = SmallVector<std::optional<unsigned>>;

  LogicalResult addOp(LinalgOp op);
  void link(OpOperand &known, OpOperand &added, Loops &loops, bool isBinding);
  bool areOneArray(Value first, Value second, LinalgOp added) const;
  void dropUnfitRows(LinalgOp op);

  SmallVector<Step, 1> steps;
  llvm::MapVector<Operation *, Loops> rows;
  llvm::SmallBitVector isRow;
};
} // namespace

SmallVector<LinalgOp> RowGroup::getOps() const {
  SmallVector<LinalgOp> ops;
  for (const Step &step : steps)
    llvm::append_range(ops, step.getOps());
  return ops;
}

static std::optional<unsigned> findDim(OpOperand &operand, unsigned loop) {
  auto op = cast<LinalgOp>(operand.getOwner());
  return op.getMatchingIndexingMap(&operand).getResultPosition(
      getAffineDimExpr(loop, op.getContext()));
}

/// The dimension along which `operand` is contiguous, or most likely so.
static unsigned getInnermostDim(OpOperand &operand) {
  auto type = cast<MemRefType>(operand.get().getType());
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (int64_t dim : llvm::reverse(llvm::seq(type.getRank())))
    if (strides[dim] == 1 && type.getDimSize(dim) != 1)
      return dim;
  return type.getRank() - 1;
}

GroupBuilder::GroupBuilder(Step first) : steps{first} {
  Loops &loops = rows[first.main];
  SmallVector<unsigned> parallel;
  first.main.getParallelDims(parallel);
  OpOperand &output = *first.main.getDpsInitOperand(0);
  for (unsigned loop : parallel)
    if (first.main.getNumReductionLoops() > 0 ||
        findDim(output, loop) != getInnermostDim(output))
      loops.push_back(loop);
  isRow.resize(loops.size(), true);
  dropUnfitRows(first.main);
  for (LinalgOp op : {first.init, first.finish})
    if (op && failed(addOp(op)))
      isRow.reset();
}

/// A row must be a whole slice of each operand, and not cut across its vectors.
void GroupBuilder::dropUnfitRows(LinalgOp op) {
  const Loops &loops = rows[op];
  auto isRowLoop = [&](AffineExpr index) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    return loop && llvm::any_of(isRow.set_bits(), [&](unsigned row) {
             return loops[row] == loop.getPosition();
           });
  };
  for (OpOperand &operand : op->getOpOperands()) {
    ArrayRef<AffineExpr> indices =
        op.getMatchingIndexingMap(&operand).getResults();
    for (auto [dim, index] : llvm::enumerate(indices)) {
      bool isFit = isa<AffineDimExpr>(index) &&
                   (dim != getInnermostDim(operand) ||
                    llvm::all_of_zip(indices, op.getShape(&operand),
                                     [&](AffineExpr other, int64_t size) {
                                       return size == 1 || isRowLoop(other);
                                     }));
      for (unsigned row : isRow.set_bits())
        if (!isFit && index.isFunctionOfDim(*loops[row]))
          isRow.reset(row);
    }
  }
}

/// Two arrays of one op, of which it writes one, are the same or apart.
bool GroupBuilder::areOneArray(Value first, Value second,
                               LinalgOp added) const {
  if (first == second)
    return true;
  auto hasBoth = [&](LinalgOp op) {
    return llvm::is_contained(op->getOperands(), first) &&
           llvm::is_contained(op->getOperands(), second) &&
           (llvm::is_contained(op.getDpsInits(), first) ||
            llvm::is_contained(op.getDpsInits(), second));
  };
  return getUnderlyingArray(first) != getUnderlyingArray(second) &&
         cast<MemRefType>(first.getType()).getRank() ==
             cast<MemRefType>(second.getType()).getRank() &&
         (hasBoth(added) || llvm::any_of(getOps(), hasBoth));
}

/// Finds the loops that index the array of `added` as the rows index `known`.
/// If the two are not `isBinding`, a row need not have any.
void GroupBuilder::link(OpOperand &known, OpOperand &added, Loops &loops,
                        bool isBinding) {
  auto op = cast<LinalgOp>(added.getOwner());
  for (unsigned row : isRow.set_bits()) {
    std::optional<unsigned> dim = findDim(known, *rows[known.getOwner()][row]),
                            loop;
    if (auto index =
            dim ? dyn_cast<AffineDimExpr>(
                      op.getMatchingIndexingMap(&added).getResult(*dim))
                : nullptr;
        index && linalg::isParallelIterator(
                     op.getIteratorTypesArray()[index.getPosition()]))
      loop = index.getPosition();
    if (!loops[row] && !llvm::is_contained(loops, loop))
      loops[row] = loop;
    if (isBinding && (!loop || loops[row] != loop))
      isRow.reset(row);
  }
}

static bool isLoadedIn(LinalgOp op, ValueRange written) {
  return llvm::any_of(getCapturedValues(op->getRegions()), [&](Value value) {
    return isa<BaseMemRefType>(value.getType()) &&
           llvm::any_of(written,
                        [&](Value array) { return mayOverlap(value, array); });
  });
}

LogicalResult GroupBuilder::addOp(LinalgOp op) {
  Loops loops(isRow.size());
  SmallVector<std::pair<OpOperand *, OpOperand *>> sharedInputs;
  for (LinalgOp member : getOps()) {
    if (isLoadedIn(op, member.getDpsInits()) ||
        isLoadedIn(member, op.getDpsInits()))
      return failure();
    for (OpOperand &known : member->getOpOperands()) {
      for (OpOperand &added : op->getOpOperands()) {
        if (!isa<MemRefType>(known.get().getType()) ||
            !isa<MemRefType>(added.get().getType()))
          continue;
        if (!member.isDpsInit(&known) && !op.isDpsInit(&added)) {
          if (known.get() == added.get())
            sharedInputs.emplace_back(&known, &added);
        } else if (mayOverlap(known.get(), added.get())) {
          if (!areOneArray(known.get(), added.get(), op))
            return failure();
          link(known, added, loops, /*isBinding=*/true);
        }
      }
    }
  }
  for (auto [known, added] : sharedInputs)
    link(*known, *added, loops, /*isBinding=*/false);
  for (auto [row, loop] : llvm::enumerate(loops))
    if (!loop)
      isRow.reset(row);
  rows[op] = loops;
  dropUnfitRows(op);
  return success();
}

SmallVector<LinalgOp> GroupBuilder::getOps() const {
  return llvm::map_to_vector(rows.keys(), llvm::CastTo<LinalgOp>);
}

bool GroupBuilder::isViable() const {
  LinalgOp first = steps.front().main;
  SmallVector<int64_t> extents = first.getStaticLoopRanges();
  int64_t count = 1;
  for (unsigned row : isRow.set_bits()) {
    int64_t extent = extents[*rows.lookup(first)[row]];
    count = std::min(count * (ShapedType::isDynamic(extent)
                                  ? kMinRows
                                  : std::min(extent, kMinRows)),
                     kMinRows);
  }
  // Each tile of a product packs a factor again, so that must be its own.
  return count >= kMinRows && llvm::all_of(steps, [&](Step step) {
           auto factors = matchReusedProduct(step.main);
           return !factors || llvm::any_of(isRow.set_bits(), [&](unsigned row) {
             return llvm::none_of(*factors, [&](OpOperand *factor) {
               return isInvariant(*factor, *rows.lookup(step.main)[row]);
             });
           });
         });
}

LogicalResult GroupBuilder::add(Step step) {
  for (LinalgOp op : {step.main, step.init, step.finish})
    if (op && failed(addOp(op)))
      return failure();
  steps.push_back(step);
  return success(steps.size() <= kMaxSteps && isViable());
}

RowGroup GroupBuilder::finish() const {
  RowGroup group = {steps};
  if (steps.size() > 1)
    for (const auto &[op, loops] : rows)
      for (unsigned row : isRow.set_bits())
        group.rows[op].push_back(*loops[row]);
  return group;
}

SmallVector<RowGroup> kin::findRowGroups(ArrayRef<Step> steps) {
  SmallVector<RowGroup> groups;
  while (!steps.empty()) {
    GroupBuilder group(steps.front());
    SmallVector<LinalgOp> ops(steps.consume_front().getOps());
    while (!steps.empty()) {
      GroupBuilder larger = group;
      Operation *next = steps.front().getOps().front();
      if (failed(larger.add(steps.front())) || !canSink(ops, next))
        break;
      for (LinalgOp op : ops)
        op->moveBefore(next);
      llvm::append_range(ops, steps.consume_front().getOps());
      group = std::move(larger);
    }
    groups.push_back(group.finish());
  }
  return groups;
}
