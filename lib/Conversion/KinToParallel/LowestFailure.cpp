//===- LowestFailure.cpp - The lowest work item that fails ----------------===//
//
// The runtime reports the first group that fails, but groups of several rows
// are not in the order of their items. Here item 2 is lower than item 4,
// although its group comes later:
//
//   group 0   group 1
//    0  1      2  3
//    4  5      6  7
//
// So a failure is caught and recorded, the rest of that row of groups runs on,
// and the lowest record is raised when all threads are done.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToParallel/LowestFailure.h"

#include "Codegen/Pointers.h"
#include "kin-c/Runtime.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;
using Ordering = LLVM::AtomicOrdering;

static constexpr int64_t kNoFailure = std::numeric_limits<int64_t>::max();

namespace {
/// What the threads share, in the launcher's frame.
struct Record {
  /// Guards the rest. `stop` is also read without it.
  int64_t lock;
  /// No group from this number on can hold a lower item.
  int64_t stop;
  int64_t item;
  kin_error error;
};

/// The arguments of a `kin_parallel_body`, for `kin_call` to pass on.
struct Attempt {
  void *environment;
  int64_t begin, end, item;
  kin_error error;
};
} // namespace

static Value getMember(Emitter &b, Value base, size_t offset) {
  return LLVM::GEPOp::create(
      b, base.getType(), b.getI8Type(), base,
      ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(offset)});
}

static Value loadIndex(Emitter &b, Value base, size_t offset,
                       Ordering ordering = Ordering::not_atomic) {
  auto load = LLVM::LoadOp::create(b, b.getI64Type(),
                                   getMember(b, base, offset), sizeof(int64_t));
  load.setOrdering(ordering);
  return b.castInteger(load, b.getIndexType());
}

static void storeIndex(Emitter &b, Value value, Value base, size_t offset,
                       Ordering ordering = Ordering::not_atomic) {
  value = b.toI64(value);
  LLVM::StoreOp::create(b, value, getMember(b, base, offset), sizeof(int64_t))
      .setOrdering(ordering);
}

/// Runs `body` while its condition, which it returns with its next value,
/// holds.
static void emitDoWhile(Emitter &b, Value initial,
                        function_ref<std::pair<Value, Value>(Value)> body) {
  scf::WhileOp::create(
      b, initial.getType(), initial,
      [&](OpBuilder &, Location, ValueRange value) {
        auto [repeats, next] = body(value[0]);
        scf::ConditionOp::create(b, repeats, next);
      },
      [&](OpBuilder &, Location, ValueRange value) {
        scf::YieldOp::create(b, value);
      });
}

static func::FuncOp addAttemptFunction(const Outliner &outliner, Type pointer,
                                       func::FuncOp body) {
  return outliner.addFunction(
      "attempt", pointer, {}, [&](Emitter &b, ValueRange arguments) {
        Value attempt = arguments[0];
        func::CallOp::create(
            b, body,
            ValueRange{loadField(b, attempt, pointer, 0),
                       loadIndex(b, attempt, offsetof(Attempt, begin)),
                       loadIndex(b, attempt, offsetof(Attempt, end)),
                       getMember(b, attempt, offsetof(Attempt, item))});
        return Values();
      });
}

/// Keeps the failure of `attempt` if it is the lowest yet, and returns the
/// number of the group that failed.
static Value emitRecording(Emitter &b, Value attempt, Value record,
                           ValueRange counts, ValueRange local) {
  Values range;
  for (auto [count, size] : llvm::zip_equal(counts, local))
    range.push_back(b.mul(count, size));
  Value item = loadIndex(b, attempt, offsetof(Attempt, item));
  Values group = b.delinearize(item, range);
  for (auto [id, size] : llvm::zip_equal(group, local))
    id = b.div(id, size);

  emitDoWhile(b, b.integer(b.getI64Type(), 1), [&](Value one) {
    Value old = LLVM::AtomicRMWOp::create(b, LLVM::AtomicBinOp::xchg, record,
                                          one, Ordering::acquire);
    return std::pair(b.equal(old, one), one);
  });
  b.ifThen(b.less(item, loadIndex(b, record, offsetof(Record, item))), [&] {
    Value rowLength = b.product(counts.drop_front());
    storeIndex(b, b.mul(b.add(group[0], b.index(1)), rowLength), record,
               offsetof(Record, stop), Ordering::monotonic);
    storeIndex(b, item, record, offsetof(Record, item));
    Value target = getMember(b, record, offsetof(Record, error));
    Value source = getMember(b, attempt, offsetof(Attempt, error));
    LLVM::MemcpyOp::create(b, target, source,
                           b.integer(b.getI64Type(), sizeof(kin_error)),
                           /*isVolatile=*/false);
  });
  storeIndex(b, b.index(0), record, offsetof(Record, lock), Ordering::release);
  return b.linearize(group, counts);
}

