//===- EmitNest.cpp - Elementwise ops and reductions ----------------------===//
//
// Threads share tiles of the parallel loops. Lanes go along whichever loop has
// the most contiguous accesses: across the totals, or along a reduction that
// may be regrouped. A long reduction with few totals is also split into chunks,
// in a pattern that depends on its shape alone.
//
// With sizes that only the run knows, a tile is a function of its own. Arrays
// that make just one tile go straight to it, past all the planning.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Steps/Nest.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "Transforms/Steps/Contraction.h"
#include "Transforms/Vectorize/LaneMemory.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;
using Loop = Nest::Loop;

/// The iterations in a tile.
static constexpr int64_t kTileSize = 4096;
/// The side of a tile whose inputs are transposed on the stack.
static constexpr int64_t kTransposedSide = 64;
/// Up to here a reduction is done in registers, a vector of totals at a time.
static constexpr int64_t kShortReduction = 64;
/// A longer one sweeps over a tile's totals, adding this many terms to each.
static constexpr int64_t kTermsPerSweep = 8;
/// The columns of a tile, if lanes go along the reduction.
static constexpr int64_t kMaxLaneTotals = 64;
/// With no more terms than these, those lanes would be mostly idle.
static constexpr int64_t kFewTerms = 8;
/// Nor do they gain on a short product that loads its factors one by one.
static constexpr int64_t kFewStridedProducts = 64;
/// A sum of floats adds this many terms, or sums of them, in a row.
static constexpr int64_t kTermsPerBlock = 16;
/// The fewest iterations in a chunk of a split reduction, and the most partial
/// totals that it may make.
static constexpr int64_t kChunkSize = 32768;
static constexpr int64_t kMaxChunks = 256;
static constexpr int64_t kMaxPartialTotals = 65536;

namespace {
class NestEmitter {
public:
  NestEmitter(Emitter &b, Nest nest, Generator &generator);
  void emit();

private:
  /// A part of the two innermost parallel loops, and of one reduction.
  struct Tile {
    Point point;
    Value rows, columns, chunk;
    /// The trips of the outermost and of the innermost reduction.
    Value terms, length;
  };
  using PointFn = function_ref<void(const Point &, Value column)>;

  double estimateCost(const Loop &loop, bool isReduction) const;
  void chooseLanes();
  bool isTransposed(unsigned access) const;
  Value extent(const Loop &loop) const {
    return emitPolynomial(b, loop.extent);
  }
  bool hasTransposed() const {
    return llvm::any_of(llvm::seq<unsigned>(nest.accesses.size()),
                        [&](unsigned access) { return isTransposed(access); });
  }
  Value getChunkedExtent() const;
  Value countChunks() const;
  Value isOneTile() const;
  void forEachTile(Value chunks, function_ref<void(const Tile &)> body);
  void forEachRow(const Tile &tile, function_ref<void(const Point &)> body);
  void forEachLane(const Point &row, Value count, PointFn body);

  Values accumulate(const Point &point, Value count, ArrayRef<Loop> loops,
                    ValueRange totals,
                    function_ref<Values(const Point &, ValueRange)> innermost);
  Values emitTerms(const Point &point, Value count, ValueRange totals);
  Values addInBlocks(Value begin, Value end, Value step, int levels,
                     ValueRange totals,
                     function_ref<Values(Value, ValueRange)> addTerm);
  Values emitStart(const Point &point);
  void deliver(const Point &point, Value chunk, ValueRange totals);

  void emitElementwise(const Tile &tile, unsigned firstAccess = 0);
  void emitAcrossTotals(const Tile &tile);
  Value reduceLanes(const Accumulator &accumulator, Value array, int64_t width);
  void emitAlongReduction(const Tile &tile);
  void emitTile(const Tile &tile);
  void emitTiles(Value chunks);
  void emitSplit(Value chunks);
  void emitPlanned();
  SmallVector<Value *> listVariables(Tile &tile);
  void callTile(Tile tile);

