//===- LaunchMap.cpp - kin.map as a kernel --------------------------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Codegen/TypeSizes.h"
#include "Conversion/KinToGPU/DeviceFailures.h"
#include "Codegen/Maps/MapRules.h"
#include "Conversion/KinToGPU/Nest.h"
#include "Codegen/Maps/Overlap.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// How many elements one work item maps. A GPU's memory is kept busy only if
/// each item has several on their way at once. A device with no subgroups may
/// be a CPU, whose driver puts items on vector lanes only if they are simple.
static int64_t getElementsPerItem(MapOp op, const GPULimits &limits) {
  constexpr int64_t kBytesInFlight = 16, kFewest = 2, kMost = 8;
  if (limits.subgroupSize == 0)
    return 1;
  int64_t widest = 1;
  for (Value array : llvm::make_filter_range(op->getOperands(), isArray))
    widest = std::max(
        widest,
        getElementBytes(getElementTypeOrSelf(array)).value_or(kBytesInFlight));
  return std::clamp(kBytesInFlight / widest, kFewest, kMost);
}

/// Each group maps one stretch of elements, and its items take turns within it.
static void buildKernel(Emitter &b, MapOp op, Value item, ValueRange operands,
                        int64_t groupItems, int64_t rounds) {
  ValueRange inputs = operands.take_front(op.getInputs().size());
  ValueRange outputs = operands.drop_front(inputs.size());
  FailureIndex index(b);
  Values shape = b.sizes(outputs.front());
  Value count = b.product(shape);
  Value group = IdOp::create(b, Level::Group, item, 0);
  Value begin = b.mul(group, b.index(groupItems * rounds));
  Value first = b.add(begin, IdOp::create(b, Level::Local, item, 0));

  struct Element {
    Value flat, exists;
    Values position, arguments;
  };
  b.ifThen(b.less(first, count), [&] {
    // No load can move above a store, so all of them come first. Past the end
    // an item reads its own first element again, which needs no branch.
    SmallVector<Element, 0> elements(rounds);
    for (auto [round, element] : llvm::enumerate(elements)) {
      element.flat = b.add(first, b.index(round * groupItems));
      element.exists =
          round == 0 ? b.boolean(true) : b.less(element.flat, count);
      element.position =
          toIndices(b, b.select(element.exists, element.flat, first), shape);
      for (Value input : inputs)
        element.arguments.push_back(
            isArray(input) ? memref::LoadOp::create(b, input, element.position)
                           : input);
    }
    for (const Element &element : elements) {
      b.ifThen(element.exists, [&] {
        index.set(b, element.flat);
        for (auto [result, output] :
             llvm::zip_equal(emitCallee(b, op, element.arguments), outputs))
          memref::StoreOp::create(b, result, output, element.position);
      });
    }
  });
}

/// `array`, or a fresh copy of it, in a type that can be either.
static Value copyIf(Emitter &b, const Launcher &launcher, Value condition,
                    Value array) {
  auto type = cast<MemRefType>(array.getType());
  MemRefType either = type;
  if (!type.getLayout().isIdentity())
    either = MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
        b.getContext(), ShapedType::kDynamic,
        SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic)));
  auto widen = [&](Value from) {
    return Values{b.createOrFold<memref::CastOp>(either, from)};
  };
  auto copy = [&] {
    Values dynamicSizes;
    for (auto [size, extent] : llvm::zip_equal(b.sizes(array), type.getShape()))
      if (ShapedType::isDynamic(extent))
        dynamicSizes.push_back(size);
    Value fresh = launcher.allocate(b, type.getShape(), type.getElementType(),
                                    dynamicSizes);
    copyArray(b, array, fresh);
    return widen(fresh);
  };
  return b.ifElse(condition, copy, [&] { return widen(array); }).front();
}

static void launchElements(Emitter &b, MapOp op, Launcher &launcher,
                           ValueRange shape) {
  checkMapOutputs(b, op,
                  [&](ValueRange arrays) { return findOverlap(b, arrays); });
  Values arrays = llvm::filter_to_vector(op.getInputs(), isArray);
  size_t numInputs = arrays.size();
  SmallVector<std::pair<Value, Value>> copies;
  for (Value &input : arrays) {
    Value needsCopy = b.boolean(false);
    for (Value output : op.getOutputs())
      needsCopy = b.either(mayClobber(b, input, output), needsCopy);
    if (matchPattern(needsCopy, m_Zero()))
      continue;
    input = copyIf(b, launcher, needsCopy, input);
    copies.emplace_back(needsCopy, input);
  }
  llvm::append_range(arrays, op.getOutputs());

  Nest nest(b, arrays, numInputs, shape);
  // A failure's index is a position in row-major order.
  if (!launcher.mayFail())
    nest.orderByOutput(b);
  int64_t items = launcher.getGroupItems();
  int64_t rounds = getElementsPerItem(op, launcher.getLimits());
  Value count = b.product(shape);
  Value groups = b.ceilDiv(count, b.index(items * rounds));
  nest.withViews(b, [&](ValueRange views) {
    Values operands = op->getOperands();
    for (auto [operand, view] :
         llvm::zip(llvm::make_filter_range(operands, isArray), views))
      operand = view;
    launcher.launch(b, groups, items, operands,
                    [&](Emitter &inner, Value item, ValueRange own) {
                      buildKernel(inner, op, item, own, items, rounds);
                    });
  });
  for (auto [wasCopied, copy] : copies)
    b.ifThen(wasCopied, [&] { deallocate(b, copy); });
}

void kin::launchMap(MapOp op, Launcher &launcher) {
  Emitter b(op);
  Values shape = checkMapShapes(b, op);
  Value hasElements = b.boolean(true);
  for (Value size : shape)
    hasElements = b.both(b.negate(b.equal(size, 0)), hasElements);
  b.ifThen(hasElements, [&] { launchElements(b, op, launcher, shape); });
  op.erase();
}