/// Raises the recorded failure from a parallel loop of one trip, since only the
/// body of such a loop can give a failure an index.
static void emitRaise(const Outliner &outliner, Emitter &outer, Value record) {
  outliner.emitParallelFor(
      outer, outer.index(1), outer.index(1), record,
      [&](Emitter &b, IRMapping &mapping, Chunk chunk) {
        Value own = mapping.lookup(record);
        storeIndex(b, loadIndex(b, own, offsetof(Record, item)),
                   chunk.indexAddress, 0);
        Value error = getMember(b, own, offsetof(Record, error));
        outliner.getSymbols().call(
            b, "kin_fail", {},
            {loadField(b, error, b.getI32Type(), 0),
             getMember(b, error, offsetof(kin_error, location)),
             getMember(b, error, offsetof(kin_error, message)),
             LLVM::ZeroOp::create(b, error.getType()),
             b.integer(b.getI64Type(), 0)});
      });
}

void kin::emitGroupsWithLowestFailure(const Outliner &outliner, Emitter &outer,
                                      cpu::GroupsOp op, Closure groups) {
  Value count = outer.product(op.getCounts());
  Value record = allocateOnStack(outer, outer.getI8Type(), sizeof(Record));
  storeIndex(outer, outer.index(0), record, offsetof(Record, lock));
  storeIndex(outer, count, record, offsetof(Record, stop));
  storeIndex(outer, outer.index(kNoFailure), record, offsetof(Record, item));
  func::FuncOp function =
      addAttemptFunction(outliner, record.getType(), groups.body);

  auto emitChunk = [&](Emitter &b, IRMapping &mapping, Chunk chunk) {
    Value attempt = allocateOnStack(b, b.getI8Type(), sizeof(Attempt));
    storeField(b, attempt, mapping.lookup(groups.environment), 0);
    emitDoWhile(b, chunk.begin, [&](Value begin) {
      Value end = b.min(chunk.end,
                        loadIndex(b, mapping.lookup(record),
                                  offsetof(Record, stop), Ordering::monotonic));
      storeIndex(b, begin, attempt, offsetof(Attempt, begin));
      storeIndex(b, end, attempt, offsetof(Attempt, end));
      Values next = b.ifElse(
          b.less(begin, end),
          [&] {
            Values code = outliner.getSymbols().call(
                b, "kin_call", b.getI32Type(),
                {getFunctionValue(b, function), attempt,
                 getMember(b, attempt, offsetof(Attempt, error))});
            return b.ifElse(
                b.equal(code[0], KIN_OK), [&] { return Values{end}; },
                [&] {
                  Value failed =
                      emitRecording(b, attempt, mapping.lookup(record),
                                    lookupAll(mapping, op.getCounts()),
                                    lookupAll(mapping, op.getLocal()));
                  return Values{b.add(failed, b.index(1))};
                });
          },
          [&] { return Values{end}; });
      return std::pair(b.less(next[0], end), next[0]);
    });
  };
  outliner.emitParallelFor(
      outer, count, op.getGrain(),
      concatValues(record, groups.environment, op.getCounts(), op.getLocal()),
      emitChunk);

  Value item = loadIndex(outer, record, offsetof(Record, item));
  auto branch =
      scf::IfOp::create(outer, outer.less(item, outer.index(kNoFailure)),
                        /*withElseRegion=*/false);
  Emitter failing(branch.thenYield());
  emitRaise(outliner, failing, record);
}
