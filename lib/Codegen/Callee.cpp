//===- Callee.cpp - The callee of a resolved map or reduction -------------===//

#include "Codegen/Callee.h"

#include "Codegen/Checks.h"
#include "Dispatch/PlainOp.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::kin;

Operation *kin::buildCallee(Emitter &b, DispatchSite site,
                            ValueRange arguments) {
  TypeRange results = site.getCalleeType().getResults();
  if (auto op = dyn_cast<OpNameAttr>(site.getCalleeAttr()))
    return buildPlainOp(b, b.getLoc(), op, arguments, results,
                        site.getCalleeAttrsAttr());
  return func::CallOp::create(b, cast<FlatSymbolRefAttr>(site.getCalleeAttr()),
                              results, arguments);
}

Values kin::buildCheckedCallee(Emitter &b, DispatchSite site,
                               ValueRange arguments) {
  Operation *op = buildCallee(b, site, arguments);
  insertChecks(op);
  return op->getResults();
}

bool kin::isCommutative(ReduceOp op) {
  auto callee = dyn_cast<OpNameAttr>(op.getCallee());
  return callee && callee.getOperationName().hasTrait<OpTrait::IsCommutative>();
}

bool kin::isCommutative(Region &combiner) {
  Operation *last = combiner.front().back().getOperand(0).getDefiningOp();
  return last && last->hasTrait<OpTrait::IsCommutative>() &&
         std::is_permutation(combiner.args_begin(), combiner.args_end(),
                             last->operand_begin(), last->operand_end(),
                             std::equal_to<Value>());
}