  Emitter &b;
  Nest nest;
  Generator &generator;
  int64_t lanes;
  /// Whether lanes go along the innermost reduction, and not across columns.
  bool reducesOnLanes = false;
  /// Whether the run has merged all reductions into the innermost.
  Value isMerged;
  /// Whether chunks leave partial totals, and the accesses to those.
  Value isSplit;
  SmallVector<unsigned> partials;
  /// The call of the function for a tile, if there is one, with stand-ins
  /// for what differs from one tile to the next.
  func::CallOp tileCall;
  Values standIns;
};
} // namespace

/// Runs `body` with the address of a scratch array for each of `types`.
static void withArrays(Emitter &b, TypeRange types, Value count,
                       function_ref<void(ValueRange)> body,
                       Values arrays = {}) {
  if (types.empty())
    return body(arrays);
  Generator::withScratch(b, types.front(), count, [&](Value array) {
    arrays.push_back(array);
    withArrays(b, types.drop_front(), count, body, arrays);
  });
}

//===----------------------------------------------------------------------===//
// Choices
//===----------------------------------------------------------------------===//

/// The instructions for each total, if lanes go along `loop`.
double NestEmitter::estimateCost(const Loop &loop, bool isReduction) const {
  constexpr double kGatherCost = 2, kScatterCost = 4, kTreeCost = 24;
  auto width = static_cast<double>(lanes);
  auto cost = static_cast<double>(nest.estimateMainCost());
  for (auto [access, stride] : llvm::zip_equal(nest.accesses, loop.strides))
    if (access.address && nest.estimate(stride) > 1)
      cost += stride == 2 && !access.isWritten
                  ? 2
                  : width * (access.isWritten ? kScatterCost : kGatherCost);
  double trips = nest.estimate(loop.extent);
  return (cost * std::ceil(trips / width) / trips *
          nest.estimateTrips(nest.reductions)) +
         (isReduction ? kTreeCost : 0);
}

/// Moves the loop that gets the lanes to the end of its list.
void NestEmitter::chooseLanes() {
  SmallVector<Loop> &loops = nest.parallel;
  while (loops.size() < 2)
    loops.insert(loops.begin(), nest.getUnitLoop());
  Loop *best = &loops.back();
  for (Loop &loop : llvm::reverse(loops))
    if (estimateCost(loop, false) < estimateCost(*best, false))
      best = &loop;
  reducesOnLanes =
      !nest.accumulators.empty() && !nest.reductions.empty() &&
      estimateCost(nest.reductions.back(), true) < estimateCost(*best, false);
  if (reducesOnLanes)
    return;
  std::rotate(best, best + 1, loops.end());
  // The rows of a tile go where a gathered input is contiguous.
  for (unsigned access : llvm::seq(nest.accesses.size())) {
    auto *row = llvm::find_if(
        loops, [&](const Loop &loop) { return loop.strides[access] == 1; });
    if (nest.accesses[access].address && row + 1 < loops.end() &&
        loops.back().strides[access] != 0)
      return (void)std::rotate(row, row + 1, loops.end() - 1);
  }
}

NestEmitter::NestEmitter(Emitter &b, Nest given, Generator &generator)
    : b(b), nest(std::move(given)), generator(generator),
      lanes(generator.getLanes(nest.totalTypes.front())),
      isMerged(b.boolean(false)), isSplit(isMerged) {
  chooseLanes();
  if (reducesOnLanes)
    isMerged = nest.mergeAtRunTime(b, nest.reductions);
  else if (!hasTransposed())
    nest.mergeAtRunTime(b, nest.parallel);
}

bool NestEmitter::isTransposed(unsigned access) const {
  const Nest::Access &input = nest.accesses[access];
  const Loop &rows = nest.parallel.end()[-2], &columns = nest.parallel.back();
  return nest.reductions.empty() && input.address && !input.isWritten &&
         canTranspose(input.type) && rows.strides[access] == 1 &&
         nest.estimate(columns.strides[access]) > 2 &&
         std::min(nest.estimate(rows.extent), nest.estimate(columns.extent)) >=
             static_cast<double>(lanes) / 2 &&
         // The old value of an output is loaded only if the body uses it.
         llvm::none_of(nest.accesses, [&](const Nest::Access &other) {
           return other.isWritten && other.array == input.array;
         });
}

