//===- ContractionKernel.cpp - The tiled kernel of a contraction ----------===//
//
// A group of 16x16 items makes a tile of the result. It brings 16 terms of each
// factor into group memory at a time, and each item keeps its share of the tile
// in registers: every 16th row and column, so that neighbours touch neighbours.
//
// Rows, columns and terms may each be several loops, with any strides. So
// batches, transposes and convolutions need nothing more, and no copy of an
// operand.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Devices/Kernels.h"

#include "Codegen/Captures.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "kin/Backend/GPUBackend.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::kin;

/// A group has this many items each way, and takes this many terms at a time.
static constexpr int64_t kSide = 16;
/// With fewer rows, columns or terms, most of a tile would be idle.
static constexpr double kMinExtent = 8;

namespace {
/// A factor, and the loops along which only it varies.
struct Side {
  unsigned access = 0;
  SmallVector<Nest::Loop> loops{};
  /// How many of its rows, or columns, each item has totals for.
  int64_t registers = 1;
  Value extent{};

  int64_t getTile() const { return registers * kSide; }
};

/// What one item does to bring a factor's tile into group memory.
struct Loader {
  Value tile;
  /// Its term within the tile, and the first of its rows.
  Value term, row;
  /// The offset of each of its rows, at term 0.
  Values offsets;
};

struct TiledProduct {
  void build(Value item);
  Loader prepare(const Side &side, const Point &origin, Value first, Value y,
                 Value x);
  void load(const Side &side, const Loader &loader, Value start, Value padding);
  Values multiply(ArrayRef<Loader> loaders, Value y, Value x, ValueRange sums);
  void finish(const Point &origin, Value firstRow, Value firstColumn,
              ValueRange sums);

  Emitter &b;
  const Nest &nest;
  Side rows{}, columns{};
  SmallVector<Nest::Loop> batches{}, terms{};
  Value depth{};
  Type type = nest.totalTypes.front();
};
} // namespace

static bool isMultiple(Value extent, int64_t size) {
  std::optional<int64_t> known = getConstantIntValue(extent);
  return known && *known % size == 0;
}

static Value multiplyAdd(Emitter &b, Value left, Value right, Value sum) {
  if (isa<ComplexType>(sum.getType()))
    return complex::AddOp::create(b, sum,
                                  complex::MulOp::create(b, left, right));
  if (!isa<FloatType>(sum.getType()))
    return b.add(sum, b.mul(left, right));
  constexpr auto kFused = arith::FastMathFlags::contract;
  return arith::AddFOp::create(
      b, sum, arith::MulFOp::create(b, left, right, kFused), kFused);
}

Loader TiledProduct::prepare(const Side &side, const Point &origin, Value first,
                             Value y, Value x) {
  // Neighbouring items load neighbouring elements, whichever way those lie.
  bool isAlongTerms = nest.estimate(terms.back().strides[side.access]) <
                      nest.estimate(side.loops.back().strides[side.access]);
  // The odd length keeps a column of the tile on different banks.
  Loader loader = {
      allocateInGroup(b, type,
                      {kSide, side.getTile() + (isAlongTerms ? 1 : 0)}),
      isAlongTerms ? x : y,
      isAlongTerms ? y : x,
      {}};
  for (int64_t turn : llvm::seq(side.registers)) {
    Value row = b.add(first, b.add(loader.row, b.index(turn * kSide)));
    // A row past the end repeats the last, and its totals are dropped.
    if (!isMultiple(side.extent, side.getTile()))
      row = b.min(row, b.sub(side.extent, b.index(1)));
    loader.offsets.push_back(
        Nest::advance(b, origin, side.loops, row)[side.access]);
  }
  return loader;
}

void TiledProduct::load(const Side &side, const Loader &loader, Value start,
                        Value padding) {
  Value term = b.add(start, loader.term), exists = b.boolean(true);
  if (!isMultiple(depth, kSide)) {
    exists = b.less(term, depth);
    term = b.select(exists, term, start);
  }
  Value offset = Nest::advance(b, Point(nest.accesses.size(), b.index(0)),
                               terms, term)[side.access];
  for (auto [turn, first] : llvm::enumerate(loader.offsets)) {
    Value element = loadAt(b, nest.accesses[side.access].address, type,
                           b.add(first, offset));
    memref::StoreOp::create(
        b, b.select(exists, element, padding), loader.tile,
        ValueRange{loader.term, b.add(loader.row, b.index(turn * kSide))});
  }
}

Values TiledProduct::multiply(ArrayRef<Loader> loaders, Value y, Value x,
                              ValueRange sums) {
  return b.forLoop(
      b.index(0), b.index(kSide), b.index(1), sums,
      [&](Value term, ValueRange earlier) {
        auto read = [&](const Side &side, const Loader &loader, Value first) {
          return llvm::map_to_vector(
              llvm::seq(side.registers), [&](int64_t turn) -> Value {
                return memref::LoadOp::create(
                    b, loader.tile,
                    ValueRange{term, b.add(first, b.index(turn * kSide))});
              });
        };
        Values lefts = read(rows, loaders[0], y),
               rights = read(columns, loaders[1], x), next;
        for (Value left : lefts)
          for (Value right : rights)
            next.push_back(multiplyAdd(b, left, right, earlier[next.size()]));
        return next;
      });
}

