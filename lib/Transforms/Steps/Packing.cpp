//===- Packing.cpp - Copies that make vectors contiguous ------------------===//

#include "Transforms/Steps/Contraction.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

bool kin::canTranspose(Type element) {
  return element.isIntOrFloat() && element.getIntOrFloatBitWidth() >= 32;
}

/// Swaps the off-diagonal blocks of each size in turn.
static void transposeSquare(Emitter &b, MutableArrayRef<Value> rows) {
  int64_t width = std::ssize(rows);
  for (int64_t block = 1; block < width; block *= 2) {
    SmallVector<int64_t> upper, lower;
    for (int64_t lane : llvm::seq(width)) {
      upper.push_back(lane & block ? width + lane - block : lane);
      lower.push_back(upper.back() + block);
    }
    for (int64_t row : llvm::seq(width)) {
      if (row & block)
        continue;
      Value first = rows[row], second = rows[row + block];
      rows[row] = vector::ShuffleOp::create(b, first, second, upper);
      rows[row + block] = vector::ShuffleOp::create(b, first, second, lower);
    }
  }
}

void kin::emitTransposedCopy(Emitter &b, Generator &generator, Type element,
                             Value source, Value sourceStride, Value target,
                             Value targetStride, Value rows, Value columns) {
  int64_t width = generator.getLanes(element),
          bytes = *getElementBytes(element);
  auto type = VectorType::get(width, element);
  auto emitSquare = [&](Value top, Value left, Value count) {
    bool isWhole = isConstantIntValue(count, width);
    Value mask =
        vector::CreateMaskOp::create(b, type.clone(b.getI1Type()), count);
    Values square;
    for (int64_t row : llvm::seq(width)) {
      // Rows past the end repeat the last.
      Value used = b.min(b.add(top, b.index(row)), b.sub(rows, b.index(1)));
      Value from = advanceAddress(b, source, element,
                                  b.add(b.mul(used, sourceStride), left));
      square.push_back(isWhole
                           ? Value(LLVM::LoadOp::create(b, type, from, bytes))
                           : LLVM::MaskedLoadOp::create(b, type, from, mask,
                                                        b.zero(type), bytes));
    }
    transposeSquare(b, square);
    for (int64_t column : llvm::seq(width)) {
      Value offset =
          b.add(b.mul(b.add(left, b.index(column)), targetStride), top);
      b.ifThen(b.less(b.index(column), count), [&] {
        LLVM::StoreOp::create(b, square[column],
                              advanceAddress(b, target, element, offset),
                              bytes);
      });
    }
  };
  generator.outlineLeaf(b, "transpose", [&] {
    Value step = b.index(width), rest = b.rem(columns, step),
          whole = b.sub(columns, rest);
    b.forLoop(b.index(0), rows, step, [&](Value top) {
      b.forLoop(b.index(0), whole, step,
                [&](Value left) { emitSquare(top, left, step); });
      b.ifThen(b.compare(Emitter::Predicate::ne, rest, 0),
               [&] { emitSquare(top, whole, rest); });
    });
  });
}

/// Copies the columns of one term to their rows of a panel.
static void packTerm(Emitter &b, const Contraction &plan, const Point &point,
                     Value columns, Value row) {
  const Nest::Access &right = plan.nest.accesses[plan.right];
  // What the last vector holds past the columns must not be slow to multiply.
  Value numbers = b.mul(columns, b.index(plan.parts));
  Value spare = b.rem(numbers, b.index(plan.lanes));
  b.ifThen(b.compare(Emitter::Predicate::ne, spare, 0), [&] {
    for (int64_t part : llvm::seq(plan.parts)) {
      Value last =
          b.add(b.sub(numbers, spare), b.index(part * plan.getPanelLanes()));
      LLVM::StoreOp::create(b, b.zero(VectorType::get(plan.lanes, plan.number)),
                            advanceAddress(b, row, plan.number, last));
    }
  });
  emitLanes(
      b, columns,
      [&](Value column) {
        Value element =
            loadAt(b, right.address, right.type,
                   Nest::advance(b, point, plan.columns, column)[plan.right]);
        storeAt(b, element, row, column);
        if (plan.parts == 1)
          return;
        Value turned = complex::CreateOp::create(
            b, right.type,
            arith::NegFOp::create(b, complex::ImOp::create(b, element)),
            complex::ReOp::create(b, element));
        storeAt(b, turned, row, b.add(column, b.index(plan.getPanelColumns())));
      },
      std::max<int64_t>(plan.lanes / plan.parts, 1));
}

void kin::emitPacking(Emitter &b, Generator &generator, const Contraction &plan,
                      const Point &point, const DepthBlock &block,
                      Value columns, Value panel) {
  const Nest::Loop &inner = block.loops.back();
  Value length = block.trips.back();
  Value pitch = b.index(plan.getPanelLanes() * plan.parts);
  Value across = emitPolynomial(b, plan.columns.strides[plan.right]);
  Value transposes = b.boolean(false);
  if (plan.parts == 1 && canTranspose(plan.number))
    transposes =
        b.both(b.equal(emitPolynomial(b, inner.strides[plan.right]), 1),
               b.compare(Emitter::Predicate::ne, across, 1));

  ValueRange outer = ValueRange(block.trips).drop_back();
  b.loopNest(outer, [&](ValueRange position) {
    Point start = point;
    for (auto [loop, trips] : llvm::zip(block.loops, position))
      start = Nest::advance(b, start, loop, trips);
    Value first = advanceAddress(
        b, panel, plan.number,
        b.product({b.linearize(position, outer), length, pitch}));
    b.ifElse(
        transposes,
        [&] {
          emitTransposedCopy(b, generator, plan.number,
                             plan.nest.getAddress(b, start, plan.right), across,
                             first, pitch, columns, length);
          return Values();
        },
        [&] {
          b.forLoop(b.index(0), length, b.index(1), [&](Value term) {
            packTerm(b, plan, Nest::advance(b, start, inner, term), columns,
                     advanceAddress(b, first, plan.number, b.mul(term, pitch)));
          });
          return Values();
        });
  });
}
