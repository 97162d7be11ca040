//===- Collectives.cpp - What a group does between its loops --------------===//

#include "Transforms/Kernels/KernelSplitter.h"

#include "Codegen/HostCode.h"
#include "Dialect/Combiner.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

void KernelSplitter::trackReturns() {
  if (!checkBarriers ||
      !containsOp<ItemReturnsOp>(*func::FuncOp(kernel.function)))
    return;
  returned = allocate(b.getI1Type(), kernel.count, b.getLoc());
  storeItemElement(getItemLoop(),
                   Emitter(getItemLoop().innerEnd).boolean(false), returned);
  endItemLoop();
}

void KernelSplitter::lowerReturns(ItemLoop &loop) {
  loop.op.walk([&](ItemReturnsOp op) {
    Emitter at(op);
    if (returned)
      memref::StoreOp::create(
          at, at.boolean(true), returned,
          at.linearize(loop.op.getInductionVars(), kernel.local));
    op.erase();
  });
}

void KernelSplitter::emitCollective(Operation *op) {
  if (mask && checkBarriers) {
    ItemLoop &loop = startUnmaskedItemLoop();
    Value arrives = loadItemElement(loop, mask);
    Value hasReturned = returned && isa<BarrierOp>(op)
                            ? loadItemElement(loop, returned)
                            : nullptr;
    Emitter inner(op->getLoc(), loop.innerEnd);
    if (hasReturned)
      arrives = inner.either(arrives, hasReturned);
    CheckOp::create(inner, ErrorCode::Barrier, arrives,
                    ("a work item does not reach this " +
                     Twine(isa<BarrierOp>(op) ? "barrier" : "group operation") +
                     ", but others of its group do")
                        .str(),
                    ValueRange());
    endItemLoop();
  }
  if (auto reduce = dyn_cast<GroupReduceOp>(op))
    return emitReduce(reduce);
  if (auto scan = dyn_cast<GroupScanOp>(op))
    return emitScan(scan);
  if (auto broadcast = dyn_cast<GroupBroadcastOp>(op))
    return emitBroadcast(broadcast);
  endItemLoop();
  if (MemoryScope scope = cast<BarrierOp>(op).getScope();
      scope != MemoryScope::Group)
    FenceOp::create(b, MemoryOrder::AcquireRelease, scope);
}

Value KernelSplitter::gatherItemValues(Value value, TypedAttr filler) {
  Value buffer = allocate(value.getType(), kernel.count, b.getLoc());
  ItemLoop &loop = mask ? startUnmaskedItemLoop() : getItemLoop();
  Value element = materialize(loop, value);
  if (mask) {
    Value isActive = loadItemElement(loop, mask);
    Emitter inner(loop.innerEnd);
    element = inner.select(isActive, element,
                           arith::ConstantOp::create(inner, filler));
  }
  storeItemElement(loop, element, buffer);
  endItemLoop();
  return buffer;
}

static Value combine(Emitter &b, Combiner combiner, Value left, Value right) {
  return arith::getReductionOp(*getArithKind(combiner, left.getType()), b,
                               b.getLoc(), left, right);
}

void KernelSplitter::emitReduce(GroupReduceOp op) {
  Combiner combiner = op.getCombiner();
  TypedAttr identity = getIdentity(combiner, op.getType());
  Value buffer = gatherItemValues(op.getValue(), identity);

  // A sum of negative zeros keeps its sign, and a minimum of NaNs is a NaN.
  if (auto zero = dyn_cast<FloatAttr>(identity);
      zero && combiner == Combiner::Add)
    identity = FloatAttr::get(op.getType(), -zero.getValue());
  Value initial =
      combiner == Combiner::Min || combiner == Combiner::Max
          ? memref::LoadOp::create(b, buffer, b.index(0)).getResult()
          : arith::ConstantOp::create(b, identity);
  Values total =
      b.forLoop(b.index(0), kernel.count, b.index(1), initial,
                [&](Value item, ValueRange before) {
                  Value next = combine(b, combiner, before[0],
                                       memref::LoadOp::create(b, buffer, item));
                  // This lets LLVM put the loop on lanes.
                  if (Operation *step = next.getDefiningOp();
                      isa<arith::AddFOp, arith::MulFOp>(step))
                    step->setAttr(arith::FastMathFlagsAttr::getMnemonic(),
                                  b.getAttr<arith::FastMathFlagsAttr>(
                                      arith::FastMathFlags::reassoc));
                  return Values{next};
                });
  uniforms.map(op.getResult(), total.front());
}

void KernelSplitter::emitScan(GroupScanOp op) {
  TypedAttr identity = getIdentity(op.getCombiner(), op.getType());
  Value buffer = gatherItemValues(op.getValue(), identity);
  Value first = memref::LoadOp::create(b, buffer, b.index(0));
  if (op.getExclusive())
    memref::StoreOp::create(b, arith::ConstantOp::create(b, identity), buffer,
                            b.index(0));
  b.forLoop(b.index(1), kernel.count, b.index(1), first,
            [&](Value item, ValueRange before) {
              Value next = combine(b, op.getCombiner(), before[0],
                                   memref::LoadOp::create(b, buffer, item));
              memref::StoreOp::create(b, op.getExclusive() ? before[0] : next,
                                      buffer, item);
              return Values{next};
            });
  contextArrays[op.getResult()] = buffer;
}

void KernelSplitter::emitBroadcast(GroupBroadcastOp op) {
  // The items agree on the source, so any one of them can say which it is.
  Values source;
  for (size_t dim : kernel.dims)
    source.push_back(op.getSource()[dim]);
  Values ids(source.size());
  for (auto [id, value] : llvm::zip_equal(ids, source))
    if (!isUniform(value))
      id = extractLastValue(getItemLoop(), value);
  Value buffer = gatherItemValues(op.getValue(), b.getZeroAttr(op.getType()));
  for (auto [id, value] : llvm::zip_equal(ids, source))
    id = id ? id : materializeUniform(value);
  uniforms.map(op.getResult(), memref::LoadOp::create(
                                   b, buffer, b.linearize(ids, kernel.local)));
}
