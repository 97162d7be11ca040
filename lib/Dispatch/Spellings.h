//===- Spellings.h - Ops that spell what has an overload --------*- C++ -*-===//

#ifndef KIN_DISPATCH_SPELLINGS_H
#define KIN_DISPATCH_SPELLINGS_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// Where the ops of one body may run, and what they may become.
struct SpellingScope {
  /// What `call` would get on the hardware of the body, or on the offload's if
  /// it `mayMove`. It is the deepest overload that accepts, if any does.
  Choice choose(Call call, bool mayMove = true) const;
  /// Whether a spelling of `callee` would call itself from here.
  bool isBeneath(Attribute callee) const { return callers.contains(callee); }
  /// Gives a remark on why no overload accepts `call`, which `op` spells.
  void explainMiss(Operation *op, Call call) const;

  Selector &selector;
  Program &program;
  SmallVector<const HardwareNode *, 2> nodes{};
  /// Null unless the body's sites may move.
  const HardwareNode *target = nullptr;
  /// The overload that the body is, if any.
  Overload overload{};
  /// The callees with an overload that reaches the body through other
  /// functions.
  DenseSet<Attribute> callers{};
  bool explain = false;
};

// Patterns.cpp

/// The ops that a spelling of `pattern` cannot share with others.
int64_t countOps(func::FuncOp pattern);

/// The patterns that have candidates, in the order in which they are tried.
SmallVector<func::FuncOp> findPatterns(Program &program,
                                       const Selector &selector);

/// The spelling of `pattern` that ends at `op`, if an overload accepts it.
std::optional<Spelling> findSpelling(func::FuncOp pattern, Operation *op,
                                     const SpellingScope &scope,
                                     AttributeFilter &attributes);

/// Replaces the ops of `spelling` with a dispatch. Returns those that it has
/// left with no use, users first, for the caller to erase.
SetVector<Operation *> callPattern(const Spelling &spelling, bool isNext);

// BufferSpellings.cpp

/// Calls `pattern`, which is on tensors, if the ops on new buffers that end at
/// `op` spell it and an overload accepts. It erases none of them.
bool callPatternOnBuffers(func::FuncOp pattern, Operation *op,
                          const SpellingScope &scope,
                          AttributeFilter &attributes);

// LinalgSpellings.cpp

/// Replaces `op` with a named op that it spells and an overload accepts.
/// Returns that, or null. `mayMove` says whether a named op may be offloaded.
Operation *nameLinalgOp(Operation *op, const SpellingScope &scope,
                        function_ref<bool(OperationName)> mayMove,
                        AttributeFilter &attributes);

/// Replaces a `linalg.batch_matmul` with a `linalg.matmul` for each item, if an
/// overload accepts that and none as near accepts the batch.
bool splitBatch(Operation *op, const SpellingScope &scope, bool mayMove);

// Spellings.cpp

struct SpellingOptions {
  /// The hardware of an offload, and its `ops`.
  const HardwareNode *target = nullptr;
  ArrayRef<std::string> ops{};
  bool explain = false;
  /// If it is given, only the patterns that end in this dialect's ops are
  /// tried.
  StringRef onlyDialect{};
};

/// Rewrites the ops of the code that `graph` reaches as what they spell, where
/// an overload accepts that: a pattern, a named linalg op, or the items of a
/// batch. Returns whether it has changed any. The graph is left empty.
bool rewriteSpellings(InstanceGraph &graph, const SpellingOptions &options);

} // namespace mlir::kin

#endif // KIN_DISPATCH_SPELLINGS_H
