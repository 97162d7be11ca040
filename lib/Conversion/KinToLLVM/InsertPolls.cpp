//===- InsertPolls.cpp - The pass kin-insert-polls ------------------------===//
//
// A poll reads a word of its thread's, and calls the runtime only if that is
// set. A tight loop polls between chunks of its trips:
//
//   scf.for %i = 0 to %n { ... }   =>   do { scf.for over the next chunk
//                                            poll } while there are trips left
//
// The pass runs after loops have got their lanes and threads, so that a poll,
// which can fail, has no say in that.
//
//===----------------------------------------------------------------------===//

#include "kin/Conversion/Passes.h"

#include "Analysis/Cost.h"
#include "Analysis/Ranges.h"
#include "Codegen/Captures.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToLLVM/HostFailures.h"
#include "Conversion/KinToLLVM/LLVMFunctions.h"
#include "Corrections/Corrections.h"
#include "Runtime/Core/Interrupt.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::kin {
#define GEN_PASS_DEF_INSERTPOLLSPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// The instructions between two polls. Even if each waits for memory, they take
/// a few hundredths of a second.
static constexpr int64_t kChunkCost = 1 << 19;
static constexpr int64_t kMaxOpCost = 100;
/// The trips of a loop that ranges show to be short, as a remainder is.
static constexpr int64_t kShortTrips = 64;

namespace {
struct PollInserter {
  int64_t plan(Operation *op);
  int64_t plan(Block &block);
  Value emitIsRaised(Emitter &b);
  void emitPoll(Emitter &b);
  void stripMine(scf::ForOp loop, int64_t chunk);
  void pollOutside(scf::WhileOp loop);
  void run(bool isRecursive);

  FunctionOpInterface function;
  RuntimeSymbols &symbols;
  Ranges ranges{};
  /// Of the word to poll.
  Value address{};
  /// The loops that poll, each with the trips that it may make between polls.
  llvm::MapVector<Operation *, int64_t> polled{};
};
} // namespace

static bool isVectorWhile(Operation *op) {
  return isa<scf::WhileOp>(op) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
}

Value PollInserter::emitIsRaised(Emitter &b) {
  Type i32 = b.getI32Type(), pointer = getPointerType(b);
  if (!address) {
    Block &entry = function.front();
    Emitter top(function.getLoc(), &entry, entry.begin());
    address = LLVM::GEPOp::create(
        top, pointer, i32,
        getThreadConstant(top, symbols, kStatusName, pointer),
        ArrayRef<LLVM::GEPArg>{KIN_POLL_WORD});
  }
  Value word = LLVM::LoadOp::create(b, i32, address, /*alignment=*/0,
                                    /*isVolatile=*/true);
  Value isRaised = b.compare(Emitter::Predicate::ne, word, 0);
  return LLVM::ExpectOp::create(b, isRaised, b.boolean(false));
}

void PollInserter::emitPoll(Emitter &b) {
  b.ifThen(emitIsRaised(b), [&] {
    LLVM::LLVMFuncOp poll =
        declareRuntimeFunction(b, symbols, "kin_poll", b.getI32Type(), {});
    // The loop may keep its arrays' elements in registers across the call.
    auto none = LLVM::ModRefInfo::NoModRef;
    poll.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
        b.getContext(), none, none, LLVM::ModRefInfo::ModRef, none, none,
        none));
    Value stops = LLVM::CallOp::create(b, poll, ValueRange()).getResult();
    CheckOp::create(b, ErrorCode::Assertion, b.equal(stops, 0),
                    KIN_INTERRUPTED_MESSAGE, ValueRange());
  });
}

int64_t PollInserter::plan(Block &block) {
  int64_t cost = 1;
  for (Operation &op : block)
    cost = std::min(cost + plan(&op), kChunkCost);
  return cost;
}

/// Returns what `op` costs, up to `kChunkCost`.
int64_t PollInserter::plan(Operation *op) {
  if (isa<CallOpInterface>(op))
    return kChunkCost;
  if (op->getNumRegions() == 0)
    return std::min(estimateCost(op), kMaxOpCost);
  int64_t cost = 0;
  bool pollsAnyway = false;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      cost += plan(block);
      // Other loops poll only in a trip, and may have none.
      pollsAnyway |= llvm::any_of(block, [&](Operation &inner) {
        return polled.lookup(&inner) > 1 ||
               (polled.contains(&inner) && isVectorWhile(&inner));
      });
    }
  }
  if (!isa<scf::ForOp, scf::WhileOp>(op))
    return cost;

  auto loop = dyn_cast<scf::ForOp>(op);
  std::optional<uint64_t> trips = loop ? getConstantTrips(loop) : std::nullopt;
  bool isPlain = loop && hasSignedIndex(loop);
  if (!trips && isPlain && spansAtMost(loop, kShortTrips, ranges))
    trips = kShortTrips;
  int64_t chunk = kChunkCost / cost;
  if (trips && *trips < static_cast<uint64_t>(chunk))
    return static_cast<int64_t>(*trips) * cost;
  // A poll costs as little as a check. Only a loop that has neither can be
  // unrolled or vectorized, so only that gains by chunks.
  std::optional<int64_t> step =
      isPlain ? getConstantIntValue(loop.getStep()) : std::nullopt;
  if (!pollsAnyway)
    polled[op] =
        step > 0 && *step <= INT32_MAX && !containsOp<CheckOp>(*op) ? chunk : 1;
  return kChunkCost;
}

