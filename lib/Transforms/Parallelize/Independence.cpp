//===- Independence.cpp - Whether a loop needs its order ------------------===//

#include "Transforms/Parallelize/Independence.h"

#include "Analysis/Dependence.h"
#include "Analysis/MayFail.h"
#include "Analysis/Reductions.h"
#include "Analysis/ViewSources.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// Each pair takes time to compare, and a pair of arrays takes a test.
static constexpr size_t kMaxAccessPairs = 4096;
static constexpr size_t kMaxArrayPairs = 128;

using AccessPair = std::pair<const ArrayAccess *, const ArrayAccess *>;

namespace {
struct SharingFinder {
  FailureOr<Sharing> run(bool mayPrivatize);
  std::optional<AccessPair> findPair(
      ArrayRef<ArrayAccess> first, ArrayRef<ArrayAccess> second,
      function_ref<bool(const ArrayAccess &, const ArrayAccess &)> matches);
  std::optional<AccessPair> findDependence(ArrayRef<ArrayAccess> first,
                                           ArrayRef<ArrayAccess> second);
  bool isUnconditional(const ArrayAccess &access) const;
  LogicalResult refuseConflict(ArrayRef<ArrayAccess> all);
  bool canTrust(ArrayRef<ArrayAccess> all);
  StringRef classifyPrivate(ArrayRef<ArrayAccess> all);
  bool mayBeSame(Value first, Value second);

  LoopLikeOpInterface loop;
  const LoopAccesses &accesses;
  LoopTest &test;
  DependenceTest dependences;
  StringAttr prange =
      loop->getAttrOfType<StringAttr>(KinDialect::kPrangeAttrName);
  bool isTrusted = prange && prange == "trusted";
};
} // namespace

static Sharing inOrder(const Twine &reason, Operation *op) {
  return {NameLoc::get(StringAttr::get(op->getContext(), reason), op->getLoc()),
          {}};
}

static Sharing inOrder(AccessPair pair) {
  auto [store, other] = pair;
  return inOrder(other->reads ? kFlowDependence
                              : "two iterations may write the same element",
                 other->op);
}

/// Finds an access of `first` that writes, and one of `second`, that `matches`.
std::optional<AccessPair> SharingFinder::findPair(
    ArrayRef<ArrayAccess> first, ArrayRef<ArrayAccess> second,
    function_ref<bool(const ArrayAccess &, const ArrayAccess &)> matches) {
  for (const ArrayAccess &store : first)
    for (const ArrayAccess &other : second)
      if (store.writes && matches(store, other))
        return AccessPair(&store, &other);
  return std::nullopt;
}

/// Leaves no assumption if it finds one.
std::optional<AccessPair>
SharingFinder::findDependence(ArrayRef<ArrayAccess> first,
                              ArrayRef<ArrayAccess> second) {
  Assumptions before = dependences.assumed;
  std::optional<AccessPair> found =
      findPair(first, second, [&](auto &store, auto &other) {
        return first.size() * second.size() > kMaxAccessPairs ||
               !dependences.areIndependent(store, other);
      });
  if (found)
    dependences.assumed = before;
  return found;
}

//===----------------------------------------------------------------------===//
// Trusted loops
//===----------------------------------------------------------------------===//

bool SharingFinder::isUnconditional(const ArrayAccess &access) const {
  Operation *op = access.op->getParentOp();
  while (op != loop && isa<scf::ForOp>(op))
    op = op->getParentOp();
  return op == loop && isa<memref::LoadOp, memref::StoreOp>(access.op);
}

LogicalResult SharingFinder::refuseConflict(ArrayRef<ArrayAccess> all) {
  bool isRead = llvm::any_of(all, std::mem_fn(&ArrayAccess::reads));
  std::optional<AccessPair> conflict =
      findPair(all, all, [&](auto &store, auto &other) {
        return isUnconditional(store) && isUnconditional(other) &&
               ((!isRead && dependences.isFixed(store)) ||
                std::abs(dependences.findDistance(store, other).value_or(0)) ==
                    1);
      });
  if (!conflict)
    return success();
  auto [store, other] = *conflict;
  bool isFixed = dependences.isFixed(*store);
  InFlightDiagnostic error =
      emitError(store->op->getLoc(), "the iterations of this parallel loop "
                                     "collide: ")
      << (isFixed        ? "each stores to the same element"
          : other->reads ? "each stores to an element that a neighbour reads"
                         : "each stores to an element that a neighbour writes");
  if (!isFixed)
    error.attachNote(other->op->getLoc()) << "the other access is here";
  error.attachNote(loop.getLoc())
      << "use range, or give each iteration elements of its own";
  return error;
}

