//===- LoopAccesses.cpp - The memory that a loop touches ------------------===//

#include "Analysis/LoopAccesses.h"

#include "Analysis/ViewSources.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

bool kin::isSameElement(Operation *op, Operation *access) {
  return getAccessedMemRef(op) == getAccessedMemRef(access) &&
         llvm::equal(getAccessIndices(op), getAccessIndices(access));
}

Polynomial kin::toPolynomial(OpFoldResult bound) {
  std::optional<int64_t> constant = getConstantIntValue(bound);
  return constant ? *constant : asPolynomial(cast<Value>(bound));
}

/// What is known of the elements of a subview, as subscripts of its source.
static void takeSubscripts(memref::SubViewOp view, ArrayAccess &access) {
  for (auto [offset, size] :
       llvm::zip_equal(view.getMixedOffsets(), view.getMixedSizes())) {
    std::optional<Polynomial> &subscript = access.subscripts.emplace_back();
    if (isOneInteger(size))
      subscript = toPolynomial(offset);
  }
}

void LoopAccesses::add(ArrayAccess access, Operation *loop) {
  Operation *allocation = findAllocation(access.array);
  if (allocation && loop->isAncestor(allocation))
    return;
  Value array = stripCasts(access.array);
  SmallVector<Value, 2> sources = {array};
  if (auto view = array.getDefiningOp<memref::SubViewOp>();
      view && access.subscripts.empty() &&
      isDefinedOutside(view.getSource(), loop)) {
    takeSubscripts(view, access);
    sources = {stripCasts(view.getSource())};
  } else if (!isDefinedOutside(array, loop)) {
    std::optional<OuterSources> outer = findOuterSources(array, loop);
    sources = outer ? outer->arrays : SmallVector<Value, 2>();
    access.subscripts.clear();
  }
  if (sources.empty())
    opaque = access.op;
  for (Value source : sources) {
    auto type = dyn_cast<MemRefType>(source.getType());
    if (!type || !type.isStrided() || type.getMemorySpace() ||
        !isa<ComplexType, FloatType, IndexType, IntegerType>(
            type.getElementType())) {
      opaque = access.op;
      continue;
    }
    ArrayAccess &added = arrays[source].emplace_back(access);
    added.array = source;
    added.subscripts.resize(type.getRank());
    if (access.writes)
      written.insert(source);
  }
}

/// Whether `op` counts the references to a block of memory, or frees it.
static bool isReferenceCount(Operation *op) {
  auto update = dyn_cast<memref::AtomicRMWOp>(op);
  Operation *view = update ? update.getMemref().getDefiningOp() : nullptr;
  return isa<memref::DeallocOp>(op) ||
         (view && view->hasAttr(KinDialect::kCountAttrName));
}

/// The array that `pointer` has been taken from, or null. A generated step is
/// passed its arrays in this way.
static Value findPointee(Value pointer) {
  while (isa_and_present<LLVM::ExtractValueOp, LLVM::GEPOp,
                         UnrealizedConversionCastOp>(pointer.getDefiningOp())) {
    pointer = pointer.getDefiningOp()->getOperand(0);
    if (isa<MemRefType>(pointer.getType()))
      return pointer;
  }
  return nullptr;
}

void LoopAccesses::visit(Operation *op, Operation *loop,
                         AccessAnalysis &analysis) {
  if (isa<memref::LoadOp, memref::StoreOp>(op)) {
    bool reads = isa<memref::LoadOp>(op);
    ArrayAccess access = {op, getAccessedMemRef(op), {}, reads, !reads};
    for (Value index : getAccessIndices(op))
      access.subscripts.emplace_back(asPolynomial(index));
    return add(access, loop);
  }
  if (isa<CheckOp, memref::AllocOp, memref::AllocaOp>(op) ||
      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
      isMemoryEffectFree(op) ||
      (loop->hasAttr(KinDialect::kPrangeAttrName) && isReferenceCount(op)))
    return;
  if (!isa<func::CallOp, memref::AtomicRMWOp, memref::CopyOp,
           memref::DeallocOp>(op) ||
      analysis.hasUnknownEffects(op)) {
    opaque = op;
    return;
  }
  for (OpOperand &operand : op->getOpOperands()) {
    Value array = operand.get();
    Access access;
    if (isa<BaseMemRefType>(array.getType())) {
      access = analysis.getAccess(operand);
    } else if (isa<LLVM::LLVMPointerType>(array.getType()) &&
               !array.getDefiningOp<LLVM::ZeroOp>()) {
      access = analysis.getAccessThrough(operand);
      array = findPointee(array);
    }
    if (access && array)
      add({op, array, {}, access.reads, access.writes}, loop);
    else if (access)
      opaque = op;
  }
}

LoopAccesses::LoopAccesses(Operation *loop, AccessAnalysis &analysis) {
  loop->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { visit(op, loop, analysis); });
}

bool LoopAccesses::isFailureInvisible() const {
  return !opaque && llvm::all_of(written, findAllocation);
}
