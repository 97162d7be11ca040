//===- ArrayOps.cpp - Counted arrays and broadcasting ---------------------===//

#include "kin/Dialect/Kin.h"

using namespace mlir;
using namespace mlir::kin;

LogicalResult AllocateOp::verify() {
  MemRefType type = getArray().getType();
  SmallVector<int64_t> shape(getSizes().size(), ShapedType::kDynamic);
  Type element = type.getElementType();
  if (!element.isIntOrFloat() && !isa<ComplexType>(element))
    return emitOpError("makes arrays of numbers, not of ") << element;
  MemRefType expected = MemRefType::get(shape, element);
  return type == expected ? success()
                          : emitOpError("with these sizes makes ")
                                << expected << ", not " << type;
}

LogicalResult BroadcastShapesOp::verify() {
  size_t rank = std::max(getLeft().size(), getRight().size());
  return getSizes().size() == rank ? success()
                                   : emitOpError("gives ")
                                         << rank << " sizes, not "
                                         << getSizes().size();
}

static MemRefType getBroadcastType(Value source, size_t rank) {
  auto type = cast<MemRefType>(source.getType());
  SmallVector<int64_t> unknown(rank, ShapedType::kDynamic);
  return MemRefType::get(
      unknown, type.getElementType(),
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, unknown),
      type.getMemorySpace());
}

void BroadcastOp::build(OpBuilder &builder, OperationState &state, Value source,
                        ArrayRef<int64_t> dims, ValueRange sizes) {
  build(builder, state, getBroadcastType(source, sizes.size()), source, dims,
        sizes);
}

LogicalResult BroadcastOp::verify() {
  MemRefType expected = getBroadcastType(getSource(), getSizes().size());
  if (getType() != expected)
    return emitOpError("with these sizes gives ")
           << expected << ", not " << getType();
  ArrayRef<int64_t> dims = getDims();
  if (std::ssize(dims) != getSource().getType().getRank() ||
      std::ranges::adjacent_find(dims, std::greater_equal()) != dims.end() ||
      (!dims.empty() &&
       (dims.front() < 0 || dims.back() >= expected.getRank())))
    return emitOpError("needs a dimension of the result for each one of the "
                       "source, in rising order");
  return success();
}
