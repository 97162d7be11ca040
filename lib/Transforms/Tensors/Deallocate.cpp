//===- Deallocate.cpp - Frees the buffers of tensors ----------------------===//

#include "Transforms/Tensors/Tensors.h"

#include "Analysis/ViewSources.h"
#include "Corrections/Corrections.h"
#include "mlir/Dialect/Bufferization/IR/BufferDeallocationOpInterface.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::kin;

/// On a call or a function, the numbers of the results that were memrefs all
/// along. It does not outlive the pass.
static constexpr StringLiteral kOwnResults = "own_results";

static void leaveAlone(Operation *op) {
  op->setAttr(BufferizationDialect::kManualDeallocation,
              UnitAttr::get(op->getContext()));
}

static bool isTensorsBuffer(Value array) {
  return getUnderlyingArray(array).getDefiningOp<ToBufferOp>() != nullptr;
}

void kin::markOwnMemRefs(FunctionOpInterface function) {
  auto mark = [](Operation *op, ValueRange results) {
    SmallVector<int64_t> numbers;
    for (auto [number, result] : llvm::enumerate(results))
      if (isa<BaseMemRefType>(result.getType()) && !isTensorsBuffer(result))
        numbers.push_back(static_cast<int64_t>(number));
    op->setAttr(kOwnResults, Builder(op).getDenseI64ArrayAttr(numbers));
  };
  function->walk([&](Operation *op) {
    auto free = dyn_cast<memref::DeallocOp>(op);
    if (isa<DeallocTensorOp>(op) || (free && isTensorsBuffer(free.getMemref())))
      op->erase();
    else if (isa<CallOpInterface>(op))
      mark(op, op->getResults());
    else if (isa<func::ReturnOp>(op))
      mark(function, op->getOperands());
    else if (hasEffect<MemoryEffects::Allocate>(op) ||
             hasEffect<MemoryEffects::Free>(op))
      if (!isa<AllocTensorOp, memref::AllocaOp>(op))
        leaveAlone(op);
  });
}

static ArrayRef<int64_t> getOwnResults(Operation *op) {
  auto numbers = op->getAttrOfType<DenseI64ArrayAttr>(kOwnResults);
  return numbers ? numbers.asArrayRef() : ArrayRef<int64_t>();
}

/// Upstream takes whatever a call returns to be the caller's, and copies what a
/// function does not own. While `run` runs, those results look like indices.
static LogicalResult withOwnResultsHidden(FunctionOpInterface function,
                                          function_ref<LogicalResult()> run) {
  SmallVector<UnrealizedConversionCastOp> disguises;
  function->walk([&](Operation *op) {
    Emitter b(op);
    if (isa<func::ReturnOp>(op)) {
      for (int64_t number : getOwnResults(function)) {
        disguises.push_back(UnrealizedConversionCastOp::create(
            b, b.getIndexType(), op->getOperand(number)));
        op->setOperand(number, disguises.back().getResult(0));
      }
    } else if (isa<CallOpInterface>(op)) {
      b.setInsertionPointAfter(op);
      for (int64_t number : getOwnResults(op)) {
        Value result = op->getResult(number);
        disguises.push_back(
            UnrealizedConversionCastOp::create(b, result.getType(), result));
        result.replaceAllUsesExcept(disguises.back().getResult(0),
                                    disguises.back());
        result.setType(b.getIndexType());
      }
    }
  });
  Type signature = function.getFunctionType();
  LogicalResult result = run();
  function.setType(signature);
  for (UnrealizedConversionCastOp disguise : disguises) {
    Value hidden = disguise.getOperand(0);
    if (hidden.getType().isIndex())
      hidden.setType(disguise.getResult(0).getType());
    disguise.getResult(0).replaceAllUsesWith(hidden);
    disguise.erase();
  }
  return result;
}