/// That of the reduction which chunks cut up.
Value NestEmitter::getChunkedExtent() const {
  if (nest.reductions.empty())
    return b.index(1);
  return b.select(isMerged, extent(nest.reductions.back()),
                  extent(nest.reductions.front()));
}

/// Whether all the work fits a tile, and is too little for chunks or threads.
Value NestEmitter::isOneTile() const {
  using Predicate = Emitter::Predicate;
  Value columns = extent(nest.parallel.back());
  Value iterations = emitPolynomial(b, countTrips(nest.parallel) *
                                           countTrips(nest.reductions));
  int64_t most = Generator::kHandOffCost * lanes / nest.estimateMainCost();
  Value fits = b.both(
      b.compare(Predicate::ule, iterations, std::min(2 * most, kChunkSize)),
      b.equal(
          emitPolynomial(b, countTrips(ArrayRef(nest.parallel).drop_back(2))),
          1));
  if (hasTransposed())
    return b.both(fits,
                  b.compare(Predicate::sle,
                            b.max(columns, extent(nest.parallel.end()[-2])),
                            kTransposedSide));
  if (nest.reductions.empty())
    return fits;
  return b.both(fits, b.compare(Predicate::sle, columns,
                                reducesOnLanes ? kMaxLaneTotals : kTileSize));
}

