//===- Dependence.cpp - Whether iterations share elements -----------------===//

#include "Analysis/Dependence.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

DependenceTest::DependenceTest(LoopLikeOpInterface loop, Ranges &ranges)
    : loop(loop), ranges(ranges), counter(*loop.getSingleInductionVar()),
      step(toPolynomial(*loop.getSingleStep())) {}

bool DependenceTest::isInvariant(const Polynomial &p) const {
  return llvm::all_of(p.getVariables(),
                      [&](Value x) { return isDefinedOutside(x, loop); });
}

//===----------------------------------------------------------------------===//
// The range test
//===----------------------------------------------------------------------===//

/// `subscript` without its wrapping, if it can be taken not to be negative.
Polynomial DependenceTest::unwrap(const ArrayAccess &access,
                                  const Polynomial &subscript,
                                  Assumptions &made) {
  auto wrapped = isInvariant(subscript)
                     ? std::nullopt
                     : matchWrappedIndex(subscript.getVariables().front());
  if (wrapped && Prover(ranges, access.op->getBlock(), &made)
                     .isNonNegative(wrapped->first))
    return asPolynomial(wrapped->first);
  return subscript;
}

/// Whether `high`, in any later iteration, is above `low` in an earlier one.
bool DependenceTest::isAhead(const ArrayAccess &earlier, const Polynomial &low,
                             const ArrayAccess &later, const Polynomial &high,
                             Assumptions &made) {
  auto isOutside = [&](Value x) { return isDefinedOutside(x, loop); };
  auto isKept = [&](Value x) { return x == counter || isOutside(x); };
  auto holds = [&](const Polynomial &p) {
    return Prover(ranges, counter.getParentBlock(), &made).isNonNegative(p);
  };
  Prover first(ranges, earlier.op->getBlock(), &made);
  Prover second(ranges, later.op->getBlock(), &made);
  return first.findLowerBounds(-low, isKept, [&](const Polynomial &negated) {
    return second.findLowerBounds(high, isKept, [&](const Polynomial &least) {
      // A bound that rises is least in the very next iteration.
      std::optional<Polynomial> slope = least.getSlope(counter);
      if (slope && holds(*slope))
        return holds(least + *slope * step + negated - 1);
      return low != high && second.findLowerBounds(
                                least, isOutside, [&](const Polynomial &last) {
                                  return holds(last + negated - 1);
                                });
    });
  });
}

/// Whether a size is assumed to be small. That shows a[i + j] to be
/// independent, but only for a `j` that is always 0.
static bool capsSize(const Assumptions &made) {
  return llvm::any_of(made.clauses, [](const Clause &clause) {
    return llvm::all_of(clause, [](const Polynomial &p) {
      return llvm::all_of(p.getTerms(), [](const Polynomial::Term &term) {
        return term.coefficient < 0;
      });
    });
  });
}

bool DependenceTest::areOrdered(const ArrayAccess &earlier,
                                const ArrayAccess &later) {
  std::optional<Assumptions> best;
  for (auto [low, high] :
       llvm::zip_equal(earlier.subscripts, later.subscripts)) {
    if (!low || !high || (*low == *high && isInvariant(*low)))
      continue;
    for (int64_t sign : {1, -1}) {
      Assumptions made;
      Polynomial first = unwrap(earlier, *low, made);
      if (!isAhead(earlier, first * sign, later,
                   unwrap(later, *high, made) * sign, made))
        continue;
      if (made.clauses.empty()) {
        assumed.append(made);
        return true;
      }
      // In a[i] = a[i - k], the programmer may well mean the two to meet.
      if (!best && (made.areMild() || (*low == *high && !capsSize(made))))
        best = made;
    }
  }
  if (best)
    assumed.append(*best);
  return best.has_value();
}

bool DependenceTest::areIndependent(const ArrayAccess &first,
                                    const ArrayAccess &second) {
  if (areOrdered(first, second) &&
      (&first == &second || areOrdered(second, first)))
    return true;
  // Two rows that the loop is given are seldom the same one.
  for (auto [left, right] :
       llvm::zip_equal(first.subscripts, second.subscripts)) {
    if (!left || !right || *left == *right)
      continue;
    Polynomial above = *left - *right - 1, below = *right - *left - 1;
    if (isOneComparison(above) && isOneComparison(below) &&
        llvm::all_of(above.getVariables(),
                     [&](Value x) { return ranges.isInvariant(x); })) {
      assumed.clauses.push_back({above, below});
      return true;
    }
  }
  return false;
}

//===----------------------------------------------------------------------===//
// Conflicts
//===----------------------------------------------------------------------===//

/// A subscript as the program wrote it, before a negative one is wrapped.
static Polynomial expandSubscript(const Polynomial &subscript) {
  if (subscript.isConstant())
    return subscript;
  Value index = subscript.getVariables().front();
  auto wrapped = matchWrappedIndex(index);
  return expandPolynomial(wrapped ? wrapped->first : index);
}

