//===- Loops.cpp - Vectorizes kin_cpu.simd --------------------------------===//
//
// The loop steps by a whole vector. There is no scalar epilogue: the last trip
// runs the same instructions under a mask, so an element's bits cannot depend
// on where a range happens to end.
//
//   kin_cpu.simd from %b to(%e) {      scf.for %i = %b to %e step 8 {
//   ^bb0(%i): body(%i)            =>     body(%i .. %i+8), on min(%e-%i, 8)
//   lanes }                                  }
//
// With several dimensions, lanes run along each row, where accesses are
// contiguous. If rows are too short to fill the lanes, the dimensions are
// collapsed into one instead, at the price of gathers. A length that is not
// constant gets both forms, and a test.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Loops.h"

#include "Analysis/MayFail.h"
#include "Codegen/Captures.h"
#include "Transforms/Simplify/ScalarBody.h"
#include "Transforms/Vectorize/Vectorizer.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// Rows of this length fill the lanes well enough. It is also what a collapsed
/// loop is assumed to have, if only the run can tell.
static constexpr int64_t kLongRow = 16;

namespace {
/// One way to run a loop: a body whose first argument goes across the lanes,
/// and whose others are uniform.
struct Candidate {
  Candidate(ScalarBody scalar, cpu::SimdOp op, const HardwareNode &cpu,
            std::optional<int64_t> trips)
      : body(std::move(scalar)),
        plan(body.getBlock(), Variation::Linear, /*mustGain=*/!op.getLanes()),
        width(op.getLanes() && !plan.getObstacle()
                  ? *op.getLanes()
                  : plan.chooseWidth(cpu, trips)),
        op(op) {}

  void emit(Emitter &b, Value begin, Value end, ValueRange uniforms,
            function_ref<void(Value)> onFailure) const;

  ScalarBody body;
  VectorPlan plan;
  int64_t width;
  cpu::SimdOp op;
};

class LoopVectorizer {
public:
  LoopVectorizer(cpu::SimdOp op, const HardwareNode &cpu, ReportFn report)
      : op(op), cpu(cpu), report(report), b(op), ends(op.getEnds()),
        captured(getCapturedValues(op.getRegion())) {}

  void run();

private:
  ScalarBody buildRowBody();
  ScalarBody buildCollapsedBody(std::optional<int64_t> count);
  void emitScalar();
  void emitRows(const Candidate &loop);
  void emitCollapsed(const Candidate &loop);
  void emitOnFailure(ValueRange position);

  cpu::SimdOp op;
  const HardwareNode &cpu;
  ReportFn report;
  Emitter b;
  Values ends, captured;
};
} // namespace

void Candidate::emit(Emitter &b, Value begin, Value end, ValueRange uniforms,
                     function_ref<void(Value)> onFailure) const {
  std::optional<int64_t> length = getConstantIntValue(b.sub(end, begin));
  bool needsMask =
      !cpu::SimdOp(op).getWholeVectors() && (!length || *length % width != 0);
  b.forLoop(begin, end, b.index(width), [&](Value i) {
    if (plan.getObstacle()) {
      if (mayFail(body.getBlock()))
        onFailure(i);
      body.emit(b, i, uniforms);
      return;
    }
    SmallVector<Lanes> arguments = {Lanes::linear(i, b.index(1))};
    llvm::append_range(arguments, llvm::map_range(uniforms, Lanes::uniform));
    Value count = b.index(width);
    vectorize(b, plan, width, arguments,
              needsMask ? b.min(b.sub(end, i), count) : count,
              [&](Value lane) { onFailure(b.add(i, lane)); });
  });
  // What LLVM is told of the op holds for its loop.
  std::prev(b.getInsertionPoint())
      ->setDiscardableAttrs(op->getDiscardableAttrDictionary());
}

/// The body takes the last index, then the others, and then `captured`.
ScalarBody LoopVectorizer::buildRowBody() {
  return {op.getLoc(), op.getRegion().getArgumentTypes(), captured,
          [&](Emitter &inner, ValueRange arguments, IRMapping &mapping) {
            Values position = arguments.drop_front();
            position.push_back(arguments.front());
            return inner.cloneBlock(*op.getBody(), position, mapping);
          }};
}