/// It depends on the shape alone, since it decides how the sum is grouped.
Value NestEmitter::countChunks() const {
  if (nest.accumulators.empty() || nest.reductions.empty())
    return b.index(1);
  Value totals =
      b.max(emitPolynomial(b, countTrips(nest.parallel)), b.index(1));
  Value terms = emitPolynomial(b, countTrips(nest.reductions));
  Value chunks = b.min(b.div(b.mul(totals, terms), b.index(kChunkSize)),
                       getChunkedExtent());
  chunks = b.min(chunks, b.div(terms, b.index(kShortReduction)));
  chunks = b.min(
      chunks,
      b.div(b.index(reducesOnLanes ? kMaxChunks : kMaxPartialTotals), totals));
  return b.max(b.min(chunks, b.index(kMaxChunks)), b.index(1));
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void NestEmitter::forEachTile(Value chunks,
                              function_ref<void(const Tile &)> body) {
  ArrayRef<Loop> outer = ArrayRef(nest.parallel).drop_back(2);
  const Loop &rows = nest.parallel.end()[-2], &columns = nest.parallel.back();
  Value one = b.index(1);
  Value length = getChunkedExtent();
  Value chunkLength = b.ceilDiv(length, chunks);
  Value cutsInner = b.either(isMerged, b.boolean(nest.reductions.size() == 1));
  if (reducesOnLanes && !isOneInteger(chunks))
    chunkLength = b.select(
        cutsInner, b.mul(b.ceilDiv(chunkLength, b.index(64)), b.index(64)),
        chunkLength);
  Value terms =
      b.max(b.div(emitPolynomial(b, countTrips(nest.reductions)), chunks), one);

  Value height, width = b.index(kTileSize);
  if (reducesOnLanes)
    width = b.min(b.ceilDiv(b.index(4 * kTileSize), terms),
                  b.index(kMaxLaneTotals));
  if (hasTransposed())
    height = width = b.index(kTransposedSide);
  Value usedWidth = b.max(b.min(width, extent(columns)), one);
  if (!height)
    height = b.ceilDiv(b.index(kTileSize), b.mul(usedWidth, terms));
  Values counts = {chunks, emitPolynomial(b, countTrips(outer)),
                   b.ceilDiv(extent(rows), height),
                   b.ceilDiv(extent(columns), width)};
  Value vectors = b.mul(
      b.min(height, extent(rows)),
      reducesOnLanes ? b.mul(usedWidth, b.ceilDiv(terms, b.index(lanes)))
                     : b.mul(terms, b.ceilDiv(usedWidth, b.index(lanes))));
  Value cost = b.mul(vectors, b.index(nest.estimateMainCost()));

  generator.emitTasks(b, b.product(counts), cost, [&](Value begin, Value end) {
    b.forLoop(begin, end, one, [&](Value task) {
      Values position = b.delinearize(task, counts);
      Piece down = Piece::get(b, position[2], height, extent(rows)),
            across = Piece::get(b, position[3], width, extent(columns)),
            along = Piece::get(b, position[0], chunkLength, length);
      Point point = Nest::advance(b, nest.getOrigin(b), outer, position[1]);
      point = Nest::advance(b, point, rows, down.begin);
      point = Nest::advance(b, point, columns, across.begin);
      Tile tile = {point, down.count, across.count, position[0], one, one};
      if (!nest.reductions.empty()) {
        Value zero = b.index(0);
        Value count = isOneInteger(chunks) ? length : b.max(along.count, zero);
        point = Nest::advance(b, point, nest.reductions.front(),
                              b.select(isMerged, zero, along.begin));
        tile.point = Nest::advance(b, point, nest.reductions.back(),
                                   b.select(isMerged, along.begin, zero));
        tile.terms = b.select(isMerged, one, count);
        tile.length =
            b.select(cutsInner, count, extent(nest.reductions.back()));
      }
      body(tile);
    });
  });
}

void NestEmitter::forEachRow(const Tile &tile,
                             function_ref<void(const Point &)> body) {
  b.forLoop(b.index(0), tile.rows, b.index(1), [&](Value row) {
    body(Nest::advance(b, tile.point, nest.parallel.end()[-2], row));
  });
}

void NestEmitter::forEachLane(const Point &row, Value count, PointFn body) {
  const Loop &columns = nest.parallel.back();
  std::optional<int64_t> width;
  if (nest.isStrided(columns))
    width = kMaxSingleAccesses;
  auto emitStretch = [&](Value first, Value length) {
    emitLanes(
        b, length,
        [&](Value lane) {
          Value column = b.add(first, lane);
          body(Nest::advance(b, row, columns, column), column);
        },
        width);
  };
  if (nest.wrapsAlong(columns))
    nest.forEachStretch(b, row, columns, count, emitStretch);
  else
    emitStretch(b.index(0), count);
}

/// Runs `count` trips of the first of `loops`, and all of the others.
Values NestEmitter::accumulate(
    const Point &point, Value count, ArrayRef<Loop> loops, ValueRange totals,
    function_ref<Values(const Point &, ValueRange)> innermost) {
  if (loops.empty())
    return innermost(point, totals);
  return b.forLoop(b.index(0), count, b.index(1), totals,
                   [&](Value trip, ValueRange carried) {
                     return accumulate(
                         Nest::advance(b, point, loops.front(), trip),
                         loops.size() > 1 ? extent(loops[1]) : nullptr,
                         loops.drop_front(), carried, innermost);
                   });
}

Values NestEmitter::emitTerms(const Point &point, Value count,
                              ValueRange totals) {
  return accumulate(point, count, nest.reductions, totals,
                    [&](const Point &at, ValueRange carried) {
                      return nest.emitMain(b, at, carried);
                    });
}

//===----------------------------------------------------------------------===//
// Totals
//===----------------------------------------------------------------------===//

/// A loop that adds terms to `totals`. Sums of floats are added up in `levels`
/// of blocks, so that their error grows as a pairwise sum's does.
Values
NestEmitter::addInBlocks(Value begin, Value end, Value step, int levels,
                         ValueRange totals,
                         function_ref<Values(Value, ValueRange)> addTerm) {
  int64_t size = *getConstantIntValue(step) *
                 static_cast<int64_t>(std::pow(kTermsPerBlock, levels));
  if (levels == 0 ||
      llvm::none_of(nest.accumulators, std::mem_fn(&Accumulator::isInexactSum)))
    return b.forLoop(begin, end, step, totals, addTerm);
  if (getConstantIntValue(b.sub(end, begin)).value_or(INT64_MAX) <= size)
    return addInBlocks(begin, end, step, levels - 1, totals, addTerm);
  return b.forLoop(
      begin, end, b.index(size), totals, [&](Value first, ValueRange carried) {
        Value last = b.min(b.add(first, b.index(size)), end);
        return nest.combine(b, carried,
                            addInBlocks(first, last, step, levels - 1,
                                        nest.emitIdentities(b), addTerm));
      });
}

Values NestEmitter::emitStart(const Point &point) {
  return b.ifElse(
      isSplit, [&] { return nest.emitIdentities(b); },
      [&] { return nest.emitInitial(b, point); });
}

void NestEmitter::deliver(const Point &point, Value chunk, ValueRange totals) {
  b.ifElse(
      isSplit,
      [&] {
        Value first =
            b.mul(chunk, emitPolynomial(b, countTrips(nest.parallel)));
        for (auto [access, total] : llvm::zip_equal(partials, totals))
          storeAt(b, total, nest.accesses[access].address,
                  b.add(point[access], first));
        return Values();
      },
      [&] {
        nest.emitFinish(b, point, totals);
        return Values();
      });
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// First transposes the inputs from `firstAccess` on that would be gathered.
void NestEmitter::emitElementwise(const Tile &tile, unsigned firstAccess) {
  for (unsigned access :
       llvm::seq<unsigned>(firstAccess, nest.accesses.size())) {
    if (!isTransposed(access))
      continue;
    Value side = b.index(kTransposedSide);
    Type type = nest.accesses[access].type;
    return Generator::withScratch(b, type, {side, side}, [&](Value array) {
      NestEmitter staged = *this;
      Loop &rows = staged.nest.parallel.end()[-2],
           &columns = staged.nest.parallel.back();
      Value copy = getFirstElementAddress(b, array);
      emitTransposedCopy(b, generator, type,
                         nest.getAddress(b, tile.point, access),
                         emitPolynomial(b, columns.strides[access]), copy, side,
                         tile.columns, tile.rows);
      staged.nest.accesses[access].address = copy;
      rows.strides[access] = kTransposedSide;
      columns.strides[access] = 1;
      Tile local = tile;
      local.point[access] = b.index(0);
      staged.emitElementwise(local, access + 1);
    });
  }
  forEachRow(tile, [&](const Point &row) {
    forEachLane(row, tile.columns, [&](const Point &point, Value) {
      deliver(point, tile.chunk,
              emitTerms(point, tile.terms, emitStart(point)));
    });
  });
}

/// Each total gets its terms in order, while the inputs are read row by row.
void NestEmitter::emitAcrossTotals(const Tile &tile) {
  Value room = b.min(extent(nest.parallel.back()), b.index(kTileSize));
  withArrays(b, nest.totalTypes, room, [&](ValueRange arrays) {
    Value step = b.index(nest.reductions.size() == 1 ? kTermsPerSweep : 1);
    forEachRow(tile, [&](const Point &row) {
      forEachLane(row, tile.columns, [&](const Point &point, Value column) {
        storeEach(b, emitStart(point), arrays, column);
      });
      b.forLoop(b.index(0), tile.terms, step, [&](Value first) {
        Value count = b.min(b.sub(tile.terms, first), step);
        forEachLane(
            Nest::advance(b, row, nest.reductions.front(), first), tile.columns,
            [&](const Point &point, Value column) {
              storeEach(b, emitTerms(point, count, loadEach(b, arrays, column)),
                        arrays, column);
            });
      });
      forEachLane(row, tile.columns, [&](const Point &point, Value column) {
        deliver(point, tile.chunk, loadEach(b, arrays, column));
      });
    });
  });
}

/// Combines the `width` elements of `array` as a tree.
Value NestEmitter::reduceLanes(const Accumulator &accumulator, Value array,
                               int64_t width) {
  Type type = getElementTypeOrSelf(array);
  Values parts;
  // Vectors cannot hold the first, and pack the second.
  if (isa<ComplexType>(type) || type.isInteger(1)) {
    for (int64_t lane : llvm::seq(width))
      parts.push_back(memref::LoadOp::create(b, array, b.index(lane)));
    for (size_t next = 0; next + 1 < parts.size(); next += 2)
      parts.push_back(accumulator.emit(b, parts[next], parts[next + 1]));
    return parts.back();
  }
  Value all = vector::LoadOp::create(b, VectorType::get(width, type), array,
                                     b.index(0));
  for (width /= 2; width > 0; width /= 2) {
    auto getHalf = [&](int64_t first) {
      return vector::ShuffleOp::create(
          b, all, all, llvm::to_vector(llvm::seq(first, first + width)));
    };
    Value low = getHalf(0);
    all = accumulator.emit(b, low, getHalf(width));
  }
  return vector::ExtractOp::create(b, all, 0);
}

/// Each lane keeps a total of its own, and they meet once, at the end.
void NestEmitter::emitAlongReduction(const Tile &tile) {
  const Loop &inner = nest.reductions.back();
  auto trips = static_cast<int64_t>(nest.estimate(inner.extent));
  // Several registers hide the latency of the accumulator.
  int64_t width = std::min<int64_t>(
      {lanes * (trips > 8 * lanes ? 4 : 2), 64,
       static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(trips, 2)))});
  if (nest.isStrided(inner))
    width = std::min(width, kMaxSingleAccesses);
  Value step = b.index(width);
  Value rest = b.rem(tile.length, step), whole = b.sub(tile.length, rest);

  auto emitLane = [&](const Point &start, Value lane, ValueRange totals) {
    auto addTerm = [&](Value first, ValueRange carried) {
      return nest.emitMain(
          b, Nest::advance(b, start, inner, b.add(first, lane)), carried);
    };
    Values sums = isZeroInteger(whole)
                      ? Values(totals)
                      : addInBlocks(b.index(0), whole, step, /*levels=*/2,
                                    totals, addTerm);
    if (isZeroInteger(rest))
      return sums;
    return b.ifElse(
        b.less(lane, rest), [&] { return addTerm(whole, sums); },
        [&] { return sums; });
  };
  auto emitTotal = [&](const Point &point, ValueRange arrays) {
    emitLanes(
        b, step,
        [&](Value lane) {
          Values sums = accumulate(
              point, tile.terms, ArrayRef(nest.reductions).drop_back(),
              nest.emitIdentities(b), [&](const Point &at, ValueRange carried) {
                return emitLane(at, lane, carried);
              });
          storeEach(b, sums, arrays, lane);
        },
        width);
    Values sums;
    for (auto [accumulator, array] : llvm::zip_equal(nest.accumulators, arrays))
      sums.push_back(reduceLanes(accumulator, array, width));
    return sums;
  };
  // The totals of a row are then finished together, on lanes too.
  withArrays(b, nest.totalTypes, step, [&](ValueRange arrays) {
    withArrays(
        b, nest.totalTypes, b.index(kMaxLaneTotals), [&](ValueRange totals) {
          forEachRow(tile, [&](const Point &row) {
            b.forLoop(b.index(0), tile.columns, b.index(1), [&](Value column) {
              storeEach(
                  b,
                  emitTotal(Nest::advance(b, row, nest.parallel.back(), column),
                            arrays),
                  totals, column);
            });
            forEachLane(row, tile.columns,
                        [&](const Point &point, Value column) {
                          deliver(point, tile.chunk,
                                  nest.combine(b, emitStart(point),
                                               loadEach(b, totals, column)));
                        });
          });
        });
  });
}

