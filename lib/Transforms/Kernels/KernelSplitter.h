//===- KernelSplitter.h - The state of a kernel's splitting -----*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_KERNELSPLITTER_H
#define KIN_TRANSFORMS_KERNELS_KERNELSPLITTER_H

#include "Analysis/Uniformity.h"
#include "Transforms/Kernels/Segments.h"
#include "Transforms/Kernels/GroupLoop.h"
#include "mlir/IR/IRMapping.h"

#include <deque>

namespace mlir::kin {

/// Makes the arrays that last as long as a thread's run of groups.
class GroupFrame {
public:
  /// Arrays are made at `b`'s insertion point.
  explicit GroupFrame(Emitter &b);

  /// `type` has no layout. Small static arrays go on the stack.
  Value allocate(MemRefType type, ValueRange dynamicSizes, Location loc);
  void release(Emitter &b) const;

private:
  Operation *end;
  int64_t stackBytes = 0;
  Values onHeap;
};

/// A kernel whose positions and group memory have become arguments.
struct BoundKernel {
  func::FuncOp function;
  /// What each uniform argument stands for.
  IRMapping uniforms;
  /// The long dimensions, with their ids in the kernel and sizes outside it.
  SmallVector<size_t> dims;
  Values ids, local;
  /// An item's number in its group, in the kernel, and how many there are.
  Value number, count;
};

/// Emits one group of a kernel.
///
/// A value of the kernel is *shared* if all items agree on it, and is then
/// computed once, outside the loops. Any other is computed again in each loop
/// that needs it, if that is cheap, or else is kept in a buffer.
///
/// Where items may disagree on the way through the spine, a mask says which of
/// them are on it. Each item thus runs just what it would have run alone.
class Splitter {
public:
  Splitter(Emitter &b, const BoundKernel &kernel, GroupFrame &frame,
           bool checksArrival);

  FailureOr<SmallVector<scf::ParallelOp>> run();

private:
  /// A loop over the items.
  struct Phase {
    scf::ParallelOp loop;
    /// Ops are added before these: to the loop, and after it.
    Operation *innerEnd, *outerEnd;
    /// The kernel's values, as they are in the loop.
    IRMapping values;
  };

  // ItemValues.cpp
  bool isShared(Value value) const;
  bool isCheap(Value value);
  void emitPlainOp(Operation *op);
  /// The loop that ops are being added to; it is started if there is none.
  Phase &getPhase();
  void endPhase() { current = nullptr; }
  /// Starts a loop for all items, whatever the mask.
  Phase &startUnmaskedPhase();
  Value getInItem(Phase &phase, Value value);
  /// The phase that defines `value` must have ended.
  Value getShared(Value value);
  /// What `value` is in the last item that runs `phase`.
  Value readAfter(Phase &phase, Value value);
  Value allocate(Type element, ValueRange size, Location loc);
  Value getBuffer(Value value);
  Value loadOwn(Phase &phase, Value buffer);
  void storeOwn(Phase &phase, Value element, Value buffer);

  // GroupControl.cpp
  void emitBlock(Block &block);
  void emitIf(scf::IfOp op);
  void emitDivergentIf(scf::IfOp op);
  void emitFor(scf::ForOp op);
  void emitWhile(scf::WhileOp op);
  /// Ends the phase at `op`, by storing the `sources` of varying `targets`, and
  /// returns those of the shared ones.
  Values pass(Operation *op, ValueRange sources, ValueRange targets);
  /// Emits `block`, and passes what it yields to `targets`.
  Values emitBranch(Block &block, ValueRange targets);
  /// The phase that defines `source`, if that may already store it in `target`.
  Phase *findEarlyStore(Value source, Value target, Operation *op);
  /// Gives the shared ones among `targets` their values.
  void bind(ValueRange targets, ValueRange values);
  /// Makes the varying `results` another name for the buffers of `variables`.
  void alias(ValueRange results, ValueRange variables);
  /// Sets `target` for the items of the mask whose `condition`, if there is
  /// one, is `expected`, and returns whether there are any.
  Value narrowMask(Value target, Value condition, bool expected);

  // Collectives.cpp
  void emitCollective(Operation *op);
  void emitReduce(GroupReduceOp op);
  void emitScan(GroupScanOp op);
  void emitBroadcast(GroupBroadcastOp op);
  /// A buffer of each item's `value`, with `filler` for those not in the mask.
  Value collect(Value value, TypedAttr filler);

  Emitter &b;
  const BoundKernel &kernel;
  GroupFrame &frame;
  bool checksArrival;
  Uniformity uniformity;
  Spine spine;

  std::deque<Phase> phases;
  Phase *current = nullptr;
  /// The phase that each op went into.
  DenseMap<Operation *, Phase *> owners;
  IRMapping shared;
  DenseMap<Value, Value> buffers;
  /// The ops that it takes to compute a value from ids and shared values.
  DenseMap<Value, int64_t> costs;
  /// A buffer of `i1`; null where all items run.
  Value mask;
  bool hasFailed = false;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_KERNELSPLITTER_H