/// The body takes the row-major number, and then `captured` and `ends`.
ScalarBody LoopVectorizer::buildCollapsedBody(std::optional<int64_t> count) {
  Type index = b.getIndexType();
  // Vectors divide by a constant much faster in 32 bits.
  Type narrow = count && llvm::isInt<32>(*count) ? b.getI32Type() : index;
  auto build = [&](Emitter &inner, ValueRange number, IRMapping &mapping) {
    Values shape = llvm::map_to_vector(ends, [&](Value end) {
      return inner.castInteger(mapping.lookup(end), narrow);
    });
    Values position = llvm::map_to_vector(
        inner.delinearize(inner.castInteger(number[0], narrow), shape),
        [&](Value i) { return inner.castInteger(i, index); });
    inner.cloneBlock(*op.getBody(), position, mapping);

    // An array that is indexed by the number stays contiguous across rows.
    op.getRegion().walk([&](affine::AffineLinearizeIndexOp own) {
      if (own.getMultiIndex() == op.getBody()->getArguments() &&
          own.getDynamicBasis() == ValueRange(ends).drop_front())
        mapping.lookup(own.getResult()).replaceAllUsesWith(number[0]);
    });
    return Values();
  };
  return {op.getLoc(), index, concatValues(captured, ends), build};
}

void LoopVectorizer::emitOnFailure(ValueRange position) {
  IRMapping mapping;
  b.cloneBlock(op.getOnFailure().front(), position, mapping);
}

void LoopVectorizer::emitRows(const Candidate &loop) {
  report(op.getWorkItems() ? "the loop over work items" : "the loop",
         loop.plan.getObstacle(), loop.width);
  b.loopNest(ValueRange(ends).drop_back(), [&](ValueRange row) {
    loop.emit(b, op.getBegin(), ends.back(), concatValues(row, captured),
              [&](Value last) { emitOnFailure(concatValues(row, last)); });
  });
}

void LoopVectorizer::emitCollapsed(const Candidate &loop) {
  report(op.getWorkItems() ? "the loop across rows of work items"
                           : "the loop across rows",
         loop.plan.getObstacle(), loop.width);
  loop.emit(b, b.index(0), b.product(ends), concatValues(captured, ends),
            [&](Value number) { emitOnFailure(b.delinearize(number, ends)); });
}

void LoopVectorizer::emitScalar() {
  bool reportsIndex = mayFail(*op.getBody());
  b.loopNest(ValueRange(ends).drop_back(), [&](ValueRange row) {
    b.forLoop(op.getBegin(), ends.back(), b.index(1), [&](Value last) {
      if (reportsIndex)
        emitOnFailure(concatValues(row, last));
      IRMapping mapping;
      b.cloneBlock(*op.getBody(), concatValues(row, last), mapping);
    });
  });
}

void LoopVectorizer::run() {
  if (op.getLanes() == 1)
    return emitScalar();
  ScalarBody body = buildRowBody();
  bool startsAtZero = isZeroInteger(op.getBegin());
  std::optional<int64_t> count = getConstantIntValue(b.product(ends));
  if (op.getWorkItems() && startsAtZero && count == 1) {
    Values origin(ends.size(), op.getBegin());
    if (mayFail(body.getBlock()))
      emitOnFailure(origin);
    body.emit(b, origin, captured);
    return;
  }

  std::optional<int64_t> length =
      getConstantIntValue(b.sub(ends.back(), op.getBegin()));
  std::optional<int64_t> expected = op.getExpectedTrips();
  Candidate rows(std::move(body), op, cpu, length ? length : expected);
  if (ends.size() == 1 || !startsAtZero || rows.plan.getObstacle() ||
      length.value_or(0) >= kLongRow)
    return emitRows(rows);

  // Rows up to this length are faster in the collapsed loop.
  Candidate collapsed(buildCollapsedBody(count), op, cpu,
                      count.value_or(kLongRow));
  auto getTripCost = [&](const Candidate &loop) {
    return loop.plan.estimateVectorCost(cpu, loop.width);
  };
  int64_t breakEven = std::min(getTripCost(rows) * collapsed.width /
                                   (getTripCost(collapsed) + 1),
                               collapsed.width / 2);
  if (breakEven == 0)
    return emitRows(rows);
  if (length)
    return *length <= breakEven ? emitCollapsed(collapsed) : emitRows(rows);
  auto choice = scf::IfOp::create(
      b, b.compare(Emitter::Predicate::sle, ends.back(), breakEven),
      /*withElseRegion=*/true);
  b.setInsertionPoint(choice.thenYield());
  emitCollapsed(collapsed);
  b.setInsertionPoint(choice.elseYield());
  emitRows(rows);
}

void kin::vectorizeLoop(cpu::SimdOp op, const HardwareNode &cpu,
                        ReportFn report) {
  LoopVectorizer(op, cpu, report).run();
}
