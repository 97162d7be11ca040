//===- LowerMap.cpp - kin.map as runtime calls ----------------------------===//
//
// The generated code is one loop over contiguous elements. The runtime, which
// sees the actual shapes and strides, chooses the nest around it.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToParallel/Lowerings.h"

#include "Conversion/Common/Pointers.h"
#include "Conversion/KinToParallel/ElementLoop.h"
#include "Runtime/Arrays.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

static bool isArray(Value value) { return isa<MemRefType>(value.getType()); }

/// The body takes the index, a contiguous run of each array, and the scalars.
static ScalarBody buildBody(const Outliner &outliner, MapOp op,
                            ValueRange arrays, ValueRange scalars) {
  SmallVector<Type> leading = {IndexType::get(op.getContext())};
  for (Value array : arrays)
    leading.push_back(
        MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(array)));
  return outliner.buildBody(
      leading, scalars,
      [&](Emitter &b, ValueRange arguments, IRMapping &mapping) {
        Value i = arguments.front();
        auto run = std::next(arguments.begin());
        Values elements;
        for (Value input : op.getInputs())
          elements.push_back(isArray(input)
                                 ? memref::LoadOp::create(b, *run++, i)
                                 : mapping.lookup(input));
        for (Value result : emitCheckedCallee(b, op, elements))
          memref::StoreOp::create(b, result, *run++, i);
        return Values();
      });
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
        Value data = arguments[1], count = arguments[2],
              position = arguments[3];
        Values operands;
        for (auto [number, array] : llvm::enumerate(arrays))
          operands.push_back(viewAsMemRef(
              inner,
              loadField(inner, data, pointer, static_cast<int64_t>(number)),
              getElementTypeOrSelf(array), count));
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
                 b.index(loop.canFail() ? 1 : 0)})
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
