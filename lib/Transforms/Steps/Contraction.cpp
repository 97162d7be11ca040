//===- Contraction.cpp - Which loop does what, in which tiles -------------===//

#include "Transforms/Steps/Contraction.h"

#include "Codegen/Pointers.h"
#include "kin/Dialect/Kin.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;
using Loop = Nest::Loop;

/// With fewer products, plain vector loops are as fast.
static constexpr double kMinProducts = 512;
/// Each row of a tile may need a register for its address.
static constexpr int64_t kMaxTileRows = 8;
static constexpr int64_t kMaxTileVectors = 8;

/// Fills the registers with sums, but for one row of a panel and two more.
static void chooseTile(Contraction &plan, const HardwareNode &cpu) {
  int64_t registers = cpu.getVectorRegisters() - 2;
  // Six rows load the least for each product; a few more are worth one tile.
  int64_t rows = getConstant(countTrips(plan.rows)).value_or(INT64_MAX);
  if (rows > (registers > 16 ? kMaxTileRows : 6))
    rows = 6;
  int64_t vectors = std::min(registers / (rows + 1), kMaxTileVectors);
  if (std::optional<int64_t> columns = getConstant(plan.columns.extent)) {
    int64_t needed = llvm::divideCeilSigned(*columns * plan.parts, plan.lanes);
    vectors =
        llvm::divideCeilSigned(needed, llvm::divideCeilSigned(needed, vectors));
  }
  plan.tileVectors = vectors;
  plan.tileRows =
      std::min({(registers - vectors) / vectors, kMaxTileRows,
                getConstant(countTrips(plan.rows)).value_or(kMaxTileRows)});
}

/// About the cycles for each total.
static double estimateCycles(const Contraction &plan) {
  constexpr double kCopy = 2, kTranspose = 5, kGather = 40, kScatter = 60;
  const Nest &nest = plan.nest;
  auto isContiguous = [&](const Loop &loop, unsigned access) {
    return nest.estimate(loop.strides[access]) == 1;
  };
  double packing = kGather;
  if (plan.isRightConstant)
    packing = 0;
  else if (isContiguous(plan.columns, plan.right))
    packing = kCopy;
  else if (isContiguous(nest.reductions.back(), plan.right))
    packing = kTranspose;
  // Two products start in a cycle, or two loads.
  auto rows = static_cast<double>(plan.tileRows),
       vectors = static_cast<double>(plan.tileVectors);
  double product =
      std::max(rows * vectors, rows + vectors + 2) / (2 * rows * vectors);
  double cycles = nest.estimateTrips(nest.reductions) *
                  (product + (packing / nest.estimateTrips(plan.rows)));
  for (auto [number, access] : llvm::enumerate(nest.accesses))
    if (number != plan.right && access.address &&
        nest.estimate(plan.columns.strides[number]) > 1)
      cycles += access.isWritten ? kScatter : kGather;
  double columns = nest.estimate(plan.columns.extent);
  return cycles *
         std::ceil(columns * static_cast<double>(plan.parts) /
                   static_cast<double>(plan.lanes)) /
         columns;
}

