//===- StackArrays.cpp - Small arrays, off the heap -----------------------===//
//
// Python's array is a view of a block of bytes that ends in a reference count.
// If the view goes nowhere but to loads and stores, none of that is needed:
//
//   %block = memref.alloc() : memref<32xi8>
//   %count = memref.view %block[24]             =>  %a = memref.alloca()
//   %a = memref.view %block[0]                           : memref<3xf64>
//
//===----------------------------------------------------------------------===//

#include "Transforms/Simplify/LoopForms.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Emitter.h"
#include "Codegen/TypeSizes.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-simplify"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumStackArrays, "Allocations moved to the stack");

/// `array`'s type with its sizes, if they are constants, and it is dense.
static MemRefType getStaticType(Value array, ValueRange dynamicSizes) {
  auto type = cast<MemRefType>(array.getType());
  Builder b(array.getContext());
  auto shape =
      getConstantIntValues(getMixedValues(type.getShape(), dynamicSizes, b));
  if (!shape || !type.getLayout().isIdentity() || type.getMemorySpace() ||
      llvm::any_of(*shape, [](int64_t size) { return size < 0; }))
    return nullptr;
  return MemRefType::get(*shape, type.getElementType());
}

static bool isOnlyAccessed(Value array) {
  return llvm::all_of(array.getUses(), [&](OpOperand &use) {
    return getAccessedMemRef(use.getOwner()) == array &&
           (!isa<memref::StoreOp>(use.getOwner()) ||
            use.getOperandNumber() == 1);
  });
}

/// The users of `block`, and of its casts.
static SmallVector<Operation *> getUsers(memref::AllocOp block) {
  SmallVector<Operation *> users(block->getUsers());
  for (size_t next = 0; next < users.size(); ++next)
    if (isa<memref::CastOp>(users[next]))
      llvm::append_range(users, users[next]->getUsers());
  llvm::erase_if(users, llvm::IsaPred<memref::CastOp>);
  return users;
}

static bool isCount(Operation *op) {
  return op->hasAttr(KinDialect::kCountAttrName);
}

//===----------------------------------------------------------------------===//
// Reference counts
//===----------------------------------------------------------------------===//

/// The op that stands for `change` in the block of code that allocates `block`.
/// It may be the test that a block is not an empty stand-in, which this is not.
static Operation *findUnconditional(Operation *change, memref::AllocOp block) {
  auto branch = dyn_cast<scf::IfOp>(change->getParentOp());
  auto test =
      branch ? branch.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (test && change->getBlock() == branch.thenBlock() &&
      test.getPredicate() == arith::CmpIPredicate::ne &&
      isZeroInteger(test.getRhs()) &&
      llvm::equal(block.getDynamicSizes(), ValueRange(test.getLhs())))
    change = branch;
  return change->getBlock() == block->getBlock() ? change : nullptr;
}

static void foldCount(memref::AllocOp block) {
  // Each store or update of the count, after the op that stands for it.
  SmallVector<std::pair<Operation *, Operation *>> changes;
  for (Operation *user : getUsers(block)) {
    if (!isa<memref::DeallocOp, memref::ViewOp>(user))
      return;
    if (!isCount(user))
      continue;
    for (Operation *change : user->getUsers()) {
      auto update = dyn_cast<memref::AtomicRMWOp>(change);
      Operation *position = findUnconditional(change, block);
      if (!position || !getConstantIntValue(change->getOperand(0)) ||
          !(update ? update.getKind() == arith::AtomicRMWKind::addi
                   : isa<memref::StoreOp>(change)))
        return;
      changes.emplace_back(position, change);
    }
  }
  llvm::sort(changes, [](auto left, auto right) {
    return left.first == right.first
               ? left.second->isBeforeInBlock(right.second)
               : left.first->isBeforeInBlock(right.first);
  });
  int64_t count = 0;
  for (auto [position, change] : changes) {
    if (position != change)
      position->setOperand(0, Emitter(position).boolean(true));
    int64_t operand = *getConstantIntValue(change->getOperand(0));
    for (Value old : change->getResults())
      old.replaceAllUsesWith(Emitter(change).integer(old.getType(), count));
    count = isa<memref::StoreOp>(change) ? operand : count + operand;
    change->erase();
  }
}

void kin::foldReferenceCounts(Operation *function) {
  SmallVector<memref::AllocOp> blocks;
  function->walk([&](memref::AllocOp block) { blocks.push_back(block); });
  llvm::for_each(blocks, foldCount);
}

//===----------------------------------------------------------------------===//
// The stack
//===----------------------------------------------------------------------===//

static void eraseWithUsers(Operation *op) {
  while (!op->use_empty())
    eraseWithUsers(*op->user_begin());
  op->erase();
}

/// Returns the bytes of stack that it took, if it could.
static std::optional<int64_t> moveToStack(memref::AllocOp block) {
  MemRefType type = getStaticType(block, block.getDynamicSizes());
  int64_t bytes = type ? getArrayBytes(type).value_or(INT64_MAX) : INT64_MAX;
  if (bytes > kMaxStackArrayBytes)
    return std::nullopt;

  SmallVector<Operation *> users = getUsers(block);
  llvm::erase_if(users, llvm::IsaPred<memref::DeallocOp>);
  auto array =
      users.size() == 1 ? dyn_cast<memref::ViewOp>(users.front()) : nullptr;
  type = array ? getStaticType(array, array.getSizes()) : nullptr;
  if (!type || !isOnlyAccessed(array) ||
      getArrayBytes(type).value_or(INT64_MAX) > bytes)
    return std::nullopt;

  Emitter b(block);
  array.replaceAllUsesWith(memref::AllocaOp::create(b, type).getResult());
  eraseWithUsers(block);
  ++NumStackArrays;
  return bytes;
}

void kin::moveArraysToStack(Operation *function) {
  SmallVector<memref::AllocOp> blocks;
  function->walk([&](memref::AllocOp block) { blocks.push_back(block); });
  int64_t total = 0;
  for (memref::AllocOp block : blocks)
    if (total < kMaxStackFrameBytes)
      total += moveToStack(block).value_or(0);
}
