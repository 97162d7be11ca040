//===- EntryFacts.cpp - What a caller should know of an entry -------------===//

#include "Execution/JIT/CompiledEntries.h"

#include "Analysis/ArrayAccesses.h"
#include "Analysis/MayFail.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

/// About a microsecond's work.
static constexpr int kMaxBriefOps = 1000;

static bool isOneStep(Operation *op) {
  // Every cycle has a branch that does not go forward.
  for (Block *successor : op->getSuccessors())
    for (Block *block = op->getBlock(); block; block = block->getPrevNode())
      if (block == successor)
        return false;
  if (isa<AllocateOp, BroadcastOp, CheckOp, ComplexOp, ReleaseOp, RetainOp,
          WrapIndexOp, func::ReturnOp, scf::IfOp, scf::ExecuteRegionOp,
          scf::IndexSwitchOp, scf::YieldOp>(op))
    return true;
  return !isa<memref::CopyOp, memref::ReallocOp>(op) &&
         llvm::is_contained({"arith", "cf", "complex", "index", "math",
                             "memref", "ub", "vector"},
                            op->getName().getDialectNamespace());
}

static bool onlyComputes(Operation *op) {
  return isa<ComplexOp, cf::BranchOp, cf::CondBranchOp, func::ReturnOp,
             scf::IfOp, scf::YieldOp>(op) ||
         (isOneStep(op) && isSafeToSpeculate(op));
}

/// Whether `function` reaches only a few ops, which `isAllowed` all accepts.
/// Counts a callee at each call, so recursion uses up `budget`.
static bool fitsBudget(func::FuncOp function, const SymbolTable &symbols,
                       bool (*isAllowed)(Operation *), int &budget) {
  auto fits = [&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    // A call costs more, which also bounds the depth of this search.
    if ((budget -= call ? 10 : 1) < 0)
      return false;
    return call ? fitsBudget(symbols.lookup<func::FuncOp>(call.getCallee()),
                             symbols, isAllowed, budget)
                : isAllowed(op);
  };
  if (!function || function.isExternal())
    return false;
  auto hardware = function->getAttr(KinDialect::kHardwareAttrName);
  const HardwareNode *node =
      hardware ? getExtensions(function.getContext())
                     .hardware.lookup(cast<HardwareAttr>(hardware).getName())
               : nullptr;
  if (hardware && (!node || node->getBackend() != kHostBackend))
    return false;
  return !function.getBody()
              .walk([&](Operation *op) {
                return fits(op) ? WalkResult::advance()
                                : WalkResult::interrupt();
              })
              .wasInterrupted();
}

EntryFacts EntryFacts::find(func::FuncOp entry) {
  EntryFacts facts;
  AccessAnalysis accesses;
  for (Value argument : entry.getArguments())
    facts.writes.push_back(isa<BaseMemRefType>(argument.getType()) &&
                           accesses.getAllAccesses(argument).writes);
  SymbolTable symbols(entry->getParentOp());
  auto reachesOnly = [&](bool (*isAllowed)(Operation *)) {
    int budget = kMaxBriefOps;
    return fitsBudget(entry, symbols, isAllowed, budget);
  };
  facts.isBrief = reachesOnly(isOneStep);
  facts.needsNoRuntime =
      facts.isBrief && reachesOnly(onlyComputes) &&
      llvm::all_of(llvm::concat<const Type>(entry.getArgumentTypes(),
                                            entry.getResultTypes()),
                   [](Type type) { return type.isIntOrIndexOrFloat(); });
  return facts;
}
