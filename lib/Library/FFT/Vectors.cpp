//===- Vectors.cpp - One transform across the lanes of a CPU --------------===//
//
// A team's exchanges would be gathers and scatters on a CPU. So there one
// member transforms the whole array, with vectors of neighbouring butterflies.
// Only the first pass of Stockham's algorithm has outputs that are not
// neighbours too, and a square transposition puts those in order.
//
//===----------------------------------------------------------------------===//

#include "Library/FFT/Execute.h"

#include "Support/Errors.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

/// A larger one spills from 16 registers, which costs more than another pass.
static constexpr int64_t kLargestRadix = 8;
/// Narrower vectors gain too little, unless they fill a register.
static constexpr int64_t kMinLanes = 4;

/// Shuffles within a piece of this size cost less than those between pieces.
static constexpr int64_t kPieceBits = 128;

/// Which of `type`'s consecutive elements each lane holds. This order is what
/// comes of splitting their parts without moving any to another piece.
static SmallVector<int64_t> getLaneOrder(VectorType type) {
  int64_t width = type.getNumElements();
  int64_t half =
      std::min<int64_t>(kPieceBits / type.getElementTypeBitWidth(), width) / 2;
  SmallVector<int64_t> order;
  for (int64_t first = 0; first < width / 2; first += half)
    for (int64_t start : {first, first + width / 2})
      llvm::append_range(order, llvm::seq(start, start + half));
  return order;
}

namespace {
/// Emits a transform of the `length` values at an address. Indices count
/// vectors. A null buffer stands for those values, whose parts alternate; in
/// any other, a vector of real parts is followed by one of imaginary parts.
struct VectorTransform {
  void emit();
  Value getAddress(Value index);
  Point load(Value buffer, Value index);
  void store(Point z, Value buffer, Value index);
  Points transpose(ArrayRef<Point> square);
  Value addTwiddles(int64_t span, int64_t radix);
  void emitPass(Value from, Value to, int64_t span, int64_t radix);

  Arithmetic &a;
  Value address;
  int64_t length;
  bool isInverse;
  Emitter &b = a.getEmitter();
  VectorType type = cast<VectorType>(a.getType());
  int64_t width = type.getNumElements();
  VectorType interleavedType =
      VectorType::get(2 * width, type.getElementType());
  int64_t count = length / width;
  SmallVector<int64_t> order = getLaneOrder(type);
};
} // namespace

Value VectorTransform::getAddress(Value index) {
  return LLVM::GEPOp::create(b, address.getType(), interleavedType, address,
                             b.toI64(index));
}

Point VectorTransform::load(Value buffer, Value index) {
  if (buffer)
    return {memref::LoadOp::create(b, buffer, ValueRange{index, b.index(0)}),
            memref::LoadOp::create(b, buffer, ValueRange{index, b.index(1)})};
  Value whole = LLVM::LoadOp::create(b, interleavedType, getAddress(index),
                                     type.getElementTypeBitWidth() / 8);
  auto takePart = [&](int64_t part) -> Value {
    return vector::ShuffleOp::create(
        b, whole, whole,
        llvm::map_to_vector(order, [&](int64_t n) { return 2 * n + part; }));
  };
  Point z = {takePart(0), takePart(1)};
  return isInverse ? z.swap() : z;
}

void VectorTransform::store(Point z, Value buffer, Value index) {
  if (buffer) {
    memref::StoreOp::create(b, z.re, buffer, ValueRange{index, b.index(0)});
    memref::StoreOp::create(b, z.im, buffer, ValueRange{index, b.index(1)});
    return;
  }
  z = isInverse ? z.swap() : z;
  SmallVector<int64_t> lanes(2 * width);
  for (auto [lane, n] : llvm::enumerate(order))
    for (int64_t part : {0, 1})
      lanes[2 * n + part] = lane + part * width;
  LLVM::StoreOp::create(b, vector::ShuffleOp::create(b, z.re, z.im, lanes),
                        getAddress(index), type.getElementTypeBitWidth() / 8);
}

