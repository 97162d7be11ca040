//===- LaunchReduce.cpp - kin.reduce as a tree of kernels -----------------===//
//
// Each group reduces one tile of consecutive elements to one, and launches
// repeat that until one is left. Within a tile each item folds a few elements,
// and the items' results are combined as neighbours. The items that have any
// come first, so no step needs an identity.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Codegen/Callee.h"
#include "Codegen/TypeSizes.h"
#include "Conversion/KinToGPU/Collectives.h"
#include "Conversion/KinToGPU/DeviceFailures.h"
#include "Conversion/KinToGPU/GroupMemory.h"
#include "Conversion/KinToGPU/MapNest.h"
#include "Conversion/KinToGPU/Parts.h"
#include "Runtime/Devices/Device.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

/// Without shuffles, one item combines the results of this many.
static constexpr int64_t kRunItems = 16;

/// How many elements one work item folds. In order, they pass through group
/// memory, where an odd number keeps the items on different banks.
static int64_t getElementsPerItem(ReduceOp op) {
  constexpr int64_t kBytesInFlight = 64, kMax = 16;
  int64_t bytes = getElementBytes(op.getType()).value_or(kBytesInFlight);
  int64_t count = std::clamp<int64_t>(kBytesInFlight / bytes, 1, kMax);
  return isCommutative(op) ? count : (count - 1) | 1;
}

namespace {
/// Builds the kernel. It takes the elements, an array for each tile's result,
/// `init`, and whether the elements are those of the op itself.
class TileReducer {
public:
  TileReducer(Emitter &b, ReduceOp op, const Launcher &launcher, Value item,
              ValueRange arguments);

  void build();

private:
  Value allocate(int64_t count);
  Value load(Value inTile);
  /// `inTile` is where the elements of `right` start.
  Value combine(Value left, Value right, Value inTile);
  /// Folds `count` values, which is at least 1. Each comes with its `inTile`.
  Value fold(Value count, function_ref<std::pair<Value, Value>(Value)> get);
  Value foldIf(Value condition, function_ref<Value()> body);
  /// Runs `whole` on a tile that can be read with no test and no division.
  Values ifPlainTile(function_ref<Values()> whole,
                     function_ref<Values()> other);
  Value foldInterleaved();
  Value foldConsecutive();
  /// Combines the results of `run` items into the first of them.
  Value combineRun(Value own, int64_t run, bool shuffles);
  /// Folds `count` entries of `array`, which are the results of the items from
  /// `firstItem` on, at intervals of `itemStep`.
  Value foldItems(Value array, Value firstEntry, Value count, Value firstItem,
                  int64_t itemStep);

  Emitter &b;
  ReduceOp op;
  Value item, input, results, init, hasPositions;
  FailureIndex index;
  int64_t items, rounds, width;
  Values shape;
  Value self, tile, begin, length, numActive;
};
} // namespace

TileReducer::TileReducer(Emitter &b, ReduceOp op, const Launcher &launcher,
                         Value item, ValueRange arguments)
    : b(b), op(op), item(item), input(arguments[0]), results(arguments[1]),
      init(arguments[2]), hasPositions(arguments[3]), index(b),
      items(launcher.getGroupItems()), rounds(getElementsPerItem(op)),
      width(launcher.getLimits().subgroupSize), shape(b.sizes(input)),
      self(IdOp::create(b, Level::Local, item, 0)),
      tile(IdOp::create(b, Level::Group, item, 0)) {
  Value tileSize = b.index(items * rounds);
  begin = b.mul(tile, tileSize);
  length = b.min(b.sub(b.product(shape), begin), tileSize);
}

/// `ceil(count / divisor)`, for a small count that is not negative.
static Value countPieces(Emitter &b, Value count, int64_t divisor) {
  Value padded = b.add(count, b.index(divisor - 1));
  return b.div(padded, b.index(divisor));
}

Value TileReducer::allocate(int64_t count) {
  return GroupMemoryOp::create(b, getGroupArrayType(op.getType(), count),
                               ValueRange());
}

Value TileReducer::load(Value inTile) {
  return memref::LoadOp::create(b, input,
                                b.delinearize(b.add(begin, inTile), shape));
}

