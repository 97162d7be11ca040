//===- Guards.cpp - What guards and patterns may hold ---------------------===//

#include "Dialect/Guards.h"

#include "Dialect/Callee.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

static bool takesArray(Operation *op) {
  return llvm::any_of(op->getOperandTypes(),
                      llvm::IsaPred<BaseMemRefType, TensorType>);
}

/// What a guard may not do and `op` does, or nothing. `op` is no call.
static StringRef findOffence(Operation *op) {
  if (isa<RegionBranchOpInterface, BranchOpInterface, CheckOp, WrapIndexOp,
          BroadcastOp, DispatchOp, ViewLikeOpInterface, memref::DimOp,
          memref::RankOp, memref::ExtractStridedMetadataOp, tensor::CastOp,
          tensor::DimOp, tensor::RankOp>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return {};
  if (takesArray(op))
    return "use the elements or the address of an array";
  return isMemoryEffectFree(op) ? "" : "have effects";
}

/// The ops that hold the code of the function `callee`.
static SmallVector<Operation *> findBodies(Operation *user, Attribute callee,
                                           SymbolTableCollection &symbols) {
  SmallVector<Operation *> bodies;
  Operation *symbol =
      symbols.lookupNearestSymbolFrom(user, cast<FlatSymbolRefAttr>(callee));
  if (isa_and_present<func::FuncOp>(symbol))
    bodies.push_back(symbol);
  else if (symbol)
    for (Overload overload : symbol->getBlock()->getOps<Overload>())
      if (overload.getCalleeAttr() == callee)
        bodies.push_back(overload);
  return bodies;
}

static LogicalResult verifySignature(Overload overload, Operation *guard) {
  auto function = dyn_cast<func::FuncOp>(guard);
  FunctionType type = function ? function.getFunctionType()
                               : cast<Overload>(guard).getFunctionType();
  unsigned count = overload.getFunctionType().getNumInputs();
  if (type.getNumInputs() == count && type.getNumResults() == 1 &&
      type.getResult(0).isSignlessInteger(1))
    return success();
  InFlightDiagnostic error = emitError(overload.getLoc(), "the guard ")
                             << overload.getGuardAttr()
                             << " must take this overload's arguments and "
                                "return i1, but has the type "
                             << type;
  error.attachNote(guard->getLoc()) << "declared here";
  return error;
}

LogicalResult kin::verifyGuard(Overload overload,
                               SymbolTableCollection &symbols) {
  FlatSymbolRefAttr name = overload.getGuardAttr();
  if (!name)
    return success();
  if (failed(verifyCallee(overload, name, symbols)))
    return failure();
  SetVector<Operation *> bodies(llvm::from_range,
                                findBodies(overload, name, symbols));
  for (Operation *guard : bodies)
    if (failed(verifySignature(overload, guard)))
      return failure();

  auto visit = [&](Operation *op) -> WalkResult {
    auto dispatch = dyn_cast<DispatchOp>(op);
    Attribute callee = dispatch ? dispatch.getCallee() : nullptr;
    if (auto call = dyn_cast<func::CallOp>(op))
      callee = call.getCalleeAttr();
    StringRef offence;
    if (isa_and_present<FlatSymbolRefAttr>(callee)) {
      for (Operation *body : findBodies(op, callee, symbols)) {
        bodies.insert(body);
        if (body->getRegion(0).empty() && takesArray(op))
          offence = "hand an array to a function that has no body";
      }
    } else {
      offence = callee && takesArray(op) ? "dispatch an op on an array"
                                         : findOffence(op);
    }
    if (offence.empty())
      return WalkResult::advance();
    InFlightDiagnostic error = emitError(op->getLoc(), "a guard cannot ")
                               << offence << ", as '" << op->getName()
                               << "' does; it may read only shapes, strides "
                                  "and scalars";
    error.attachNote(overload.getLoc()) << name << " guards this overload";
    return error;
  };
  // The list grows meanwhile.
  for (size_t next = 0; next < bodies.size();)
    if (bodies[next++]->getRegion(0).walk(visit).wasInterrupted())
      return failure();
  return success();
}

LogicalResult kin::verifyPattern(func::FuncOp pattern) {
  auto refuse = [&](Location loc) {
    return emitError(loc, "the pattern @") << pattern.getName() << " ";
  };
  if (!pattern.getBody().hasOneBlock() || pattern.getNumResults() == 0 ||
      !pattern.front().mightHaveTerminator())
    return refuse(pattern.getLoc())
           << "needs a body of one block, and a result";

  Block &body = pattern.front();
  for (Operation &op : body)
    if (!isMemoryEffectFree(&op))
      return refuse(op.getLoc())
             << "may hold only pure ops, but '" << op.getName()
             << "' may have effects; write it on tensors or scalars";

  // A match is found by walking back from the last op.
  Operation *end = body.getTerminator(), *last = end->getPrevNode();
  SetVector<Value> reached;
  if (last)
    reached.insert_range(last->getResults());
  for (size_t next = 0; next < reached.size(); ++next)
    if (Operation *op = reached[next].getDefiningOp()) {
      reached.insert_range(op->getOperands());
      getUsedValuesDefinedAbove(op->getRegions(), reached);
    }
  for (auto [number, result] : llvm::enumerate(end->getOperands()))
    if (isa<BlockArgument>(result) || !reached.contains(result))
      return refuse(end->getLoc()) << "must compute result " << number + 1
                                   << " in its last op, or on the way to it";
  for (BlockArgument argument : body.getArguments())
    if (!reached.contains(argument))
      return refuse(pattern.getLoc())
             << "does not use argument " << argument.getArgNumber() + 1
             << ", so no match could give it a value";
  return success();
}
