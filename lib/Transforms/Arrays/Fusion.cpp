//===- Fusion.cpp - Fuses linalg ops through their temporaries ------------===//
//
// Upstream fuses only tensors. Buffers may be written between a producer and
// its reader, and may broadcast at run time, so this moves a producer down only
// past ops that leave its inputs alone:
//
//   %t = memref.alloc
//   generic ins(%x) outs(%t) { exp }
//   generic ins(%t) outs(%s) { add }    =>    generic ins(%x) outs(%s) {exp,
//   add}
//
// A producer goes into its only reader, or, if it costs less than its temporary
// would, into each of a few.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Arrays/Fusion.h"

#include "Analysis/Cost.h"
#include "Analysis/ViewSources.h"
#include "Codegen/HostCode.h"
#include "Dialect/Assignment.h"
#include "Transforms/Arrays/Arrays.h"
#include "Transforms/Steps/Steps.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-fuse-arrays"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

STATISTIC(NumFused, "Producers fused into a reader");

/// A longer body would only spill registers.
static constexpr size_t kMaxBodyOps = 512;
static constexpr size_t kMaxInputs = 32;
/// The most that is computed again for each reader.
static constexpr size_t kMaxReaders = 4;
static constexpr int64_t kMaxRepeatedCost = 12;
static constexpr int64_t kMaxRepeatedInputs = 2;

//===----------------------------------------------------------------------===//
// Temporaries
//===----------------------------------------------------------------------===//

/// `view` before the views that have all of its elements, as a subscript sees
/// through them.
static Value getWhole(Value view) {
  while (isa_and_present<BroadcastOp, memref::CastOp, memref::TransposeOp>(
      view.getDefiningOp()))
    view = view.getDefiningOp()->getOperand(0);
  return view;
}

/// Visits each use of `array`, and of such views, that may touch its elements.
static void forEachUse(Value array, function_ref<void(OpOperand &)> visit) {
  for (OpOperand &use : array.getUses()) {
    Operation *user = use.getOwner();
    if (isa<BroadcastOp, memref::CastOp, memref::TransposeOp>(user))
      forEachUse(user->getResult(0), visit);
    else if (!isa<memref::DeallocOp, memref::DimOp>(user))
      visit(use);
  }
}

static bool isInput(OpOperand &use) {
  if (auto op = dyn_cast<LinalgOp>(use.getOwner()))
    return op.isDpsInput(&use);
  auto map = dyn_cast<MapOp>(use.getOwner());
  return map && use.getOperandNumber() < map.getInputs().size();
}

/// The only op that writes the temporary `array`, if it is a linalg op.
static LinalgOp findProducer(Value array) {
  SmallVector<Operation *, 1> writers;
  if (array.getDefiningOp<memref::AllocOp>())
    forEachUse(array, [&](OpOperand &use) {
      if (!isInput(use))
        writers.push_back(use.getOwner());
    });
  auto op = writers.size() == 1 ? dyn_cast<LinalgOp>(writers.front()) : nullptr;
  if (!op || op->getBlock() != array.getParentBlock() ||
      !Computation::canHold(op))
    return nullptr;
  OpOperand *output = op.getDpsInitOperand(0);
  return op.getNumReductionLoops() == 0 &&
                 !op.payloadUsesValueFromOperand(output) &&
                 op.getMatchingIndexingMap(output).isPermutation()
             ? op
             : nullptr;
}

/// The ops that may read the temporary that `producer` fills, or nothing if it
/// fills no temporary, or that may be used in any other way.
static std::optional<SetVector<Operation *>> findReaders(LinalgOp producer) {
  if (producer.getNumDpsInits() != 1)
    return std::nullopt;
  Value array = getWhole(producer.getDpsInits()[0]);
  if (findProducer(array) != producer)
    return std::nullopt;
  SetVector<Operation *> readers;
  forEachUse(array, [&](OpOperand &use) {
    if (isInput(use))
      readers.insert(use.getOwner());
  });
  return readers;
}

static bool isCheck(Operation *op) { return isa<CheckOp, WrapIndexOp>(op); }

bool kin::hasChecks(Operation *op) {
  return containsOpIf(*op, [](Operation *inner) {
    return isCheck(inner) && !isMemoryEffectFree(inner);
  });
}

/// Whether its body does nothing that a program could notice, except fail.
static bool onlyComputes(LinalgOp op) {
  return !containsOpIf(*op.getBlock(), [&](Operation *inner) {
    return !isCheck(inner) && !isa<memref::LoadOp>(inner) &&
           !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           (!isMemoryEffectFree(inner) || (isa<linalg::IndexOp>(inner) &&
                                           inner->getBlock() != op.getBlock()));
  });
}

