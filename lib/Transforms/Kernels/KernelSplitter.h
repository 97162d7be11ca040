//===- KernelSplitter.h - Splits a kernel at its barriers -------*- C++ -*-===//
//
// One thread runs a whole group, so the kernel gets loop fission, as in MCUDA
// and PoCL. Each segment becomes a loop over the work items, and so every item
// has finished one segment before any starts the next:
//
//   %n = load %size               %n = load %size
//   %j = %id + 1                  for %id { %saved[%id] = load %a[%id + 1] }
//   %x = load %a[%j]         =>
//   barrier
//   store %x * %n, %a[%j]         for %id { store %saved[%id] * %n, %a[%id + 1]
//   }
//
// A value that is live across a barrier is handled in one of three ways:
//
// - %n is uniform, so the group keeps one copy, outside the loops.
// - %j is cheap, so it is rematerialized in each loop that needs it.
// - %x is kept in a context array, which has an element for each item.
//
// Where items may disagree on a branch or a loop around a barrier, an array of
// flags masks those that have not taken it. Each item thus runs just what it
// would have run alone.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_KERNELS_KERNELSPLITTER_H
#define KIN_TRANSFORMS_KERNELS_KERNELSPLITTER_H

#include "Analysis/Uniformity.h"
#include "Transforms/Kernels/GroupLoop.h"
#include "Transforms/Kernels/Segments.h"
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
  /// The non-unit dimensions, with their ids in the kernel and sizes outside
  /// it.
  SmallVector<size_t> dims;
  Values ids, local;
  /// An item's number in its group, in the kernel, and how many there are.
  Value number, count;
};

/// Emits one group of a kernel.
class KernelSplitter {
public:
  KernelSplitter(Emitter &b, const BoundKernel &kernel, GroupFrame &frame,
                 bool checkBarriers);

  FailureOr<SmallVector<scf::ParallelOp>> run();

private:
  /// A loop over the items.
  struct ItemLoop {
    scf::ParallelOp op;
    /// The insertion points for ops in the loop, and for ops just after it.
    Operation *innerEnd, *outerEnd;
    /// The kernel's values, as they are in the loop.
    IRMapping values;
  };

  // ContextArrays.cpp
  bool isUniform(Value value) const;
  bool isRematerializable(Value value);
  void emitPlainOp(Operation *op);
  /// The loop that ops are being added to; it is started if there is none.
  ItemLoop &getItemLoop();
  void endItemLoop() { current = nullptr; }
  /// Starts a loop for all items, whatever the mask.
  ItemLoop &startUnmaskedItemLoop();
  /// Makes `value` available in `loop`, and returns it as it is there.
  Value materialize(ItemLoop &loop, Value value);
  /// The same outside the loops. The loop that defines `value` must have ended.
  Value materializeUniform(Value value);
  /// What `value` is in the last item that runs `loop`.
  Value extractLastValue(ItemLoop &loop, Value value);
  Value allocate(Type element, ValueRange size, Location loc);
  Value getContextArray(Value value);
  Value loadItemElement(ItemLoop &loop, Value buffer);
  void storeItemElement(ItemLoop &loop, Value element, Value buffer);

  // ControlFlow.cpp
  void emitBlock(Block &block);
  void emitIf(scf::IfOp op);
  void emitDivergentIf(scf::IfOp op);
  void emitFor(scf::ForOp op);
  void emitWhile(scf::WhileOp op);
  /// Passes `sources` to `targets`, the block arguments or results that `op`
  /// feeds, and ends the item loop. Varying ones go through context arrays, and
  /// uniform ones are returned.
  Values forwardValues(Operation *op, ValueRange sources, ValueRange targets);
  /// Emits `block`, and passes what it yields to `targets`.
  Values emitBranch(Block &block, ValueRange targets);
  /// The loop that defines `source`, if that loop can store it to the context
  /// array of `target` without overwriting a value that is still needed.
  ItemLoop *findEarlyStore(Value source, Value target, Operation *op);
  /// Gives the uniform ones among `targets` their values.
  void mapUniformValues(ValueRange targets, ValueRange values);
  /// Lets the varying `results` use the context arrays of `variables`.
  void shareContextArrays(ValueRange results, ValueRange variables);
  /// Sets `target` for the items of the mask whose `condition`, if there is
  /// one, is `expected`, and returns whether there are any.
  Value narrowMask(Value target, Value condition, bool expected);

  // Collectives.cpp
  void trackReturns();
  void lowerReturns(ItemLoop &loop);
  void emitCollective(Operation *op);
  void emitReduce(GroupReduceOp op);
  void emitScan(GroupScanOp op);
  void emitBroadcast(GroupBroadcastOp op);
  /// A buffer of each item's `value`, with `filler` for those not in the mask.
  Value gatherItemValues(Value value, TypedAttr filler);

  Emitter &b;
  const BoundKernel &kernel;
  GroupFrame &frame;
  bool checkBarriers;
  Uniformity uniformity;
  Segments segments;

  std::deque<ItemLoop> itemLoops;
  ItemLoop *current = nullptr;
  /// The loop that each op went into.
  DenseMap<Operation *, ItemLoop *> owners;
  IRMapping uniforms;
  DenseMap<Value, Value> contextArrays;
  /// The ops that it takes to compute a value from ids and uniform values.
  DenseMap<Value, int64_t> costs;
  /// A buffer of `i1`; null where all items run.
  Value mask;
  /// Likewise, of the items that have returned, if a check needs it.
  Value returned;
  bool hasFailed = false;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_KERNELSPLITTER_H