/// The programmer's word covers plain stores that may differ in each iteration.
/// It does not cover an update, a scratch array, or a constant distance.
bool SharingFinder::canTrust(ArrayRef<ArrayAccess> all) {
  bool isRead = llvm::any_of(all, std::mem_fn(&ArrayAccess::reads));
  return !findPair(all, all, [&](auto &store, auto &other) {
    bool isDoubtful =
        dependences.findDistance(store, other) ||
        (&store == &other && isa<memref::StoreOp>(store.op) &&
         (findUpdatedLoad(store.op) || (isRead && dependences.isFixed(store))));
    return isDoubtful && !dependences.areIndependent(store, other);
  });
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

/// Empty if threads cannot have copies of the array.
StringRef SharingFinder::classifyPrivate(ArrayRef<ArrayAccess> all) {
  // A failure would lose what the copies hold.
  Value array = all.front().array;
  if (accesses.opaque ||
      (mayFail(loop->getRegion(0).front()) && !findAllocation(array)) ||
      llvm::any_of(all, [&](const ArrayAccess &access) {
        return getAccessedMemRef(access.op) != array;
      }))
    return "";
  if (auto kind = matchArrayReduction(all, /*regroups=*/prange != nullptr))
    return stringifyAtomicRMWKind(*kind);
  bool isRead = llvm::any_of(all, std::mem_fn(&ArrayAccess::reads));
  return isRead && dependences.isScratch(all) ? "scratch" : "";
}

/// Whether the loop is independent even if the two are one array.
bool SharingFinder::mayBeSame(Value first, Value second) {
  ArrayRef<ArrayAccess> left = accesses.arrays.find(first)->second,
                        right = accesses.arrays.find(second)->second;
  auto isLikeFirst = [&](const ArrayAccess &access) {
    return access.subscripts == left.front().subscripts;
  };
  return first != second && first.getType() == second.getType() &&
         llvm::all_of(left, isLikeFirst) && llvm::all_of(right, isLikeFirst) &&
         !findDependence(left, right) && !findDependence(right, left);
}

FailureOr<Sharing> SharingFinder::run(bool mayPrivatize) {
  if (accesses.opaque && !isTrusted)
    return inOrder(isa<func::CallOp>(accesses.opaque)
                       ? "a call may touch any memory"
                       : "an op may touch any memory",
                   accesses.opaque);
  if (!isTrusted &&
      accesses.written.size() * accesses.arrays.size() > kMaxArrayPairs)
    return inOrder("it has too many arrays to test for overlap", loop);

  Sharing sharing;
  for (Value array : accesses.written) {
    ArrayRef<ArrayAccess> all = accesses.arrays.find(array)->second;
    if (!test.canIsolate(array, accesses))
      return inOrder("its arrays may overlap", all.front().op);
    std::optional<AccessPair> dependence = findDependence(all, all);
    if (!dependence)
      continue;
    StringRef kind = classifyPrivate(all);
    if (isTrusted && kind.empty() && failed(refuseConflict(all)))
      return failure();
    if (!mayPrivatize || kind.empty()) {
      if (!isTrusted || !kind.empty() || !canTrust(all))
        return inOrder(*dependence);
      continue;
    }
    for (const ArrayAccess &access : all)
      if (access.writes)
        sharing.privateStores.emplace_back(access.op, kind);
  }

  for (Value array : accesses.written)
    for (Value other : accesses.arrays.keys())
      test.separate(array, other,
                    sharing.privateStores.empty() && mayBeSame(array, other)
                        ? LoopTest::Overlap::NoneOrWhole
                        : LoopTest::Overlap::None);
  test.assumptions.append(dependences.assumed);
  return sharing;
}

FailureOr<Sharing> kin::findSharing(LoopLikeOpInterface loop, Ranges &ranges,
                                    AccessAnalysis &analysis, LoopTest &test,
                                    bool mayPrivatize) {
  LoopAccesses accesses(loop, analysis);
  return SharingFinder{loop, accesses, test, {loop, ranges}}.run(mayPrivatize);
}