void NestEmitter::emitTile(const Tile &tile) {
  bool staysInRegisters =
      getConstant(countTrips(nest.reductions)).value_or(INT64_MAX) <=
          kShortReduction ||
      getConstant(nest.parallel.back().extent).value_or(INT64_MAX) <= 4 * lanes;
  if (!reducesOnLanes)
    return staysInRegisters ? emitElementwise(tile) : emitAcrossTotals(tile);
  Value isShort = b.boolean(false);
  if (nest.reductions.size() == 1 &&
      !nest.reductions.front().extent.isConstant())
    isShort = b.compare(Emitter::Predicate::sle, tile.length,
                        nest.factors && nest.isStrided(nest.reductions.front())
                            ? kFewStridedProducts
                            : kFewTerms);
  b.ifElse(
      isShort,
      [&] {
        emitElementwise(tile);
        return Values();
      },
      [&] {
        emitAlongReduction(tile);
        return Values();
      });
}

void NestEmitter::emitTiles(Value chunks) {
  forEachTile(chunks, [&](const Tile &tile) {
    tileCall ? callTile(tile) : emitTile(tile);
  });
}

/// Threads make the totals of chunks, and this thread then combines those.
void NestEmitter::emitSplit(Value chunks) {
  isSplit = b.compare(Emitter::Predicate::sgt, chunks, 1);
  Value count = emitPolynomial(b, countTrips(nest.parallel));
  Value room = b.select(isSplit, b.mul(chunks, count), b.index(0));
  withArrays(b, nest.totalTypes, room, [&](ValueRange arrays) {
    for (auto [access, array] : llvm::zip_equal(partials, arrays))
      nest.accesses[access].address = getFirstElementAddress(b, array);
    emitTiles(chunks);

    ArrayRef<Loop> rows = ArrayRef(nest.parallel).drop_back();
    Value numRows =
        b.select(isSplit, emitPolynomial(b, countTrips(rows)), b.index(0));
    b.forLoop(b.index(0), numRows, b.index(1), [&](Value row) {
      forEachLane(
          Nest::advance(b, nest.getOrigin(b), rows, row),
          extent(nest.parallel.back()), [&](const Point &point, Value) {
            auto addChunk = [&](Value chunk, ValueRange carried) {
              return nest.combine(
                  b, carried,
                  llvm::map_to_vector(partials, [&](unsigned access) {
                    return loadAt(b, nest.accesses[access].address,
                                  nest.accesses[access].type,
                                  b.add(point[access], b.mul(chunk, count)));
                  }));
            };
            nest.emitFinish(b, point,
                            addInBlocks(b.index(0), chunks, b.index(1),
                                        /*levels=*/1,
                                        nest.emitInitial(b, point), addChunk));
          });
    });
  });
}

