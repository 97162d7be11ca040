//===- Guards.cpp - Decides guards when compiling -------------------------===//
//
// An interpreter runs the guard on what the call's types say. It knows the
// sizes and strides that are static, and no scalar. Whatever depends on
// anything else is unknown, and so is left to the run.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/Selector.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::kin;

/// A guard that takes longer is left to the run.
static constexpr int kMaxSteps = 10000;
static constexpr int kMaxCallDepth = 32;

/// For each value: a constant, an array's type as a `TypeAttr`, or null.
using Knowledge = SmallVector<Attribute>;

namespace {
struct Interpreter {
  Knowledge run(Region &region, ArrayRef<Attribute> arguments);
  Knowledge evaluate(Operation *op, ArrayRef<Attribute> operands);
  Knowledge evaluateCall(FlatSymbolRefAttr callee, Operation *op,
                         ArrayRef<Attribute> operands);

  Selector &selector;
  const Call &call;
  DenseMap<Value, Attribute> known{};
  int steps = 0, depth = 0;
  /// Whether it has met what only the run can do, such as a check that may
  /// fail.
  bool isStuck = false;
};
} // namespace

static Attribute getIndex(MLIRContext *context, int64_t number) {
  return ShapedType::isDynamic(number) ? nullptr
                                       : Builder(context).getIndexAttr(number);
}

static Knowledge evaluateOnArray(Operation *op, ShapedType type,
                                 ArrayRef<Attribute> operands) {
  MLIRContext *context = op->getContext();
  if (isa<memref::CastOp, tensor::CastOp>(op))
    return {operands[0]};
  if (!type.hasRank())
    return {};
  if (isa<memref::RankOp, tensor::RankOp>(op))
    return {getIndex(context, type.getRank())};
  if (isa<memref::DimOp, tensor::DimOp>(op)) {
    auto dim = dyn_cast_if_present<IntegerAttr>(operands[1]);
    if (!dim || dim.getValue().uge(type.getRank()))
      return {};
    return {getIndex(context, type.getDimSize(dim.getInt()))};
  }
  if (!isa<memref::ExtractStridedMetadataOp>(op))
    return {};
  auto [strides, offset] = cast<MemRefType>(type).getStridesAndOffset();
  Knowledge fields = {nullptr, getIndex(context, offset)};
  for (int64_t number : llvm::concat<const int64_t>(type.getShape(), strides))
    fields.push_back(getIndex(context, number));
  return fields;
}

/// What `op` folds to. One operand may be enough, as in `x and false`.
static Knowledge fold(Operation *op, ArrayRef<Attribute> operands) {
  if (isa<arith::AndIOp, arith::OrIOp>(op))
    for (Attribute operand : operands)
      if (auto bits = dyn_cast_if_present<IntegerAttr>(operand);
          bits && (isa<arith::AndIOp>(op) ? bits.getValue().isZero()
                                          : bits.getValue().isAllOnes()))
        return {operand};
  if (auto flag = isa<arith::SelectOp>(op)
                      ? dyn_cast_if_present<BoolAttr>(operands[0])
                      : nullptr)
    return {operands[flag.getValue() ? 1 : 2]};
  if (op->getNumRegions() > 0 || llvm::is_contained(operands, Attribute()))
    return {};

  // A fold may change its op, and may look through its operands.
  Block scratch;
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, scratch.addArgument(operand.getType(), op->getLoc()));
  Operation *copy = op->clone(mapping);
  scratch.push_back(copy);
  SmallVector<OpFoldResult> folded;
  if (failed(copy->fold(operands, folded)))
    return {};
  return llvm::map_to_vector(folded, [&](OpFoldResult result) -> Attribute {
    if (auto constant = dyn_cast<Attribute>(result))
      return isa<IntegerAttr, FloatAttr>(constant) ? constant : nullptr;
    auto operand = llvm::find(copy->getOperands(), cast<Value>(result));
    return operand == copy->operand_end() ? nullptr
                                          : operands[operand.getIndex()];
  });
}

Knowledge Interpreter::evaluateCall(FlatSymbolRefAttr callee, Operation *op,
                                    ArrayRef<Attribute> operands) {
  Operation *body = selector.findGuardBody(
      callee, FunctionType::get(op->getContext(), op->getOperandTypes(),
                                op->getResultTypes()));
  if (!body || depth == kMaxCallDepth) {
    isStuck = true;
    return {};
  }
  DenseMap<Value, Attribute> frame;
  frame.swap(known);
  ++depth;
  Knowledge results = run(body->getRegion(0), operands);
  --depth;
  known = std::move(frame);
  return results;
}

