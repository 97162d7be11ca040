//===- Assumptions.h - What a run-time test will ensure ---------*- C++ -*-===//

#ifndef KIN_ANALYSIS_ASSUMPTIONS_H
#define KIN_ANALYSIS_ASSUMPTIONS_H

#include "Analysis/Polynomial.h"

namespace mlir::kin {

/// Says that at least one of the polynomials is not negative.
using Clause = SmallVector<Polynomial, 1>;

/// Says that a value lies within ±2^`bits`.
struct Limit {
  Value value;
  unsigned bits;
};

/// What proofs have taken for granted about the values that a loop starts with.
/// While the limits hold, no clause overflows 64 bits.
struct Assumptions {
  /// Adds that `p` is not negative. Returns false if no test could say so.
  bool add(const Polynomial &p);

  bool empty() const { return clauses.empty() && limits.empty(); }

  /// Whether the clauses only say that single values are not tiny or negative,
  /// as holds for nearly every size and stride.
  bool areMild() const;

  void append(const Assumptions &other);

  /// Makes these follow from themselves or from `other`, if that is brief.
  void addAlternative(const Assumptions &other);

  SmallVector<Clause, 0> clauses;
  SmallVector<Limit> limits;
};

/// Whether `p` is not negative just if one comparison of its variables says so.
bool isOneComparison(const Polynomial &p);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_ASSUMPTIONS_H
