//===- Outline.cpp - Moves code into functions ----------------------------===//

#include "Codegen/Outline.h"

#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

StringRef kin::getFunctionName(Operation *op) {
  return op->getParentOfType<FunctionOpInterface>().getName();
}

func::FuncOp FunctionTable::intern(Region &body, const Twine &name,
                                   const HardwareNode &node,
                                   Values &arguments) {
  Block &block = body.front();
  Emitter b(body.getLoc(), &block, block.begin());
  for (Value value : getCapturedValues(body)) {
    bool isVariable = !matchPattern(value, m_Constant());
    if (isVariable)
      arguments.push_back(value);
    replaceAllUsesInRegionWith(
        value,
        isVariable ? block.addArgument(value.getType(), b.getLoc())
                   : Value(b.clone(*value.getDefiningOp())->getResult(0)),
        body);
  }
  FunctionType type = b.getFunctionType(
      block.getArgumentTypes(), block.getTerminator()->getOperandTypes());

  // A failure says where it is, and checks may be yet to come.
  auto caller = body.getParentOfType<FunctionOpInterface>();
  bool isChecked = caller->hasAttr(KinDialect::kCheckedAttrName);
  size_t size = 0;
  body.walk([&](Operation *) { ++size; });
  SmallVector<StringAttr> &similar = made[{&node, type, size}];
  if (isChecked && !containsOp<CheckOp, DispatchSite>(body))
    for (StringAttr known : similar)
      if (auto other = symbols.getTable().lookup<func::FuncOp>(known);
          other && other.getFunctionType() == type &&
          OperationEquivalence::isRegionEquivalentTo(
              &other.getBody(), &body, OperationEquivalence::IgnoreLocations))
        return other;

  auto function =
      func::FuncOp::create(b.getLoc(), symbols.getFreshName(name), type);
  function.setPrivate();
  function.getBody().takeBody(body);
  markLowered(function, node);
  if (isChecked)
    function->setAttr(KinDialect::kCheckedAttrName, b.getUnitAttr());
  similar.push_back(symbols.getTable().insert(function));
  return function;
}

func::CallOp FunctionTable::moveOnto(ArrayRef<Operation *> ops,
                                     const HardwareNode &node,
                                     const Twine &name) {
  Emitter b(ops.front());
  auto scope = scf::ExecuteRegionOp::create(b, TypeRange());
  Block &body = addBlock(b, scope.getRegion(), {});
  for (Operation *op : ops)
    op->moveBefore(&body, body.end());
  Values results;
  SmallVector<std::pair<OpOperand *, size_t>> uses;
  for (Operation *op : ops)
    for (Value result : op->getResults()) {
      size_t before = uses.size();
      for (OpOperand &use : result.getUses())
        if (!scope->isAncestor(use.getOwner()))
          uses.emplace_back(&use, results.size());
      if (uses.size() > before)
        results.push_back(result);
    }
  func::ReturnOp::create(b, results);

  Values arguments;
  func::FuncOp function = intern(scope.getRegion(), name, node, arguments);
  b.setInsertionPoint(scope);
  auto call = func::CallOp::create(b, function, arguments);
  call.setNoInline(true);
  for (auto [use, number] : uses)
    use->set(call.getResult(number));
  scope.erase();
  return call;
}

void FunctionTable::movePlaced(Operation *op, const HardwareNode &node) {
  op->removeAttr(KinDialect::kHardwareAttrName);
  moveOnto(op, node,
           getFunctionName(op) +
               (isa<LoopLikeOpInterface>(op) ? ".loop" : ".op"));
}