/// Each round swaps one bit of a row's number with that bit of a lane's.
Points VectorTransform::transpose(ArrayRef<Point> square) {
  Points rows =
      llvm::map_to_vector(order, [&](int64_t n) { return square[n]; });
  for (int64_t bit = 1; bit < width; bit *= 2) {
    auto blend = [&](Point low, Point high, int64_t side) {
      SmallVector<int64_t> lanes;
      for (int64_t lane : llvm::seq(width))
        lanes.push_back((lane & ~bit) + side + ((lane & bit) != 0 ? width : 0));
      return Point{vector::ShuffleOp::create(b, low.re, high.re, lanes),
                   vector::ShuffleOp::create(b, low.im, high.im, lanes)};
    };
    Points next;
    for (int64_t row : llvm::seq(width))
      next.push_back(blend(rows[row & ~bit], rows[row | bit], row & bit));
    rows = std::move(next);
  }
  Points columns(width);
  for (auto [n, row] : llvm::zip_equal(order, rows))
    columns[n] = row;
  return columns;
}

Value VectorTransform::addTwiddles(int64_t span, int64_t radix) {
  SmallVector<Constant> twiddles = getTwiddles(span, radix), ordered;
  for (size_t first = 0; first < twiddles.size(); first += width)
    for (int64_t n : order)
      ordered.push_back(twiddles[first + n]);
  return a.addTable(ordered);
}

/// Joins transforms of `span` elements, `radix` at a time.
void VectorTransform::emitPass(Value from, Value to, int64_t span,
                               int64_t radix) {
  Value twiddles = span == 1 ? Value() : addTwiddles(span, radix);
  int64_t step = std::max<int64_t>(span / width, 1);
  b.forLoop(b.index(0), b.index(count / radix), b.index(1), [&](Value j) {
    Value k = b.rem(j, b.index(step));
    auto loadTwiddle = [&](int64_t part, int64_t q) -> Value {
      Value first = b.add(b.mul(k, b.index(width)), b.index((q - 1) * span));
      return vector::LoadOp::create(b, type, twiddles,
                                    ValueRange{b.index(part), first});
    };
    Points x;
    for (int64_t q : llvm::seq(radix)) {
      x.push_back(load(from, b.add(j, b.index(q * (count / radix)))));
      if (twiddles && q > 0)
        x[q] = a.mul(x[q], Point{loadTwiddle(0, q), loadTwiddle(1, q)});
    }
    x = emitCodelet(a, x);
    Value start = b.add(b.mul(b.sub(j, k), b.index(radix)), k);
    for (auto [q, z] : llvm::enumerate(span == 1 ? transpose(x) : x))
      store(z, to, b.add(start, b.index(q * step)));
  });
}

void VectorTransform::emit() {
  auto allocate = [&]() -> Value {
    return memref::AllocaOp::create(b, MemRefType::get({count, 2}, type));
  };
  Value current = allocate(), spare = allocate();
  emitPass(nullptr, current, 1, width);
  int64_t span = width;
  SmallVector<int64_t> radices =
      chooseRadices(count, std::max(width, kLargestRadix));
  // A pass of radix 2 moves as much as any other, and does little.
  if (size_t n = radices.size();
      n > 1 && radices[n - 1] == 2 && radices[n - 2] % 8 == 0) {
    radices[n - 2] /= 2;
    radices[n - 1] = 4;
  }
  for (int64_t radix : radices) {
    emitPass(current, span * radix == length ? nullptr : spare, span, radix);
    std::swap(current, spare);
    span *= radix;
  }
}

