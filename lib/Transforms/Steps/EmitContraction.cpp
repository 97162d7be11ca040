//===- EmitContraction.cpp - The loops around a micro-kernel --------------===//
//
// A task takes one panel of columns and some rows. It shares nothing with other
// tasks, so threads meet only at the end:
//
//   for each block of the reduction:
//     pack the panel's part, unless it is constant or serves few rows
//     for each tile of rows:
//       run the micro-kernel
//       after the last block, finish the totals while they are in the cache
//
//===----------------------------------------------------------------------===//

#include "Transforms/Steps/Contraction.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/RangeFolds.h"

using namespace mlir;
using namespace mlir::kin;
using Loop = Nest::Loop;
using Predicate = Emitter::Predicate;

/// The most terms in a panel, and the most rows that one packing serves.
static constexpr int64_t kMaxDepth = 1024;
static constexpr int64_t kMaxTaskRows = 512;
/// With no more rows, or bytes, than these, packing would cost what it gains.
static constexpr int64_t kFewRows = 24;
static constexpr int64_t kFewBytes = 32 << 10;
/// Enough for threads that differ in speed to finish together.
static constexpr int64_t kTasksPerThread = 8;

namespace {
class ContractionEmitter {
public:
  ContractionEmitter(Emitter &b, const Contraction &plan, Generator &generator);

  int64_t countPanelBytes() const;
  void emitAllPanels(Value panels);
  void emit(Value panels);

private:
  /// Some rows of one panel's columns, in one item of the batch.
  struct Task {
    Point point;
    Piece rows;
    Value columns;
    /// The panel of a constant, or room for one block of another.
    Value panel;
    Value sums;
    /// For a constant, the terms of the panels before this.
    Value offset;
  };
  using BlockFn = function_ref<void(const Point &, const DepthBlock &,
                                    Value number, Value firstTerm)>;

  Value value(const Polynomial &p) const { return emitPolynomial(b, p); }
  std::pair<Point, Value> locatePanel(Value number) const;
  Value getPanel(Value panels, Value number) const;
  void forEachBlock(const Point &point, BlockFn body) const;
  Value chooseTaskRows(Value cost);
  KernelArguments prepareRight(const Task &task, const Point &point,
                               const DepthBlock &block, Value firstTerm);
  void prefetchPanel(const Task &task, Value firstTerm, Value terms,
                     KernelArguments &kernel) const;
  void emitEnds(const Task &task, Value firstRow, Value rows, Value sums) const;
  void emitTask(const Task &task);

  Emitter &b;
  const Contraction &plan;
  const Nest &nest;
  Generator &generator;
  /// The numbers and the bytes that one term takes in a panel.
  int64_t pitch, pitchBytes;
  Value rows, depth, panelsPerBatch, numPanels;
  /// The reduction loop that blocks cut into pieces of `pieceTrips`. Each block
  /// has one trip of those before it.
  size_t cut;
  Value pieceTrips, numPieces, numBlocks, blockTerms;
  /// A thread's tasks follow each other, and so reuse the larger factor.
  Value staysOnPanel;
};
} // namespace

ContractionEmitter::ContractionEmitter(Emitter &b, const Contraction &plan,
                                       Generator &generator)
    : b(b), plan(plan), nest(plan.nest), generator(generator),
      pitch(plan.getPanelLanes() * plan.parts),
      pitchBytes(pitch * *getElementBytes(plan.number)),
      rows(value(countTrips(plan.rows))),
      depth(value(countTrips(nest.reductions))),
      panelsPerBatch(b.ceilDiv(value(plan.columns.extent),
                               b.index(plan.getPanelColumns()))),
      numPanels(b.mul(panelsPerBatch, value(countTrips(plan.batches)))),
      cut(nest.reductions.size() - 1) {
  // A panel stays in the core's own cache, beside the rows and the next panel.
  int64_t room =
      std::min(kMaxDepth, generator.getCPU().getCacheBytes() / 4 / pitchBytes);
  for (; cut > 0; --cut) {
    std::optional<int64_t> trips = getConstant(nest.reductions[cut].extent);
    if (!trips || *trips > room)
      break;
    room /= *trips;
  }
  Value one = b.index(1), trips = value(nest.reductions[cut].extent);
  numPieces = b.max(b.ceilDiv(trips, b.index(room + (room / 4))), one);
  pieceTrips = b.ceilDiv(trips, numPieces);
  blockTerms =
      b.mul(pieceTrips,
            value(countTrips(ArrayRef(nest.reductions).drop_front(cut + 1))));
  staysOnPanel = b.less(rows, value(plan.columns.extent));
  // An empty sum still has a block, which starts and finishes its totals.
  numBlocks =
      b.max(b.mul(numPieces,
                  value(countTrips(ArrayRef(nest.reductions).take_front(cut)))),
            one);
}

