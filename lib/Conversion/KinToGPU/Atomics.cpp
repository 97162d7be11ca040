//===- Atomics.cpp - Atomics and fences in upstream ops -------------------===//

#include "Conversion/KinToGPU/Expansions.h"

#include "Codegen/Emitter.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "Dialect/Combiner.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static Operation *emitGeneric(Emitter &b, Value array, ValueRange indices,
                              function_ref<Value(Value)> update) {
  auto generic = memref::GenericAtomicRMWOp::create(b, array, indices);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&generic.body().front());
  memref::AtomicYieldOp::create(b, update(generic.getCurrentValue()));
  return generic;
}

/// No device has an atomic multiplication.
static Operation *emitUpdate(Emitter &b, arith::AtomicRMWKind kind, Value value,
                             Value array, ValueRange indices) {
  if (kind != arith::AtomicRMWKind::muli && kind != arith::AtomicRMWKind::mulf)
    return memref::AtomicRMWOp::create(b, kind, value, array, indices);
  return emitGeneric(b, array, indices, [&](Value current) {
    return arith::getReductionOp(kind, b, b.getLoc(), current, value);
  });
}

static Value getBits(Emitter &b, Value value) {
  auto type = dyn_cast<FloatType>(value.getType());
  if (!type)
    return value;
  return arith::BitcastOp::create(b, b.getIntegerType(type.getWidth()), value);
}

static Operation *emitAccess(Emitter &b, Atomic op) {
  // Upstream's atomics do not take `index`. The cast goes when both sides are
  // lowered to the same descriptor.
  Value array = op.getMemref();
  if (MemRefType type = op.getMemref().getType();
      type.getElementType().isIndex())
    array = UnrealizedConversionCastOp::create(
                b, Type(type.clone(b.getI64Type())), array)
                .getResult(0);
  auto convert = [&](Value value) {
    return value.getType().isIndex() ? b.toI64(value) : value;
  };

  ValueRange indices = op.getIndices();
  if (isa<AtomicLoadOp>(*op))
    return memref::LoadOp::create(b, array, indices);
  if (auto store = dyn_cast<AtomicStoreOp>(*op))
    return memref::StoreOp::create(b, convert(store.getValue()), array,
                                   indices);
  if (auto update = dyn_cast<AtomicRMWOp>(*op))
    return emitUpdate(b, *getArithKind(update.getCombiner(), update.getType()),
                      convert(update.getValue()), array, indices);

  auto swap = cast<AtomicCASOp>(*op);
  Value expected = getBits(b, convert(swap.getExpected()));
  Value desired = convert(swap.getValue());
  return emitGeneric(b, array, indices, [&](Value current) {
    Value matches = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                          getBits(b, current), expected);
    return arith::SelectOp::create(b, matches, desired, current);
  });
}

static void expandAtomic(Atomic op) {
  Emitter b(op);
  Operation *access = emitAccess(b, op);
  access->setAttr(KinDialect::kOrderAttrName,
                  b.getStringAttr(stringifyMemoryOrder(op.getOrder())));
  access->setAttr(KinDialect::kScopeAttrName,
                  b.getStringAttr(stringifyMemoryScope(op.getScope())));
  for (auto [old, result] :
       llvm::zip_equal(op->getResults(), access->getResults()))
    old.replaceAllUsesWith(b.castInteger(result, old.getType()));
  op.erase();
}

static void expandFence(FenceOp op) {
  Emitter b(op);
  StringRef scope;
  if (op.getScope() != MemoryScope::System)
    scope = op.getScope() == MemoryScope::Group ? "workgroup" : "device";
  if (op.getOrder() != MemoryOrder::Relaxed)
    LLVM::FenceOp::create(b, getOrdering(op.getOrder()), scope);
  op.erase();
}

void kin::expandAtomics(Operation *function) {
  function->walk([](Operation *op) {
    if (auto atomic = dyn_cast<Atomic>(op))
      expandAtomic(atomic);
    else if (auto fence = dyn_cast<FenceOp>(op))
      expandFence(fence);
  });
}
