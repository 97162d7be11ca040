//===- Counts.cpp - Arrays whose references are counted -------------------===//

#include "Transforms/Arrays/Arrays.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Checks.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/LoopForms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kCountBytes = 8;

//===----------------------------------------------------------------------===//
// Temporaries
//===----------------------------------------------------------------------===//

/// The release that frees the array of `op`, if the IR shows which that is.
static Operation *findLastRelease(AllocateOp op) {
  SmallVector<Operation *> changes(op.getBlock().getUsers());
  if (changes.empty() || llvm::any_of(changes, [&](Operation *change) {
        return !isa<RetainOp, ReleaseOp>(change) ||
               change->getBlock() != op->getBlock();
      }))
    return nullptr;
  auto releases = llvm::count_if(changes, llvm::IsaPred<ReleaseOp>);
  if (2 * releases != std::ssize(changes) + 1)
    return nullptr;
  return *llvm::max_element(changes, [](Operation *left, Operation *right) {
    return left->isBeforeInBlock(right);
  });
}

void kin::makeTemporaries(Operation *function) {
  // Each new op would have its block numbered again.
  SmallVector<std::pair<AllocateOp, Operation *>> found;
  function->walk([&](AllocateOp op) {
    if (Operation *last = findLastRelease(op))
      found.emplace_back(op, last);
  });
  for (auto [op, last] : found) {
    Emitter b(op);
    // No type can have a negative size, which is an error only once it is run.
    if (llvm::any_of(op.getSizes(), [](Value size) {
          return getConstantIntValue(size).value_or(0) < 0;
        }))
      continue;
    Value array = allocateTemporary(b, getElementTypeOrSelf(op.getArray()),
                                    op.getSizes());
    op.getArray().replaceAllUsesWith(
        b.createOrFold<memref::CastOp>(op.getArray().getType(), array));
    b.setInsertionPoint(last);
    memref::DeallocOp::create(b, array);
    while (!op.getBlock().use_empty())
      op.getBlock().user_begin()->erase();
    op.erase();
  }
}

void kin::moveTemporariesToStack(Operation *function,
                                 function_ref<bool(Operation *)> mayMove) {
  SmallVector<memref::AllocOp> arrays;
  int64_t total = 0;
  function->walk([&](memref::AllocOp op) {
    int64_t bytes = op.getType().hasStaticShape()
                        ? getArrayBytes(op.getType()).value_or(INT64_MAX)
                        : INT64_MAX;
    if (op->hasAttr(KinDialect::kTemporaryAttrName) &&
        bytes <= kMaxStackArrayBytes && total < kMaxStackFrameBytes &&
        mayMove(op)) {
      arrays.push_back(op);
      total += bytes;
    }
  });
  for (memref::AllocOp op : arrays) {
    for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
    IRRewriter(op).replaceOpWithNewOp<memref::AllocaOp>(op, op.getType());
  }
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static Value getCount(Emitter &b, Value block, Value offset) {
  auto count = memref::ViewOp::create(b, MemRefType::get({}, b.getI64Type()),
                                      block, offset, ValueRange());
  count->setAttr(KinDialect::kCountAttrName, b.getUnitAttr());
  return count;
}

static void expand(AllocateOp op) {
  Emitter b(op);
  MemRefType type = op.getArray().getType();
  checkAllocation(b, type, op.getSizes());
  Value bytes = b.mul(b.product(op.getSizes()),
                      b.index(*getElementBytes(type.getElementType())));
  Value end =
      b.both(b.add(bytes, b.index(kCountBytes - 1)), b.index(-kCountBytes));
  Value block = memref::AllocOp::create(b, op.getBlock().getType(),
                                        b.add(end, b.index(kCountBytes)));
  memref::StoreOp::create(b, b.integer(b.getI64Type(), 1),
                          getCount(b, block, end), ValueRange());
  op.getArray().replaceAllUsesWith(
      memref::ViewOp::create(b, type, block, b.index(0), op.getSizes()));
  op.getBlock().replaceAllUsesWith(block);
  op.erase();
}

static void changeCount(Operation *op, int64_t change) {
  Emitter b(op);
  Value block = op->getOperand(0), size = b.sizes(block).front();
  b.ifThen(b.compare(Emitter::Predicate::ne, size, 0), [&] {
    Value old = memref::AtomicRMWOp::create(
        b, arith::AtomicRMWKind::addi, b.integer(b.getI64Type(), change),
        getCount(b, block, b.sub(size, b.index(kCountBytes))), ValueRange());
    if (change < 0)
      b.ifThen(b.equal(old, 1), [&] { memref::DeallocOp::create(b, block); });
  });
  op->erase();
}

void kin::expandCounts(Operation *function) {
  function->walk([](Operation *op) {
    if (auto allocate = dyn_cast<AllocateOp>(op))
      expand(allocate);
    else if (isa<RetainOp, ReleaseOp>(op))
      changeCount(op, isa<RetainOp>(op) ? 1 : -1);
  });
}