/// Where a panel starts, and how many columns it has.
std::pair<Point, Value> ContractionEmitter::locatePanel(Value number) const {
  Values position = b.delinearize(number, {numPanels, panelsPerBatch});
  Piece columns = Piece::get(b, position[1], b.index(plan.getPanelColumns()),
                             value(plan.columns.extent));
  Point point = Nest::advance(b, nest.getOrigin(b), plan.batches, position[0]);
  return {Nest::advance(b, point, plan.columns, columns.begin), columns.count};
}

Value ContractionEmitter::getPanel(Value panels, Value number) const {
  return advanceAddress(b, panels, plan.number,
                        b.product({number, depth, b.index(pitch)}));
}

void ContractionEmitter::forEachBlock(const Point &point, BlockFn body) const {
  ArrayRef<Loop> outer = ArrayRef(nest.reductions).take_front(cut),
                 loops = ArrayRef(nest.reductions).drop_front(cut);
  auto emitBlock = [&](Value number) {
    Values position = b.delinearize(number, {numBlocks, numPieces});
    Value trips = value(loops.front().extent);
    Piece piece = Piece::get(b, position[1], pieceTrips, trips);
    DepthBlock block = {loops, {piece.count}};
    if (!countTrips(outer).isConstant())
      block.trips[0] = b.select(b.equal(depth, 0), b.index(0), piece.count);
    for (const Loop &loop : loops.drop_front())
      block.trips.push_back(value(loop.extent));
    Point start = Nest::advance(b, point, outer, position[0]);
    body(Nest::advance(b, start, loops.front(), piece.begin), block, number,
         b.mul(b.add(b.mul(position[0], trips), piece.begin),
               value(countTrips(loops.drop_front()))));
  };
  if (isOneInteger(numBlocks))
    emitBlock(b.index(0));
  else
    b.forLoop(b.index(0), numBlocks, b.index(1), emitBlock);
}

//===----------------------------------------------------------------------===//
// Constant panels
//===----------------------------------------------------------------------===//

int64_t ContractionEmitter::countPanelBytes() const {
  return *getConstantIntValue(b.mul(numPanels, depth)) * pitchBytes;
}

void ContractionEmitter::emitAllPanels(Value panels) {
  generator.emitTasks(
      b, numPanels, b.mul(depth, b.index(pitch)), [&](Value begin, Value end) {
        b.forLoop(begin, end, b.index(1), [&](Value number) {
          auto [point, columns] = locatePanel(number);
          forEachBlock(point, [&, columns = columns](const Point &start,
                                                     const DepthBlock &block,
                                                     Value, Value firstTerm) {
            emitPacking(b, generator, plan, start, block, columns,
                        advanceAddress(b, getPanel(panels, number), plan.number,
                                       b.mul(firstTerm, b.index(pitch))));
          });
        });
      });
}

Value kin::emitConstantPanels(Emitter &b, const Contraction &plan,
                              Generator &generator) {
  if (!plan.isRightConstant)
    return nullptr;
  ContractionEmitter emitter(b, plan, generator);
  return generator.emitOnce(b, emitter.countPanelBytes(), [&](Value panels) {
    generator.outline(b, "pack", [&] { emitter.emitAllPanels(panels); })
        ->setAttr(KinDialect::kStepAttrName,
                  b.getStringAttr("packing of a constant"));
  });
}

//===----------------------------------------------------------------------===//
// Tasks
//===----------------------------------------------------------------------===//

