//===- LaunchMap.cpp - kin.map as a kernel --------------------------------===//
//
// The host checks the arrays, copies an input that the map would clobber, and
// passes views that all have one shape, so the kernel only loads, calls and
// stores. The checks are IR and not calls of the runtime, because the output of
// --kin-to-gpu may be compiled without it.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Codegen/Callee.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/TypeSizes.h"
#include "Conversion/KinToGPU/DeviceFailures.h"
#include "Conversion/KinToGPU/MapNest.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// How many elements one work item maps. A GPU's memory is kept busy only if
/// each item has several on their way at once. A device with no subgroups may
/// be a CPU, whose driver puts items on vector lanes only if they are simple.
static int64_t getElementsPerItem(MapOp op, const GPULimits &limits) {
  constexpr int64_t kBytesInFlight = 16, kMin = 2, kMax = 8;
  if (limits.subgroupSize == 0)
    return 1;
  int64_t widest = 1;
  for (Value array : llvm::make_filter_range(op->getOperands(), isArray))
    widest = std::max(
        widest,
        getElementBytes(getElementTypeOrSelf(array)).value_or(kBytesInFlight));
  return std::clamp(kBytesInFlight / widest, kMin, kMax);
}

/// Each group maps consecutive elements, and its items take turns within them.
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
          b.delinearize(b.select(element.exists, element.flat, first), shape);
      for (Value input : inputs)
        element.arguments.push_back(
            isArray(input) ? memref::LoadOp::create(b, input, element.position)
                           : input);
    }
    for (const Element &element : elements) {
      b.ifThen(element.exists, [&] {
        index.set(b, element.flat);
        for (auto [result, output] : llvm::zip_equal(
                 buildCheckedCallee(b, op, element.arguments), outputs))
          memref::StoreOp::create(b, result, output, element.position);
      });
    }
  });
}

static void launchElements(Emitter &b, MapOp op, Launcher &launcher,
                           ValueRange shape) {
  checkMapOutputs(b, op, Reporting::Check, /*hasHeap=*/true);
  SmallVector<InputCopy> copies = copyClobberedInputs(b, op, [&](Value input) {
    auto type = cast<MemRefType>(input.getType());
    Value copy = launcher.allocate(b, type.getShape(), type.getElementType(),
                                   getDynamicSizes(b, input));
    copyArray(b, input, copy);
    return copy;
  });

  Values arrays = llvm::filter_to_vector(op.getOperands(), isArray);
  MapNest nest(b, arrays, arrays.size() - op.getOutputs().size(), shape);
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
  for (auto [isCopy, copy] : copies)
    b.ifThen(isCopy, [&] { deallocate(b, copy); });
}

void kin::launchMap(MapOp op, Launcher &launcher) {
  Emitter b(op);
  Values shape = checkMapShapes(b, op, Reporting::Check);
  Value hasElements = b.boolean(true);
  for (Value size : shape)
    hasElements = b.both(b.negate(b.equal(size, 0)), hasElements);
  b.ifThen(hasElements, [&] { launchElements(b, op, launcher, shape); });
  op.erase();
}
