//===- BufferSpellings.cpp - Patterns in whole-array code on buffers ------===//
//
// A pattern is written on tensors. An array of `kin.allocate` that linalg ops
// fill, and then only read, is as good as one. So the ops are copied onto
// tensors, and matched there. The pattern knows nothing of a size that is 1
// only at run time, and so they also stay as they were:
//
//   matmul ins(%x, %w) outs(%t)           scf.if %sizes_are_equal {
//   %v = kin.broadcast %bias        =>      %r = kin.dispatch @dense(...)
//   generic ins(%t, %v) outs(%y)            materialize %r in %y
//                                         } else { the ops }
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Spellings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

static Value skipCasts(Value array) {
  auto cast = array.getDefiningOp<memref::CastOp>();
  return cast ? skipCasts(cast.getSource()) : array;
}

static bool isCandidate(Operation *op) {
  auto structured = dyn_cast<LinalgOp>(op);
  return structured && structured.hasPureBufferSemantics() &&
         structured.getNumDpsInits() == 1 &&
         skipCasts(structured.getDpsInits()[0]).getDefiningOp<AllocateOp>();
}

static AllocateOp getOutput(Operation *op) {
  return skipCasts(cast<LinalgOp>(op).getDpsInits()[0])
      .getDefiningOp<AllocateOp>();
}

namespace {
/// What is done to an array of `kin.allocate`.
struct History {
  explicit History(AllocateOp array) {
    add(array.getArray(), array);
    llvm::sort(writers, [](Operation *left, Operation *right) {
      return left->isBeforeInBlock(right);
    });
  }

  void add(Value view, AllocateOp array) {
    for (OpOperand &use : view.getUses()) {
      Operation *user = use.getOwner();
      if (isa<BroadcastOp, memref::CastOp>(user))
        add(user->getResult(0), array);
      else if (isCandidate(user) && user->getBlock() == array->getBlock() &&
               cast<LinalgOp>(user).isDpsInit(&use))
        writers.push_back(user);
      else if (!isa<memref::DimOp>(user))
        others.push_back(user);
    }
  }

  /// Whether it is written in full before anything else uses it.
  bool isWrittenFirst() const {
    return !writers.empty() && llvm::all_of(others, [&](Operation *user) {
      return writers.back()->isBeforeInBlock(
          writers.back()->getBlock()->findAncestorOpInBlock(*user));
    });
  }

  SmallVector<Operation *> writers, others;
};

/// Copies ops onto tensors, in the first branch of a new `scf.if`.
struct Lifter {
  Value liftArray(AllocateOp array, int64_t depth);
  Value liftInput(Value view, Operation *reader, int64_t depth);
  Value readBuffer(Value array);
  SetVector<Operation *> findMatched(const Spelling &spelling);

  OpBuilder b;
  /// That of the original ops.
  Block *block;
  /// The tensor of each array whose writers have been copied.
  llvm::MapVector<AllocateOp, Value> lifted{};
  /// Those that were looked through, and their readers.
  SmallVector<std::pair<BroadcastOp, Operation *>> broadcasts{};
};
} // namespace

/// No op writes it while the tensor is in use, so arguments may alias.
Value Lifter::readBuffer(Value array) {
  return bufferization::ToTensorOp::create(
      b, array.getLoc(), memref::getTensorTypeFromMemRefType(array.getType()),
      array, /*restrict=*/true);
}

Value Lifter::liftInput(Value view, Operation *reader, int64_t depth) {
  if (!isa<MemRefType>(view.getType()))
    return view;
  view = skipCasts(view);
  if (auto broadcast = view.getDefiningOp<BroadcastOp>();
      broadcast && broadcast.getDims().size() == broadcast.getSizes().size()) {
    broadcasts.emplace_back(broadcast, reader);
    return liftInput(broadcast.getSource(), reader, depth);
  }
  auto array = view.getDefiningOp<AllocateOp>();
  if (!array || depth <= 0 || array->getBlock() != block)
    return readBuffer(view);
  History history(array);
  bool isOnlyRead = llvm::all_of(history.others, isCandidate);
  return isOnlyRead && history.isWrittenFirst() ? liftArray(array, depth)
                                                : readBuffer(view);
}

Value Lifter::liftArray(AllocateOp array, int64_t depth) {
  if (Value known = lifted.lookup(array))
    return known;
  Value tensor = tensor::EmptyOp::create(
      b, array.getLoc(),
      memref::getTensorTypeFromMemRefType(array.getArray().getType()),
      array.getSizes());
  for (Operation *writer : History(array).writers) {
    SmallVector<Value> operands;
    for (Value input : cast<LinalgOp>(writer).getDpsInputs())
      operands.push_back(liftInput(input, writer, depth - 1));
    operands.push_back(tensor);
    tensor = clone(b, writer, tensor.getType(), operands)->getResult(0);
  }
  return lifted[array] = tensor;
}