/// Finds the right factor for a block, and packs it if that pays.
KernelArguments ContractionEmitter::prepareRight(const Task &task,
                                                 const Point &point,
                                                 const DepthBlock &block,
                                                 Value firstTerm) {
  KernelArguments kernel = {};
  kernel.right = task.panel;
  for (size_t next : llvm::seq(block.trips.size()))
    kernel.rightStrides.push_back(
        b.mul(b.product(ValueRange(block.trips).drop_front(next + 1)),
              b.index(pitch)));
  if (plan.isRightConstant) {
    kernel.right = advanceAddress(b, task.panel, plan.number,
                                  b.mul(firstTerm, b.index(pitch)));
    return kernel;
  }

  Value span =
      b.product({depth, b.abs(value(block.loops.back().strides[plan.right])),
                 b.index(*getElementBytes(plan.number))});
  Value isDirect = b.both(b.either(b.compare(Predicate::sle, rows, kFewRows),
                                   b.compare(Predicate::sle, span, kFewBytes)),
                          b.boolean(plan.parts == 1));
  isDirect =
      b.both(b.equal(value(plan.columns.strides[plan.right]), 1), isDirect);
  isDirect =
      b.both(b.equal(b.rem(task.columns, b.index(plan.lanes)), 0), isDirect);
  b.ifThen(b.negate(isDirect), [&] {
    emitPacking(b, generator, plan, point, block, task.columns, task.panel);
  });
  kernel.right =
      b.select(isDirect, nest.getAddress(b, point, plan.right), task.panel);
  for (auto [stride, loop] : llvm::zip_equal(kernel.rightStrides, block.loops))
    stride = b.select(isDirect, value(loop.strides[plan.right]), stride);
  return kernel;
}

/// Has each tile fetch its share of a constant's next block from memory.
void ContractionEmitter::prefetchPanel(const Task &task, Value firstTerm,
                                       Value terms,
                                       KernelArguments &kernel) const {
  Value height = b.index(plan.tileRows), bytes = b.index(pitchBytes);
  // Tasks that follow each other on one block share that work too.
  Value isShared = b.both(staysOnPanel, b.equal(numBlocks, 1));
  Value tiles = b.ceilDiv(b.select(isShared, rows, task.rows.count), height);
  Value tile = b.div(
      b.sub(kernel.firstRow, b.select(isShared, b.index(0), task.rows.begin)),
      height);
  // A prefetch of a page that is not there walks the page tables every time.
  Value left = b.sub(b.mul(numPanels, depth),
                     b.add(b.add(task.offset, firstTerm), terms));
  kernel.upcomingStep = b.div(bytes, tiles);
  kernel.upcoming =
      advanceAddress(b, kernel.right, b.getI8Type(),
                     b.add(b.mul(b.min(blockTerms, left), bytes),
                           b.product({tile, terms, kernel.upcomingStep})));
}

/// Adds the sums of a tile to the totals' first values, and finishes those.
void ContractionEmitter::emitEnds(const Task &task, Value firstRow, Value count,
                                  Value sums) const {
  Type type = nest.totalTypes.front();
  int64_t columns = plan.getPanelColumns();
  int64_t width = std::min<int64_t>(columns & -columns, 64);
  b.forLoop(b.index(0), count, b.index(1), [&](Value row) {
    Point start = Nest::advance(b, task.point, plan.rows, b.add(firstRow, row));
    Value first = b.mul(row, b.index(plan.getPanelColumns()));
    emitLanes(
        b, task.columns,
        [&](Value column) {
          Point point = Nest::advance(b, start, plan.columns, column);
          Value initial = nest.emitInitial(b, point).front();
          Value sum = loadAt(b, sums, type, b.add(first, column));
          nest.emitFinish(b, point,
                          nest.accumulators.front().emit(b, initial, sum));
        },
        width);
  });
}

void ContractionEmitter::emitTask(const Task &task) {
  Value height = b.index(plan.tileRows);
  forEachBlock(task.point, [&](const Point &point, const DepthBlock &block,
                               Value number, Value firstTerm) {
    KernelArguments kernel = prepareRight(task, point, block, firstTerm);
    kernel.left = nest.getAddress(b, point, plan.left);
    kernel.columns = task.columns;
    kernel.isFirst = b.equal(number, 0);
    Value terms = b.product(block.trips);
    b.forLoop(b.index(0), task.rows.count, height, [&](Value row) {
      kernel.firstRow = b.add(task.rows.begin, row);
      kernel.rows = b.min(b.sub(task.rows.count, row), height);
      // Sums wait for the next block only if there is one.
      kernel.sums =
          advanceAddress(b, task.sums, plan.number,
                         b.select(b.equal(numBlocks, 1), b.index(0),
                                  b.mul(row, b.index(plan.getPanelLanes()))));
      if (task.offset)
        prefetchPanel(task, firstTerm, terms, kernel);
      emitMicroKernel(b, generator, plan, block, kernel);
      b.ifThen(b.equal(b.add(number, b.index(1)), numBlocks), [&] {
        emitEnds(task, kernel.firstRow, kernel.rows, kernel.sums);
      });
    });
  });
}

