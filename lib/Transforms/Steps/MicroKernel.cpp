//===- MicroKernel.cpp - One tile of a contraction ------------------------===//
//
// For each term, a row of the panel is loaded once and multiplied by one
// element from each row of the tile. Every sum gets its terms in the same
// order, whatever the size of its tile, so the bits do not depend on how the
// work is shared.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Steps/Contraction.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// The kernel for one size of tile.
struct Kernel {
  void emit() const;
  Values emitTerm(ValueRange rowAddresses, ValueRange position,
                  Values sums) const;
  Value offsetBy(Value address, int64_t numbers) const {
    return advanceAddress(b, address, plan.number, b.index(numbers));
  }

  Emitter &b;
  const Contraction &plan;
  const DepthBlock &block;
  const KernelArguments &given;
  int64_t rows, vectors;
  VectorType type = VectorType::get(plan.lanes, plan.number);
  int64_t bytes = *getElementBytes(plan.number);
};
} // namespace

Values Kernel::emitTerm(ValueRange rowAddresses, ValueRange position,
                        Values sums) const {
  Value leftOffset = b.index(0), rightOffset = leftOffset;
  for (auto [loop, trips, stride] :
       llvm::zip_equal(block.loops, position, given.rightStrides)) {
    leftOffset = b.add(
        leftOffset, b.mul(trips, emitPolynomial(b, loop.strides[plan.left])));
    rightOffset = b.add(rightOffset, b.mul(trips, stride));
  }
  Value right = advanceAddress(b, given.right, plan.number, rightOffset);
  for (int64_t part : llvm::seq(plan.parts)) {
    Values factors;
    for (int64_t vector : llvm::seq(vectors))
      factors.push_back(
          LLVM::LoadOp::create(b, type,
                               offsetBy(right, (part * plan.getPanelLanes()) +
                                                   (vector * plan.lanes)),
                               bytes));
    Value *sum = sums.begin();
    for (Value row : rowAddresses) {
      Value element =
          advanceAddress(b, row, plan.nest.totalTypes.front(), leftOffset);
      Value left = vector::BroadcastOp::create(
          b, type,
          LLVM::LoadOp::create(b, plan.number, offsetBy(element, part), bytes));
      for (Value factor : factors) {
        *sum = isa<FloatType>(plan.number)
                   ? vector::FMAOp::create(b, left, factor, *sum)
                   : b.add(b.mul(left, factor), *sum);
        ++sum;
      }
    }
  }
  if (given.upcoming) {
    Value done = b.mul(b.linearize(position, block.trips), given.upcomingStep);
    LLVM::Prefetch::create(
        b, advanceAddress(b, given.upcoming, b.getI8Type(), done),
        /*rw=*/0, /*hint=*/2, /*cache=*/1);
  }
  return sums;
}

void Kernel::emit() const {
  bool isExact = countTrips(plan.rows).isConstant() || rows == 1;
  Values rowAddresses;
  for (int64_t row : llvm::seq(rows)) {
    // The rows that are not wanted repeat the last that is.
    Value used = isExact ? b.index(row)
                         : b.min(b.index(row), b.sub(given.rows, b.index(1)));
    Point point = Nest::advance(b, plan.nest.getOrigin(b), plan.rows,
                                b.add(given.firstRow, used));
    rowAddresses.push_back(advanceAddress(
        b, given.left, plan.nest.totalTypes.front(), point[plan.left]));
  }
  Value zero = b.zero(type);
  if (isa<FloatType>(plan.number))
    zero = b.createOrFold<arith::NegFOp>(zero);
  Values sums = b.loopNest(block.trips, Values(rows * vectors, zero),
                           [&](ValueRange position, ValueRange carried) {
                             return emitTerm(rowAddresses, position, carried);
                           });

  auto getPlace = [&](int64_t number) {
    return offsetBy(given.sums, (number / vectors * plan.getPanelLanes()) +
                                    (number % vectors * plan.lanes));
  };
  sums = b.ifElse(
      given.isFirst, [&] { return sums; },
      [&] {
        return llvm::map_to_vector(
            llvm::seq(rows * vectors), [&](int64_t number) -> Value {
              Value earlier = LLVM::LoadOp::create(b, type, getPlace(number));
              return isa<FloatType>(plan.number)
                         ? arith::AddFOp::create(b, earlier, sums[number])
                         : b.add(earlier, sums[number]);
            });
      });
  for (int64_t number : llvm::seq(rows * vectors))
    LLVM::StoreOp::create(b, sums[number], getPlace(number));
}

/// Runs `emit` for the first of `sizes` that is at least `wanted`.
static void emitSmallest(Emitter &b, Value wanted, ArrayRef<int64_t> sizes,
                         function_ref<void(int64_t)> emit) {
  if (sizes.size() == 1)
    return emit(sizes.front());
  b.ifElse(
      b.compare(Emitter::Predicate::sgt, wanted, sizes.end()[-2]),
      [&] {
        emit(sizes.back());
        return Values();
      },
      [&] {
        emitSmallest(b, wanted, sizes.drop_back(), emit);
        return Values();
      });
}

/// The sizes of the tiles that cover `total`, if it is known, or else `others`.
static SmallVector<int64_t> listSizes(std::optional<int64_t> total,
                                      int64_t whole,
                                      SmallVector<int64_t> others) {
  if (total)
    others = {*total % whole};
  others.push_back(whole);
  llvm::erase(others, 0);
  others.erase(llvm::unique(others), others.end());
  return others;
}

void kin::emitMicroKernel(Emitter &b, Generator &generator,
                          const Contraction &plan, const DepthBlock &block,
                          const KernelArguments &arguments) {
  std::optional<int64_t> allVectors = getConstant(plan.columns.extent);
  if (allVectors)
    allVectors = llvm::divideCeilSigned(*allVectors * plan.parts, plan.lanes);
  Value wanted = b.ceilDiv(b.mul(arguments.columns, b.index(plan.parts)),
                           b.index(plan.lanes));
  auto widths = listSizes(allVectors, plan.tileVectors,
                          llvm::to_vector(llvm::seq(plan.tileVectors)));
  auto heights = listSizes(getConstant(countTrips(plan.rows)), plan.tileRows,
                           {1, (plan.tileRows + 1) / 2});
  emitSmallest(b, wanted, widths, [&](int64_t vectors) {
    emitSmallest(b, arguments.rows, heights, [&](int64_t rows) {
      generator.outlineLeaf(b, "kernel", [&] {
        Kernel{b, plan, block, arguments, rows, vectors}.emit();
      });
    });
  });
}
