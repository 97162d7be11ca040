//===- MapRules.cpp - The rules of a map, as IR ---------------------------===//

#include "Codegen/Maps/MapRules.h"

#include "Codegen/Callee.h"
#include "Codegen/Checks.h"
#include "Codegen/Maps/Overlap.h"
#include "Dialect/Assignment.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

namespace {
/// Collects the values that a message shows, and then emits its check.
class Message {
public:
  /// Such as "(2, {0})". A check shows only so many values.
  std::string showTuple(ValueRange numbers) {
    auto shown = llvm::map_to_vector(numbers, [&](Value x) { return show(x); });
    return "(" + llvm::join(shown, ", ") + ")";
  }

  std::string showArray(StringRef kind, size_t number, ValueRange shape) {
    return (kind + " array " + Twine(number + 1) + " of shape " +
            showTuple(shape))
        .str();
  }

  /// A check has `text`, and an assertion has `plainText`.
  void require(Emitter &b, Reporting reporting, ErrorCode code, Value holds,
               const Twine &text, const Twine &plainText) {
    if (reporting == Reporting::Check)
      emitCheck(b, code, holds, text, values);
    else if (!matchPattern(holds, m_One()))
      cf::AssertOp::create(b, holds, plainText.str());
  }

private:
  std::string show(Value number) {
    if (std::optional<int64_t> constant = getConstantIntValue(number))
      return std::to_string(*constant);
    auto slot = llvm::find(values, number) - values.begin();
    if (slot == CheckOp::kMaxValues)
      return "?";
    if (slot == std::ssize(values))
      values.push_back(number);
    return "{" + std::to_string(slot) + "}";
  }

  Values values;
};
} // namespace

/// Whether an input's `size` broadcasts to the outputs' size, `wanted`.
static Value canBroadcast(Emitter &b, Value size, Value wanted) {
  Value matches = b.equal(size, wanted);
  return b.either(matches, b.equal(size, 1));
}

Values kin::checkMapShapes(Emitter &b, MapOp op, Reporting reporting) {
  Value first = op.getOutputs().front();
  Values shape = b.sizes(first);
  auto checkShape = [&](Value array, size_t number, bool isInput,
                        const Twine &plainText) {
    if (array == first)
      return;
    Values sizes = b.sizes(array);
    Value fits = b.boolean(true);
    for (auto [size, wanted] :
         llvm::zip_equal(sizes, ArrayRef(shape).take_back(sizes.size())))
      fits = b.both(isInput ? canBroadcast(b, size, wanted)
                            : b.equal(size, wanted),
                    fits);
    Message message;
    std::string own =
        message.showArray(isInput ? "input" : "output", number, sizes);
    message.require(b, reporting, ErrorCode::Shape, fits,
                    "cannot broadcast " + own + " to the " +
                        (isInput ? "" : "first ") + "output's shape " +
                        message.showTuple(shape),
                    plainText);
  };
  size_t numArrays = 0;
  for (auto [number, input] : llvm::enumerate(op.getInputs()))
    if (isArray(input))
      checkShape(input, numArrays++, /*isInput=*/true,
                 "cannot broadcast input " + Twine(number + 1) +
                     " to the output's shape");
  for (auto [number, output] : llvm::enumerate(op.getOutputs()))
    checkShape(output, number, /*isInput=*/false,
               "outputs never broadcast, but their shapes differ");

  Value isValid = b.boolean(true);
  for (Value size : shape)
    isValid = b.both(b.compare(Emitter::Predicate::sge, size, 0), isValid);
  Message message;
  message.require(b, reporting, ErrorCode::Shape, isValid,
                  "cannot broadcast to " +
                      message.showArray("output", 0, shape) +
                      ", which has a negative size",
                  "cannot broadcast to an output that has a negative size");
  return shape;
}

void kin::checkAssignment(Emitter &b, MapOp op) {
  Values sizes = b.sizes(getSources(op).front()),
         shape = b.sizes(op.getOutputs().front());
  for (auto [size, wanted] :
       llvm::zip_equal(sizes, ArrayRef(shape).take_back(sizes.size())))
    emitCheck(b, ErrorCode::Shape, canBroadcast(b, size, wanted),
              "cannot assign an axis of size {0} to one of size {1}",
              {size, wanted});
}

