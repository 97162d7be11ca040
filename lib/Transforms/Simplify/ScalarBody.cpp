//===- ScalarBody.cpp - The work for one element --------------------------===//

#include "Transforms/Simplify/ScalarBody.h"

#include "Codegen/Captures.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

ScalarBody::ScalarBody(Location loc, TypeRange leading, ValueRange captured,
                       BuildFn build,
                       function_ref<void(Operation *)> inlineCalls) {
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

  if (inlineCalls)
    inlineCalls(*function);
  simplifyScalarCode(*function);
}

Values ScalarBody::emit(Emitter &b, ValueRange leading,
                        ValueRange captured) const {
  IRMapping mapping;
  return b.cloneBlock(getBlock(), concatValues(leading, captured), mapping);
}
