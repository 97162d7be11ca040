//===- Promotion.cpp - Invariant elements, in registers -------------------===//
//
// LLVM does this too, but only where it can tell the arrays apart, and too late
// for the choice of lanes.
//
//   for k: c[i, j] += a[i, k] * b[k, j]   =>   s = c[i, j]
//                                              for k: s += a[i, k] * b[k, j]
//                                              c[i, j] = s
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Promotion.h"

#include "Analysis/MayFail.h"
#include "Analysis/Ranges.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-version-loops"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumHoisted, "Loads moved out of a loop");
STATISTIC(NumPromoted, "Elements that a loop updates in a register");

/// The first op of the loop's body that might be what keeps a later load in
/// bounds, or else its terminator.
static Operation *findFirstGuard(scf::ForOp loop) {
  auto mayGuard = [&](Operation *op) {
    auto check = dyn_cast<CheckOp>(op);
    return check ? check.getCode() != ErrorCode::OutOfBounds ||
                       isDefinedOutside(check.getCondition(), loop)
                 : isa<CallOpInterface>(op);
  };
  for (Operation &op : loop.getBody()->without_terminator())
    if (containsOpIf(op, mayGuard))
      return &op;
  return loop.getBody()->getTerminator();
}

/// Whether `load` is in bounds even before `loop`.
static bool isInBounds(memref::LoadOp load, scf::ForOp loop, Ranges &ranges) {
  Value array = load.getMemRef();
  for (auto [dim, index] : llvm::enumerate(load.getIndices())) {
    // Facts name a size by the value that the program has for it.
    Values sizes = {Emitter(loop).createOrFold<memref::DimOp>(array, dim)};
    for (Operation *user : array.getUsers())
      if (auto size = dyn_cast<memref::DimOp>(user);
          size && size.getConstantIndex() == dim)
        sizes.push_back(size);
    Prover prover(ranges, loop->getBlock());
    if (!prover.isNonNegative(index) || llvm::none_of(sizes, [&](Value size) {
          return prover.isNonNegative(asPolynomial(size) - asPolynomial(index) -
                                      1);
        }))
      return false;
  }
  return true;
}

static bool isOtherElement(const ArrayAccess &access, memref::LoadOp load,
                           Ranges &ranges) {
  Prover prover(ranges, access.op->getBlock());
  for (auto [subscript, index] :
       llvm::zip_equal(access.subscripts, load.getIndices()))
    if (subscript &&
        (prover.isNonNegative(*subscript - asPolynomial(index) - 1) ||
         prover.isNonNegative(asPolynomial(index) - *subscript - 1)))
      return true;
  return false;
}

namespace {
/// An invariant element, and all the ops that may touch it.
struct Element {
  memref::LoadOp load;
  /// Whether it may be loaded only if the loop has a trip.
  bool needsTrip;
  SetVector<Operation *> ops{};
  SmallVector<Operation *> stores{};
};

/// The element's value, and whether the loop has stored to it.
using State = std::array<Value, 2>;
} // namespace

static bool findOps(Element &element, scf::ForOp loop,
                    const LoopAccesses &accesses, Ranges &ranges) {
  memref::LoadOp load = element.load;
  bool isWritten = accesses.written.contains(load.getMemRef());
  bool isInInnerLoop = false;
  for (const ArrayAccess &access : accesses.arrays.lookup(load.getMemRef())) {
    if (!isSameElement(access.op, load)) {
      if (isWritten && !isOtherElement(access, load, ranges))
        return false;
      continue;
    }
    element.ops.insert(access.op);
    if (access.writes)
      element.stores.push_back(access.op);
    for (Operation *op = access.op->getParentOp(); op != loop;
         op = op->getParentOp())
      isInInnerLoop |= !isa<scf::IfOp>(op);
  }
  // The store must not be missed by whoever sees the loop stop early. Ctrl-C
  // can stop any loop, but an inner one has little to lose.
  bool isMissed = !findAllocation(load.getMemRef()) &&
                  (mayFail(*loop.getBody()) ||
                   !loop->getParentOfType<LoopLikeOpInterface>());
  return !element.ops.empty() &&
         (element.stores.empty() || !(isInInnerLoop || isMissed));
}

