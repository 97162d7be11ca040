//===- MapRules.cpp - What a map asks of its arrays -----------------------===//

#include "Codegen/Maps/MapRules.h"

#include "Codegen/Callee.h"
#include "Codegen/Checks.h"
#include "Codegen/Maps/Overlap.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::kin;

Values kin::getBroadcastStrides(Emitter &b, Value array, size_t rank) {
  Values sizes = b.sizes(array);
  Value zero = b.index(0);
  Values strides(rank - sizes.size(), zero);
  for (auto [size, stride] : llvm::zip_equal(sizes, b.strides(array)))
    strides.push_back(b.select(b.equal(size, 1), zero, stride));
  return strides;
}

Values kin::toIndices(Emitter &b, Value flat, ValueRange shape) {
  Values position(shape.size(), flat);
  for (size_t dim = shape.size(); dim-- > 1;) {
    position[dim - 1] = b.div(position[dim], shape[dim]);
    position[dim] = b.sub(position[dim], b.mul(position[dim - 1], shape[dim]));
  }
  return position;
}

Values kin::emitCallee(Emitter &b, DispatchSite site, ValueRange arguments) {
  Operation *op = buildCallee(b, site, arguments);
  insertChecks(op);
  return op->getResults();
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

namespace {
/// The message of a check, with the values that it shows.
class Message {
public:
  /// Such as "(2, {0})". A check shows only so many values.
  std::string showTuple(ValueRange numbers) {
    return "(" +
           llvm::join(llvm::map_to_vector(
                          numbers, [&](Value number) { return show(number); }),
                      ", ") +
           ")";
  }

  std::string showArray(StringRef kind, size_t number, ValueRange shape) {
    return (kind + " array " + Twine(number + 1) + " of shape " +
            showTuple(shape))
        .str();
  }

  Values values;

private:
  std::string show(Value number) {
    if (std::optional<int64_t> constant = getConstantIntValue(number))
      return std::to_string(*constant);
    auto slot = llvm::find(values, number) - values.begin();
    if (slot == CheckOp::kMostValues)
      return "?";
    if (slot == std::ssize(values))
      values.push_back(number);
    return "{" + std::to_string(slot) + "}";
  }
};
} // namespace

static void checkShape(Emitter &b, Value array, size_t number, bool isInput,
                       ValueRange shape) {
  Values sizes = b.sizes(array);
  Value fits = b.boolean(true);
  for (auto [size, expected] :
       llvm::zip_equal(sizes, shape.take_back(sizes.size()))) {
    Value matches = b.equal(size, expected);
    fits =
        b.both(isInput ? b.either(matches, b.equal(size, 1)) : matches, fits);
  }
  Message message;
  std::string own =
      message.showArray(isInput ? "input" : "output", number, sizes);
  std::string wanted = message.showTuple(shape);
  emitCheck(b, ErrorCode::Shape, fits,
            "cannot broadcast " + own + " to the " + (isInput ? "" : "first ") +
                "output's shape " + wanted,
            message.values);
}

Values kin::checkMapShapes(Emitter &b, MapOp op) {
  ValueRange outputs = op.getOutputs();
  Values shape = b.sizes(outputs.front());
  for (auto [number, input] :
       llvm::enumerate(llvm::filter_to_vector(op.getInputs(), isArray)))
    if (input != outputs.front())
      checkShape(b, input, number, /*isInput=*/true, shape);
  for (auto [number, output] : llvm::drop_begin(llvm::enumerate(outputs)))
    checkShape(b, output, number, /*isInput=*/false, shape);

  Value isValid = b.boolean(true);
  for (Value size : shape)
    isValid = b.both(b.compare(Emitter::Predicate::sge, size, 0), isValid);
  Message message;
  std::string first = message.showArray("output", 0, shape);
  emitCheck(b, ErrorCode::Shape, isValid,
            "cannot broadcast to " + first + ", which has a negative size",
            message.values);
  return shape;
}

//===----------------------------------------------------------------------===//
// Overlap
//===----------------------------------------------------------------------===//

/// `condition && next()`.
static Value andThen(Emitter &b, Value condition, function_ref<Value()> next) {
  return b
      .ifElse(
          condition, [&] { return Values{next()}; },
          [&] { return Values{b.boolean(false)}; })
      .front();
}

/// Whether two arrays take turns within one period of bytes, as the columns of
/// a matrix and the parts of a complex array do.
static Value areInterleaved(Emitter &b, const Footprint &x,
                            const Footprint &y) {
  Value zero = b.index(0), period = b.index(INT64_MAX);
  Values steps;
  for (const Footprint *array : {&x, &y}) {
    for (auto [size, stride] : llvm::zip_equal(array->sizes, array->strides)) {
      Value step = b.max(stride, b.sub(zero, stride));
      step = steps.emplace_back(b.select(b.equal(size, 1), zero, step));
      period = b.select(b.equal(step, 0), period, b.min(step, period));
    }
  }
  Value isBelow = b.less(x.first, y.first);
  Value gap = b.sub(b.max(x.first, y.first), b.min(x.first, y.first));
  gap = b.rem(gap, period);
  Value lower = b.select(isBelow, x.elementBytes, y.elementBytes);
  Value upper = b.select(isBelow, y.elementBytes, x.elementBytes);
  Value clearsLower = b.compare(Emitter::Predicate::sge, gap, lower);
  Value result = b.both(clearsLower, b.compare(Emitter::Predicate::sle,
                                               b.add(gap, upper), period));
  for (Value step : steps)
    result = b.both(b.equal(b.rem(step, period), 0), result);
  return result;
}

/// Whether `array` is stepped along a dimension whose stride is 0.
static Value repeatsElements(Emitter &b, Value array) {
  Value repeats = b.boolean(false);
  Values sizes = b.sizes(array);
  for (auto [size, stride] : llvm::zip_equal(sizes, b.strides(array))) {
    Value isStepped = b.compare(Emitter::Predicate::sgt, size, 1);
    repeats = b.either(b.both(isStepped, b.equal(stride, 0)), repeats);
  }
  return repeats;
}

static Value mayShareBytes(Emitter &b, Value first, Value second) {
  auto getSpace = [](Value array) {
    return cast<MemRefType>(eraseDevice(array.getType())).getMemorySpace();
  };
  if (getSpace(first) != getSpace(second))
    return b.boolean(false);
  return andThen(b, mayOverlap(b, first, second), [&] {
    Footprint x(b, first), y(b, second);
    return b.negate(areInterleaved(b, x, y));
  });
}

Value kin::mayClobber(Emitter &b, Value input, Value output) {
  if (input == output)
    return b.boolean(false);
  return andThen(b, mayShareBytes(b, input, output), [&] {
    Footprint x(b, input), y(b, output);
    Value isSame = b.equal(x.first, y.first);
    isSame = b.both(isSame, b.equal(x.elementBytes, y.elementBytes));
    Values from = getBroadcastStrides(b, input, y.sizes.size());
    Values to = getBroadcastStrides(b, output, y.sizes.size());
    for (auto [own, other] : llvm::zip_equal(from, to))
      isSame = b.both(b.equal(own, other), isSame);
    return b.negate(isSame);
  });
}

void kin::checkMapOutputs(Emitter &b, MapOp op,
                          function_ref<Value(ValueRange)> search) {
  ValueRange outputs = op.getOutputs();
  auto check = [&](Value isPossible, StringRef verb, ArrayRef<size_t> numbers) {
    if (matchPattern(isPossible, m_Zero()))
      return;
    Values arrays, shape = b.sizes(outputs.front());
    Message message;
    SmallVector<std::string> texts;
    for (size_t number : numbers) {
      std::string &text =
          texts.emplace_back(message.showArray("output", number, shape));
      text += " and strides " + message.showTuple(b.strides(outputs[number]));
      arrays.push_back(outputs[number]);
    }
    Value overlaps = andThen(b, isPossible, [&] {
      // A search could take for ever, since such an array needs no memory.
      Value repeats = repeatsElements(b, arrays.back());
      return b.either(repeats, andThen(b, b.negate(repeats),
                                       [&] { return search(arrays); }));
    });
    emitCheck(b, ErrorCode::Overlap, b.negate(overlaps),
              verb + llvm::join(texts, ", and "), message.values);
  };
  for (auto [number, output] : llvm::enumerate(outputs)) {
    check(mayOverlapItself(b, output), "elements overlap within ", number);
    for (size_t other : llvm::reverse(llvm::seq(number)))
      check(mayShareBytes(b, outputs[other], output),
            "outputs overlap: ", {other, number});
  }
}