/// Whether no view of `array` leaves the block of the op that makes it.
static bool staysInItsBlock(Value array) {
  return llvm::all_of(
             array.getUsers(),
             [&](Operation *user) {
               if (user->hasTrait<OpTrait::IsTerminator>())
                 return false;
               // What a call returns is new.
               return isa<CallOpInterface>(user) ||
                      llvm::all_of(user->getResults(), [&](Value result) {
                        return !isa<BaseMemRefType>(result.getType()) ||
                               (getUnderlyingArray(result) ==
                                    getUnderlyingArray(array) &&
                                staysInItsBlock(result));
                      });
             }) &&
         array.getParentBlock()->getParent()->hasOneBlock();
}

static Value getAllocation(Value array) {
  if (auto parts = array.getDefiningOp<memref::ExtractStridedMetadataOp>())
    array = parts.getSource();
  return getUnderlyingArray(array);
}

static Value emitIsSameAllocation(Emitter &b, Value first, Value second) {
  first = getAllocation(first);
  second = getAllocation(second);
  if (first == second || !mayOverlap(first, second))
    return b.boolean(first == second);
  Value address = memref::ExtractAlignedPointerAsIndexOp::create(b, first);
  return b.equal(address,
                 memref::ExtractAlignedPointerAsIndexOp::create(b, second));
}

/// Upstream's lowering allocates five arrays for its comparisons, each time.
static void expandDealloc(DeallocOp op) {
  Emitter b(op);
  Values owns(op.getNumResults(), b.boolean(false));
  for (auto [number, array, isOwned] :
       llvm::enumerate(op.getMemrefs(), op.getConditions())) {
    Value frees = isOwned;
    for (auto [kept, owner] : llvm::zip_equal(op.getRetained(), owns)) {
      Value isKept = emitIsSameAllocation(b, array, kept);
      owner = b.either(b.both(isOwned, isKept), owner);
      frees = b.both(frees, b.negate(isKept));
    }
    for (size_t earlier : llvm::seq(number)) {
      Value isRepeat = emitIsSameAllocation(b, array, op.getMemrefs()[earlier]);
      frees = b.both(frees,
                     b.negate(b.both(op.getConditions()[earlier], isRepeat)));
    }
    b.ifThen(frees,
             [&, array = array] { memref::DeallocOp::create(b, array); });
  }
  op.replaceAllUsesWith(owns);
  op.erase();
}

LogicalResult kin::deallocate(FunctionOpInterface function) {
  BufferViewFlowAnalysis flow(function);
  function->walk([&](memref::AllocOp alloc) {
    if (alloc->hasAttr(BufferizationDialect::kManualDeallocation))
      return;
    Emitter b(alloc.getLoc(), alloc->getBlock()->getTerminator());
    if (llvm::none_of(flow.resolve(alloc), [](Value alias) {
          return llvm::any_of(alias.getUsers(), llvm::IsaPred<func::ReturnOp>);
        }))
      alloc->setAttr(KinDialect::kTemporaryAttrName, b.getUnitAttr());
    // Upstream would compare each such buffer with all the others at run time.
    if (staysInItsBlock(alloc)) {
      leaveAlone(alloc);
      leaveAlone(memref::DeallocOp::create(b, alloc));
    }
  });

  SymbolTableCollection symbols;
  LogicalResult result = withOwnResultsHidden(function, [&] {
    return deallocateBuffersOwnershipBased(function, {}, symbols);
  });
  function->walk([](Operation *op) {
    op->removeDiscardableAttr(BufferizationDialect::kManualDeallocation);
    op->removeDiscardableAttr(kOwnResults);
  });
  function->walk(expandDealloc);
  RewritePatternSet patterns(function.getContext());
  cf::AssertOp::getCanonicalizationPatterns(patterns, function.getContext());
  scf::IfOp::getCanonicalizationPatterns(patterns, function.getContext());
  rewriteGreedily(function, withFolds(std::move(patterns)));
  return result;
}