Value TileReducer::combine(Value left, Value right, Value inTile) {
  Value position = b.add(begin, inTile);
  index.set(b, b.select(hasPositions, position, b.index(KIN_RECORD_NO_INDEX)));
  return buildCheckedCallee(b, op, {left, right}).front();
}

Value TileReducer::fold(Value count,
                        function_ref<std::pair<Value, Value>(Value)> get) {
  Value one = b.index(1);
  return b
      .forLoop(one, count, one, get(b.index(0)).first,
               [&](Value i, ValueRange total) {
                 auto [next, inTile] = get(i);
                 return Values{combine(total.front(), next, inTile)};
               })
      .front();
}

Value TileReducer::foldIf(Value condition, function_ref<Value()> body) {
  // An item with no elements needs only some value of the type.
  return b
      .ifElse(
          condition, [&] { return Values{body()}; },
          [&] { return Values{init}; })
      .front();
}

Values TileReducer::ifPlainTile(function_ref<Values()> whole,
                                function_ref<Values()> other) {
  return shape.size() == 1
             ? b.ifElse(b.equal(length, items * rounds), whole, other)
             : other();
}

Value TileReducer::foldInterleaved() {
  numActive = b.min(length, b.index(items));
  auto get = [&](Value round) {
    Value inTile = b.add(self, b.mul(round, b.index(items)));
    return std::pair(load(inTile), inTile);
  };
  auto whole = [&] {
    auto elements = llvm::map_to_vector(
        llvm::seq(rounds), [&](int64_t round) { return get(b.index(round)); });
    Value total = elements.front().first;
    for (auto [next, inTile] : llvm::drop_begin(elements))
      total = combine(total, next, inTile);
    return Values{total};
  };
  auto other = [&] {
    return Values{foldIf(b.less(self, numActive), [&] {
      return fold(countPieces(b, b.sub(length, self), items), get);
    })};
  };
  return ifPlainTile(whole, other).front();
}

Value TileReducer::foldConsecutive() {
  numActive = countPieces(b, length, rounds);
  // Neighbouring items load neighbouring elements, and then trade them.
  Value stage = allocate(items * rounds);
  auto whole = [&] {
    Values positions = llvm::map_to_vector(llvm::seq(rounds), [&](auto round) {
      return b.add(self, b.index(round * items));
    });
    Values elements =
        llvm::map_to_vector(positions, [&](Value at) { return load(at); });
    for (auto [element, inTile] : llvm::zip_equal(elements, positions))
      memref::StoreOp::create(b, element, stage, inTile);
    return Values();
  };
  auto other = [&] {
    b.forLoop(self, length, b.index(items), [&](Value inTile) {
      memref::StoreOp::create(b, load(inTile), stage, inTile);
    });
    return Values();
  };
  ifPlainTile(whole, other);
  gpu::BarrierOp::create(b);

  return foldIf(b.less(self, numActive), [&] {
    Value most = b.index(rounds), first = b.mul(self, most);
    return fold(b.min(b.sub(length, first), most), [&](Value i) {
      Value inTile = b.add(first, i);
      return std::pair<Value, Value>(memref::LoadOp::create(b, stage, inTile),
                                     inTile);
    });
  });
}

Value TileReducer::foldItems(Value array, Value firstEntry, Value count,
                             Value firstItem, int64_t itemStep) {
  return fold(count, [&](Value i) {
    Value entry = memref::LoadOp::create(b, array, b.add(firstEntry, i));
    Value owner = b.add(firstItem, b.mul(i, b.index(itemStep)));
    return std::pair(entry, b.mul(owner, b.index(rounds)));
  });
}