scf::IfOp kin::addResults(scf::IfOp branch, TypeRange types) {
  Emitter b(branch);
  SmallVector<Type> all(branch.getResultTypes());
  llvm::append_range(all, types);
  auto wider =
      scf::IfOp::create(b, all, branch.getCondition(), /*addThenBlock=*/false,
                        /*addElseBlock=*/false);
  for (auto [own, taken] :
       llvm::zip_equal(wider->getRegions(), branch->getRegions())) {
    own.takeBody(taken);
    scf::IfOp::ensureTerminator(own, b, branch.getLoc());
  }
  branch.replaceAllUsesWith(wider.getResults().drop_back(types.size()));
  branch.erase();
  return wider;
}

/// Replaces the loads of `element` in `block`, and returns the state at its
/// end.
static State forward(const Element &element, Block &block, State state) {
  auto isOwn = [&](Operation *op) { return element.ops.contains(op); };
  for (Operation &op : llvm::make_early_inc_range(block)) {
    Emitter b(&op);
    if (isOwn(&op) && isa<memref::StoreOp>(op))
      state = {op.getOperand(0), b.boolean(true)};
    else if (isOwn(&op))
      op.getResult(0).replaceAllUsesWith(state[0]);
    auto branch = dyn_cast<scf::IfOp>(op);
    if (!branch || !containsOpIf(op, isOwn))
      continue;
    unsigned count = branch.getNumResults();
    branch = addResults(branch, ValueRange(state).getTypes());
    for (Region &side : branch->getRegions())
      side.front().getTerminator()->insertOperands(
          count, forward(element, side.front(), state));
    state = {branch.getResult(count), branch.getResult(count + 1)};
  }
  return state;
}

static scf::ForOp promote(const Element &element, scf::ForOp loop) {
  Emitter b(loop);
  memref::LoadOp load = element.load;
  Value runs = b.less(loop.getLowerBound(), loop.getUpperBound());
  Value first = b.ifElse(
                     element.needsTrip ? runs : b.boolean(true),
                     [&] { return Values{b.clone(*load)->getResult(0)}; },
                     [&] { return Values{b.zero(load.getType())}; })
                    .front();
  if (element.stores.empty()) {
    ++NumHoisted;
    for (Operation *op : element.ops)
      op->getResult(0).replaceAllUsesWith(first);
  } else {
    ++NumPromoted;
    bool alwaysStores = llvm::any_of(element.stores, [&](Operation *op) {
      return op->getParentOp() == loop;
    });
    Values carried = {first, b.boolean(false)};
    carried.truncate(alwaysStores ? 1 : 2);
    IRRewriter rewriter(loop);
    loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
        rewriter, carried, /*replaceInitOperandUsesInLoop=*/false,
        [&](OpBuilder &, Location, ArrayRef<BlockArgument> own) {
          State last = forward(element, *loop.getBody(),
                               {own[0], alwaysStores ? runs : Value(own[1])});
          return Values(ArrayRef(last).take_front(own.size()));
        }));
    ValueRange last = loop.getResults().take_back(carried.size());
    b.setInsertionPointAfter(loop);
    b.ifThen(alwaysStores ? runs : last[1],
             [&] { b.clone(*element.stores.back())->setOperand(0, last[0]); });
  }
  for (Operation *op : element.ops)
    op->erase();
  return loop;
}

scf::ForOp kin::promoteElements(scf::ForOp loop, AccessAnalysis &analysis,
                                LoopTest &test) {
  SmallVector<memref::LoadOp> candidates;
  loop.walk([&](memref::LoadOp load) {
    if (llvm::all_of(load->getOperands(), [&](Value operand) {
          return isDefinedOutside(operand, loop);
        }))
      candidates.push_back(load);
  });
  if (candidates.empty() || loop.getUnsignedCmp())
    return loop;
  LoopAccesses accesses(loop, analysis);
  if (accesses.opaque)
    return loop;

  Ranges ranges;
  ranges.assume(test.assumptions);
  Operation *guard = findFirstGuard(loop);
  SmallVector<Element, 2> elements;
  SmallPtrSet<Operation *, 8> taken;
  for (memref::LoadOp load : candidates) {
    if (taken.contains(load) || !test.canIsolate(load.getMemRef(), accesses))
      continue;
    Element element = {load, !isInBounds(load, loop, ranges)};
    bool isCertain =
        load->getParentOp() == loop && load->isBeforeInBlock(guard);
    if ((isCertain || !element.needsTrip) &&
        findOps(element, loop, accesses, ranges)) {
      test.isolate(load.getMemRef(), accesses);
      taken.insert_range(elements.emplace_back(element).ops);
    }
  }
  for (const Element &element : elements)
    loop = promote(element, loop);
  return loop;
}
