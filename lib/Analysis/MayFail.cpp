//===- MayFail.cpp - Which code may raise an error ------------------------===//

#include "Analysis/MayFail.h"

#include "kin/Dialect/CPU/CPU.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

/// The function that `op` calls by name, or null.
static StringAttr getCalleeName(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto symbol =
      call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : nullptr;
  return symbol ? symbol.getLeafReference() : nullptr;
}

/// Whether `op` may fail whatever is known of the functions. A map, reduction
/// or launch checks its operands, and an indirect call may reach any function.
static bool isFailurePoint(Operation *op) {
  return isa<CheckOp, DispatchSite, memref::AllocOp>(op) ||
         (isa<CallOpInterface>(op) && !getCalleeName(op));
}

bool kin::mayTrap(Operation *op) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
           arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    return false;
  APInt divisor;
  return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
         divisor.isZero() || divisor.isAllOnes();
}

bool kin::mayFail(Block &block) {
  auto visit = [](Operation *op) {
    return isFailurePoint(op) ||
                   isa<CallOpInterface, scf::ParallelOp, cpu::GroupsOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return block.walk(visit).wasInterrupted();
}

void MayFailAnalysis::addFunction(FunctionOpInterface function) {
  StringAttr name = function.getNameAttr();
  if (mayFail(function))
    return markFailing(name);
  function.walk([&](Operation *op) {
    if (StringAttr callee = getCalleeName(op))
      callers[callee].push_back(name);
  });
}

void MayFailAnalysis::markFailing(StringAttr name) {
  SmallVector<StringAttr> worklist = {name};
  while (!worklist.empty())
    if (StringAttr next = worklist.pop_back_val(); failing.insert(next).second)
      worklist.append(callers.lookup(next));
}

bool MayFailAnalysis::mayFail(Operation *op) const {
  auto visit = [&](Operation *inner) {
    return isFailurePoint(inner) || mayFail(getCalleeName(inner))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}
