//===- HostNum.cpp - What formulas can use on a CPU -----------------------===//

#include "Conversion/MathToSleef/HostNum.h"

#include "Conversion/MathToSleef/Sleef.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::kin::hostmath {

static HostBuilder &getHostBuilder(Num x) {
  return static_cast<HostBuilder &>(x.getBuilder());
}

bool hasFMA(Num x) { return getHostBuilder(x).sleef.hasFMA(); }

Num mulAdd(Num a, Operand b, Operand c) {
  Num factor = b.like(a);
  Num addend = c.like(a);
  if (!hasFMA(a))
    return a * factor + addend;
  return a.emit<math::FmaOp>(a.getValue(), factor.getValue(),
                             addend.getValue());
}

Value anyLane(Num condition) {
  Value value = condition.getValue();
  if (!isa<VectorType>(value.getType()))
    return value;
  return vector::ReductionOp::create(condition.getBuilder(),
                                     vector::CombiningKind::OR, value);
}

Num patchLanes(Num usual, Num isRare, function_ref<Num()> patch) {
  ImplicitLocOpBuilder &builder = usual.getBuilder();
  // Without the hint, LLVM may run a short patch always, to save the branch.
  Value never = arith::ConstantIntOp::create(builder, 0, 1);
  Value needed = LLVM::ExpectOp::create(builder, anyLane(isRare), never);
  auto branch = scf::IfOp::create(builder, usual.getValue().getType(), needed,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, select(isRare, patch(), usual).getValue());
  builder.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(builder, usual.getValue());
  return {usual.getBuilder(), branch.getResult(0)};
}

Num callSleef(StringRef function, ArrayRef<Num> arguments) {
  bool approximate = arguments.front().getBuilder().isApproximate();
  return callSleef(function, approximate ? "u35" : "u10", arguments);
}

Num callSleef(StringRef function, StringRef accuracy, ArrayRef<Num> arguments) {
  HostBuilder &builder = getHostBuilder(arguments.front());
  SmallVector<Value, 2> values;
  for (Num argument : arguments)
    values.push_back(argument.getValue());
  return {builder, builder.sleef.call(builder, function, accuracy, values)};
}

} // namespace mlir::kin::hostmath
