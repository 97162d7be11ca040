//===- ScalarBody.cpp - The work for one element --------------------------===//

#include "Transforms/Simplify/ScalarBody.h"

#include "Codegen/Callee.h"
#include "Codegen/Checks.h"
#include "Codegen/HostCode.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

ScalarBody::ScalarBody(
    Location loc, Inliner &inliner, const HardwareNode &node, TypeRange leading,
    ValueRange captured,
    function_ref<Values(Emitter &, ValueRange, IRMapping &)> build) {
  Emitter b(loc, loc.getContext());
  SmallVector<Type> types(leading);
  llvm::append_range(types, captured.getTypes());
  function = func::FuncOp::create(loc, "body", b.getFunctionType(types, {}));
  b.setInsertionPointToStart(function->addEntryBlock());

  ValueRange arguments = function->getArguments();
  IRMapping mapping;
  mapping.map(captured, arguments.drop_front(leading.size()));
  for (Value value : captured)
    if (matchPattern(value, m_Constant()))
      b.clone(*value.getDefiningOp(), mapping);
  Values results = build(b, arguments.take_front(leading.size()), mapping);
  func::ReturnOp::create(b, results);
  function->setType(b.getFunctionType(types, ValueRange(results).getTypes()));

  inliner.inlineCalls(*function, node);
  simplifyScalarCode(*function);
}

bool ScalarBody::canFail() const {
  return containsOp<CheckOp, CallOpInterface, DispatchSite, memref::AllocOp,
                    scf::ParallelOp>(getBlock());
}

Values ScalarBody::emit(Emitter &b, ValueRange arguments) const {
  IRMapping mapping;
  return b.cloneBlock(getBlock(), arguments, mapping);
}

Values kin::emitCheckedCallee(Emitter &b, DispatchSite site,
                              ValueRange arguments) {
  Operation *op = buildCallee(b, site, arguments);
  insertChecks(op);
  return op->getResults();
}

Values kin::getCapturedValues(Region &region) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(region, captured);
  return Values(captured.getArrayRef());
}
