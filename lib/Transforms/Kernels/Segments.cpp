//===- Segments.cpp - The parts of a kernel between barriers --------------===//

#include "Transforms/Kernels/Segments.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace mlir::kin;

Segments::Segments(func::FuncOp kernel) : kernel(kernel) {
  DenseSet<Operation *> parents;
  kernel.front().walk([&](Operation *op) {
    if (isa<Collective>(op) || parents.contains(op)) {
      ops.insert(op);
      parents.insert(op->getParentOp());
    }
  });
  findSegments(kernel.front());
}

void Segments::findSegments(Block &block) {
  Operation *first = nullptr;
  for (Operation &op : block) {
    if (!synchronizes(&op)) {
      first = first ? first : &op;
      leaders[&op] = first;
      continue;
    }
    first = nullptr;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        findSegments(inner);
  }
}

void Segments::forEachSynchronizingOp(
    function_ref<void(Operation *)> visit) const {
  llvm::for_each(ops, visit);
}

Operation *Segments::getOutermost(Operation *op) const {
  while (op->getParentOp() != kernel && !synchronizes(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

SmallVector<size_t> kin::getNonUnitDimensions(ValueRange sizes) {
  SmallVector<size_t> dims;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!isOneInteger(size))
      dims.push_back(dim);
  if (dims.empty())
    dims.push_back(sizes.size() - 1);
  return dims;
}

Value kin::emitItemNumber(Emitter &b, ValueRange ids, ValueRange local) {
  if (ids.size() == 1)
    return ids.front();
  return affine::AffineLinearizeIndexOp::create(b, ids, local.drop_front(),
                                                /*disjoint=*/true);
}
