//===- Segments.cpp - The ops that a group runs together ------------------===//

#include "Transforms/Kernels/Segments.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace mlir::kin;

Spine::Spine(func::FuncOp kernel) : kernel(kernel) {
  DenseSet<Operation *> parents;
  kernel.front().walk([&](Operation *op) {
    if (isa<Collective>(op) || parents.contains(op)) {
      ops.insert(op);
      parents.insert(op->getParentOp());
    }
  });
  findSegments(kernel.front());
}

void Spine::findSegments(Block &block) {
  Operation *first = nullptr;
  for (Operation &op : block) {
    if (!contains(&op)) {
      first = first ? first : &op;
      segments[&op] = first;
      continue;
    }
    first = nullptr;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        findSegments(inner);
  }
}

void Spine::forEachOp(function_ref<void(Operation *)> visit) const {
  llvm::for_each(ops, visit);
}

Operation *Spine::getOutermost(Operation *op) const {
  while (op->getParentOp() != kernel && !contains(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

SmallVector<size_t> kin::getLongDimensions(ValueRange sizes) {
  SmallVector<size_t> dims;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!isOneInteger(size))
      dims.push_back(dim);
  if (dims.empty())
    dims.push_back(sizes.size() - 1);
  return dims;
}

Value kin::toNumber(Emitter &b, ValueRange position, ValueRange shape) {
  Value number = position.front();
  for (auto [index, size] :
       llvm::zip_equal(position.drop_front(), shape.drop_front()))
    number = b.add(b.mul(number, size), index);
  return number;
}

Values kin::toPosition(Emitter &b, Value number, ValueRange shape) {
  Values position(shape.size());
  for (size_t dim = shape.size() - 1; dim > 0; --dim) {
    Value rest = b.div(number, shape[dim]);
    position[dim] = b.sub(number, b.mul(rest, shape[dim]));
    number = rest;
  }
  position.front() = number;
  return position;
}

Value kin::emitItemNumber(Emitter &b, ValueRange ids, ValueRange local) {
  if (ids.size() == 1)
    return ids.front();
  return affine::AffineLinearizeIndexOp::create(b, ids, local.drop_front(),
                                                /*disjoint=*/true);
}
