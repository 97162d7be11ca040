//===- UnrollAndJam.cpp - Rows that are updated again and again -----------===//
//
// A nest that adds one row after another to its result loads and stores all of
// that result each time. Unrolled, an element gets several in a register, and
// in the same order:
//
//   for k:                     for k, four at a time:
//     for j:             =>      for j:
//       c[j] += b[k, j]            c[j] = c[j] + b[k, j] + b[k + 1, j] + ...
//
// Upstream's `loopUnrollJamByFactor` needs constant bounds.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Promotion.h"

#include "Analysis/Cost.h"
#include "Analysis/MayFail.h"
#include "Analysis/Ranges.h"
#include "Analysis/ViewSources.h"
#include "Transforms/Parallelize/Schedule.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-version-loops"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumJammed, "Nests that were unrolled and jammed");

static constexpr int64_t kCopies = 4;
/// A larger body hides its loads and stores.
static constexpr int64_t kMaxBodyCost = 24;

static bool isSimple(scf::ForOp loop) {
  return loop.getNumResults() == 0 && hasSignedIndex(loop) &&
         isOneInteger(loop.getStep());
}

/// Whether the nest is a few loads, stores and cheap ops that cannot fail.
static bool isLight(scf::ForOp outer, scf::ForOp inner) {
  int64_t cost = 0;
  for (scf::ForOp loop : {outer, inner})
    for (Operation &op : loop.getBody()->without_terminator()) {
      if (&op == inner)
        continue;
      bool isAccess = isa<memref::LoadOp, memref::StoreOp>(op);
      if (op.getNumRegions() > 0 || mayTrap(&op) ||
          (!isAccess && !isMemoryEffectFree(&op)))
        return false;
      cost += isa<arith::IndexCastOp>(op) ? 0 : estimateCost(&op);
    }
  return cost <= kMaxBodyCost;
}

/// Whether `access` is to the next element of a row in each iteration of
/// `inner`.
static bool walksRow(const ArrayAccess &access, scf::ForOp inner) {
  return access.op->getParentOp() == inner && !access.subscripts.empty() &&
         llvm::all_of(
             access.subscripts, [&](const std::optional<Polynomial> &p) {
               return p &&
                      p->getSlope(inner.getInductionVar()) ==
                          Polynomial(&p == &access.subscripts.back() ? 1 : 0);
             });
}

/// Whether `all`, the accesses to one array, update an element that only the
/// iteration of `inner` chooses.
static bool updatesRow(ArrayRef<ArrayAccess> all, scf::ForOp outer,
                       scf::ForOp inner) {
  auto isFixed = [&](const std::optional<Polynomial> &p) {
    return llvm::all_of(p->getVariables(), [&](Value x) {
      return x == inner.getInductionVar() || isDefinedOutside(x, outer);
    });
  };
  const ArrayAccess &first = all.front();
  return first.reads && walksRow(first, inner) &&
         llvm::all_of(first.subscripts, isFixed) &&
         getAccessedMemRef(first.op) == first.array &&
         llvm::all_of(all, [&](const ArrayAccess &access) {
           return isSameElement(access.op, first.op);
         });
}

/// Whether `loop` never has a full set of copies, as the remainder of an
/// unrolled one.
static bool isShort(scf::ForOp loop) {
  Ranges ranges;
  return spansAtMost(loop, kCopies - 1, ranges);
}

/// Emits one loop that does the work of `inner` for each of `copies`.
static void emitJammed(Emitter &b, scf::ForOp inner,
                       MutableArrayRef<IRMapping> copies) {
  auto jammed = scf::ForOp::create(b, inner.getLoc(), inner.getLowerBound(),
                                   inner.getUpperBound(), inner.getStep());
  jammed->setDiscardableAttrs(inner->getDiscardableAttrDictionary());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(jammed.getBody());
  DenseMap<Value, memref::StoreOp> lastStores;
  for (IRMapping &mapping : copies) {
    mapping.map(inner.getInductionVar(), jammed.getInductionVar());
    for (Operation &op : inner.getBody()->without_terminator()) {
      memref::StoreOp last = lastStores.lookup(getAccessedMemRef(&op));
      if (last && isa<memref::LoadOp>(op)) {
        mapping.map(op.getResult(0), last.getValue());
      } else if (auto store = dyn_cast<memref::StoreOp>(b.clone(op, mapping))) {
        if (last)
          last.erase();
        lastStores[store.getMemRef()] = store;
      }
    }
  }
}

void kin::unrollAndJam(scf::ForOp outer, AccessAnalysis &analysis,
                       LoopTest &test) {
  auto inner = dyn_cast_or_null<scf::ForOp>(
      outer.getBody()->getTerminator()->getPrevNode());
  if (!inner || !isSimple(outer) || !isSimple(inner) ||
      !isLight(outer, inner) ||
      !llvm::all_of(inner->getOperands(), [&](Value bound) {
        return isDefinedOutside(bound, outer);
      }))
    return;
  LoopAccesses accesses(outer, analysis);
  auto suits = [&](const auto &entry) {
    auto &[array, all] = entry;
    if (accesses.written.contains(array))
      return updatesRow(all, outer, inner) && test.canIsolate(array, accesses);
    return llvm::all_of(all, [&](const ArrayAccess &access) {
      return walksRow(access, inner) ||
             llvm::all_of(access.op->getOperands(),
                          [&](Value x) { return isDefinedOutside(x, inner); });
    });
  };
  if (accesses.opaque || accesses.written.empty() ||
      !llvm::all_of(accesses.arrays, suits) || isShort(outer))
    return;
  ++NumJammed;
  for (Value array : accesses.written)
    test.isolate(array, accesses);

  Emitter b(outer);
  Value trips = countTrips(b, outer), first = outer.getInductionVar();
  Value one = outer.getStep(), step = b.index(kCopies);
  b.setInsertionPoint(outer.getBody()->getTerminator());
  auto emitOuterOps = [&](Value trip) {
    IRMapping mapping;
    mapping.map(first, getCounter(b, outer, trip));
    for (Operation &op :
         llvm::make_range(outer.getBody()->begin(), inner->getIterator()))
      b.clone(op, mapping);
    return mapping;
  };
  b.ifElse(
      b.less(b.index(kCopies - 1), b.sub(trips, first)),
      [&] {
        SmallVector<IRMapping, kCopies> copies;
        for (int64_t copy = 0; copy < kCopies; ++copy)
          copies.push_back(emitOuterOps(b.add(first, b.index(copy))));
        emitJammed(b, inner, copies);
        return Values();
      },
      [&] {
        Value rest = b.both(trips, b.index(kCopies - 1));
        return b.forLoop(b.index(0), rest, one, {},
                         [&](Value trip, ValueRange) {
                           IRMapping mapping = emitOuterOps(b.add(first, trip));
                           b.clone(*inner, mapping);
                           return Values();
                         });
      });
  for (Operation *op = inner; op;)
    std::exchange(op, op->getPrevNode())->erase();
  b.setInsertionPoint(outer);
  outer.setLowerBound(b.index(0));
  outer.setUpperBound(trips);
  outer.setStep(step);
}