std::optional<int64_t>
DependenceTest::findDistance(const ArrayAccess &first,
                             const ArrayAccess &second) const {
  std::optional<int64_t> distance;
  for (auto [left, right] :
       llvm::zip_equal(first.subscripts, second.subscripts)) {
    if (!left || !right)
      return std::nullopt;
    Polynomial own = expandSubscript(*left);
    Polynomial gap = own - expandSubscript(*right);
    Polynomial advance = own.getSlope(counter).value_or(0) * step;
    if (gap == 0 && advance == 0)
      continue;
    if (!gap.isConstant() || !advance.isConstant() || advance == 0 ||
        abs(gap.getConstant()) > INT32_MAX)
      return std::nullopt;
    std::optional<Polynomial> trips = gap.divide(advance.getConstant());
    if (!trips || *trips == 0 || (distance && *trips != *distance))
      return std::nullopt;
    distance = static_cast<int64_t>(trips->getConstant());
  }
  return distance;
}

bool DependenceTest::isFixed(const ArrayAccess &access) const {
  SetVector<Value> slice;
  for (const std::optional<Polynomial> &subscript : access.subscripts) {
    if (!subscript)
      return false;
    slice.insert_range(subscript->getVariables());
  }
  for (size_t next = 0; next < slice.size(); ++next) {
    Value value = slice[next];
    if (isDefinedOutside(value, loop))
      continue;
    Operation *op = value.getDefiningOp();
    if (scf::ForOp inner = scf::getForInductionVarOwner(value);
        inner && value != counter)
      slice.insert_range(inner->getOperands().take_front(3));
    else if (op && op->getNumRegions() == 0)
      slice.insert_range(op->getOperands());
    else
      return false;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Scratch arrays
//===----------------------------------------------------------------------===//

namespace {
/// The elements that one store fills, in every iteration.
struct Box {
  const ArrayAccess *store;
  /// The op of the loop's body that holds the store.
  Operation *nest;
  /// The first and the last index in each dimension.
  SmallVector<std::pair<Polynomial, Polynomial>, 2> bounds{};
};
} // namespace

/// Finds the box if `store` is in nothing but loops, one for each subscript
/// that is not invariant.
static std::optional<Box> findBox(const ArrayAccess &store, Operation *loop) {
  Box box = {&store,
             loop->getRegion(0).front().findAncestorOpInBlock(*store.op)};
  SmallPtrSet<Operation *, 4> around;
  for (Operation *op = store.op->getParentOp(); op != loop;
       op = op->getParentOp())
    around.insert(op);
  for (const std::optional<Polynomial> &subscript : store.subscripts) {
    Value index =
        subscript->isConstant() ? nullptr : subscript->getVariables().front();
    if (!index || isDefinedOutside(index, loop)) {
      box.bounds.emplace_back(*subscript, *subscript);
      continue;
    }
    scf::ForOp inner = scf::getForInductionVarOwner(index);
    if (!inner || !around.erase(inner) || inner.getUnsignedCmp() ||
        !isOneInteger(inner.getStep()) ||
        !isDefinedOutside(inner.getLowerBound(), loop) ||
        !isDefinedOutside(inner.getUpperBound(), loop))
      return std::nullopt;
    box.bounds.emplace_back(asPolynomial(inner.getLowerBound()),
                            asPolynomial(inner.getUpperBound()) - 1);
  }
  return around.empty() ? std::optional(box) : std::nullopt;
}

bool DependenceTest::isScratch(ArrayRef<ArrayAccess> accesses) {
  Assumptions made;
  SmallVector<Box, 2> boxes;
  auto isFilled = [&](const ArrayAccess &access, const Box &box) {
    if (box.nest->isAncestor(access.op))
      return access.subscripts == box.store->subscripts &&
             box.store->op->getParentOp()->isAncestor(access.op);
    Prover prover(ranges, access.op->getBlock(), &made);
    return prover.tryEach(1, [&](size_t) {
      return llvm::all_of_zip(
          access.subscripts, box.bounds, [&](auto &subscript, auto &bounds) {
            return prover.isNonNegative(*subscript - bounds.first) &&
                   prover.isNonNegative(bounds.second - *subscript);
          });
    });
  };
  for (const ArrayAccess &access : accesses) {
    if (!isa<memref::LoadOp, memref::StoreOp>(access.op) ||
        llvm::is_contained(access.subscripts, std::nullopt))
      return false;
    if (std::optional<Box> box =
            access.writes ? findBox(access, loop) : std::nullopt)
      boxes.push_back(*box);
    else if (llvm::none_of(boxes, std::bind_front(isFilled, std::cref(access))))
      return false;
  }
  assumed.append(made);
  return true;
}
