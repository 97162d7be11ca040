//===- LaneFailures.cpp - Checks that fail in some lanes ------------------===//

#include "Transforms/Vectorize/LaneFailures.h"

#include "Codegen/Pointers.h"
#include "Transforms/Vectorize/LaneMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kRunningSlot = 0;
static constexpr int64_t kCheckSlot = 1;
static constexpr int64_t kFirstValueSlot = 2;

LaneFailures::LaneFailures(Emitter &b, Value count)
    : b(b), count(count),
      state(allocateOnStack(b, b.getI64Type(),
                            kFirstValueSlot + CheckOp::kMaxValues)) {
  store(kRunningSlot, count);
}

Value LaneFailures::load(int64_t slot) {
  return loadField(b, state, b.getI64Type(), slot);
}

void LaneFailures::store(int64_t slot, Value value) {
  storeField(b, state, b.toI64(value), slot);
}

Value LaneFailures::getRunningCount() {
  return b.castInteger(load(kRunningSlot), b.getIndexType());
}

void LaneFailures::record(CheckOp check, Value failed,
                          function_ref<Values()> getValues) {
  b.ifThen(b.any(failed), [&] {
    int64_t width = cast<VectorType>(failed.getType()).getNumElements();
    Value numbers = getLaneNumbers(b, b.getI8Type(), width);
    Value lowest = vector::ReductionOp::create(
        b, vector::CombiningKind::MINSI,
        b.select(failed, numbers, b.integer(numbers.getType(), width)));
    Value lane = b.castInteger(lowest, b.getIndexType());
    store(kRunningSlot, lane);
    store(kCheckSlot, b.index(static_cast<int64_t>(checks.size())));
    int64_t slot = kFirstValueSlot;
    for (Value values : getValues())
      store(slot++, vector::ExtractOp::create(b, values, OpFoldResult(lane)));
  });
  checks.push_back(check);
}

void LaneFailures::raise(function_ref<void(Value)> onFailure) {
  Value lane = getRunningCount();
  b.ifThen(b.less(lane, count), [&] {
    onFailure(lane);
    Value failedCheck = load(kCheckSlot);
    for (auto [number, check] : llvm::enumerate(checks)) {
      Values values;
      while (values.size() < check.getValues().size())
        values.push_back(
            load(kFirstValueSlot + static_cast<int64_t>(values.size())));
      Value isAnother = b.compare(Emitter::Predicate::ne, failedCheck,
                                  static_cast<int64_t>(number));
      CheckOp::create(b, check.getLoc(), check.getCode(), isAnother,
                      check.getMessage(), values);
    }
  });
}
