//===- ExpandForHost.cpp - The pass kin-expand-for-host -------------------===//

#include "kin/Conversion/Passes.h"

#include "Analysis/Ranges.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Complex/ComplexToReal.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "Corrections/Corrections.h"

namespace mlir::kin {
#define GEN_PASS_DEF_EXPANDFORHOSTPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Later passes would take tensors apart before failing on some inner op.
static LogicalResult rejectTensors(FunctionOpInterface function) {
  return visitUntilFailure(function, [](Operation *op) -> LogicalResult {
    if (!findType(op, llvm::IsaPred<TensorType>))
      return success();
    return emitCannotLower(op) << " on tensors; run --kin-bufferize first";
  });
}

/// A named chip of these families may have them.
static bool hasScalableVectors(const HardwareNode &cpu) {
  llvm::Triple triple(cpu.getTriple());
  return (triple.isAArch64() || triple.isRISCV()) && cpu.getChip() != "generic";
}

/// A dense copy is left to `memcpy`.
static void expandStridedCopy(memref::CopyOp op) {
  if (llvm::any_of(op->getOperandTypes(), [](Type type) {
        auto array = dyn_cast<MemRefType>(type);
        return array && !array.getLayout().isIdentity();
      }))
    expandCopy(op);
}

/// Makes the usual index cost one comparison, and keeps the wrapping of a
/// negative one off the path to its address.
static void branchOnUnusualIndex(CheckOp check) {
  auto inBounds = check.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!inBounds || inBounds.getPredicate() != arith::CmpIPredicate::ult)
    return;
  Value position = inBounds.getLhs();
  auto wrapped = matchWrappedIndex(position);
  Block *block = check->getBlock();
  if (!wrapped || wrapped->second != inBounds.getRhs() ||
      position.getParentBlock() != block ||
      !check->getParentOfType<LoopLikeOpInterface>() ||
      check.getCode() != ErrorCode::OutOfBounds)
    return;
  auto [index, size] = *wrapped;
  Emitter b(check);
  Value isUsual = LLVM::ExpectOp::create(
      b, b.compare(arith::CmpIPredicate::ult, index, size), b.boolean(true));
  Values checked = b.ifElse(
      isUsual, [&] { return Values{index}; },
      [&] {
        b.clone(*check);
        return Values{position};
      });
  position.replaceUsesWithIf(checked.front(), [&](OpOperand &use) {
    Operation *user = block->findAncestorOpInBlock(*use.getOwner());
    return user && check->isBeforeInBlock(user);
  });
  check.erase();
}

/// Releases, at the end of `block`, what it allocates on the stack.
static void restoreStackAfter(Block &block) {
  Emitter b(block.getParentOp()->getLoc(), &block, block.begin());
  Value top = LLVM::StackSaveOp::create(b, getPointerType(b));
  b.setInsertionPoint(block.getTerminator());
  LLVM::StackRestoreOp::create(b, top);
}

/// Upstream's lowering never releases an `alloca` before its function returns,
/// so one in a long loop would overflow the stack.
static void scopeAllocas(FunctionOpInterface function) {
  Block &entry = function.front();
  SetVector<Block *> scopes;
  function->walk([&](memref::AllocaOp alloca) {
    Operation *scope =
        alloca->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
    bool isScoped = isa<scf::ForOp, memref::AllocaScopeOp>(scope);
    if (alloca->getBlock() == &entry || !(isScoped || scope == function))
      return;
    // All trips may share one array if none can see an earlier trip's: its
    // scope ends first, or its address goes only to loads and stores.
    bool isOnlyAccessed = llvm::all_of(alloca->getUses(), [](OpOperand &use) {
      Operation *user = use.getOwner();
      return isa<memref::LoadOp, UnrealizedConversionCastOp>(user) ||
             (isa<memref::StoreOp>(user) && use.getOperandNumber() == 1);
    });
    if ((isOnlyAccessed || isScoped) && alloca->getNumOperands() == 0)
      alloca->moveBefore(&entry, entry.begin());
    else if (isScoped)
      scopes.insert(&scope->getRegion(0).front());
  });
  for (Block *block : scopes)
    restoreStackAfter(*block);
  function->walk(inlineAllocaScope);
}

namespace {
struct ExpandForHostPass : kin::impl::ExpandForHostPassBase<ExpandForHostPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet patterns(context);
    populateUpstreamExpansions(patterns);
    populateSmallFloatExpansions(patterns);
    expansions = withFolds(std::move(patterns));
    return success();
  }

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    for (FunctionOpInterface function : getHostFunctions(module, hardware))
      if (failed(runOnFunction(function, hardware.getCPU(function))))
        return failure();
    return success();
  }

  LogicalResult runOnFunction(FunctionOpInterface function,
                              const HardwareNode &cpu) {
    if (failed(rejectTensors(function)) ||
        (!hasScalableVectors(cpu) &&
         failed(rejectScalableVectors(function, cpu.getName()))) ||
        failed(lowerAtomics(function, AtomicTarget::getHost())))
      return failure();
    expandComplexOps(function);
    function->walk(expandStridedCopy);
    function->walk([](ItemReturnsOp marker) { marker.erase(); });
    function->walk(branchOnUnusualIndex);
    function->walk([](memref::AllocOp alloc) {
      if (!alloc.getAlignment() &&
          !isa<VectorType>(alloc.getType().getElementType()))
        alloc.setAlignment(kCacheLineBytes);
    });
    scopeAllocas(function);
    // Whatever is left unexpanded is reported when it fails to convert.
    rewriteGreedily(function, expansions);
    return success();
  }

  FrozenRewritePatternSet expansions;
};
} // namespace
