//===- Dependence.h - Whether iterations share elements ---------*- C++ -*-===//
//
// This is the range test of Blume and Eigenmann. Two accesses are independent
// if, in some dimension, all that one touches in an iteration lies below, or
// above, all that the other touches in any later one. For a[i*n + j], with j up
// to n:
//
//   the most in iteration i is i*n + n - 1, and the least after it (i + 1)*n.
//
// Unlike a test on affine maps, it allows for products of sizes.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_ANALYSIS_DEPENDENCE_H
#define KIN_ANALYSIS_DEPENDENCE_H

#include "Analysis/LoopAccesses.h"
#include "Analysis/Ranges.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::kin {

/// Compares accesses to one array, whose elements are all different. The loop
/// is an `scf.for`, or an `scf.parallel` of one dimension.
class DependenceTest {
public:
  DependenceTest(LoopLikeOpInterface loop, Ranges &ranges);

  /// Whether no two iterations touch one element, one through each access.
  bool areIndependent(const ArrayAccess &first, const ArrayAccess &second);

  /// How many iterations lie between two that touch one element, if that is the
  /// same throughout the loop, and not zero.
  std::optional<int64_t> findDistance(const ArrayAccess &first,
                                      const ArrayAccess &second) const;

  /// Whether `access` is to the same elements in every iteration, as far as
  /// the ops that compute its subscripts show.
  bool isFixed(const ArrayAccess &access) const;

  /// Whether each iteration writes the elements of an array before it reads
  /// them, and writes the same ones. `accesses` are all those to the array.
  bool isScratch(ArrayRef<ArrayAccess> accesses);

  /// What the answers so far rest on.
  Assumptions assumed;

private:
  Polynomial unwrap(const ArrayAccess &access, const Polynomial &subscript,
                    Assumptions &made);
  bool isAhead(const ArrayAccess &earlier, const Polynomial &low,
               const ArrayAccess &later, const Polynomial &high,
               Assumptions &made);
  bool areOrdered(const ArrayAccess &earlier, const ArrayAccess &later);
  bool isInvariant(const Polynomial &p) const;

  LoopLikeOpInterface loop;
  Ranges &ranges;
  Value counter;
  Polynomial step;
};

} // namespace mlir::kin

#endif // KIN_ANALYSIS_DEPENDENCE_H
