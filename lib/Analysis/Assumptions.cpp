//===- Assumptions.cpp - What a run-time test will ensure -----------------===//

#include "Analysis/Assumptions.h"

using namespace mlir;
using namespace mlir::kin;

/// No array has as many elements as the first allows. The second keeps a test
/// from failing for sizes that are common.
static constexpr unsigned kMaxLimitBits = 48, kMinLimitBits = 18;
static constexpr int64_t kMaxSum = int64_t{1} << 62;
static constexpr int64_t kMaxMildBound = 16;
static constexpr size_t kMaxAlternatives = 3;

static bool isUnit(const Polynomial::Term &term) {
  return term.factors.size() == 1 && abs(term.coefficient) == 1;
}

bool kin::isOneComparison(const Polynomial &p) {
  ArrayRef<Polynomial::Term> terms = p.getTerms();
  if (!llvm::all_of(terms, isUnit) || abs(p.getConstant()) >= kMaxSum)
    return false;
  return terms.size() == 1 ||
         (terms.size() == 2 && terms[0].coefficient != terms[1].coefficient &&
          (p.getConstant() == 0 || p.getConstant() == -1));
}

bool Assumptions::add(const Polynomial &p) {
  if (isOneComparison(p)) {
    clauses.push_back({p});
    return true;
  }
  // Each term gets an equal share of the room, and each factor a share of that.
  DynamicAPInt room = DynamicAPInt(kMaxSum) / std::ssize(p.getTerms()), most(0);
  SmallVector<Limit> needed;
  for (const Polynomial::Term &term : p.getTerms()) {
    DynamicAPInt product = abs(term.coefficient);
    unsigned bits = llvm::Log2_64(static_cast<int64_t>(room / product) | 1) /
                    term.factors.size();
    if (bits < kMinLimitBits)
      return false;
    for (Value factor : term.factors) {
      unsigned own = std::min({bits, kMaxLimitBits, getIntegerWidth(factor)});
      product *= int64_t{1} << own;
      if (own < getIntegerWidth(factor))
        needed.push_back({factor, own});
    }
    most += product;
  }
  if (p.getConstant() < -most)
    return false;
  limits.append(needed);
  // That a sum does not overflow follows from the limits alone.
  if (p.getConstant() < most)
    clauses.push_back({p});
  return true;
}

bool Assumptions::areMild() const {
  return llvm::all_of(clauses, [](const Clause &clause) {
    return llvm::any_of(clause, [](const Polynomial &p) {
      return p.getTerms().size() == 1 && p.getTerms()[0].coefficient > 0 &&
             p.getConstant() >= -kMaxMildBound;
    });
  });
}

void Assumptions::append(const Assumptions &other) {
  for (const Clause &clause : other.clauses)
    if (!llvm::is_contained(clauses, clause))
      clauses.push_back(clause);
  limits.append(other.limits);
}

void Assumptions::addAlternative(const Assumptions &other) {
  if (other.clauses.empty()) {
    *this = other;
    return;
  }
  if (other.clauses.size() > 1 || clauses == other.clauses ||
      llvm::any_of(clauses, [](const Clause &clause) {
        return clause.size() >= kMaxAlternatives;
      }))
    return;
  for (Clause &clause : clauses)
    for (const Polynomial &p : other.clauses.front())
      if (!llvm::is_contained(clause, p))
        clause.push_back(p);
  limits.append(other.limits);
}
