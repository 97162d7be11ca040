//===- Lifetimes.cpp - When temporaries are freed -------------------------===//

#include "Transforms/Steps/Steps.h"

#include "Analysis/ViewSources.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::kin;

/// Adds the users of `array` and of its views. Fails if it may be reached in
/// another way.
static LogicalResult collectUsers(Value array,
                                  SmallVector<Operation *> &users) {
  for (Operation *user : array.getUsers()) {
    if (isa<UnrealizedConversionCastOp, memref::ExtractAlignedPointerAsIndexOp>(
            user) ||
        user->hasTrait<OpTrait::IsTerminator>())
      return failure();
    users.push_back(user);
    for (Value result : user->getResults())
      if (isa<BaseMemRefType>(result.getType()) &&
          !isa<CallOpInterface>(user) &&
          (getUnderlyingArray(result) != getUnderlyingArray(array) ||
           failed(collectUsers(result, users))))
        return failure();
  }
  return success();
}

/// The temporary that `op` frees, if it was allocated in the same block.
static memref::AllocOp getTemporary(memref::DeallocOp op) {
  auto alloc = op.getMemref().getDefiningOp<memref::AllocOp>();
  return alloc && alloc->hasAttr(KinDialect::kTemporaryAttrName) &&
                 alloc->getBlock() == op->getBlock()
             ? alloc
             : nullptr;
}

void kin::shortenLifetimes(Operation *function, ArrayRef<RowGroup> groups) {
  // A group runs where its last op stands.
  DenseMap<Operation *, Operation *> ends;
  for (const RowGroup &group : groups)
    for (linalg::LinalgOp op : group.getOps())
      ends[op] = group.steps.back().getOps().back();

  // Each move would have the block numbered again.
  SmallVector<std::pair<Operation *, Operation *>> moves;
  function->walk([&](memref::DeallocOp free) {
    memref::AllocOp alloc = getTemporary(free);
    SmallVector<Operation *> users;
    if (!alloc || failed(collectUsers(alloc, users)))
      return;
    Operation *last = alloc;
    for (Operation *user : users) {
      user = free->getBlock()->findAncestorOpInBlock(*user);
      user = ends.lookup_or(user, user);
      if (user != free && last->isBeforeInBlock(user))
        last = user;
    }
    moves.emplace_back(free, last);
  });
  for (auto [free, last] : moves)
    free->moveAfter(last);
}

void kin::eraseUnusedTemporaries(Operation *function) {
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isa<memref::AllocOp>(op) && op->hasOneUse() &&
        op->hasAttr(KinDialect::kTemporaryAttrName) &&
        isa<memref::DeallocOp>(*op->user_begin()))
      op->user_begin()->erase();
    if (isOpTriviallyDead(op))
      op->erase();
  });
}
