//===- InterleaveGroups.h - Accesses that walk each lane's row --*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_INTERLEAVEGROUPS_H
#define KIN_TRANSFORMS_VECTORIZE_INTERLEAVEGROUPS_H

#include "Analysis/Uniformity.h"
#include "Analysis/ViewSources.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ValueRange.h"

#include <deque>

namespace mlir::kin {

/// Loads, or stores, of consecutive elements in each lane, where the lanes are
/// far apart: `a[i, 0]`, `a[i, 1]` and so on. Vector code moves each lane's
/// elements at once and transposes them, in place of gathers or scatters.
struct InterleaveGroup {
  /// In the order of their elements.
  SmallVector<Operation *> ops;
  /// The position in `ops` of the first load or the last store, where all of
  /// them may happen.
  int64_t anchor;
};

/// The interleave groups of a block, and of the blocks in it.
class InterleaveGroups {
public:
  InterleaveGroups(Block &body, const Uniformity &uniformity);
  InterleaveGroups(const InterleaveGroups &) = delete;

  bool empty() const { return groups.empty(); }
  /// The group that holds `op`, or null.
  const InterleaveGroup *lookup(Operation *op) const {
    return owners.lookup(op);
  }

private:
  struct Candidate;
  void visit(Block &block, const Uniformity &uniformity);
  void finish(const Candidate &candidate);

  std::deque<InterleaveGroup> groups;
  DenseMap<Operation *, const InterleaveGroup *> owners;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_INTERLEAVEGROUPS_H
