//===- Forwarding.cpp - Recurrences through memory ------------------------===//
//
// A load of what the iteration before has stored would wait for that store, and
// hides that the rest of the work is independent:
//
//   for j in range(1, n):                   left = a[0]
//     a[j] = min(a[j - 1], f(j))      =>    for j in range(1, n):
//                                             a[j] = left = min(left, f(j))
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Promotion.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Transforms/Parallelize/Independence.h"
#include "Transforms/Parallelize/Schedule.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-version-loops"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumForwarded, "Elements that one iteration passes to the next");

using Subscripts = SmallVector<Polynomial, 2>;

/// Nothing unless they are made of `counter` and of values from outside
/// `scope`.
static std::optional<Subscripts>
expandSubscripts(Operation *access, Operation *scope, Value counter = {}) {
  Subscripts subscripts;
  for (Value index : getAccessIndices(access)) {
    Polynomial own = asPolynomial(index);
    // A narrower value may have overflowed, which its polynomial would not
    // show.
    bool isWide =
        own.isConstant() ||
        getIntegerWidth(own.getVariables().front()) == getIntegerWidth(index);
    subscripts.push_back(isWide ? expandPolynomial(index) : own);
    if (!llvm::all_of(subscripts.back().getVariables(), [&](Value x) {
          return x == counter || isDefinedOutside(x, scope);
        }))
      return std::nullopt;
  }
  return subscripts;
}

static Values emitSubscripts(Emitter &b, const Subscripts &subscripts) {
  return llvm::map_to_vector(
      subscripts, [&](const Polynomial &p) { return emitPolynomial(b, p); });
}

/// The store that is the last op of `block` to have an effect, or null.
static memref::StoreOp findLastStore(Block &block) {
  for (Operation &op : llvm::reverse(block))
    if (!isMemoryEffectFree(&op))
      return dyn_cast<memref::StoreOp>(op);
  return nullptr;
}

/// If both sides of `branch` end by storing one element, stores it after them.
static void sinkStore(scf::IfOp branch) {
  memref::StoreOp first = findLastStore(*branch.thenBlock());
  memref::StoreOp second =
      branch.elseBlock() ? findLastStore(*branch.elseBlock()) : nullptr;
  if (!first || !second || first.getMemRef() != second.getMemRef())
    return;
  std::optional<Subscripts> subscripts = expandSubscripts(first, branch);
  if (!subscripts || subscripts != expandSubscripts(second, branch))
    return;
  unsigned count = branch.getNumResults();
  branch = addResults(branch, first.getValue().getType());
  Emitter b(branch);
  b.setInsertionPointAfter(branch);
  memref::StoreOp::create(b, first.getLoc(), branch.getResult(count),
                          first.getMemRef(), emitSubscripts(b, *subscripts))
      ->setDiscardableAttrs(first->getDiscardableAttrDictionary());
  for (memref::StoreOp store : {first, second}) {
    store->getBlock()->getTerminator()->insertOperands(count, store.getValue());
    store.erase();
  }
}

/// What the first iteration would load. It may not load it at all, so the
/// element need not exist.
static Value loadFirst(scf::ForOp loop, Value array, Subscripts subscripts) {
  Emitter b(loop);
  for (Polynomial &p : subscripts)
    p = p.substitute(loop.getInductionVar(),
                     asPolynomial(loop.getLowerBound()));
  Values position = emitSubscripts(b, subscripts);
  Value exists = b.boolean(true);
  for (auto [index, size] : llvm::zip_equal(position, b.sizes(array)))
    exists = b.both(b.compare(Emitter::Predicate::ult, index, size), exists);
  return b
      .ifElse(
          exists,
          [&] { return Values{memref::LoadOp::create(b, array, position)}; },
          [&] { return Values{b.zero(getElementTypeOrSelf(array))}; })
      .front();
}

/// `all` are the loop's accesses to one array.
static scf::ForOp forward(scf::ForOp loop, ArrayRef<ArrayAccess> all,
                          function_ref<void()> isolate) {
  auto writes = std::mem_fn(&ArrayAccess::writes);
  Value counter = loop.getInductionVar(), array = all.front().array;
  auto store = dyn_cast<memref::StoreOp>(llvm::find_if(all, writes)->op);
  if (!store || store->getParentOp() != loop || store.getMemRef() != array ||
      llvm::count_if(all, writes) > 1)
    return loop;
  std::optional<Subscripts> stored = expandSubscripts(store, loop, counter);
  if (!stored)
    return loop;
  Subscripts before = *stored;
  bool moves = false;
  for (Polynomial &p : before) {
    Polynomial earlier = p.substitute(
        counter, asPolynomial(counter) - asPolynomial(loop.getStep()));
    Polynomial change = p - earlier;
    moves |= change.isConstant() && change != 0 &&
             abs(change.getConstant()) <= INT32_MAX;
    p = earlier;
  }
  SmallVector<Operation *> loads;
  for (const ArrayAccess &access : all)
    if (moves && access.reads && getAccessedMemRef(access.op) == array &&
        expandSubscripts(access.op, loop, counter) == before)
      loads.push_back(access.op);
  if (loads.empty())
    return loop;

  ++NumForwarded;
  isolate();
  IRRewriter rewriter(loop);
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, loadFirst(loop, array, before),
      /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return Values{store.getValue()};
      }));
  BlockArgument variable = loop.getRegionIterArgs().back();
  variable.setLoc(NameLoc::get(rewriter.getStringAttr(kFlowDependence),
                               loads.front()->getLoc()));
  for (Operation *load : loads)
    rewriter.replaceOp(load, variable);
  return loop;
}

scf::ForOp kin::forwardStores(scf::ForOp loop, AccessAnalysis &analysis,
                              LoopTest &test) {
  if (!hasSignedIndex(loop))
    return loop;
  loop.getBody()->walk([&](scf::IfOp branch) {
    if (branch->getParentOfType<LoopLikeOpInterface>() == loop)
      sinkStore(branch);
  });
  LoopAccesses accesses(loop, analysis);
  for (Value array : accesses.written)
    if (!accesses.opaque && test.canIsolate(array, accesses))
      loop = forward(loop, accesses.arrays.find(array)->second,
                     [&] { test.isolate(array, accesses); });
  return loop;
}