Value TileReducer::combineRun(Value own, int64_t run, bool shuffles) {
  if (!shuffles) {
    Value all = allocate(items);
    memref::StoreOp::create(b, own, all, self);
    gpu::BarrierOp::create(b);
    Value leads = b.equal(b.rem(self, b.index(run)), 0);
    return foldIf(b.both(leads, b.less(self, numActive)), [&] {
      Value count = b.min(b.sub(numActive, self), b.index(run));
      return foldItems(all, self, count, self, 1);
    });
  }
  for (int64_t step = 1; step < run; step *= 2) {
    Value distance = b.index(step), other = b.add(self, distance);
    Value right = emitShuffle(b, gpu::ShuffleMode::DOWN, own, distance, run);
    Value leads = b.equal(b.rem(self, b.index(2 * step)), 0);
    own = b.ifElse(
               b.both(leads, b.less(other, numActive)),
               [&] {
                 Value inTile = b.mul(other, b.index(rounds));
                 return Values{combine(own, right, inTile)};
               },
               [&] { return Values{own}; })
              .front();
  }
  return own;
}

void TileReducer::build() {
  bool shuffles = width > 0 && Parts::forShuffles().canSplit(op.getType());
  int64_t run = shuffles ? width : kRunItems;
  Value own = isCommutative(op) ? foldInterleaved() : foldConsecutive();
  own = combineRun(own, run, shuffles);

  Value heads = allocate(llvm::divideCeil(items, run));
  Value runItems = b.index(run), zero = b.index(0);
  b.ifThen(b.equal(b.rem(self, runItems), 0), [&] {
    memref::StoreOp::create(b, own, heads, b.div(self, runItems));
  });
  gpu::BarrierOp::create(b);
  b.ifThen(b.equal(self, 0), [&] {
    Value total =
        foldItems(heads, zero, countPieces(b, numActive, run), zero, run);
    Values seeded = b.ifElse(
        b.equal(b.sizes(results).front(), 1),
        [&] { return Values{combine(init, total, zero)}; },
        [&] { return Values{total}; });
    memref::StoreOp::create(b, seeded.front(), results, tile);
  });
}

/// Reduces `count` elements, which is at least 1.
static Value launchLevels(Emitter &b, ReduceOp op, Launcher &launcher,
                          Value count) {
  int64_t items = launcher.getGroupItems();
  Value tileSize = b.index(items * getElementsPerItem(op)), one = b.index(1);
  Value numTiles = b.ceilDiv(count, tileSize);
  // Each level's results follow those of the level before, and are fewer than
  // half as many.
  Value partials = launcher.allocate(b, ShapedType::kDynamic, op.getType(),
                                     b.add(numTiles, numTiles));
  auto launchLevel = [&](Value input, Value offset, Value tiles, bool isFirst) {
    Value results = makeView(b, partials, tiles, one, offset);
    launcher.launch(b, tiles, items,
                    {input, results, op.getInit(), b.boolean(isFirst)},
                    [&](Emitter &inner, Value item, ValueRange arguments) {
                      TileReducer(inner, op, launcher, item, arguments).build();
                    });
  };

  Value zero = b.index(0);
  MapNest(b, op.getInput(), /*numInputs=*/0, b.sizes(op.getInput()))
      .withViews(b, [&](ValueRange views) {
        launchLevel(views.front(), zero, numTiles, /*isFirst=*/true);
      });
  Values first = {zero, numTiles};
  auto levels = scf::WhileOp::create(
      b, TypeRange(ValueRange(first)), first,
      [&](OpBuilder &, Location, ValueRange level) {
        scf::ConditionOp::create(b, b.less(one, level[1]), level);
      },
      [&](OpBuilder &, Location, ValueRange level) {
        Value offset = level[0], length = level[1];
        Values next = {b.add(offset, length), b.ceilDiv(length, tileSize)};
        launchLevel(makeView(b, partials, length, one, offset), next[0],
                    next[1], /*isFirst=*/false);
        scf::YieldOp::create(b, next);
      });
  Value result =
      launcher.fetch(b, makeView(b, partials, {}, {}, levels.getResult(0)));
  deallocate(b, partials);
  return result;
}

void kin::launchReduce(ReduceOp op, Launcher &launcher) {
  Emitter b(op);
  Value count = b.product(b.sizes(op.getInput()));
  op->replaceAllUsesWith(b.ifElse(
      b.less(b.index(0), count),
      [&] { return Values{launchLevels(b, op, launcher, count)}; },
      [&] { return Values{op.getInit()}; }));
  op.erase();
}
