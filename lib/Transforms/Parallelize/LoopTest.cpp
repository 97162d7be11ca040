//===- LoopTest.cpp - The test that guards a fast copy --------------------===//

#include "Transforms/Parallelize/LoopTest.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Maps/Overlap.h"
#include "Transforms/Simplify/RangeFolds.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

static bool hasDistinctElements(Value array) {
  auto type = cast<MemRefType>(stripCasts(array).getType());
  return type.getLayout().isIdentity() ||
         (type.getRank() == 1 && type.isLastDimUnitStride());
}

bool LoopTest::isKnown(Value first, Value second, Overlap allowed) const {
  for (auto key : {std::pair(first, second), std::pair(second, first)})
    if (const auto *known = pairs.find(key);
        known != pairs.end() && known->second <= allowed)
      return true;
  if (outer)
    return outer->isKnown(first, second, allowed);
  return first == second ? hasDistinctElements(first)
                         : !mayOverlap(first, second);
}

bool LoopTest::canSeparate(Value first, Value second) const {
  return (isDefinedOutside(first, scope) && isDefinedOutside(second, scope)) ||
         isKnown(first, second, Overlap::None);
}

void LoopTest::separate(Value first, Value second, Overlap allowed) {
  if (!isKnown(first, second, allowed))
    pairs[{first, second}] = allowed;
}

static SmallVector<Value> getRivals(Value array, const LoopAccesses &accesses) {
  if (accesses.written.contains(array))
    return llvm::to_vector(accesses.arrays.keys());
  return SmallVector<Value>(accesses.written.getArrayRef());
}

bool LoopTest::canIsolate(Value array, const LoopAccesses &accesses) const {
  return llvm::all_of(getRivals(array, accesses),
                      [&](Value other) { return canSeparate(array, other); });
}

void LoopTest::isolate(Value array, const LoopAccesses &accesses) {
  for (Value other : getRivals(array, accesses))
    separate(array, other);
}

static Value areSameView(Emitter &b, Value first, Value second) {
  Footprint x(b, first), y(b, second);
  Value same = b.equal(x.first, y.first);
  for (auto [left, right] : llvm::zip_equal(x.strides, y.strides))
    same = b.both(b.equal(left, right), same);
  return same;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

/// Compares the terms that are added with those that are subtracted. Of one
/// variable on each side, that cannot overflow.
static Value isNonNegative(Emitter &b, const Polynomial &p) {
  Polynomial added, subtracted;
  for (const Polynomial::Term &term : p.getTerms()) {
    Polynomial product = abs(term.coefficient);
    for (Value factor : term.factors)
      product = product * Polynomial::variable(factor);
    Polynomial &side = term.coefficient < 0 ? subtracted : added;
    side = side + product;
  }
  bool isStrict = p.getConstant() == -1;
  if (subtracted == 0 && !isStrict)
    subtracted = -p.getConstant();
  else if (!isStrict)
    added = added + p.getConstant();
  Value left = emitPolynomial(b, added);
  return b.compare(isStrict ? Predicate::sgt : Predicate::sge, left,
                   emitPolynomial(b, subtracted));
}

/// Whether `clause` says more than one of `others` does, or is the first to.
static bool isNeeded(const Clause &clause, ArrayRef<Clause> others) {
  return llvm::none_of(others, [&](const Clause &other) {
    return other.size() == 1 && &other != &clause &&
           llvm::any_of(clause, [&](const Polynomial &p) {
             Polynomial margin = p - other.front();
             return margin.isConstant() &&
                    (margin.getConstant() > 0 ||
                     (margin == 0 && (clause.size() > 1 || &other < &clause)));
           });
  });
}

Value LoopTest::emit(Emitter &b) const {
  Value holds = b.boolean(true);
  llvm::MapVector<Value, unsigned> limits;
  for (auto [value, bits] : assumptions.limits)
    limits[value] =
        std::min(limits.try_emplace(value, bits).first->second, bits);
  for (auto [value, bits] : limits) {
    Value wide = b.castInteger(value, b.getIndexType());
    int64_t limit = int64_t{1} << bits;
    holds = b.both(b.compare(Predicate::sge, wide, -limit), holds);
    holds = b.both(b.compare(Predicate::sle, wide, limit), holds);
  }
  for (const Clause &clause : assumptions.clauses) {
    if (!isNeeded(clause, assumptions.clauses))
      continue;
    Value any = b.boolean(false);
    for (const Polynomial &p : clause)
      any = b.either(isNonNegative(b, p), any);
    holds = b.both(any, holds);
  }

  for (auto [pair, allowed] : pairs) {
    auto [first, second] = pair;
    Value apart = b.negate(first == second ? mayOverlapItself(b, first)
                                           : mayOverlap(b, first, second));
    if (allowed == Overlap::NoneOrWhole)
      apart = b.either(apart, areSameView(b, first, second));
    holds = b.both(apart, holds);
  }
  return holds;
}
