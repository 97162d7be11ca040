//===- Nest.h - A step as loops and strides ---------------------*- C++ -*-===//
//
// Every map is linear and every array strided, so an operand is just an address
// and a stride for each loop. Transposes, broadcasts, slices and the windows of
// a convolution then differ in nothing but those numbers.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_STEPS_NEST_H
#define KIN_TRANSFORMS_STEPS_NEST_H

#include "Analysis/Polynomial.h"
#include "Transforms/Steps/Accumulator.h"
#include "Transforms/Steps/Steps.h"

namespace mlir::kin {

/// The offset of each access of a nest, at some iteration.
using Point = Values;

class Nest {
public:
  struct Access {
    /// Of the element at offset 0: a pointer, or on a device a memref. Null for
    /// a `linalg.index`, whose offset is its value.
    Value address;
    Type type;
    /// The memref that it comes from, if any.
    Value array;
    bool isWritten = false;
    Polynomial origin{};
  };

  struct Loop {
    Polynomial extent;
    /// For each access, in elements.
    SmallVector<Polynomial, 0> strides;
  };

  /// Emits the addresses and sizes that `step` needs.
  Nest(Emitter &b, Step step, bool isOnDevice = false);

  /// Adds an access with all strides 0, and returns its number.
  unsigned addAccess(const Access &access);
  /// A loop of one trip.
  Loop getUnitLoop() const;

  /// Sorts by the strides of the access `guide`, if there is one.
  void sortAndMerge(SmallVector<Loop> &loops,
                    std::optional<unsigned> guide) const;

  /// Has the last of `loops` take over the trips of those before it, if the run
  /// finds that they step through all arrays as one. Returns whether all do.
  Value mergeAtRunTime(Emitter &b, MutableArrayRef<Loop> loops);

  /// Whether `loop` is likely to take some elements that lie far apart.
  bool isStrided(const Loop &loop) const;

  /// Whether the body has an index that wraps around along `loop`, as in a
  /// rotation: the unsigned minimum of two that count with it.
  bool wrapsAlong(const Loop &loop) const;
  /// Runs `body` on each stretch of `count` trips of `loop` in which no index
  /// wraps, with its first trip and its length. There they all simply count.
  void forEachStretch(Emitter &b, const Point &point, const Loop &loop,
                      Value count, function_ref<void(Value, Value)> body);

  /// The magnitude of `p` if the sizes are of a usual kind. It only tunes code.
  double estimate(const Polynomial &p) const;
  double estimateTrips(ArrayRef<Loop> loops) const;
  /// About how many instructions the bodies take for one vector: `main` in each
  /// iteration, and the others for each total.
  int64_t estimateMainCost() const;
  int64_t estimateEndsCost() const;

  Point getOrigin(Emitter &b) const;
  /// `point`, after `trips` of `loop`.
  static Point advance(Emitter &b, Point point, const Loop &loop, Value trips);
  /// The same, after `number` iterations of a nest of `loops`.
  static Point advance(Emitter &b, Point point, ArrayRef<Loop> loops,
                       Value number);
  Value getAddress(Emitter &b, const Point &point, unsigned access) const;

  /// The first values of the totals, the main body, and what is done with the
  /// last values. Without a reduction, the totals are simply the outputs.
  Values emitInitial(Emitter &b, const Point &point) const;
  Values emitMain(Emitter &b, const Point &point, ValueRange totals) const;
  void emitFinish(Emitter &b, const Point &point, ValueRange totals) const;

  /// For a reduction that may be regrouped: totals of no terms, and those of
  /// the terms of both `left` and `right`.
  Values emitIdentities(Emitter &b) const;
  Values combine(Emitter &b, ValueRange left, ValueRange right) const;

  SmallVector<Access> accesses;
  /// Each list has the loop with the largest strides first, and none of one
  /// trip. Loops that step through all arrays as one loop would are merged.
  SmallVector<Loop> parallel, reductions;
  /// Empty unless the reduction may be regrouped.
  SmallVector<Accumulator, 1> accumulators;
  /// The accesses of a sum of products.
  std::optional<std::array<unsigned, 2>> factors;
  SmallVector<Type> totalTypes;

private:
  /// The body of one op, and the accesses that feed it.
  struct Stage {
    Block *body = nullptr;
    /// For each argument that is used. One without an access is a total.
    SmallVector<std::pair<BlockArgument, std::optional<unsigned>>> arguments{};
    SmallVector<std::pair<Value, unsigned>> indices{};
    SmallVector<unsigned> outputs{};
  };

  /// An `arith.minui` of the main body, and the access of its `linalg.index`.
  using Wrap = std::pair<Operation *, unsigned>;

  SmallVector<Wrap> findWraps(const Loop &loop) const;
  SmallVector<Polynomial> getStrides(Emitter &b, Value array);
  unsigned addOperand(Emitter &b, OpOperand &operand, AffineMap toOwnLoops);
  Stage addStage(Emitter &b, linalg::LinalgOp op, AffineMap toOwnLoops,
                 Value totals, bool writesTotals);
  Values emitStage(Emitter &b, const Stage &stage, const Point &point,
                   ValueRange totals) const;
  void store(Emitter &b, const Stage &stage, const Point &point,
             ValueRange values) const;

  bool isOnDevice;
  Stage init, main, finish;
  /// Where the totals start, if there is no `init`.
  SmallVector<unsigned> totalAccesses;
  /// Guesses of the strides that only the run knows.
  DenseMap<Value, double> guesses;
  /// Within a stretch: for each wrap, its access, and what it adds to that.
  DenseMap<Operation *, std::pair<unsigned, Value>> shifts;
};

/// The number of iterations of a nest of `loops`.
Polynomial countTrips(ArrayRef<Nest::Loop> loops);

/// The value of `p`, if it is a constant.
std::optional<int64_t> getConstant(const Polynomial &p);

/// Emits a nest that is no contraction.
void emitNest(Emitter &b, Nest nest, Generator &generator);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_STEPS_NEST_H
