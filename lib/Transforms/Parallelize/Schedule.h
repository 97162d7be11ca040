//===- Schedule.h - Lanes and threads for plain loops -----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_PARALLELIZE_SCHEDULE_H
#define KIN_TRANSFORMS_PARALLELIZE_SCHEDULE_H

#include "Analysis/ArrayAccesses.h"
#include "Codegen/Emitter.h"
#include "Transforms/Vectorize/VectorPlan.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

//===----------------------------------------------------------------------===//
// Fission.cpp
//===----------------------------------------------------------------------===//

/// Divides a loop's body into the terms of its recurrences, which lanes can
/// compute, and the ops that need the iteration before.
class Fission {
public:
  explicit Fission(scf::ForOp loop);

  /// A branch may be in both parts.
  bool isSerial(Operation *op) const { return serial.contains(op); }
  bool isMixed(Operation *op) const { return mixed.contains(op); }
  /// What the terms pass to the serial part.
  ArrayRef<Value> getPassed() const { return passed.getArrayRef(); }

  /// Emits the terms for one `counter`, and gives `pass` each of those values.
  void emitTerms(Emitter &b, Value counter, IRMapping &mapping,
                 function_ref<void(size_t, Value)> pass) const;

  /// Replaces the loop by one over blocks, each of which computes its terms on
  /// `width` lanes and then consumes them.
  void apply(int64_t width) const;

private:
  void classify(Block &block);
  bool isCarried(Value value) const;
  void emitPart(Emitter &b, Block &block, IRMapping &mapping, bool isSerialPart,
                function_ref<void(size_t, Value)> pass) const;

  scf::ForOp loop;
  DenseSet<Operation *> serial, mixed;
  SetVector<Value> passed;
  /// What the serial part has done so far, which later ops must not overtake.
  bool hasRead = false, hasWritten = false;
};

//===----------------------------------------------------------------------===//
// Selection.cpp
//===----------------------------------------------------------------------===//

/// Whether `loop` only looks for the best of its values, as a maximum does.
bool isSelection(scf::ForOp loop);

/// Emits one iteration that starts from `best`, and sets `flag` if it changes
/// that.
void emitProbe(Emitter &b, scf::ForOp loop, Value counter, ValueRange best,
               Value flag, IRMapping &mapping);

/// Makes `loop` skip the blocks in which `width` lanes find nothing better.
void emitSkips(scf::ForOp loop, int64_t width);

//===----------------------------------------------------------------------===//
// LaneChoice.cpp
//===----------------------------------------------------------------------===//

/// Why the variables of `loop` keep it in order: such an element, or else
/// `reason`.
Obstacle describeRecurrence(
    scf::ForOp loop,
    StringRef reason = "each iteration needs a value from the one before");

struct LaneChoice {
  enum Kind : uint8_t { Scalar, Across, Terms, Skips };

  Kind kind = Scalar;
  int64_t width = 1;
  /// Of one iteration as chosen, and of one that this loop runs as scalar code.
  /// The unit is a simple instruction.
  double cost = 0, scalarCost = 0;
  /// Why the loop stays scalar.
  std::optional<Obstacle> obstacle{};
};

/// Chooses, for each loop of a nest, whether lanes go across it, by comparing
/// that with the best that its inner loops can do. The nest must not change.
class LaneChooser {
public:
  LaneChooser(const HardwareNode &cpu, AccessAnalysis &analysis)
      : cpu(cpu), analysis(analysis) {}

  /// `loop` is an `scf.for`, an `scf.while` or a `prange` loop.
  LaneChoice choose(Operation *loop);

  /// Emits the cost of one iteration, given the bounds of the inner loops that
  /// are known before `loop`. It is an `index`, from 1 up to 2^30.
  Value emitCost(Emitter &b, Operation *loop);

private:
  LaneChoice decide(Operation *loop);
  std::optional<Obstacle> findObstacle(scf::ForOp loop);
  double getScalarCost(Block &block, const Fission *only = nullptr);
  Value emitCost(Emitter &b, Operation *loop, Operation *root);

  const HardwareNode &cpu;
  AccessAnalysis &analysis;
  DenseMap<Operation *, LaneChoice> choices;
};

//===----------------------------------------------------------------------===//
// Lanes.cpp
//===----------------------------------------------------------------------===//

/// Marks `loop` as one that later passes leave alone. If it `staysScalar`, LLVM
/// neither vectorizes nor unrolls it, which keeps a rarely run copy small.
void settle(Operation *loop, bool staysScalar);

/// How often `loop` runs, up to the largest `index`.
Value countTrips(Emitter &b, scf::ForOp loop);

/// The counter of `loop` in trip number `trip`.
Value getCounter(Emitter &b, scf::ForOp loop, Value trip);

/// Makes `loop` run only `count` trips, from number `first`, as scalar code.
void keepRemainder(scf::ForOp loop, Value first, Value count);

/// Runs `loop` on lanes, but for a last few iterations.
void emitAcross(scf::ForOp loop, const LaneChoice &choice);

//===----------------------------------------------------------------------===//
// Blocks.cpp
//===----------------------------------------------------------------------===//

/// The neutral element of a reduction.
Value emitIdentity(Emitter &b, arith::AtomicRMWKind kind, Type type);

/// A variable of `loop` that is not a reduction, or null.
Value findUnreduced(scf::ForOp loop);

/// Shares `loop` among threads, in blocks that are each worth one. `cost` is
/// that of an iteration, and blocks are multiples of `width`. Returns the loop
/// over one block, and any copy that runs instead if there is only one.
SmallVector<scf::ForOp, 2> emitBlocks(scf::ForOp loop, Value cost,
                                      int64_t width);

/// The least cost of a loop that may be worth a second thread.
inline constexpr int64_t kMinThreadedCost = 65536;

//===----------------------------------------------------------------------===//
// Interchange.cpp
//===----------------------------------------------------------------------===//

/// Makes the dimension along which most accesses are contiguous the last.
void interchange(scf::ParallelOp loop);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_PARALLELIZE_SCHEDULE_H
