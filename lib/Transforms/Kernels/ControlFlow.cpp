//===- ControlFlow.cpp - Control flow around collectives ------------------===//

#include "Transforms/Kernels/KernelSplitter.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::kin;

void Splitter::emitBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (!spine.contains(&op)) {
      emitPlainOp(&op);
      continue;
    }
    b.setLoc(op.getLoc());
    llvm::TypeSwitch<Operation *>(&op)
        .Case([&](scf::IfOp branch) {
          uniformity.isDivergent(branch) ? emitDivergentIf(branch)
                                         : emitIf(branch);
        })
        .Case([&](scf::ForOp loop) { emitFor(loop); })
        .Case([&](scf::WhileOp loop) { emitWhile(loop); })
        .Default([&](Operation *collective) { emitCollective(collective); });
  }
}

/// This saves a loop that would only copy one buffer to another.
Splitter::Phase *Splitter::findEarlyStore(Value source, Value target,
                                          Operation *op) {
  Operation *producer = source.getDefiningOp();
  Phase *phase = owners.lookup(producer);
  if (!phase || phase == current || producer->getBlock() != op->getBlock())
    return nullptr;
  bool isReadLater = llvm::any_of(target.getUsers(), [&](Operation *user) {
    user = op->getBlock()->findAncestorOpInBlock(*user);
    // A view is made again, from its operands, wherever it is used.
    return user &&
           (llvm::any_of(user->getResultTypes(),
                         llvm::IsaPred<BaseMemRefType>) ||
            !(user->isBeforeInBlock(producer) || owners.lookup(user) == phase));
  });
  return isReadLater ? nullptr : phase;
}

Values Splitter::pass(Operation *op, ValueRange sources, ValueRange targets) {
  // All are read before any is written, since variables may trade places.
  SmallVector<std::pair<Value, Value>> stores;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (isShared(target) || source == target)
      continue;
    Value buffer = getBuffer(target);
    if (Phase *early = findEarlyStore(source, target, op))
      storeOwn(*early, getInItem(*early, source), buffer);
    else
      stores.emplace_back(getInItem(getPhase(), source), buffer);
  }
  for (auto [element, buffer] : stores)
    storeOwn(getPhase(), element, buffer);
  endPhase();

  Values passed;
  for (auto [source, target] : llvm::zip_equal(sources, targets))
    if (isShared(target))
      passed.push_back(getShared(source));
  return passed;
}

Values Splitter::emitBranch(Block &block, ValueRange targets) {
  emitBlock(block);
  Operation *yield = block.getTerminator();
  return pass(yield, yield->getOperands(), targets);
}

void Splitter::bind(ValueRange targets, ValueRange values) {
  for (Value target : targets) {
    if (isShared(target)) {
      shared.map(target, values.front());
      values = values.drop_front();
    }
  }
}

void Splitter::alias(ValueRange results, ValueRange variables) {
  for (auto [result, variable] : llvm::zip_equal(results, variables)) {
    if (!isShared(result)) {
      Value buffer = getBuffer(variable);
      buffers[result] = buffer;
    }
  }
}

Value Splitter::narrowMask(Value target, Value condition, bool expected) {
  Phase &phase = startUnmaskedPhase();
  Emitter inner(phase.innerEnd);
  Value isTaken = condition ? getInItem(phase, condition) : inner.boolean(true);
  if (!expected)
    isTaken = inner.negate(isTaken);
  // The condition is undefined in an item that is not in the mask.
  if (mask) {
    Value isActive = loadOwn(phase, mask);
    isTaken = inner.select(isActive, isTaken, inner.boolean(false));
  }
  storeOwn(phase, isTaken, target);
  endPhase();
  return b
      .forLoop(b.index(0), kernel.count, b.index(1), b.boolean(false),
               [&](Value item, ValueRange any) {
                 return Values{
                     b.either(any[0], memref::LoadOp::create(b, target, item))};
               })
      .front();
}

void Splitter::emitIf(scf::IfOp op) {
  endPhase();
  auto emitSide = [&](Region &region) {
    if (region.empty())
      return Values();
    return emitBranch(region.front(), op.getResults());
  };
  bind(op.getResults(), b.ifElse(
                            getShared(op.getCondition()),
                            [&] { return emitSide(op.getThenRegion()); },
                            [&] { return emitSide(op.getElseRegion()); }));
}

void Splitter::emitDivergentIf(scf::IfOp op) {
  Value taken = allocate(b.getI1Type(), kernel.count, op.getLoc());
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    bool isThen = &region == &op.getThenRegion();
    b.ifThen(narrowMask(taken, op.getCondition(), isThen), [&] {
      llvm::SaveAndRestore inBranch(mask, taken);
      emitBranch(region.front(), op.getResults());
    });
  }
}

void Splitter::emitFor(scf::ForOp op) {
  ValueRange carried = op.getRegionIterArgs();
  Values initial = pass(op, op.getInitArgs(), carried);
  Value begin = getShared(op.getLowerBound());
  Value end = getShared(op.getUpperBound());
  auto loop = scf::ForOp::create(
      b, begin, end, getShared(op.getStep()), initial,
      [&](OpBuilder &, Location, Value i, ValueRange values) {
        shared.map(op.getInductionVar(), i);
        bind(carried, values);
        scf::YieldOp::create(b, emitBranch(*op.getBody(), carried));
      },
      op.getUnsignedCmp());
  bind(op.getResults(), loop.getResults());
  alias(op.getResults(), carried);
}

/// If items leave at different trips, each writes its results on every trip
/// that it makes, and the loop goes on while any is left.
void Splitter::emitWhile(scf::WhileOp op) {
  bool isDivergent = uniformity.isDivergent(op);
  Values initial = pass(op, op.getInits(), op.getBeforeArguments());
  llvm::SaveAndRestore inLoop(mask);
  if (isDivergent) {
    Value staying = allocate(b.getI1Type(), kernel.count, op.getLoc());
    narrowMask(staying, nullptr, true);
    mask = staying;
  }

  SmallVector<Type> types;
  for (Value variable : op.getAfterArguments())
    if (isShared(variable))
      types.push_back(variable.getType());
  auto emitBefore = [&](OpBuilder &, Location, ValueRange values) {
    bind(op.getBeforeArguments(), values);
    emitBlock(*op.getBeforeBody());
    scf::ConditionOp exit = op.getConditionOp();
    if (isDivergent)
      pass(exit, exit.getArgs(), op.getResults());
    Values forwarded = pass(exit, exit.getArgs(), op.getAfterArguments());
    Value repeats = isDivergent ? narrowMask(mask, exit.getCondition(), true)
                                : getShared(exit.getCondition());
    scf::ConditionOp::create(b, repeats, forwarded);
  };
  auto emitAfter = [&](OpBuilder &, Location, ValueRange values) {
    bind(op.getAfterArguments(), values);
    scf::YieldOp::create(
        b, emitBranch(*op.getAfterBody(), op.getBeforeArguments()));
  };
  auto loop = scf::WhileOp::create(b, types, initial, emitBefore, emitAfter);
  if (!isDivergent) {
    bind(op.getResults(), loop.getResults());
    alias(op.getResults(), op.getAfterArguments());
  }
}