/// Calls a new function, which transforms the values of `array` from `start`.
static void emitCall(Arithmetic &outer, const Request &request, int64_t width,
                     Direction direction, Value array, Value start) {
  const Plan &plan = request.plan;
  Emitter &b = outer.getEmitter();
  Emitter inner(b.getLoc(), b.getContext());
  inner.setInsertionPointToEnd(outer.getModule().getBody());
  auto function = func::FuncOp::create(inner, "fft_vectors",
                                       b.getFunctionType(b.getIndexType(), {}));
  function.setPrivate();
  function.setNoInline(true);
  function->setAttr(KinDialect::kLiteralAttrName, b.getUnitAttr());
  inner.setInsertionPointToStart(function.addEntryBlock());
  // No op loads a vector of parts from an array of complex values.
  Value pointer = LLVM::IntToPtrOp::create(
      inner, LLVM::LLVMPointerType::get(b.getContext()),
      inner.toI64(function.getArgument(0)));
  Arithmetic a(inner, outer.getModule(), VectorType::get(width, plan.precision),
               *request.hardware);
  VectorTransform{a, pointer, plan.getCoreLength(),
                  direction == Direction::Inverse}
      .emit();
  func::ReturnOp::create(inner);

  if (!cast<MemRefType>(array.getType()).getLayout().isIdentity())
    start = b.add(
        start, memref::ExtractStridedMetadataOp::create(b, array).getOffset());
  Value address =
      b.add(memref::ExtractAlignedPointerAsIndexOp::create(b, array),
            b.mul(start, b.index(plan.getValueBytes())));
  func::CallOp::create(b, function, address);
}

/// The first member of `team` transforms `array`, while the others wait.
static void emitCallByLeader(Team &team, const Request &request, int64_t width,
                             Direction direction) {
  const Slice &scratch = team.getScratch();
  team.wait();
  team.b.ifThen(team.getMember().is(team.b, 0), [&] {
    emitCall(team.a, request, width, direction, scratch.array,
             scratch.start.emit(team.b));
  });
  team.wait();
}

static Points emitCore(Team &team, ArrayRef<Point> share,
                       const Request &request, int64_t width) {
  const Plan &plan = request.plan;
  int64_t length = plan.getCoreLength();
  Slice buffer = {team.getScratch().array, team.getScratch().start, length};
  if (team.getSize() == 1) {
    buffer = {memref::AllocaOp::create(
                  team.b, MemRefType::get(length, plan.getValueType())),
              Position::constant(0), length};
    team.write(team.place(share), buffer);
    emitCall(team.a, request, width, Direction::Forward, buffer.array,
             team.b.index(0));
  } else {
    team.wait();
    team.write(team.place(share), buffer);
    emitCallByLeader(team, request, width, Direction::Forward);
  }
  return llvm::map_to_vector(team.getShare(length), [&](Position position) {
    return team.read(position, buffer);
  });
}

static bool isContiguous(MemRefType type) {
  return type && type.isLastDimUnitStride();
}

static void emitBody(Emitter &b, const Request &request,
                     const Operands &operands, int64_t width) {
  const Plan &plan = request.plan;
  Arithmetic a(b, operands.module, plan.precision, *request.hardware);
  // A complex transform of one array needs no copy.
  if (plan.kind == Kind::C2C && request.form == Form::Shared) {
    Team team = makeTeam(a, request, operands);
    return emitCallByLeader(team, request, width, plan.direction);
  }
  if (plan.kind == Kind::C2C && plan.getStride() == 1 &&
      isContiguous(request.own))
    return emitCall(a, request, width, plan.direction, operands.own,
                    b.index(0));
  emitExecute(b, request, operands, [&](Team &team, ArrayRef<Point> share) {
    return emitCore(team, share, request, width);
  });
}

llvm::Expected<BodyEmitter> fft::generateVectorCode(const Request &request) {
  const Plan &plan = request.plan;
  int64_t length = plan.getCoreLength();
  int64_t width = request.hardware->getVectorBits() /
                  plan.precision.getIntOrFloatBitWidth();
  int64_t fewest = std::clamp<int64_t>(width, 2, kMinLanes);
  while (width >= fewest && length % (width * width) != 0)
    width /= 2;
  if (width < fewest || needsBluestein(length))
    return makeError("a transform of {0} elements is not a multiple of {1} "
                     "with small factors",
                     length, fewest * fewest);
  if (request.group && !isContiguous(request.group))
    return makeError("{0} is not contiguous", request.group);
  return [&request, width](Emitter &b, const Operands &operands) {
    emitBody(b, request, operands, width);
  };
}
