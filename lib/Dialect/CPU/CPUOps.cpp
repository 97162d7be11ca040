//===- CPUOps.cpp - The kin_cpu dialect -----------------------------------===//

#include "kin/Dialect/CPU/CPU.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::kin::cpu;

#include "kin/Dialect/CPU/CPUDialect.cpp.inc"

#define GET_OP_CLASSES
#include "kin/Dialect/CPU/CPUOps.cpp.inc"

void CPUDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "kin/Dialect/CPU/CPUOps.cpp.inc"
      >();
}

void YieldOp::build(OpBuilder &, OperationState &) {}

static LogicalResult verifySignature(Region &region, TypeRange arguments,
                                     TypeRange results = {}) {
  TypeRange yielded = region.front().getTerminator()->getOperandTypes();
  if (llvm::equal(region.getArgumentTypes(), arguments) && yielded == results)
    return success();
  Builder b(region.getContext());
  return region.getParentOp()->emitOpError()
         << "expects region " << region.getRegionNumber()
         << " to have the type " << b.getFunctionType(arguments, results)
         << ", not " << b.getFunctionType(region.getArgumentTypes(), yielded);
}

LogicalResult GroupsOp::verifyRegions() {
  if (getCounts().empty() || getNumOperands() % 2 == 0)
    return emitOpError("needs a count and a local size for each dimension");
  Type index = getGrain().getType();
  return verifySignature(
      getRegion(), {index, index, LLVM::LLVMPointerType::get(getContext())});
}

LogicalResult SimdOp::verifyRegions() {
  if (getEnds().empty())
    return emitOpError("needs at least one dimension");
  TypeRange position = getEnds().getTypes();
  return success(succeeded(verifySignature(getRegion(), position)) &&
                 succeeded(verifySignature(getOnFailure(), position)));
}

LogicalResult ReduceOp::verifyRegions() {
  if (!getElements().getType().getLayout().isIdentity())
    return emitOpError("needs an array with no layout");
  Type element = getType(), index = IndexType::get(getContext());
  return success(
      succeeded(verifySignature(getRegion(), {element, element}, element)) &&
      succeeded(verifySignature(getOnFailure(), index)));
}
