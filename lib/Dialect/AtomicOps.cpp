//===- AtomicOps.cpp - Atomics --------------------------------------------===//

#include "Dialect/Combiner.h"

using namespace mlir;
using namespace mlir::kin;

/// `refused` are the orders that mean nothing for this kind of access.
static LogicalResult verifyAtomic(Atomic op,
                                  ArrayRef<MemoryOrder> refused = {}) {
  MemRefType type = op.getMemref().getType();
  if (std::ssize(op.getIndices()) != type.getRank())
    return op.emitOpError("needs an index for each dimension of ")
           << type << ", but has " << op.getIndices().size();
  Type element = type.getElementType();
  if (element.isIntOrFloat() && !element.isInteger(32) &&
      !element.isInteger(64) && !element.isF32() && !element.isF64())
    return op.emitOpError("needs elements of 32 or 64 bits, not ") << element;
  if (llvm::is_contained(refused, op.getOrder()))
    return op.emitOpError("cannot have the order ")
           << stringifyMemoryOrder(op.getOrder());
  return success();
}

LogicalResult AtomicRMWOp::verify() {
  return failure(failed(verifyAtomic(*this)) ||
                 failed(verifyCombiner(*this, getCombiner(), getType())));
}

LogicalResult AtomicLoadOp::verify() {
  return verifyAtomic(*this,
                      {MemoryOrder::Release, MemoryOrder::AcquireRelease});
}

LogicalResult AtomicStoreOp::verify() {
  return verifyAtomic(*this,
                      {MemoryOrder::Acquire, MemoryOrder::AcquireRelease});
}

LogicalResult AtomicCASOp::verify() { return verifyAtomic(*this); }