void kin::checkMapOutputs(Emitter &b, MapOp op, Reporting reporting,
                          bool hasHeap) {
  ValueRange outputs = op.getOutputs();
  auto refuse = [&](Value overlaps, StringRef verb, ArrayRef<size_t> numbers) {
    if (matchPattern(overlaps, m_Zero()))
      return;
    Values shape = b.sizes(outputs.front());
    Message message;
    auto texts = llvm::map_to_vector(numbers, [&](size_t number) {
      std::string text = message.showArray("output", number, shape);
      return text + " and strides " +
             message.showTuple(b.strides(outputs[number]));
    });
    message.require(b, reporting, ErrorCode::Overlap, b.negate(overlaps),
                    verb + llvm::join(texts, ", and "),
                    "the outputs overlap themselves or each other");
  };
  for (auto [number, output] : llvm::enumerate(outputs)) {
    refuse(findOverlap(b, nullptr, output, hasHeap), "elements overlap within ",
           number);
    for (size_t other : llvm::reverse(llvm::seq(number)))
      refuse(findOverlap(b, outputs[other], output, hasHeap),
             "outputs overlap: ", {other, number});
  }
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

Values kin::getDynamicSizes(Emitter &b, Value array) {
  return decomposeMixedValues(memref::getMixedSizes(b, b.getLoc(), array))
      .second;
}

Value kin::cloneOnHeap(Emitter &b, Value array) {
  MemRefType dense =
      MemRefType::Builder(cast<MemRefType>(array.getType())).setLayout({});
  Value copy = memref::AllocOp::create(b, dense, getDynamicSizes(b, array));
  b.loopNest(b.sizes(array), [&](ValueRange position) {
    memref::StoreOp::create(b, memref::LoadOp::create(b, array, position), copy,
                            position);
  });
  return copy;
}

/// A type that both `type` and a dense array of its shape can be cast to.
static MemRefType admitDense(MemRefType type) {
  if (type.getLayout().isIdentity())
    return type;
  return MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
      type.getContext(), ShapedType::kDynamic,
      SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic)));
}

SmallVector<InputCopy>
kin::copyClobberedInputs(Emitter &b, MapOp op,
                         function_ref<Value(Value)> clone) {
  SmallVector<InputCopy> copies;
  for (OpOperand &operand : op.getInputsMutable()) {
    Value input = operand.get(), isCopy = b.boolean(false);
    if (isArray(input))
      for (Value output : op.getOutputs())
        isCopy = b.either(mayClobber(b, input, output), isCopy);
    if (matchPattern(isCopy, m_Zero()))
      continue;
    Type type = admitDense(cast<MemRefType>(input.getType()));
    auto widen = [&](Value array) {
      return Values{b.createOrFold<memref::CastOp>(type, array)};
    };
    operand.set(b.ifElse(
                     isCopy, [&] { return widen(clone(input)); },
                     [&] { return widen(input); })
                    .front());
    copies.push_back({isCopy, operand.get()});
  }
  return copies;
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

void kin::forEachPosition(Emitter &b, MapOp op, Value isBackwards,
                          function_ref<void(ValueRange)> body) {
  Values shape = b.sizes(op.getOutputs().front());
  if (matchPattern(isBackwards, m_Zero()))
    return b.loopNest(shape, body);
  b.loopNest(shape, [&](ValueRange trips) {
    Values position;
    for (auto [trip, size] : llvm::zip_equal(trips, shape))
      position.push_back(
          b.select(isBackwards, b.sub(b.sub(size, trip), b.index(1)), trip));
    body(position);
  });
}

Values kin::loadInputs(Emitter &b, MapOp op, ValueRange position,
                       bool mayBroadcast) {
  Values elements = op.getInputs();
  for (Value &input : llvm::make_filter_range(elements, isArray)) {
    Values indices =
        position.take_back(cast<MemRefType>(input.getType()).getRank());
    if (mayBroadcast && !llvm::is_contained(op.getOutputs(), input))
      for (auto [index, size] : llvm::zip_equal(indices, b.sizes(input)))
        index = b.select(b.equal(size, 1), b.index(0), index);
    input = memref::LoadOp::create(b, input, indices);
  }
  return elements;
}

Operation *kin::applyCallee(Emitter &b, MapOp op, ValueRange arguments,
                            ValueRange position) {
  Operation *callee = buildCallee(b, op, arguments);
  for (auto [result, output] :
       llvm::zip_equal(callee->getResults(), op.getOutputs()))
    memref::StoreOp::create(b, result, output, position);
  return callee;
}
