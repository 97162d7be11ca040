//===- ControlFlow.cpp - Branches and loops around barriers ---------------===//

#include "Transforms/Kernels/KernelSplitter.h"

#include "Codegen/HostCode.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::kin;

void KernelSplitter::emitBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (!segments.synchronizes(&op)) {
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
KernelSplitter::ItemLoop *
KernelSplitter::findEarlyStore(Value source, Value target, Operation *op) {
  Operation *producer = source.getDefiningOp();
  ItemLoop *loop = owners.lookup(producer);
  if (!loop || loop == current || producer->getBlock() != op->getBlock())
    return nullptr;
  bool isReadLater = llvm::any_of(target.getUsers(), [&](Operation *user) {
    user = op->getBlock()->findAncestorOpInBlock(*user);
    // A view is rematerialized, so it may read `target` in any later loop.
    return user &&
           (llvm::any_of(user->getResultTypes(),
                         llvm::IsaPred<BaseMemRefType>) ||
            !(user->isBeforeInBlock(producer) || owners.lookup(user) == loop));
  });
  return isReadLater ? nullptr : loop;
}

Values KernelSplitter::forwardValues(Operation *op, ValueRange sources,
                                     ValueRange targets) {
  // This is a parallel copy: variables may swap, so read all before writing
  // any.
  SmallVector<std::pair<Value, Value>> stores;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (isUniform(target) || source == target)
      continue;
    Value buffer = getContextArray(target);
    if (ItemLoop *early = findEarlyStore(source, target, op))
      storeItemElement(*early, materialize(*early, source), buffer);
    else
      stores.emplace_back(materialize(getItemLoop(), source), buffer);
  }
  for (auto [element, buffer] : stores)
    storeItemElement(getItemLoop(), element, buffer);
  endItemLoop();

  Values passed;
  for (auto [source, target] : llvm::zip_equal(sources, targets))
    if (isUniform(target))
      passed.push_back(materializeUniform(source));
  return passed;
}

Values KernelSplitter::emitBranch(Block &block, ValueRange targets) {
  emitBlock(block);
  Operation *yield = block.getTerminator();
  return forwardValues(yield, yield->getOperands(), targets);
}

void KernelSplitter::mapUniformValues(ValueRange targets, ValueRange values) {
  for (Value target : targets) {
    if (isUniform(target)) {
      uniforms.map(target, values.front());
      values = values.drop_front();
    }
  }
}

void KernelSplitter::shareContextArrays(ValueRange results,
                                        ValueRange variables) {
  for (auto [result, variable] : llvm::zip_equal(results, variables)) {
    if (!isUniform(result)) {
      Value buffer = getContextArray(variable);
      contextArrays[result] = buffer;
    }
  }
}

Value KernelSplitter::narrowMask(Value target, Value condition, bool expected) {
  ItemLoop &loop = startUnmaskedItemLoop();
  Emitter inner(loop.innerEnd);
  Value isTaken =
      condition ? materialize(loop, condition) : inner.boolean(true);
  if (!expected)
    isTaken = inner.negate(isTaken);
  // The condition is undefined in an item that is not in the mask.
  if (mask) {
    Value isActive = loadItemElement(loop, mask);
    isTaken = inner.select(isActive, isTaken, inner.boolean(false));
  }
  storeItemElement(loop, isTaken, target);
  endItemLoop();
  return b
      .forLoop(b.index(0), kernel.count, b.index(1), b.boolean(false),
               [&](Value item, ValueRange any) {
                 return Values{
                     b.either(any[0], memref::LoadOp::create(b, target, item))};
               })
      .front();
}

void KernelSplitter::emitIf(scf::IfOp op) {
  endItemLoop();
  auto emitSide = [&](Region &region) {
    if (region.empty())
      return Values();
    return emitBranch(region.front(), op.getResults());
  };
  mapUniformValues(op.getResults(),
                   b.ifElse(
                       materializeUniform(op.getCondition()),
                       [&] { return emitSide(op.getThenRegion()); },
                       [&] { return emitSide(op.getElseRegion()); }));
}

void KernelSplitter::emitDivergentIf(scf::IfOp op) {
  Value taken = allocate(b.getI1Type(), kernel.count, op.getLoc());
  // Items that return must have done so before the others reach a barrier.
  bool elseIsFirst = returned && !containsOp<Collective>(op.getElseRegion());
  for (bool isThen : {!elseIsFirst, elseIsFirst}) {
    Region &region = isThen ? op.getThenRegion() : op.getElseRegion();
    if (region.empty())
      continue;
    b.ifThen(narrowMask(taken, op.getCondition(), isThen), [&] {
      llvm::SaveAndRestore inBranch(mask, taken);
      emitBranch(region.front(), op.getResults());
    });
  }
}

void KernelSplitter::emitFor(scf::ForOp op) {
  ValueRange carried = op.getRegionIterArgs();
  Values initial = forwardValues(op, op.getInitArgs(), carried);
  Value begin = materializeUniform(op.getLowerBound());
  Value end = materializeUniform(op.getUpperBound());
  auto loop = scf::ForOp::create(
      b, begin, end, materializeUniform(op.getStep()), initial,
      [&](OpBuilder &, Location, Value i, ValueRange values) {
        uniforms.map(op.getInductionVar(), i);
        mapUniformValues(carried, values);
        scf::YieldOp::create(b, emitBranch(*op.getBody(), carried));
      },
      op.getUnsignedCmp());
  mapUniformValues(op.getResults(), loop.getResults());
  shareContextArrays(op.getResults(), carried);
}

/// If items leave at different trips, each writes its results on every trip
/// that it makes, and the loop goes on while any is left.
void KernelSplitter::emitWhile(scf::WhileOp op) {
  bool isDivergent = uniformity.isDivergent(op);
  Values initial = forwardValues(op, op.getInits(), op.getBeforeArguments());
  llvm::SaveAndRestore inLoop(mask);
  if (isDivergent) {
    Value staying = allocate(b.getI1Type(), kernel.count, op.getLoc());
    narrowMask(staying, nullptr, true);
    mask = staying;
  }

  SmallVector<Type> types;
  for (Value variable : op.getAfterArguments())
    if (isUniform(variable))
      types.push_back(variable.getType());
  auto emitBefore = [&](OpBuilder &, Location, ValueRange values) {
    mapUniformValues(op.getBeforeArguments(), values);
    emitBlock(*op.getBeforeBody());
    scf::ConditionOp exit = op.getConditionOp();
    if (isDivergent)
      forwardValues(exit, exit.getArgs(), op.getResults());
    Values forwarded =
        forwardValues(exit, exit.getArgs(), op.getAfterArguments());
    Value repeats = isDivergent ? narrowMask(mask, exit.getCondition(), true)
                                : materializeUniform(exit.getCondition());
    scf::ConditionOp::create(b, repeats, forwarded);
  };
  auto emitAfter = [&](OpBuilder &, Location, ValueRange values) {
    mapUniformValues(op.getAfterArguments(), values);
    scf::YieldOp::create(
        b, emitBranch(*op.getAfterBody(), op.getBeforeArguments()));
  };
  auto loop = scf::WhileOp::create(b, types, initial, emitBefore, emitAfter);
  if (!isDivergent) {
    mapUniformValues(op.getResults(), loop.getResults());
    shareContextArrays(op.getResults(), op.getAfterArguments());
  }
}
