//===- Ranges.h - Proofs about the ranges of integers -----------*- C++ -*-===//
//
// A goal is that a polynomial is not negative. Its variables are eliminated
// from the one that is defined last, each by a bound that a loop, a branch or
// its own op gives. For a[i + 1] in `for i in range(n)`:
//
//   size - 1 - t      t = i + 1, which cannot overflow, since i < n
//   size - 2 - i      i <= n - 1
//   size - 1 - n
//
// If what is left is a constant, that settles it. If it has only values from
// outside a loop, as here, it may be assumed, and tested before that loop.
//
// Upstream's integer ranges are constants, and its value bounds are linear and
// take no account of branches or overflow. Neither yields a test.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_ANALYSIS_RANGES_H
#define KIN_ANALYSIS_RANGES_H

#include "Analysis/Assumptions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Block.h"

namespace mlir::kin {

/// Says that `nonNegative` is so, unless one of `unwrapped` has overflowed.
struct Fact {
  Polynomial nonNegative;
  SmallVector<Value, 2> unwrapped{};
};
using Facts = SmallVector<Fact, 0>;

/// What is known of the integers of a function. It caches that for each block,
/// so while it lives, no op that has a result or a region may be erased.
class Ranges {
public:
  /// Proofs may make assumptions about the values that are defined outside
  /// `scope`. Without one, they make none.
  explicit Ranges(Operation *scope = nullptr) : scope(scope) {}

  Operation *getScope() const { return scope; }
  bool isInvariant(Value value) const;

  /// Lets later proofs rely on `more`.
  void assume(const Assumptions &more);
  const Assumptions &getAssumptions() const { return assumptions; }

private:
  friend class Prover;

  // RangeFacts.cpp
  /// What the branches and loops around `block` say, the innermost last.
  Facts getFacts(Block *block);
  void addOwnFacts(Block *block, Facts &known);
  void addWhileFacts(Block *block, Facts &known);
  void addCondition(Value condition, bool holds, Block *where, Facts &known,
                    unsigned depth = 0);

  // Ranges.cpp
  /// The variable of `p` that is defined last, or null.
  Value getLatest(const Polynomial &p);
  std::pair<unsigned, unsigned> getPosition(Block *block);

  Operation *scope;
  Assumptions assumptions;
  DenseMap<Block *, Facts> ownFacts;
  DenseMap<Block *, std::pair<unsigned, unsigned>> positions;
  /// Whether a value is known, in a block, not to have overflowed.
  DenseMap<std::pair<Value, Block *>, bool> unwrapped;
};

/// Proves things about the values that reach one block. A proof that fails
/// leaves no assumption behind.
class Prover {
public:
  /// If `made` is given, a proof may add assumptions to it.
  Prover(Ranges &ranges, Block *where, Assumptions *made = nullptr);

  bool isNonNegative(const Polynomial &p);
  bool isNonNegative(Value value) { return isNonNegative(asPolynomial(value)); }

  /// Whether `condition`, an `i1`, is always `expected`.
  bool holds(Value condition, bool expected = true, unsigned depth = 0);

  /// Whether `value` equals `expandPolynomial(value)`.
  bool isUnwrapped(Value value);

  /// Looks for lower bounds of `p` whose variables all pass `keeps`, and which
  /// `accept` takes. There is more than one if the program has cases, as a
  /// minimum has.
  bool findLowerBounds(const Polynomial &p, function_ref<bool(Value)> keeps,
                       function_ref<bool(const Polynomial &)> accept);

  /// Whether `attempt` succeeds with one of the numbers up to `count`. The
  /// assumptions of several that succeed become alternatives.
  bool tryEach(size_t count, function_ref<bool(size_t)> attempt);

private:
  /// What the op that defines a value says of it.
  struct Definition {
    Facts facts;
    /// If there are any, the value is one of these.
    SmallVector<Value, 2> cases;
    /// If it is set, it holds in the first case and not in the second.
    Value condition;
  };

  // Ranges.cpp
  bool isProven(const Polynomial &p);
  bool eliminate(const Polynomial &p, Value x,
                 function_ref<bool(const Polynomial &)> proceed);
  bool splitCases(const Polynomial &p, Value x, const Definition &definition,
                  function_ref<bool(const Polynomial &)> proceed);
  bool compares(Operation *comparison, bool expected);

  // RangeFacts.cpp
  Definition define(Value x);
  void defineQuotient(Value x, Facts &known);
  void defineRemainder(Value x, Facts &known);

  Ranges &ranges;
  Block *where;
  Assumptions *made;
  Facts facts;
  /// How many cases the proof is within. Their facts are at the end of `facts`.
  unsigned numCases = 0;
  /// The values that the proof is showing not to have overflowed.
  SmallVector<Value> unwrapping;
  int budget;
};

/// Whether `loop` counts in `index`, and compares that as signed.
bool hasSignedIndex(scf::ForOp loop);

/// Whether the bounds of such a loop are proven to be at most `span` apart.
bool spansAtMost(scf::ForOp loop, int64_t span, Ranges &ranges);

/// If `position` is `index + size` for a negative `index`, and otherwise
/// `index`, returns those two.
std::optional<std::pair<Value, Value>> matchWrappedIndex(Value position);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_RANGES_H
