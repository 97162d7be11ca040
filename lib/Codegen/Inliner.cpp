//===- Inliner.cpp - Inlines callees into a scalar body -------------------===//

#include "Codegen/Inliner.h"

#include "Codegen/Emitter.h"
#include "Codegen/HostCode.h"
#include "Codegen/TypeSizes.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

/// Each level may nest the code one region deeper.
static constexpr size_t kMaxInlinedDepth = 64;
/// Up to here each call has arrays of its own, which optimize better.
static constexpr int64_t kMaxUnsharedBytes = 4096;

/// Parallel code keeps its state in its function's frame, which the threads of
/// an outer region must not share.
static bool hasParallelCode(func::FuncOp function) {
  return containsOp<DispatchSite, scf::ParallelOp, cpu::GroupsOp,
                    LLVM::AllocaOp>(function.getBody());
}

LogicalResult kin::raiseToStructured(Region &region) {
  if (region.hasOneBlock())
    return success();
  for (Block &block : region)
    if (!isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp, func::ReturnOp,
             scf::YieldOp>(block.getTerminator()))
      return failure();
  IRRewriter rewriter(region.getContext());
  (void)eraseUnreachableBlocks(rewriter, region);
  ControlFlowToSCFTransformation transformation;
  DominanceInfo dominance(region.getParentOp());
  return success(
      succeeded(transformCFGToSCF(region, transformation, dominance)) &&
      region.hasOneBlock());
}

void kin::replaceParentWith(Block &block) {
  Operation *parent = block.getParentOp(), *terminator = block.getTerminator();
  IRRewriter rewriter(parent);
  rewriter.inlineBlockBefore(&block, parent);
  rewriter.replaceOp(parent, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

Block *Inliner::getStructuredBody(func::FuncOp function) {
  auto [entry, isNew] = structuredBodies.try_emplace(function);
  if (!isNew || function.isExternal())
    return entry->second;
  if (!function.getBody().hasOneBlock()) {
    function = *raised.emplace_back(function.clone());
    if (failed(raiseToStructured(function.getBody())))
      return nullptr;
  }
  if (isa<func::ReturnOp>(function.front().getTerminator()))
    entry->second = &function.front();
  return entry->second;
}

/// An array of the callee's frame would otherwise be made again by each trip
/// of a loop around the call.
static void hoistFrame(Block &callee, Operation *call, IRMapping &mapping,
                       InlinedFrames &frames) {
  Operation *scope =
      call->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
  while (isa_and_present<scf::ForOp>(scope))
    scope = scope->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
  if (!scope || scope->getNumRegions() != 1)
    return;
  Block &entry = scope->getRegion(0).front();
  for (auto alloca : callee.getOps<memref::AllocaOp>()) {
    if (alloca->getNumOperands() != 0)
      continue;
    Operation *copy = mapping.lookup(alloca.getOperation());
    int64_t size = getArrayBytes(alloca.getType()).value_or(kMaxUnsharedBytes);
    frames.bytes = std::min(frames.bytes + size, kMaxUnsharedBytes);
    Value &known = frames.arrays[{alloca, &entry}];
    if (known && frames.bytes == kMaxUnsharedBytes) {
      IRRewriter(copy).replaceOp(copy, known);
      continue;
    }
    known = copy->getResult(0);
    if (copy != &entry.front())
      copy->moveBefore(&entry.front());
  }
}

FailureOr<SmallVector<func::CallOp>>
Inliner::inlineCall(func::CallOp call, InlinedFrames &frames) {
  func::FuncOp callee = getCallee(call);
  Block *block = callee ? getStructuredBody(callee) : nullptr;
  if (!block)
    return failure();
  Emitter b(call);
  IRMapping mapping;
  call.replaceAllUsesWith(b.cloneBlock(*block, call.getOperands(), mapping));
  hoistFrame(*block, call, mapping, frames);
  call.erase();
  inlined.insert(callee);

  SmallVector<func::CallOp> calls;
  block->walk([&](func::CallOp inner) {
    calls.push_back(cast<func::CallOp>(mapping.lookup(inner.getOperation())));
  });
  return calls;
}

void Inliner::inlineCalls(Operation *body, const HardwareNode &node,
                          int64_t budget) {
  // Each call, with the functions that were inlined to reach it.
  SmallVector<std::pair<func::CallOp, SmallVector<Operation *>>> pending;
  body->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      pending.push_back({call, {}});
    return op->hasAttr(cpu::CPUDialect::kHardwareAttrName)
               ? WalkResult::skip()
               : WalkResult::advance();
  });

  InlinedFrames frames;
  while (!pending.empty() && budget > 0) {
    auto [call, callers] = pending.pop_back_val();
    func::FuncOp callee = getCallee(call);
    if (!callee || call.getNoInline() || callee.getNoInline() ||
        &hardware.getHardware(callee) != &node || callee->isAncestor(body) ||
        llvm::is_contained(callers, callee) ||
        callers.size() >= kMaxInlinedDepth || hasParallelCode(callee))
      continue;
    FailureOr<SmallVector<func::CallOp>> calls = inlineCall(call, frames);
    if (failed(calls))
      continue;
    callee.walk([&](Operation *) { --budget; });
    callers.push_back(callee);
    for (func::CallOp inner : *calls)
      pending.push_back({inner, callers});
  }
}

void Inliner::inlineCallsIf(
    FunctionOpInterface function,
    function_ref<bool(func::CallOp, func::FuncOp)> isWanted) {
  constexpr int kMaxRounds = 16;
  SmallVector<func::CallOp> calls;
  function->walk([&](func::CallOp call) { calls.push_back(call); });
  InlinedFrames frames;
  int64_t budget = kMaxInlinedOps;
  for (int round = 0; round < kMaxRounds; ++round) {
    for (func::CallOp call : std::exchange(calls, {})) {
      func::FuncOp callee = getCallee(call);
      if (budget <= 0 || !callee || call.getNoInline() ||
          callee.getNoInline() || callee == function ||
          &hardware.getHardware(callee) != &hardware.getHardware(function) ||
          !isWanted(call, callee))
        continue;
      callee.walk([&](Operation *) { --budget; });
      if (auto inner = inlineCall(call, frames); succeeded(inner))
        llvm::append_range(calls, *inner);
    }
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
