//===- DeviceBuffer.cpp - The device memory of a live range ---------------===//
//
// Arrays that overlap on the host must overlap in the same way on the device,
// and only the run knows whether they do. So the generated code finds the span
// of addresses that each array covers, merges the spans that meet, and lays
// them end to end. Each array keeps its strides, and its place within its span:
//
//   host     ...[ a  [ a and b ]  b ]..........[ c ]...
//   device   [ a  [ a and b ]  b ][ c ]
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transfers/DeviceBuffer.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Maps/Overlap.h"
#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr StringLiteral kPackName = "__kin_pack_spans";

/// The columns of the table that the packing function fills.
enum Column : uint8_t { kLow, kHigh, kOffset, kNumColumns };

static MemRefType getTableType(Builder &b,
                               int64_t rows = ShapedType::kDynamic) {
  return MemRefType::get({rows, kNumColumns}, b.getIndexType());
}

namespace {
/// A `memref<?x3xindex>` with a row for each array.
struct SpanTable {
  Value get(Value row, Column column) const {
    return memref::LoadOp::create(b, memory, ValueRange{row, b.index(column)});
  }
  void set(Value row, Column column, Value value) const {
    memref::StoreOp::create(b, value, memory, ValueRange{row, b.index(column)});
  }

  Emitter &b;
  Value memory;
};
} // namespace

/// Widens each span to the union of all that it overlaps, however indirectly.
static void mergeSpans(Emitter &b, const SpanTable &table, Value count) {
  b.loopNest({count, count, count}, [&](ValueRange position) {
    Value one = position[1], other = position[2];
    Value low = table.get(one, kLow), high = table.get(one, kHigh);
    Value otherLow = table.get(other, kLow),
          otherHigh = table.get(other, kHigh);
    b.ifThen(b.both(b.less(low, otherHigh), b.less(otherLow, high)), [&] {
      table.set(one, kLow, b.min(low, otherLow));
      table.set(one, kHigh, b.max(high, otherHigh));
    });
  });
}

/// Gives equal spans one offset, and returns the bytes that all take.
static Value assignOffsets(Emitter &b, const SpanTable &table, Value count) {
  Value zero = b.index(0), one = b.index(1), line = b.index(kCacheLineBytes);
  return b.forLoop(zero, count, one, zero, [&](Value row, ValueRange total) {
    Value low = table.get(row, kLow);
    Value offset =
        b.forLoop(zero, row, one, total, [&](Value earlier, ValueRange found) {
          return Values{b.select(b.equal(table.get(earlier, kLow), low),
                                 table.get(earlier, kOffset), found[0])};
        })[0];
    table.set(row, kOffset, offset);
    Value bytes =
        b.mul(b.ceilDiv(b.sub(table.get(row, kHigh), low), line), line);
    return Values{b.max(total[0], b.add(offset, bytes))};
  })[0];
}

/// The function that turns a table of spans into offsets in one buffer.
static func::FuncOp getPackFunction(Operation *user, SymbolTable &symbols) {
  if (auto known = symbols.lookup<func::FuncOp>(kPackName))
    return known;
  Emitter b(user->getLoc(), user->getContext());
  auto function = func::FuncOp::create(
      b, kPackName, b.getFunctionType(getTableType(b), b.getIndexType()));
  function.setPrivate();
  for (StringRef mark :
       {KinDialect::kHardwareAttrName, KinDialect::kResolvedAttrName,
        KinDialect::kLiteralAttrName, KinDialect::kCheckedAttrName})
    if (Attribute value =
            user->getParentOfType<FunctionOpInterface>()->getAttr(mark))
      function->setAttr(mark, value);
  symbols.insert(function);

  b.setInsertionPointToStart(function.addEntryBlock());
  SpanTable table{b, function.getArgument(0)};
  Value count = b.sizes(table.memory)[0];
  mergeSpans(b, table, count);
  func::ReturnOp::create(b, assignOffsets(b, table, count));
  return function;
}

static MemRefType getMemRefType(Value array) {
  return cast<MemRefType>(array.getType());
}

static int64_t getElementSize(Value array) {
  return getElementBytes(getMemRefType(array).getElementType()).value_or(1);
}

static int64_t getStaticOffset(Value array) {
  return getMemRefType(array).getStridesAndOffset().second;
}

/// The address that the offset of `array` counts from.
static Value getBaseAddress(Emitter &b, Value array) {
  return memref::ExtractAlignedPointerAsIndexOp::create(b, array);
}

static Value getFirstAddress(Emitter &b, Value array) {
  Value offset = memref::ExtractStridedMetadataOp::create(b, array).getOffset();
  return b.add(getBaseAddress(b, array),
               b.mul(offset, b.index(getElementSize(array))));
}

/// The span of addresses that `array` covers, with its start rounded down to
/// `alignment`. An empty array has an empty span.
static std::pair<Value, Value> getSpan(Emitter &b, Value array,
                                       int64_t alignment, bool includesBase) {
  Footprint footprint(b, array);
  Value zero = b.index(0), low = footprint.begin, high = footprint.end;
  Value isEmpty = b.equal(b.product(footprint.sizes), 0);
  if (includesBase) {
    Value base = getBaseAddress(b, array);
    low = b.min(low, base);
    high = b.max(high, b.add(base, footprint.elementBytes));
  }
  low = b.both(low, b.index(-alignment));
  return {b.select(isEmpty, zero, low), b.select(isEmpty, zero, high)};
}

