//===- Constants.cpp - Ops on constants, computed once --------------------===//

#include "Transforms/Steps/Steps.h"

#include "Analysis/ArrayAccesses.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

namespace {
struct Users {
  /// Fails if some user may do more than these.
  LogicalResult collect(Value array);

  bool isOnlyReadBy(OpOperand &use);

  AccessAnalysis &accesses;
  SetVector<Operation *> views{}, writers{}, readers{};
};
} // namespace

/// Whether `use` hands an array to code that neither writes nor keeps it.
bool Users::isOnlyReadBy(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto parts = dyn_cast<memref::ExtractStridedMetadataOp>(user))
    return parts.getBaseBuffer().use_empty();
  if (!isa<func::CallOp, DispatchSite, UploadOnceOp>(user) ||
      (isa<func::CallOp>(user) &&
       llvm::any_of(user->getResultTypes(), llvm::IsaPred<BaseMemRefType>)))
    return false;
  Access access = accesses.getAccess(use);
  return !access.writes && !access.escapes;
}

LogicalResult Users::collect(Value array) {
  for (OpOperand &use : array.getUses()) {
    Operation *user = use.getOwner();
    if (auto op = dyn_cast<LinalgOp>(user)) {
      (op.isDpsInit(&use) ? writers : readers).insert(user);
    } else if (isa<memref::LoadOp, memref::DimOp>(user) || isOnlyReadBy(use)) {
      readers.insert(user);
    } else if (user->getNumResults() == 1 &&
               getViewSource(user->getResult(0)) == array) {
      views.insert(user);
      if (failed(collect(user->getResult(0))))
        return failure();
    } else if (!isa<memref::DeallocOp>(user) || getViewSource(array)) {
      return failure();
    }
  }
  return success();
}

/// `generator` must take `alloc` for a constant meanwhile, since a writer may
/// update it.
static std::optional<ComputedConstant> match(memref::AllocOp alloc,
                                             const Generator &generator,
                                             AccessAnalysis &accesses) {
  Users users{accesses};
  if (!alloc.getType().getLayout().isIdentity() ||
      !getArrayBytes(alloc.getType()) || failed(users.collect(alloc)))
    return std::nullopt;
  Block *block = alloc->getBlock();
  auto isConstant = [&](Value input) {
    return matchPattern(input, m_Constant()) ||
           (isa<MemRefType>(input.getType()) && generator.isConstant(input));
  };
  for (Operation *writer : users.writers)
    if (writer->getBlock() != block ||
        cast<LinalgOp>(writer).getNumDpsInits() != 1 ||
        !canGenerate(cast<LinalgOp>(writer)) ||
        !llvm::all_of(getInputs(writer), isConstant))
      return std::nullopt;
  auto isBefore = [](Operation *left, Operation *right) {
    return left->isBeforeInBlock(right);
  };
  Operation *last = *llvm::max_element(users.writers, isBefore);
  auto comesLater = [&](Operation *user) {
    Operation *ancestor = block->findAncestorOpInBlock(*user);
    return ancestor && isBefore(last, ancestor);
  };

  ComputedConstant constant = {alloc, llvm::to_vector(users.writers)};
  for (Operation *reader : users.readers)
    if (!comesLater(reader) && !users.writers.contains(reader))
      return std::nullopt;
  for (Operation *view : users.views) {
    if (view->getBlock() != block && !comesLater(view))
      return std::nullopt;
    if (!comesLater(view))
      constant.prefix.push_back(view);
  }
  llvm::sort(constant.prefix, isBefore);
  return constant;
}

SmallVector<ComputedConstant> kin::findConstants(ArrayRef<LinalgOp> ops,
                                                 Generator &generator) {
  SmallVector<ComputedConstant> constants;
  DenseSet<Operation *> seen;
  AccessAnalysis accesses;
  for (LinalgOp op : ops) {
    auto alloc =
        getRootArray(op.getDpsInits()[0]).getDefiningOp<memref::AllocOp>();
    if (!alloc || !alloc.getType().hasStaticShape() ||
        !seen.insert(alloc).second)
      continue;
    generator.markConstant(alloc);
    if (std::optional<ComputedConstant> constant =
            match(alloc, generator, accesses))
      constants.push_back(*constant);
    else
      generator.markConstant(alloc, false);
  }
  return constants;
}

SmallVector<LinalgOp> kin::computeOnce(const ComputedConstant &constant,
                                       Generator &generator) {
  Value array = constant.array;
  auto type = cast<MemRefType>(array.getType());
  Emitter b(constant.prefix.back());
  Values sizes = b.sizes(array);
  SmallVector<LinalgOp> writers;
  Value address = generator.emitOnce(b, *getArrayBytes(type), [&](Value room) {
    IRMapping mapping;
    mapping.map(array, viewAsMemRef(b, room, type, sizes));
    for (Operation *op : constant.prefix)
      if (auto writer = dyn_cast<LinalgOp>(b.clone(*op, mapping)))
        writers.push_back(writer);
  });
  Value kept = viewAsMemRef(b, address, type, sizes);
  for (Operation *op : constant.prefix) {
    if (isa<LinalgOp>(op))
      op->erase();
    else
      op->moveBefore(constant.prefix.back());
  }
  for (Operation *user : llvm::make_early_inc_range(array.getUsers()))
    if (isa<memref::DeallocOp>(user))
      user->erase();
  array.replaceAllUsesWith(kept);
  generator.markConstant(array, false);
  generator.markConstant(kept);
  array.getDefiningOp()->erase();
  return writers;
}