/// Whether `producer` would compute the same right before `target`, if no array
/// were freed until then.
static bool canDelay(LinalgOp producer, Operation *target) {
  if (producer->getBlock() != target->getBlock() ||
      !producer->isBeforeInBlock(target))
    return false;
  Values arrays = getArrays(producer);
  bool mayFail = hasChecks(producer);
  auto conflicts = [&](Value written) {
    // What the caller can see is not written before a failure.
    return !written || !isa<BaseMemRefType>(written.getType()) ||
           (mayFail && !isLocalAllocation(written)) ||
           llvm::any_of(
               arrays, [&](Value array) { return mayOverlap(array, written); });
  };
  auto isObstacle = [&](Operation *op) {
    if (auto structured = dyn_cast<LinalgOp>(op))
      return llvm::any_of(structured.getDpsInits(), conflicts);
    if (isCheck(op) || isa<AllocateOp, RetainOp>(op) ||
        op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
        (isa<ReleaseOp, memref::DeallocOp>(op) &&
         op->getBlock() == target->getBlock()))
      return false;
    auto known = dyn_cast<MemoryEffectOpInterface>(op);
    SmallVector<MemoryEffects::EffectInstance> effects;
    if (known)
      known.getEffects(effects);
    return !known || llvm::any_of(effects, [&](const auto &effect) {
      return !isa<MemoryEffects::Allocate, MemoryEffects::Read>(
                 effect.getEffect()) &&
             conflicts(effect.getValue());
    });
  };
  for (Operation *op = producer->getNextNode(); op != target;
       op = op->getNextNode())
    if (containsOpIf(*op, isObstacle))
      return false;
  return true;
}

//===----------------------------------------------------------------------===//
// One consumer
//===----------------------------------------------------------------------===//

static Attribute getPlace(Operation *op) {
  auto site = dyn_cast<DispatchSite>(op);
  return site ? site.getHardwareAttr()
              : op->getAttr(KinDialect::kHardwareAttrName);
}

/// Whether an element of `op` costs no more than to load it would.
static bool isTrivial(LinalgOp op) {
  return op.getNumDpsInputs() <= 1 && !hasChecks(op) &&
         llvm::all_of(op.getBlock()->without_terminator(),
                      [](Operation &inner) {
                        return isa<linalg::IndexOp, arith::IndexCastOp,
                                   arith::ConstantOp>(inner);
                      });
}

bool Fusion::canAbsorb(LinalgOp producer) const {
  Value array = getWhole(producer.getDpsInits()[0]);
  size_t size = producer.getBlock()->getOperations().size(), count = 0;
  for (const Subscript &input : computation.inputs) {
    if (input.array != array)
      continue;
    if (!computation.readsOnce(input) && !isTrivial(producer))
      return false;
    ++count;
  }
  // Both would compute each element, as in `t + t.T`.
  return (count == 1 || (count > 1 && isTrivial(producer))) &&
         computation.body->getOperations().size() + size <= kMaxBodyOps &&
         computation.inputs.size() + producer.getNumDpsInputs() <= kMaxInputs &&
         getPlace(producer) == getPlace(consumer) && onlyComputes(producer) &&
         canDelay(producer, consumer);
}

void Fusion::absorb(LinalgOp producer) {
  Emitter b(consumer);
  Computation own(b, producer);
  auto isFilled = [&](const Subscript &input) {
    return input.array == own.output.array;
  };
  while (llvm::any_of(computation.inputs, isFilled))
    computation.absorb(b, *llvm::find_if(computation.inputs, isFilled), own);
  absorbed.insert(producer);
}

void Fusion::absorbAll(function_ref<bool(LinalgOp)> isWanted) {
  DenseSet<Value> tried;
  while (true) {
    // The latest goes first, since it may read what an earlier one fills.
    LinalgOp latest;
    for (const Subscript &input : computation.inputs)
      if (LinalgOp op =
              tried.contains(input.array) ? nullptr : findProducer(input.array);
          op && op->getBlock() == consumer->getBlock() &&
          (!latest || latest->isBeforeInBlock(op)))
        latest = op;
    if (!latest)
      return;
    tried.insert(getWhole(latest.getDpsInits()[0]));
    bool isPrivate = llvm::all_of(*findReaders(latest), [&](Operation *reader) {
      return reader == consumer || absorbed.contains(reader);
    });
    if (isPrivate && isWanted(latest) && canAbsorb(latest))
      absorb(latest);
  }
}

/// Erases `array`, if nothing but views, and its release, are left of its uses.
static void eraseIfUnused(Value array) {
  for (Operation *user : llvm::to_vector(array.getUsers()))
    if (user->getNumResults() == 1 && getViewSource(user->getResult(0)))
      eraseIfUnused(user->getResult(0));
  if (array.hasOneUse() && isa<memref::DeallocOp>(*array.user_begin()))
    array.user_begin()->erase();
  if (array.use_empty())
    array.getDefiningOp()->erase();
}

