//===- MapNest.cpp - Strided arrays of one shape --------------------------===//

#include "Conversion/KinToGPU/MapNest.h"

#include "Codegen/Maps/Overlap.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static bool isDense(Value array) {
  return cast<MemRefType>(array.getType()).getLayout().isIdentity();
}

Value kin::makeView(Emitter &b, Value array, ValueRange sizes,
                    ValueRange strides, Value offset) {
  auto metadata = memref::ExtractStridedMetadataOp::create(b, array);
  Value first = metadata.getOffset();
  if (offset)
    first = b.add(first, offset);

  // A kernel divides by the inner sizes, and multiplies by the strides.
  SmallVector<OpFoldResult> mixedSizes = getAsOpFoldResult(sizes), mixedStrides;
  if (!sizes.empty())
    mixedSizes.front() = sizes.front();
  for (Value stride : strides)
    mixedStrides.push_back(isZeroInteger(stride) || isOneInteger(stride)
                               ? getAsOpFoldResult(stride)
                               : OpFoldResult(stride));

  auto source = cast<MemRefType>(array.getType());
  auto type = MemRefType::get(
      decomposeMixedValues(mixedSizes).first, source.getElementType(),
      StridedLayoutAttr::get(b.getContext(), ShapedType::kDynamic,
                             decomposeMixedValues(mixedStrides).first),
      source.getMemorySpace());
  return memref::ReinterpretCastOp::create(b, type, metadata.getBaseBuffer(),
                                           OpFoldResult(first), mixedSizes,
                                           mixedStrides);
}

MapNest::MapNest(Emitter &b, ValueRange arrays, size_t numInputs,
                 ValueRange shape)
    : arrays(arrays), shape(shape), numInputs(numInputs) {
  for (Value input : arrays.take_front(numInputs))
    strides.push_back(getBroadcastStrides(b, input, shape.size()));
  for (Value array : arrays.drop_front(numInputs))
    strides.push_back(b.strides(array));
}

void MapNest::orderByOutput(Emitter &b) {
  if (llvm::any_of(ArrayRef(arrays).drop_front(numInputs), isDense))
    return;
  // The strides are known only at run time, so this insertion sort is a network
  // of selects.
  auto getStep = [&](size_t dim) { return b.abs(strides[numInputs][dim]); };
  for (size_t end = 1; end < shape.size(); ++end) {
    for (size_t dim = end; dim > 0; --dim) {
      Value outer = getStep(dim - 1), swaps = b.less(outer, getStep(dim));
      auto swapIn = [&](Values &values) {
        Value first = values[dim - 1], second = values[dim];
        values[dim - 1] = b.select(swaps, second, first);
        values[dim] = b.select(swaps, first, second);
      };
      swapIn(shape);
      llvm::for_each(strides, swapIn);
    }
  }
}

void MapNest::withViews(Emitter &b, function_ref<void(ValueRange)> use) const {
  Value count = b.product(shape), isContiguous = b.boolean(true);
  Values steps;
  for (auto [number, array, own] : llvm::enumerate(arrays, strides)) {
    bool isScalar = llvm::all_of(
        own, [](Value stride) { return matchPattern(stride, m_Zero()); });
    steps.push_back(b.index(isScalar && number < numInputs ? 0 : 1));
    if (number < numInputs ? isScalar : isDense(array))
      continue;
    Value inner = b.index(1);
    for (auto [size, stride] : llvm::reverse(llvm::zip_equal(shape, own))) {
      Value follows = b.equal(stride, inner);
      isContiguous = b.both(b.either(follows, b.equal(size, 1)), isContiguous);
      inner = b.mul(size, inner);
    }
  }

  auto useViews = [&](bool isFlat) {
    Values views;
    for (auto [array, step, own] : llvm::zip_equal(arrays, steps, strides))
      views.push_back(isFlat ? makeView(b, array, count, step)
                             : makeView(b, array, shape, own));
    use(views);
    return Values();
  };
  b.ifElse(
      isContiguous, [&] { return useViews(true); },
      [&] { return useViews(false); });
}