Knowledge Interpreter::evaluate(Operation *op, ArrayRef<Attribute> operands) {
  if (auto attribute = dyn_cast<AttributeOp>(op)) {
    ArrayAttr values = readAttribute(attribute, call.callee, call.attributes);
    isStuck |= !values;
    return values ? llvm::to_vector(values) : Knowledge();
  }
  if (auto callee = op->getAttrOfType<FlatSymbolRefAttr>("callee"))
    return evaluateCall(callee, op, operands);
  if (auto type = operands.empty()
                      ? nullptr
                      : dyn_cast_if_present<TypeAttr>(operands.front()))
    return evaluateOnArray(op, cast<ShapedType>(type.getValue()), operands);

  auto flag =
      operands.empty() ? nullptr : dyn_cast_if_present<BoolAttr>(operands[0]);
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    if (flag)
      return run(op->getRegion(flag.getValue() ? 0 : 1), {});
    Knowledge taken = run(branch.getThenRegion(), {}),
              other = run(branch.getElseRegion(), {});
    other.resize(taken.size());
    for (auto [left, right] : llvm::zip_equal(taken, other))
      left = left == right ? left : nullptr;
    return taken;
  }
  if (!isMemoryEffectFree(op)) {
    isStuck |= !(isa<CheckOp>(op) && flag && flag.getValue());
    return {};
  }
  return fold(op, operands);
}

Knowledge Interpreter::run(Region &region, ArrayRef<Attribute> arguments) {
  if (region.empty())
    return {};
  for (auto [argument, value] : llvm::zip(region.getArguments(), arguments))
    known[argument] = value;
  Block *block = &region.front();
  for (auto op = block->begin(); !isStuck && ++steps < kMaxSteps;) {
    Knowledge operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return known.lookup(operand);
        });
    if (!op->hasTrait<OpTrait::IsTerminator>()) {
      Knowledge results = evaluate(&*op, operands);
      results.resize(op->getNumResults());
      for (auto [result, value] : llvm::zip_equal(op->getResults(), results))
        known[result] = value;
      ++op;
      continue;
    }
    auto branch = dyn_cast<BranchOpInterface>(*op);
    if (!branch)
      return operands;
    if (!(block = branch.getSuccessorForOperands(operands)))
      break;
    unsigned taken = llvm::find(op->getSuccessors(), block).getIndex();
    if (llvm::count(op->getSuccessors(), block) > 1)
      break;
    for (BlockArgument argument : block->getArguments())
      known[argument] =
          operands[branch.getSuccessorOperands(taken).getOperandIndex(
              argument.getArgNumber())];
    op = block->begin();
  }
  isStuck = true;
  return {};
}

Operation *Selector::findGuardBody(FlatSymbolRefAttr callee,
                                   FunctionType type) {
  if (func::FuncOp function = program.lookupFunction(callee))
    return function.isExternal() ? nullptr : function.getOperation();
  const Match *match = chooseForGuard(callee, type).match;
  return match ? match->candidate->overload : nullptr;
}

Choice Selector::chooseForGuard(FlatSymbolRefAttr callee, FunctionType type) {
  Call call = {callee, program.getHardware().getTree().lookup("generic"), type,
               nullptr};
  if (program.lookupFunction(callee))
    return chooseDefault(call);
  // Their own guards are not tested, or one could guard itself.
  bool outer = std::exchange(testsGuards, false);
  Choice choice = choose(call);
  testsGuards = outer;
  return choice;
}

FunctionType Match::getGuardType() const {
  return FunctionType::get(type.getContext(), offered.getInputs(),
                           IntegerType::get(type.getContext(), 1));
}

std::optional<bool> Selector::decideGuard(const Match &match,
                                          const Call &call) {
  Overload overload = match.candidate->overload;
  FlatSymbolRefAttr guard = overload.getGuardAttr();
  if (!guard || !testsGuards)
    return true;
  if (auto known = decidedGuards.find(&match); known != decidedGuards.end())
    return known->second;

  // A guard that does not fit is left for the caller to report.
  std::optional<bool> decision;
  Outcome outcome = chooseForGuard(guard, match.getGuardType()).outcome;
  Operation *body = findGuardBody(guard, match.getGuardType());
  if (body && (outcome == Outcome::Default || outcome == Outcome::Overloaded)) {
    Knowledge arguments = llvm::map_to_vector(
        match.offered.getInputs(), [](Type type) -> Attribute {
          return isa<BaseMemRefType, TensorType>(type) ? TypeAttr::get(type)
                                                       : nullptr;
        });
    Interpreter interpreter{*this, call};
    Knowledge results = interpreter.run(body->getRegion(0), arguments);
    if (auto flag = interpreter.isStuck || results.empty()
                        ? nullptr
                        : dyn_cast_if_present<BoolAttr>(results.front()))
      decision = flag.getValue();
  }
  return decidedGuards[&match] = decision;
}