void Fusion::commit(Operation *last, bool explain) {
  Operation *first = consumer;
  for (Operation *producer : absorbed) {
    ++NumFused;
    if (producer->isBeforeInBlock(first))
      first = producer;
    if (auto place = dyn_cast<FileLineColLoc>(producer->getLoc()),
        own = dyn_cast<FileLineColLoc>(consumer->getLoc());
        explain && !(place && own && place.getLine() == own.getLine() &&
                     place.getFilename() == own.getFilename()))
      emitRemark(producer->getLoc(), "the op is fused into its user")
              .attachNote(consumer->getLoc())
          << "the user is here";
  }
  SmallVector<Operation *> releases;
  for (Operation *op = first; op != consumer; op = op->getNextNode())
    if (isa<ReleaseOp, memref::DeallocOp>(op))
      releases.push_back(op);
  for (Operation *release : llvm::reverse(releases))
    release->moveAfter(last);

  consumer->erase();
  for (Operation *producer : absorbed) {
    auto op = cast<LinalgOp>(producer);
    Value array = getWhole(op.getDpsInits()[0]);
    if (!findReaders(op)->empty())
      continue;
    op->erase();
    eraseIfUnused(array);
  }
}

//===----------------------------------------------------------------------===//
// A function
//===----------------------------------------------------------------------===//

static bool canConsume(Operation *op) {
  auto structured = dyn_cast<LinalgOp>(op);
  return structured && Computation::canHold(structured) &&
         onlyComputes(structured);
}

/// Whether `consumer` writes nothing that `producer` reads.
static bool leavesAlone(LinalgOp consumer, LinalgOp producer) {
  Value output = consumer.getDpsInits()[0];
  return llvm::none_of(getArrays(producer),
                       [&](Value array) { return mayOverlap(array, output); });
}

static Fusion beginFusion(LinalgOp op) {
  Emitter b(op);
  return {op, Computation(b, op)};
}

/// Returns what `op` has become.
static Operation *finishFusion(Fusion &fusion, LinalgOp op, bool explain) {
  Emitter b(op);
  Operation *fused = std::move(fusion.computation)
                         .build(b, op->getDiscardableAttrDictionary());
  fusion.commit(fused, explain);
  return fused;
}

static bool isCheapToRepeat(LinalgOp op) {
  auto isWhole = [&](OpOperand *input) {
    return op.getMatchingIndexingMap(input).isPermutation();
  };
  return !hasChecks(op) && !containsOp<memref::LoadOp>(*op.getBlock()) &&
         estimateCost(*op.getBlock()) <= kMaxRepeatedCost &&
         llvm::count_if(op.getDpsInputOperands(), isWhole) <=
             kMaxRepeatedInputs;
}

/// Has each reader compute what `producer` does, if they all can.
static void repeatInReaders(LinalgOp producer, bool explain) {
  std::optional<SetVector<Operation *>> readers = findReaders(producer);
  if (!readers || readers->size() > kMaxReaders || !isCheapToRepeat(producer) ||
      !llvm::all_of(*readers, [&](Operation *op) {
        return canConsume(op) && leavesAlone(cast<LinalgOp>(op), producer) &&
               beginFusion(cast<LinalgOp>(op)).canAbsorb(producer);
      }))
    return;
  for (Operation *reader : *readers) {
    Fusion fusion = beginFusion(cast<LinalgOp>(reader));
    fusion.absorb(producer);
    finishFusion(fusion, cast<LinalgOp>(reader), explain);
  }
}

static void fuseBlock(Block &block, bool explain) {
  // Each op takes in all that it can, so they go from the last to the first.
  for (Operation *next = &block.back(); Operation *op = next->getPrevNode();) {
    next = op;
    if (!canConsume(op))
      continue;
    auto consumer = cast<LinalgOp>(op);
    Fusion fusion = beginFusion(consumer);
    fusion.absorbAll(
        [&](LinalgOp producer) { return leavesAlone(consumer, producer); });
    next = finishFusion(fusion, consumer, explain);
  }
}

void kin::fuseProducers(FunctionOpInterface function, bool explain) {
  SetVector<Block *> blocks;
  SmallVector<Value> temporaries;
  function->walk([&](LinalgOp op) { blocks.insert(op->getBlock()); });
  for (Block *block : blocks)
    fuseBlock(*block, explain);

  function->walk([&](memref::AllocOp op) { temporaries.push_back(op); });
  for (Value array : temporaries)
    if (LinalgOp producer = findProducer(array))
      repeatInReaders(producer, explain);
}
