//===- Computation.cpp - A linalg op while it is fused --------------------===//

#include "Transforms/Arrays/Computation.h"

#include "Analysis/ViewSources.h"
#include "Transforms/Arrays/Arrays.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

static std::optional<unsigned> getLoop(AffineExpr index) {
  auto loop = dyn_cast<AffineDimExpr>(index);
  return loop ? std::optional(loop.getPosition()) : std::nullopt;
}

static Subscript lookThrough(Emitter &b, BroadcastOp view,
                             const Subscript &outer) {
  Subscript inner = {view.getSource(), {}, {}};
  for (auto [own, dim] : llvm::enumerate(view.getDims())) {
    Value size = getSize(b, view.getSource(), own);
    bool isKept = isEqualConstantIntOrValue(size, view.getSizes()[dim]);
    bool isSingle = (!isKept || outer.isStretched[dim]) && isAtMostOne(size);
    inner.indices.push_back(isSingle ? b.getAffineConstantExpr(0)
                                     : outer.indices[dim]);
    inner.isStretched.push_back(getLoop(inner.indices.back()) &&
                                (!isKept || outer.isStretched[dim]));
  }
  return inner;
}

static Subscript lookThrough(memref::TransposeOp view, const Subscript &outer) {
  Subscript inner = {view.getIn(), outer.indices, outer.isStretched};
  for (auto [dim, index] : llvm::enumerate(outer.indices)) {
    unsigned own = view.getPermutation().getDimPosition(dim);
    inner.indices[own] = index;
    inner.isStretched[own] = outer.isStretched[dim];
  }
  return inner;
}

Subscript Subscript::get(Emitter &b, Value view, ArrayRef<AffineExpr> indices) {
  Subscript found = {view, llvm::to_vector(indices),
                     llvm::SmallBitVector(indices.size())};
  while (true) {
    found.array = stripCasts(found.array);
    if (auto broadcast = found.array.getDefiningOp<BroadcastOp>())
      found = lookThrough(b, broadcast, found);
    else if (auto transpose = found.array.getDefiningOp<memref::TransposeOp>())
      found = lookThrough(transpose, found);
    else
      return found;
  }
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

bool Computation::canHold(linalg::LinalgOp op) {
  return op.hasPureBufferSemantics() && op.getNumDpsInits() == 1 &&
         llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
           auto array = dyn_cast<MemRefType>(operand.get().getType());
           return (array ? array.isStrided()
                         : !isa<ShapedType>(operand.get().getType())) &&
                  llvm::all_of(
                      op.getMatchingIndexingMap(&operand).getResults(),
                      [](AffineExpr at) { return getLoop(at) || at == 0; });
         });
}

Computation::Computation(Emitter &b, linalg::LinalgOp op)
    : extents(op.getNumLoops()), iterators(op.getIteratorTypesArray()) {
  auto getIndices = [&](OpOperand *operand) {
    return op.getMatchingIndexingMap(operand).getResults();
  };
  for (OpOperand &operand : llvm::reverse(op->getOpOperands()))
    for (auto [dim, index] : llvm::enumerate(getIndices(&operand)))
      if (std::optional<unsigned> loop = getLoop(index);
          loop && !extents[*loop])
        extents[*loop] = getSize(b, operand.get(), dim);

  OpOperand *target = op.getDpsInitOperand(0);
  output = Subscript::get(b, target->get(), getIndices(target));
  body->addArgument(getElementTypeOrSelf(output.array), op.getLoc());
  Values elements;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    Value element = operand == target ? body->getArgument(0) : operand->get();
    if (isa<MemRefType>(element.getType()) &&
        op.payloadUsesValueFromOperand(operand))
      element = read(Subscript::get(b, element, getIndices(operand)));
    elements.push_back(element);
  }
  IRMapping mapping;
  Emitter inner(op.getLoc(), op.getContext());
  inner.setInsertionPointToEnd(body.get());
  linalg::YieldOp::create(inner,
                          inner.cloneBlock(*op.getBlock(), elements, mapping));
}

Computation::Computation(Emitter &b, Value target) {
  int64_t rank = cast<MemRefType>(target.getType()).getRank();
  for (int64_t dim : llvm::seq(rank))
    extents.push_back(getSize(b, target, dim));
  iterators.assign(rank, utils::IteratorType::parallel);
  output =
      Subscript::get(b, target, b.getMultiDimIdentityMap(rank).getResults());
  body->addArgument(getElementTypeOrSelf(target), b.getLoc());
}

Value Computation::read(const Subscript &input) {
  size_t number = llvm::find(inputs, input) - inputs.begin();
  if (number == inputs.size()) {
    inputs.push_back(input);
    body->addArgument(getElementTypeOrSelf(input.array), input.array.getLoc());
  }
  return body->getArgument(number + 1);
}

