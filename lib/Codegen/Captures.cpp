//===- Captures.cpp - Regions, and the values that they use ---------------===//

#include "Codegen/Captures.h"

#include "Codegen/HostCode.h"
#include "Codegen/Pointers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

Block &kin::addBlock(Emitter &b, Region &region, TypeRange arguments) {
  return *b.createBlock(&region, {}, arguments,
                        SmallVector<Location>(arguments.size(), b.getLoc()));
}

Values kin::getCapturedValues(MutableArrayRef<Region> regions) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(regions, captured);
  return Values(captured.getArrayRef());
}

Values kin::getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return Values(inputs.getArrayRef());
}

LogicalResult kin::verifyInputsFitInMemory(Operation *op) {
  for (Value input : getInputs(op))
    if (Type type = input.getType(); !getLoweredType(type))
      return emitCannotLower(op)
             << ": " << type
             << (isa<TensorType>(type) ? " must be bufferized first"
                                       : " has no form in LLVM");
  return success();
}