std::optional<Contraction> Contraction::match(const Nest &nest,
                                              const Generator &generator) {
  if (!nest.factors || nest.reductions.empty() ||
      nest.estimateTrips(nest.parallel) * nest.estimateTrips(nest.reductions) <
          kMinProducts)
    return std::nullopt;
  std::optional<Contraction> best;
  auto [first, second] = *nest.factors;
  for (auto [left, right] :
       {std::pair(first, second), std::pair(second, first)}) {
    for (const Loop &columns : llvm::reverse(nest.parallel)) {
      if (columns.strides[left] != 0 || columns.strides[right] == 0)
        continue;
      Contraction plan = {nest, left, right, columns};
      for (const Loop &loop : nest.parallel)
        if (&loop != &columns)
          (loop.strides[right] == 0 ? plan.rows : plan.batches).push_back(loop);
      if (plan.rows.empty())
        continue;
      nest.sortAndMerge(plan.nest.reductions, left);
      plan.isRightConstant = generator.isConstant(nest.accesses[right].array) &&
                             (countTrips(plan.batches) *
                              countTrips(nest.reductions) * columns.extent)
                                 .isConstant();
      plan.number = nest.totalTypes.front();
      if (auto type = dyn_cast<ComplexType>(plan.number)) {
        plan.number = type.getElementType();
        plan.parts = 2;
      }
      plan.lanes = generator.getLanes(plan.number);
      chooseTile(plan, generator.getCPU());
      if (!best || estimateCycles(plan) < estimateCycles(*best))
        best = std::move(plan);
    }
  }
  return best;
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

namespace {
/// The ops of a body that compute a factor from the element of one input.
struct Conversion {
  BlockArgument element;
  SetVector<Operation *> ops;
};
} // namespace

static bool collect(Value value, linalg::LinalgOp op, Conversion &conversion) {
  if (value.getParentBlock() != op.getBlock())
    return true;
  if (auto element = dyn_cast<BlockArgument>(value)) {
    Value input = op.getMatchingOpOperand(element)->get();
    if (!isa<MemRefType>(input.getType())) {
      element.replaceAllUsesWith(input);
      return true;
    }
    BlockArgument earlier = std::exchange(conversion.element, element);
    return !earlier || earlier == element;
  }
  Operation *step = value.getDefiningOp();
  if (conversion.ops.contains(step))
    return true;
  if (isa<linalg::IndexOp>(step) || step->getNumRegions() > 0 ||
      !isMemoryEffectFree(step) ||
      !llvm::all_of(Values(step->getOperands()), [&](Value operand) {
        return collect(operand, op, conversion);
      }))
    return false;
  conversion.ops.insert(step);
  return true;
}

SmallVector<linalg::LinalgOp> kin::separateConversions(linalg::LinalgOp op) {
  if (IRRewriter rewriter(op); matchFactors(op) && !isa<linalg::GenericOp>(*op))
    op = *linalg::generalizeNamedOp(rewriter, op);
  std::optional<std::array<Value, 2>> factors = matchFactors(op);
  std::array<Conversion, 2> sides;
  if (!factors ||
      !llvm::all_of_zip(*factors, sides,
                        [&](Value factor, Conversion &side) {
                          return collect(factor, op, side) && side.element;
                        }) ||
      sides[0].element == sides[1].element ||
      !areBothReused({op.getMatchingOpOperand(sides[0].element),
                      op.getMatchingOpOperand(sides[1].element)}))
    return {op};

  SmallVector<linalg::LinalgOp> added;
  for (auto [factor, side] : llvm::zip_equal(*factors, sides)) {
    if (side.ops.empty())
      continue;
    Emitter b(op);
    OpOperand *input = op.getMatchingOpOperand(side.element);
    Values sizes = b.sizes(input->get());
    Value converted = allocateTemporary(b, factor.getType(), sizes);
    added.push_back(linalg::GenericOp::create(
        b, input->get(), converted,
        SmallVector(2, b.getMultiDimIdentityMap(sizes.size())),
        SmallVector(sizes.size(), utils::IteratorType::parallel),
        [&, factor = factor, &side = side](OpBuilder &, Location,
                                           ValueRange elements) {
          IRMapping mapping;
          mapping.map(side.element, elements[0]);
          for (Operation *step : side.ops)
            b.clone(*step, mapping);
          linalg::YieldOp::create(b, mapping.lookup(factor));
        }));
    b.setInsertionPoint(op->getBlock()->getTerminator());
    memref::DeallocOp::create(b, converted);

    input->set(converted);
    factor.replaceAllUsesWith(side.element);
    side.element.setType(factor.getType());
  }
  eraseDeadOps(op);
  added.push_back(op);
  return added;
}