/// Whether `ops` would compute the same if they all ran where the last does.
static bool canDelay(const SetVector<Operation *> &ops) {
  for (Operation *op = ops.front(); op != ops.back(); op = op->getNextNode())
    if (!ops.contains(op) && !isMemoryEffectFree(op) &&
        !isa<AllocateOp, BroadcastShapesOp, CheckOp, ReleaseOp, RetainOp,
             WrapIndexOp>(op) &&
        !(isCandidate(op) && getOutput(op)->getBlock() == op->getBlock() &&
          ops.front()->isBeforeInBlock(getOutput(op))))
      return false;
  return true;
}

/// The original ops that `spelling` stands for, in order. Empty if others need
/// what they compute on the way.
SetVector<Operation *> Lifter::findMatched(const Spelling &spelling) {
  SmallVector<Operation *> ops, readers;
  for (auto [array, tensor] : lifted) {
    if (!llvm::is_contained(spelling.ops, tensor.getDefiningOp()))
      continue;
    History history(array);
    ops.append(history.writers);
    if (tensor.getDefiningOp() != spelling.ops.back())
      readers.append(history.others);
  }
  llvm::sort(ops, [](Operation *left, Operation *right) {
    return left->isBeforeInBlock(right);
  });
  SetVector<Operation *> matched(llvm::from_range, ops);
  bool isClosed = llvm::all_of(
      readers, [&](Operation *op) { return matched.contains(op); });
  return isClosed && canDelay(matched) ? matched : SetVector<Operation *>();
}

/// Whether no broadcast that one of `ops` reads repeats an element.
static Value testSizes(OpBuilder &b, Location loc, const Lifter &lifter,
                       const SetVector<Operation *> &ops) {
  Value all = arith::ConstantIntOp::create(b, loc, 1, 1);
  for (auto [view, reader] : lifter.broadcasts)
    for (auto [dim, size] : llvm::enumerate(view.getSizes())) {
      if (!ops.contains(reader))
        continue;
      Value own = memref::DimOp::create(b, loc, view.getSource(),
                                        static_cast<int64_t>(dim));
      auto same =
          arith::CmpIOp::create(b, loc, arith::CmpIPredicate::eq, own, size);
      auto both = arith::AndIOp::create(b, loc, all, same);
      both->setAttr(KinDialect::kLiteralAttrName, b.getUnitAttr());
      all = both;
    }
  return all;
}

bool kin::callPatternOnBuffers(func::FuncOp pattern, Operation *op,
                               const SpellingScope &scope,
                               AttributeFilter &attributes) {
  if (!isCandidate(op) || pattern.getNumResults() != 1 ||
      !isa<TensorType>(pattern.getResultTypes()[0]))
    return false;
  AllocateOp output = getOutput(op);
  if (History history(output);
      !history.isWrittenFirst() || history.writers.back() != op)
    return false;

  Location loc = op->getLoc();
  OpBuilder b(op);
  b.setInsertionPointAfter(op);
  auto unknown = arith::ConstantIntOp::create(b, loc, 1, 1);
  auto branch = scf::IfOp::create(b, loc, unknown, /*withElseRegion=*/true);
  Lifter lifter{branch.getThenBodyBuilder(), op->getBlock()};
  Value result = lifter.liftArray(output, countOps(pattern));
  bufferization::MaterializeInDestinationOp::create(
      lifter.b, loc, Type(), result, output.getArray(), /*restrict=*/false,
      /*writable=*/true);

  std::optional<Spelling> spelling =
      findSpelling(pattern, result.getDefiningOp(), scope, attributes);
  SetVector<Operation *> matched;
  if (spelling)
    matched = lifter.findMatched(*spelling);
  if (matched.empty()) {
    branch.erase();
    unknown.erase();
    return false;
  }

  // What the pattern only takes is still computed before it.
  lifter.b.setInsertionPointToStart(branch.thenBlock());
  for (auto [array, tensor] : lifter.lifted) {
    if (llvm::is_contained(spelling->ops, tensor.getDefiningOp()))
      continue;
    Value stored = lifter.readBuffer(array.getArray());
    tensor.replaceAllUsesWith(stored);
    llvm::replace(spelling->arguments, tensor, stored);
  }
  callPattern(*spelling, /*isNext=*/false);
  for (Operation &unused :
       llvm::make_early_inc_range(llvm::reverse(*branch.thenBlock())))
    if (unused.getNumResults() > 0 && unused.use_empty())
      unused.erase();

  b.setInsertionPoint(branch);
  unknown.replaceAllUsesWith(testSizes(b, loc, lifter, matched));
  unknown.erase();
  for (Operation &between : llvm::make_early_inc_range(
           llvm::make_range(matched.front()->getIterator(), op->getIterator())))
    if (isa<ReleaseOp>(between))
      between.moveAfter(branch);
  for (Operation *own : matched)
    own->moveBefore(branch.elseYield());
  return true;
}
