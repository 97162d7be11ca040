//===- LowerMap.cpp - kin.map as runtime calls ----------------------------===//
//
// The generated code is one loop over a run of each array. The runtime, which
// sees the actual shapes and strides, chooses the nest around it.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToParallel/Lowerings.h"

#include "Analysis/MayFail.h"
#include "Codegen/Callee.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToParallel/ElementLoop.h"
#include "Runtime/Arrays/Arrays.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

static bool isArray(Value value) { return isa<MemRefType>(value.getType()); }

/// The layouts are the same in every trip, so their branches cost little.
static Value loadFromRun(Emitter &b, Value data, Value layout, Value i) {
  auto load = [&](Value index) {
    return Values{memref::LoadOp::create(b, data, index)};
  };
  auto loadStrided = [&] {
    return b.ifElse(
        b.equal(layout, KIN_RUN_BROADCAST), [&] { return load(b.index(0)); },
        [&] { return load(b.mul(i, b.index(KIN_RUN_ALTERNATE))); });
  };
  return b
      .ifElse(
          b.equal(layout, KIN_RUN_DENSE), [&] { return load(i); }, loadStrided)
      .front();
}

static void storeToRun(Emitter &b, Value element, Value data, Value layout,
                       Value i) {
  auto store = [&](bool streams) {
    memref::StoreOp::create(b, element, data, i).setNontemporal(streams);
    return Values();
  };
  b.ifElse(
      b.equal(layout, KIN_RUN_STREAMED), [&] { return store(true); },
      [&] { return store(false); });
}

/// The body takes the index, the data and layout of each array's run, and the
/// scalars.
static ScalarBody buildBody(const Outliner &outliner, MapOp op,
                            ValueRange arrays, ValueRange scalars) {
  Type index = IndexType::get(op.getContext());
  SmallVector<Type> leading = {index};
  for (Value array : arrays)
    leading.append(
        {MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(array)),
         index});
  return outliner.buildBody(
      leading, scalars,
      [&](Emitter &b, ValueRange arguments, IRMapping &mapping) {
        Value i = arguments.front();
        ValueRange runs = arguments.drop_front();
        Values elements = lookupAll(mapping, op.getInputs());
        for (Value &element : llvm::make_filter_range(elements, isArray)) {
          element = loadFromRun(b, runs[0], runs[1], i);
          runs = runs.drop_front(2);
        }
        for (Value result : buildCheckedCallee(b, op, elements)) {
          storeToRun(b, result, runs[0], runs[1], i);
          runs = runs.drop_front(2);
        }
        return Values();
      });
}

/// Reads the `kin_run` of each of `arrays`, as `buildBody` takes them.
static Values loadRuns(Emitter &b, Value runs, ValueRange arrays, Value count) {
  static_assert(sizeof(kin_run) == 2 * sizeof(int64_t));
  Values values;
  for (Value array : arrays) {
    auto word = static_cast<int64_t>(values.size());
    Value data = loadField(b, runs, getPointerType(b), word);
    Value layout = loadField(b, runs, b.getI64Type(), word + 1);
    // The view spans the widest layout.
    values.push_back(viewAsMemRef(b, data, getElementTypeOrSelf(array),
                                  b.mul(count, b.index(KIN_RUN_ALTERNATE))));
    values.push_back(b.castInteger(layout, b.getIndexType()));
  }
  return values;
}

Values kin::lowerMap(const Outliner &outliner, MapOp op) {
  Emitter b(op);
  Values arrays, scalars;
  for (Value operand : op.getOperands())
    (isArray(operand) ? arrays : scalars).push_back(operand);
  ElementLoop loop(outliner, buildBody(outliner, op, arrays, scalars));

  Type pointer = getPointerType(b);
  Environment environment(b, scalars);
  func::FuncOp mapLoop = outliner.addFunction(
      "map", {pointer, pointer, b.getIndexType(), pointer}, {},
      [&](Emitter &inner, ValueRange arguments) {
        IRMapping mapping = environment.unpack(inner, arguments[0]);
        Value count = arguments[2], position = arguments[3];
        Values operands = loadRuns(inner, arguments[1], arrays, count);
        llvm::append_range(operands, lookupAll(mapping, scalars));
        loop.emit(inner, inner.index(0), count, operands, [&](Value i) {
          storeField(inner, position, inner.toI64(i), 0);
        });
        return Values();
      });

  RuntimeSymbols &symbols = outliner.getSymbols();
  auto numOutputs = static_cast<int64_t>(op.getOutputs().size());
  Value plan =
      symbols
          .call(b, "kin_map_begin", pointer,
                {symbols.getLocation(b), getFunctionValue(b, mapLoop),
                 environment.getAddress(), describeArrays(b, arrays),
                 b.index(static_cast<int64_t>(arrays.size()) - numOutputs),
                 b.index(numOutputs), b.index(loop.getGrain()),
                 b.index(mayFail(loop.getBody()) ? 1 : 0)})
          .front();
  auto readPlan = [&](size_t offset) {
    return b.castInteger(
        loadField(b, plan, b.getI64Type(),
                  static_cast<int64_t>(offset / sizeof(int64_t))),
        b.getIndexType());
  };
  Value count = readPlan(offsetof(kin_map_plan, count));
  Value grain = readPlan(offsetof(kin_map_plan, grain));
  outliner.emitParallelFor(
      b, symbols.getFunction(b, "kin_map_chunk", getParallelBodyType(b)), plan,
      count, grain);
  symbols.call(b, "kin_map_end", {}, plan);
  return {};
}