bool Computation::readsOnce(const Subscript &input) const {
  return llvm::all_of(llvm::enumerate(extents), [&](auto loop) {
    return isOneInteger(loop.value()) ||
           llvm::any_of(input.indices, [&](AffineExpr index) {
             return getLoop(index) == loop.index();
           });
  });
}

//===----------------------------------------------------------------------===//
// Fusing
//===----------------------------------------------------------------------===//

void Computation::absorb(Emitter &b, Subscript input,
                         const Computation &producer) {
  // For each loop of the producer, the dimension of `input` that it fills.
  SmallVector<size_t> dims(producer.extents.size());
  for (auto [dim, index] : llvm::enumerate(producer.output.indices))
    dims[*getLoop(index)] = dim;

  Values elements = {body->getArgument(0)};
  for (Subscript own : producer.inputs) {
    for (auto [dim, index] : llvm::enumerate(own.indices)) {
      std::optional<unsigned> loop = getLoop(index);
      if (!loop)
        continue;
      index = input.indices[dims[*loop]];
      own.isStretched[dim] =
          getLoop(index) &&
          (own.isStretched[dim] || input.isStretched[dims[*loop]]) &&
          !isEqualConstantIntOrValue(getSize(b, own.array, dim),
                                     extents[*getLoop(index)]);
    }
    elements.push_back(read(own));
  }

  Block copy;
  IRMapping mapping;
  Emitter inner = b;
  inner.setInsertionPointToEnd(&copy);
  Value result = inner.cloneBlock(*producer.body, elements, mapping).front();
  for (auto op : llvm::to_vector(copy.getOps<linalg::IndexOp>())) {
    size_t dim = dims[op.getDim()];
    std::optional<unsigned> loop = getLoop(input.indices[dim]);
    inner.setInsertionPoint(op);
    // Its folder would look for the op around it.
    Value position = loop ? linalg::IndexOp::create(inner, *loop) : b.index(0);
    if (input.isStretched[dim])
      position = arith::SelectOp::create(
          inner, b.equal(producer.extents[op.getDim()], 1), b.index(0),
          position);
    if (result == op)
      result = position;
    op.replaceAllUsesWith(position);
    op.erase();
  }
  body->getOperations().splice(body->begin(), copy.getOperations());

  size_t number = llvm::find(inputs, input) - inputs.begin();
  Value element = body->getArgument(number + 1);
  // The new ops come first, and so cannot use what they replace.
  element.replaceAllUsesWith(result);
  body->eraseArgument(number + 1);
  inputs.erase(inputs.begin() + number);
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

Value Computation::getView(Emitter &b, const Subscript &input) const {
  Values sizes;
  // Static sizes that disagree would not verify, where a check is to fail.
  bool isNeeded = input.isStretched.any();
  for (auto [dim, index] : llvm::enumerate(input.indices)) {
    Value size = getSize(b, input.array, dim);
    std::optional<unsigned> loop = getLoop(index);
    std::optional<int64_t> known = getConstantIntValue(size);
    isNeeded |= known && (loop ? known != getConstantIntValue(extents[*loop])
                               : known == 0);
    sizes.push_back(input.isStretched[dim] ? extents[*loop] : size);
  }
  if (!isNeeded)
    return input.array;
  return BroadcastOp::create(
      b, input.array, llvm::to_vector(llvm::seq<int64_t>(sizes.size())), sizes);
}

linalg::GenericOp Computation::build(Emitter &b, DictionaryAttr marks) && {
  MLIRContext *context = b.getContext();
  Values arrays;
  SmallVector<AffineMap> maps;
  for (const Subscript &input : inputs) {
    arrays.push_back(getView(b, input));
    maps.push_back(AffineMap::get(extents.size(), 0, input.indices, context));
  }
  AffineMap target = AffineMap::get(extents.size(), 0, output.indices, context);

  // Linalg knows the extent of a loop only from an operand.
  for (auto [loop, extent] : llvm::enumerate(extents)) {
    auto hasLoop = [&, loop = loop](AffineMap map) {
      return map.isFunctionOfDim(loop);
    };
    if (hasLoop(target) || llvm::any_of(maps, hasLoop))
      continue;
    Value unread =
        memref::AllocaOp::create(b, MemRefType::get(1, b.getI8Type()));
    arrays.push_back(BroadcastOp::create(b, unread, 0, extent));
    maps.push_back(AffineMap::get(extents.size(), 0, b.getAffineDimExpr(loop)));
    body->addArgument(b.getI8Type(), b.getLoc());
  }
  maps.push_back(target);
  Value total = body->getArgument(0);
  total.replaceAllUsesWith(body->addArgument(total.getType(), b.getLoc()));
  body->eraseArgument(0);

  auto op = linalg::GenericOp::create(b, arrays, output.array, maps, iterators);
  op.getRegion().push_back(body.release());
  for (NamedAttribute mark : marks)
    if (mark.getName().strref().starts_with("kin."))
      op->setDiscardableAttr(mark.getName(), mark.getValue());
  return op;
}