void NestEmitter::emitPlanned() {
  if (partials.empty())
    emitTiles(b.index(1));
  else
    emitSplit(countChunks());
}

//===----------------------------------------------------------------------===//
// The tile as a function
//===----------------------------------------------------------------------===//

/// What differs from one call of a tile to the next.
SmallVector<Value *> NestEmitter::listVariables(Tile &tile) {
  SmallVector<Value *> variables = {&tile.chunk, &tile.terms, &tile.length};
  for (auto [count, loop] : llvm::zip(std::array{&tile.columns, &tile.rows},
                                      llvm::reverse(nest.parallel)))
    if (loop.extent != 1)
      variables.push_back(count);
  for (Value &offset : tile.point)
    variables.push_back(&offset);
  if (!partials.empty())
    variables.push_back(&isSplit);
  for (unsigned access : partials)
    variables.push_back(&nest.accesses[access].address);
  return variables;
}

void NestEmitter::callTile(Tile tile) {
  IRMapping mapping;
  mapping.map(standIns, llvm::make_pointee_range(listVariables(tile)));
  b.clone(*tileCall, mapping);
}

void NestEmitter::emit() {
  if (!isOneInteger(countChunks()))
    for (Type type : nest.totalTypes) {
      unsigned access = partials.emplace_back(nest.addAccess(
          {LLVM::ZeroOp::create(b, getPointerType(b)), type, nullptr}));
      for (auto [number, loop] : llvm::enumerate(nest.parallel))
        loop.strides[access] =
            countTrips(ArrayRef(nest.parallel).drop_front(number + 1));
    }
  Value isSmall = isOneTile();
  if (matchPattern(isSmall, m_Constant()))
    return emitPlanned();

  Value one = b.index(1);
  bool reduces = !nest.reductions.empty();
  Tile whole = {nest.getOrigin(b),
                extent(nest.parallel.end()[-2]),
                extent(nest.parallel.back()),
                b.index(0),
                reduces ? extent(nest.reductions.front()) : one,
                reduces ? extent(nest.reductions.back()) : one};
  NestEmitter general = *this;
  Tile any = whole;
  for (Value *variable : general.listVariables(any))
    *variable = standIns.emplace_back(
        UnrealizedConversionCastOp::create(b, variable->getType(), ValueRange())
            .getResult(0));
  tileCall = generator.outline(b, "tile", [&] { general.emitTile(any); });
  tileCall.setNoInline(true);

  b.ifElse(
      isSmall,
      [&] {
        callTile(whole);
        return Values();
      },
      [&] {
        generator.outline(b, "tiles", [&] { emitPlanned(); }).setNoInline(true);
        return Values();
      });
  tileCall.erase();
}

void kin::emitNest(Emitter &b, Nest nest, Generator &generator) {
  NestEmitter(b, std::move(nest), generator).emit();
}