void PollInserter::stripMine(scf::ForOp loop, int64_t chunk) {
  Emitter b(loop);
  int64_t span = chunk * *getConstantIntValue(loop.getStep());
  Value end = loop.getUpperBound();
  Values initial = concatValues(loop.getLowerBound(), loop.getInitArgs());
  auto chunks =
      scf::WhileOp::create(b, ValueRange(initial).getTypes(), initial, nullptr,
                           [&](OpBuilder &, Location, ValueRange carried) {
                             scf::YieldOp::create(b, carried);
                           });
  loop.replaceAllUsesWith(chunks.getResults().drop_front());

  b.setInsertionPointToStart(chunks.getBeforeBody());
  ValueRange carried = chunks.getBeforeArguments();
  // From a small start, no run could last until the counter overflows.
  Value start = carried[0];
  if (getConstantIntValue(initial[0]).value_or(INT64_MAX) > INT32_MAX)
    start = b.min(start, b.index(INT64_MAX - span));
  Value stop = b.min(b.add(start, b.index(span)), end);
  loop->moveBefore(b.getBlock(), b.getInsertionPoint());
  loop.setLowerBound(carried[0]);
  loop.setUpperBound(stop);
  loop.getInitArgsMutable().assign(carried.drop_front());
  emitPoll(b);
  scf::ConditionOp::create(b, b.less(stop, end),
                           concatValues(stop, loop.getResults()));
}

/// A call clobbers every vector register, so even a rare one makes a loop
/// spill. This leaves `loop` for the call, and then enters it again.
void PollInserter::pollOutside(scf::WhileOp loop) {
  scf::ConditionOp test = loop.getConditionOp();
  Value goesOn = test.getCondition();
  Emitter b(test);
  test.getConditionMutable().assign(b.both(goesOn, b.negate(emitIsRaised(b))));
  test.getArgsMutable().append(goesOn);
  loop.getAfterBody()->addArgument(goesOn.getType(), goesOn.getLoc());

  b.setInsertionPoint(loop);
  Values passed(test.getArgs());
  auto outer = scf::WhileOp::create(b, loop.getResultTypes(), loop.getInits(),
                                    nullptr, nullptr);
  b.setInsertionPointToStart(outer.getBeforeBody());
  emitPoll(b);
  auto inner = scf::WhileOp::create(b, ValueRange(passed).getTypes(),
                                    outer.getBeforeArguments());
  inner.getBefore().takeBody(loop.getBefore());
  inner.getAfter().takeBody(loop.getAfter());
  scf::ConditionOp::create(b, inner.getResults().back(),
                           inner.getResults().drop_back());

  b.setInsertionPointToStart(outer.getAfterBody());
  IRMapping mapping;
  mapping.map(inner.getAfterArguments().drop_back(), outer.getAfterArguments());
  for (Operation &op : *inner.getAfterBody())
    b.clone(op, mapping);
  loop.replaceAllUsesWith(outer);
  loop.erase();
}

void PollInserter::run(bool isRecursive) {
  plan(function);
  auto pollAtEnd = [&](Block &block) {
    Emitter b(block.getTerminator());
    emitPoll(b);
  };
  for (auto [loop, chunk] : polled) {
    if (chunk > 1)
      stripMine(cast<scf::ForOp>(loop), chunk);
    else if (isVectorWhile(loop))
      pollOutside(cast<scf::WhileOp>(loop));
    else
      pollAtEnd(loop->getRegions().back().front());
  }

  // Each cycle of branches has one that does not go forward.
  SmallPtrSet<Block *, 8> seen;
  for (Block &block : function) {
    seen.insert(&block);
    if (llvm::any_of(block.getSuccessors(),
                     [&](Block *next) { return seen.contains(next); }))
      pollAtEnd(block);
  }
  if (!isRecursive)
    return;
  // Before a call, since the calls that return at once are often half of all.
  SmallVector<Operation *> calls;
  function.walk([&](func::CallOp call) {
    if (llvm::none_of(calls, [&](Operation *earlier) {
          return earlier->getBlock()->findAncestorOpInBlock(*call);
        }))
      calls.push_back(call);
  });
  for (Operation *call : calls) {
    Emitter b(call);
    emitPoll(b);
  }
}

namespace {
struct InsertPollsPass : kin::impl::InsertPollsPassBase<InsertPollsPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    const CallGraph graph(module);
    DenseSet<Operation *> recursive;
    for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
      for (CallGraphNode *node : *cycle)
        if (cycle.hasCycle() && !node->isExternal())
          recursive.insert(node->getCallableRegion()->getParentOp());

    RuntimeSymbols symbols(module);
    for (FunctionOpInterface function : getHostFunctions(module, hardware))
      if (isa<func::FuncOp>(*function) &&
          !function->hasAttr(KinDialect::kSettledAttrName))
        PollInserter{function, symbols}.run(recursive.contains(function));
    return success();
  }
};
} // namespace