Value kin::repeatViews(Emitter &b, Value view, Value array, Value copy) {
  if (view == array)
    return copy;
  Value source =
      repeatViews(b, view.getDefiningOp()->getOperand(0), array, copy);
  Operation *same = b.clone(*view.getDefiningOp());
  same->setOperand(0, source);
  same->getResult(0).setType(
      withDevice(cast<BaseMemRefType>(same->getResult(0).getType()),
                 getDevice(copy.getType())));
  return same->getResult(0);
}

void kin::passToStep(OpOperand &operand, Value array) {
  // Their callees take plain arrays.
  if (Operation *step = operand.getOwner();
      isa<func::CallOp, gpu::LaunchFuncOp>(step)) {
    Emitter b(step);
    array = memref::MemorySpaceCastOp::create(b, eraseDevice(array.getType()),
                                              array);
  }
  operand.set(array);
}

static bool isOneDenseArray(const LiveRange &range) {
  Value array = range.arrays.front();
  return range.arrays.size() == 1 &&
         getMemRefType(array).getLayout().isIdentity() &&
         llvm::all_of(range.uses, [&](const DeviceUse &use) {
           return getWholeSource(use.operand->get()) == array;
         });
}

static Value allocate(Emitter &b, MemRefType type, DeviceAttr device,
                      ValueRange sizes) {
  Values dynamic;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (type.isDynamicDim(dim))
      dynamic.push_back(size);
  return gpu::AllocOp::create(b, withDevice(type, device),
                              /*asyncToken=*/Type(), ValueRange(), dynamic,
                              ValueRange())
      .getMemref();
}

DeviceBuffer::DeviceBuffer(Emitter &b, const LiveRange &range,
                           SymbolTable &symbols)
    : device(range.device) {
  if (isOneDenseArray(range)) {
    original = range.arrays.front();
    memory = allocate(b, getMemRefType(original), device, b.sizes(original));
    return;
  }

  // A type that fixes its offset needs its base address in the buffer too.
  auto hasFixedOffset = [](Value view) {
    return getStaticOffset(view) != 0 &&
           ShapedType::isStatic(getStaticOffset(view));
  };
  bool includesBase = llvm::any_of(range.arrays, hasFixedOffset) ||
                      llvm::any_of(range.uses, [&](const DeviceUse &use) {
                        return hasFixedOffset(use.operand->get()) ||
                               hasFixedOffset(stripCasts(use.operand->get()));
                      });
  int64_t alignment = 1;
  for (Value array : range.arrays)
    alignment =
        std::clamp<int64_t>(llvm::bit_ceil<uint64_t>(getElementSize(array)),
                            alignment, kCacheLineBytes);

  auto count = static_cast<int64_t>(range.arrays.size());
  SpanTable table{b, memref::AllocaOp::create(b, getTableType(b, count))};
  for (int64_t row : llvm::seq(count)) {
    auto [low, high] = getSpan(b, range.arrays[row], alignment, includesBase);
    table.set(b.index(row), kLow, low);
    table.set(b.index(row), kHigh, high);
  }
  Value rows = memref::CastOp::create(b, getTableType(b), table.memory);
  Value bytes =
      func::CallOp::create(b, getPackFunction(range.begin, symbols), rows)
          .getResult(0);
  memory = allocate(b, MemRefType::get(ShapedType::kDynamic, b.getI8Type()),
                    device, bytes);
  for (int64_t row : llvm::seq(count)) {
    Value low = table.get(b.index(row), kLow);
    spans[range.arrays[row]] = {low, table.get(b.index(row), kHigh),
                                b.sub(table.get(b.index(row), kOffset), low)};
  }
}

Value DeviceBuffer::getDeviceView(Emitter &b, Value view,
                                  ArrayRef<Value> sources) const {
  if (original)
    return repeatViews(b, view, original, memory);
  MemRefType type = getMemRefType(view);
  auto onDevice = cast<MemRefType>(withDevice(type, device));
  Value first = getFirstAddress(b, view), shift;
  for (Value source : sources) {
    const HostSpan &span = spans.at(source);
    shift = shift ? b.select(b.both(b.negate(b.less(first, span.low)),
                                    b.less(first, span.high)),
                             span.shift, shift)
                  : span.shift;
  }
  Values sizes = b.sizes(view), strides = b.strides(view);
  bool isFixed = ShapedType::isStatic(getStaticOffset(view));
  Value start = b.add(isFixed ? getBaseAddress(b, view) : first, shift);
  // An empty view has no place, and may point anywhere.
  start = b.select(b.equal(b.product(sizes), 0), b.index(0), start);

  Value element = memref::ViewOp::create(
      b, MemRefType::get({}, type.getElementType(), AffineMap(), device),
      memory, start, ValueRange());
  return reinterpretAs(b, onDevice, element, b.index(0), sizes, strides);
}

void DeviceBuffer::release(Emitter &b) const {
  gpu::DeallocOp::create(b, /*asyncToken=*/Type(), ValueRange(), memory);
}