/// A multiple of the tile's rows that makes enough tasks for the threads.
Value ContractionEmitter::chooseTaskRows(Value cost) {
  Value one = b.index(1), height = b.index(plan.tileRows);
  Value threads = generator.emitThreadCount(b, cost);
  // A task that packs, or streams, a panel for itself needs rows to repay that.
  Value sharesPanel =
      b.both(b.equal(numBlocks, 1), b.boolean(plan.isRightConstant));
  Value wanted = b.select(sharesPanel, b.index(kTasksPerThread),
                          b.index(kTasksPerThread / 2));
  Value fewest =
      b.select(sharesPanel, b.index(2 * plan.tileRows), b.index(2 * kFewRows));
  Value tasks = b.select(b.equal(threads, 1), one, b.mul(threads, wanted));
  Value parts =
      b.min(b.ceilDiv(tasks, b.max(numPanels, one)), b.ceilDiv(rows, fewest));
  parts = b.max(b.max(parts, b.ceilDiv(rows, b.index(kMaxTaskRows))), one);
  return b.mul(b.max(b.ceilDiv(b.ceilDiv(rows, height), parts), one), height);
}

void ContractionEmitter::emit(Value panels) {
  Value one = b.index(1);
  // Products count double: a thread gains more on them than on moving data.
  Value rowCost = b.mul(b.index(plan.tileVectors),
                        b.add(b.mul(depth, b.index(2 * plan.parts)),
                              b.index(nest.estimateEndsCost())));
  Value taskRows = chooseTaskRows(b.product({rowCost, rows, numPanels}));
  Value rowTasks = b.ceilDiv(rows, taskRows);

  auto emitRange = [&](Value begin, Value end, Value sums, Value room) {
    b.forLoop(begin, end, one, [&](Value task) {
      Values position = b.delinearize(
          task, {numPanels, b.select(staysOnPanel, panelsPerBatch, rowTasks),
                 b.select(staysOnPanel, rowTasks, panelsPerBatch)});
      Value number = b.add(b.mul(position[0], panelsPerBatch),
                           b.select(staysOnPanel, position[1], position[2]));
      auto [point, columns] = locatePanel(number);
      emitTask({point,
                Piece::get(b, b.select(staysOnPanel, position[2], position[1]),
                           taskRows, rows),
                columns, panels ? getPanel(panels, number) : room, sums,
                panels ? b.mul(number, depth) : nullptr});
    });
  };
  Value sumRows =
      b.select(b.equal(numBlocks, 1), b.index(plan.tileRows), taskRows);
  generator.emitTasks(
      b, b.mul(numPanels, rowTasks), b.mul(rowCost, b.min(taskRows, rows)),
      [&](Value begin, Value end) {
        Generator::withRoom(
            b, plan.number, b.mul(sumRows, b.index(plan.getPanelLanes())),
            [&](Value sums) {
              if (panels)
                return emitRange(begin, end, sums, nullptr);
              Generator::withRoom(
                  b, plan.number, b.mul(blockTerms, b.index(pitch)),
                  [&](Value room) { emitRange(begin, end, sums, room); });
            });
      });
}

void kin::emitContraction(Emitter &b, const Contraction &plan, Value panels,
                          Generator &generator) {
  Value isVector = b.boolean(false);
  if (plan.batches.empty())
    isVector = b.equal(emitPolynomial(b, plan.columns.extent), 1);
  b.ifElse(
      isVector,
      [&] {
        // One column would use one lane.
        Nest nest = plan.nest;
        nest.parallel = plan.rows;
        emitNest(b, nest, generator);
        return Values();
      },
      [&] {
        ContractionEmitter(b, plan, generator).emit(panels);
        return Values();
      });
}
