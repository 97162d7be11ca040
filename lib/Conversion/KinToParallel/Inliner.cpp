//===- Inliner.cpp - Inlines callees into a scalar body -------------------===//

#include "Conversion/KinToParallel/Inliner.h"

#include "Conversion/Common/Emitter.h"
#include "Conversion/Common/HostCode.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

/// A tree of calls can grow exponentially when it is inlined.
static constexpr int64_t kMostInlinedOps = 20000;
/// Each level may nest the code one region deeper.
static constexpr size_t kMostInlinedDepth = 64;

/// Parallel code keeps its state in its function's frame, which the threads of
/// an outer region must not share.
static bool hasParallelCode(func::FuncOp function) {
  return containsOp<DispatchSite, scf::ParallelOp, LLVM::AllocaOp>(
      function.getBody());
}

static OwningOpRef<func::FuncOp> raiseToStructured(func::FuncOp function) {
  for (Block &block : function)
    if (!isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp, func::ReturnOp>(
            block.getTerminator()))
      return nullptr;
  OwningOpRef<func::FuncOp> copy = function.clone();
  IRRewriter rewriter(function.getContext());
  (void)eraseUnreachableBlocks(rewriter, copy->getBody());
  ControlFlowToSCFTransformation transformation;
  DominanceInfo dominance(*copy);
  if (failed(transformCFGToSCF(copy->getBody(), transformation, dominance)) ||
      !copy->getBody().hasOneBlock())
    return nullptr;
  return copy;
}

Block *Inliner::getStructuredBody(func::FuncOp function) {
  auto [entry, isNew] = structuredBodies.try_emplace(function);
  if (!isNew || function.isExternal() || function.getNoInline() ||
      hasParallelCode(function))
    return entry->second;
  if (function.getBody().hasOneBlock())
    entry->second = &function.front();
  else if (OwningOpRef<func::FuncOp> copy = raiseToStructured(function))
    entry->second = &raised.emplace_back(std::move(copy))->front();
  if (entry->second && !isa<func::ReturnOp>(entry->second->getTerminator()))
    entry->second = nullptr;
  return entry->second;
}

void Inliner::inlineCalls(Operation *body, const HardwareNode &node) {
  // Each call, with the functions that were inlined to reach it.
  SmallVector<std::pair<func::CallOp, SmallVector<Operation *>>> pending;
  body->walk([&](func::CallOp call) { pending.push_back({call, {}}); });

  int64_t budget = kMostInlinedOps;
  while (!pending.empty() && budget > 0) {
    auto [call, callers] = pending.pop_back_val();
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!callee || call.getNoInline() ||
        &hardware.getHardware(callee) != &node ||
        llvm::is_contained(callers, callee) ||
        callers.size() >= kMostInlinedDepth)
      continue;
    Block *block = getStructuredBody(callee);
    if (!block)
      continue;

    Emitter b(call);
    IRMapping mapping;
    call.replaceAllUsesWith(b.cloneBlock(*block, call.getOperands(), mapping));
    call.erase();
    inlined.insert(callee);
    callers.push_back(callee);
    block->walk([&](Operation *op) {
      --budget;
      if (isa<func::CallOp>(op))
        pending.push_back({cast<func::CallOp>(mapping.lookup(op)), callers});
    });
  }
}

void Inliner::eraseUnusedCallees() {
  if (inlined.empty())
    return;
  auto uses = SymbolTable::getSymbolUses(&symbols.getOp()->getRegion(0));
  if (!uses)
    return;
  DenseMap<Operation *, int64_t> useCounts;
  auto getTarget = [&](const SymbolTable::SymbolUse &use) {
    return symbols.lookup(use.getSymbolRef().getRootReference());
  };
  for (const SymbolTable::SymbolUse &use : *uses)
    ++useCounts[getTarget(use)];

  SmallVector<Operation *> unused(llvm::make_filter_range(
      inlined, [&](Operation *function) { return useCounts[function] == 0; }));
  while (!unused.empty()) {
    auto function = cast<func::FuncOp>(unused.pop_back_val());
    if (!function.isPrivate())
      continue;
    if (auto inner = SymbolTable::getSymbolUses(function))
      for (const SymbolTable::SymbolUse &use : *inner)
        if (Operation *target = getTarget(use);
            --useCounts[target] == 0 && inlined.contains(target))
          unused.push_back(target);
    symbols.erase(function);
  }
}
