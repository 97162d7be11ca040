//===- ControlFlow.cpp - Corrections to the cf dialect --------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"

using namespace mlir;
using namespace mlir::kin;

/// Upstream clamps a case to 64 bits, and hands LLVM a repeated case, which it
/// refuses. Such a switch goes by the number of the first case that matches.
void kin::correctSwitch(cf::SwitchOp op) {
  if (!op.getCaseValues())
    return;
  auto cases = llvm::to_vector(op.getCaseValues()->getValues<APInt>());
  IntegerType type = op.getFlag().getType();
  if (type.getWidth() <= 64 &&
      DenseSet<APInt>(llvm::from_range, cases).size() == cases.size())
    return;

  Emitter b(op);
  auto numbers = llvm::to_vector(llvm::seq<int32_t>(cases.size()));
  Value chosen = b.integer(b.getI32Type(), -1);
  for (int32_t number : llvm::reverse(numbers)) {
    Value value = arith::ConstantIntOp::create(b, type, cases[number]);
    chosen = b.select(b.equal(op.getFlag(), value),
                      b.integer(b.getI32Type(), number), chosen);
  }
  op.getFlagMutable().assign(chosen);
  op.setCaseValuesAttr(b.getI32VectorAttr(numbers));
}