/// The ends of the step may be long, so they are in a loop over the totals.
void TiledProduct::finish(const Point &origin, Value firstRow,
                          Value firstColumn, ValueRange sums) {
  Value own = memref::AllocaOp::create(
      b, MemRefType::get({rows.registers, columns.registers}, type));
  for (auto [number, sum] : llvm::enumerate(sums))
    memref::StoreOp::create(b, sum, own,
                            ValueRange{b.index(number / columns.registers),
                                       b.index(number % columns.registers)});
  auto forEach = [&](const Side &side, Value first, const Point &point,
                     function_ref<void(Value, const Point &)> body) {
    b.forLoop(b.index(0), b.index(side.registers), b.index(1), [&](Value turn) {
      Value row = b.add(first, b.mul(turn, b.index(kSide)));
      b.ifThen(isMultiple(side.extent, side.getTile())
                   ? b.boolean(true)
                   : b.less(row, side.extent),
               [&] { body(turn, Nest::advance(b, point, side.loops, row)); });
    });
  };
  forEach(rows, firstRow, origin, [&](Value row, const Point &start) {
    forEach(columns, firstColumn, start, [&](Value column, const Point &point) {
      Value sum = memref::LoadOp::create(b, own, ValueRange{row, column});
      nest.emitFinish(b, point,
                      nest.accumulators.front().emit(
                          b, nest.emitInitial(b, point).front(), sum));
    });
  });
}

void TiledProduct::build(Value item) {
  auto getId = [&](Level level, unsigned dim) -> Value {
    return IdOp::create(b, level, item, dim);
  };
  Value y = getId(Level::Local, 1), x = getId(Level::Local, 2);
  Value firstRow = b.mul(getId(Level::Group, 1), b.index(rows.getTile())),
        firstColumn = b.mul(getId(Level::Group, 2), b.index(columns.getTile()));
  Point origin =
      Nest::advance(b, nest.getOrigin(b), batches, getId(Level::Group, 0));
  std::array loaders = {prepare(rows, origin, firstRow, y, x),
                        prepare(columns, origin, firstColumn, y, x)};

  // The product of the two paddings is the identity too.
  Value identity = nest.accumulators.front().emitIdentity(b),
        zero = b.zero(type);
  Values sums = b.forLoop(b.index(0), depth, b.index(kSide),
                          Values(rows.registers * columns.registers, identity),
                          [&](Value start, ValueRange earlier) {
                            load(rows, loaders[0], start, identity);
                            load(columns, loaders[1], start, zero);
                            BarrierOp::create(b, item);
                            Values next = multiply(loaders, y, x, earlier);
                            BarrierOp::create(b, item);
                            return next;
                          });
  finish(origin, b.add(firstRow, y), b.add(firstColumn, x), sums);
}

/// Larger tiles load less for each product, but make fewer groups. Hardware
/// with no subgroups may be a CPU, which has few registers for an item.
static int64_t chooseRegisters(double extent, double totals, Type type,
                               const GPULimits &limits) {
  constexpr double kEnoughTotals = 128 * 128 * 128;
  int64_t most = limits.subgroupSize > 0 && getElementBytes(type) <= 4 &&
                         totals >= kEnoughTotals
                     ? 8
                     : 4;
  int64_t registers = 1;
  while (registers < most && static_cast<double>(registers * kSide) < extent)
    registers *= 2;
  return registers;
}

bool kin::launchContraction(KernelLauncher &launcher, const Nest &nest) {
  if (!nest.factors || nest.reductions.empty())
    return false;
  Emitter &b = launcher.b;
  TiledProduct product{b, nest, {(*nest.factors)[0]}, {(*nest.factors)[1]}};
  Side &rows = product.rows, &columns = product.columns;
  // The columns get the result's innermost loop, so that stores are adjacent.
  if (!nest.parallel.empty() &&
      nest.parallel.back().strides[columns.access] == 0)
    std::swap(rows, columns);
  for (const Nest::Loop &loop : nest.parallel) {
    bool inRows = loop.strides[rows.access] != 0,
         inColumns = loop.strides[columns.access] != 0;
    (inRows == inColumns ? product.batches
     : inRows            ? rows.loops
                         : columns.loops)
        .push_back(loop);
  }
  product.terms = nest.reductions;
  nest.sortAndMerge(product.terms, rows.access);
  if (std::min({nest.estimateTrips(rows.loops),
                nest.estimateTrips(columns.loops),
                nest.estimateTrips(product.terms)}) < kMinExtent)
    return false;

  product.depth = emitPolynomial(b, countTrips(product.terms));
  GPULimits limits =
      lookupGPUBackend(b.getContext(), launcher.node)->getLimits(launcher.node);
  Value side = b.index(kSide);
  Values range = {emitPolynomial(b, countTrips(product.batches))};
  for (Side *own : {&rows, &columns}) {
    own->registers = chooseRegisters(nest.estimateTrips(own->loops),
                                     nest.estimateTrips(nest.parallel),
                                     product.type, limits);
    own->extent = emitPolynomial(b, countTrips(own->loops));
    range.push_back(
        b.mul(b.ceilDiv(own->extent, b.index(own->getTile())), side));
  }
  launcher.launch(range, {b.index(1), side, side},
                  [&](Value item) { product.build(item); });
  return true;
}
