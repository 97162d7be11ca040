//===- VersionLoops.cpp - The pass kin-version-loops ----------------------===//
//
// A loop is optimized on assumptions about the values that it starts with, and
// these become one test:
//
//   for i in range(n):            if a and b are long enough, and apart:
//     a[i] = b[i + 1]       =>      for i in range(n): the same, with no checks
//                                 else:
//                                   the loop as it was
//
// The outermost loop goes first. Loops within the fast copy then get tests of
// their own, for what depends on the outer iteration.
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Analysis/Reductions.h"
#include "Codegen/Inliner.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Parallelize/Independence.h"
#include "Transforms/Parallelize/Promotion.h"
#include "Transforms/Parallelize/Schedule.h"
#include "Transforms/Simplify/LoopForms.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "kin/Dialect/CPU/CPU.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-version-loops"

namespace mlir::kin {
#define GEN_PASS_DEF_VERSIONLOOPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;
using cpu::CPUDialect;

STATISTIC(NumVersioned, "Loops that got a fast and a slow copy");
STATISTIC(NumIndependent, "Loops whose iterations are independent");

/// Each level of a nest may copy all those within it, so only the innermost
/// levels, and only loops of a moderate size, are versioned.
static constexpr unsigned kMaxLevels = 7;
static constexpr int64_t kMaxOps = 4000;
static constexpr int64_t kMaxCopiedStackBytes = 4096;

namespace {
struct Versioner {
  LogicalResult visitInner(Operation *op, const LoopTest *outer);
  LogicalResult visit(Operation *loop, const LoopTest *outer);
  LogicalResult optimize(Operation *&loop, LoopTest &test);
  LogicalResult analyze(LoopLikeOpInterface loop, Ranges &ranges,
                        LoopTest &test);

  AccessAnalysis &analysis;
  /// Whether lanes will go across the calls of this function.
  bool isElementCode;
  bool changed = false;
};
} // namespace

/// A loop around parallel work or a device's leaves its time to that work, and
/// a large array must not take the stack twice.
static bool keepsFromCopying(Operation *op) {
  if (auto array = dyn_cast<memref::AllocaOp>(op))
    return getArrayBytes(array.getType()).value_or(0) > kMaxCopiedStackBytes;
  return isElementLoop(op) || isPrange(op) ||
         isa<LLVM::AllocaOp, LLVM::CallOp>(op);
}

static bool isWorthCopying(Operation *loop) {
  int64_t size = 0;
  return !containsOpIf(*loop, [&](Operation *op) {
    unsigned level = 0;
    if (isa<LoopLikeOpInterface>(op))
      for (Operation *outer = op; outer != loop; outer = outer->getParentOp())
        level += isa<LoopLikeOpInterface>(outer);
    return ++size > kMaxOps || level >= kMaxLevels ||
           (op != loop && keepsFromCopying(op));
  });
}

static void runInOrder(Operation *loop) {
  Builder b(loop);
  loop->setAttr(KinDialect::kSerialAttrName, b.getUnitAttr());
  loop->setAttr(CPUDialect::kLanesAttrName, b.getI64IntegerAttr(1));
}

static void markSlow(Operation *loop) {
  loop->walk([&](Operation *op) {
    if (auto simd = dyn_cast<cpu::SimdOp>(op))
      simd.setLanes(1);
    else if (isPrange(op))
      runInOrder(op);
    else if (isa<scf::ParallelOp>(op))
      op->setAttr(CPUDialect::kLanesAttrName, Builder(op).getI64IntegerAttr(1));
  });
  settle(loop, /*staysScalar=*/containsOp<CheckOp>(*loop));
}

/// Makes a `prange` loop a plain one, whose reductions may still be regrouped.
static scf::ForOp makePlain(scf::ParallelOp loop) {
  loop.getBody()->getTerminator()->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op).Case<arith::AddFOp, arith::MulFOp>(
        [](auto step) {
          step.setFastmath(step.getFastmath() | arith::FastMathFlags::reassoc);
        });
  });
  DictionaryAttr marks = loop->getDiscardableAttrDictionary();
  scf::ForOp plain = serialize(loop);
  plain->setDiscardableAttrs(marks);
  plain->removeAttr(KinDialect::kPrangeAttrName);
  return plain;
}

/// Whether nothing but the memory that it shares could keep `loop` from getting
/// threads.
static bool mayPrivatize(LoopLikeOpInterface loop) {
  if (loop->hasAttr(KinDialect::kSerialAttrName))
    return false;
  for (Operation *op = loop->getParentOp(); op; op = op->getParentOp())
    if (isPrange(op) || op->hasAttr(CPUDialect::kPrivatizableAttrName) ||
        (op->hasAttr(CPUDialect::kIndependentAttrName) &&
         !findUnreduced(cast<scf::ForOp>(op))))
      return false;
  return isPrange(loop) || !findUnreduced(cast<scf::ForOp>(*loop));
}

LogicalResult Versioner::analyze(LoopLikeOpInterface loop, Ranges &ranges,
                                 LoopTest &test) {
  auto plain = dyn_cast<scf::ForOp>(*loop);
  if (loop->hasAttr(CPUDialect::kIndependentAttrName) ||
      loop->hasAttr(CPUDialect::kPrivatizableAttrName) ||
      (plain && !hasSignedIndex(plain)))
    return success();
  FailureOr<Sharing> sharing =
      findSharing(loop, ranges, analysis, test,
                  loop == ranges.getScope() && mayPrivatize(loop));
  if (failed(sharing))
    return failure();

  Builder b(loop);
  loop->removeAttr(CPUDialect::kDependenceAttrName);
  if (sharing->dependence) {
    LLVM_DEBUG(llvm::dbgs()
               << loop.getLoc() << ": " << sharing->dependence << "\n");
    loop->setAttr(CPUDialect::kDependenceAttrName, sharing->dependence);
    if (!plain)
      runInOrder(loop);
    return success();
  }
  ++NumIndependent;
  for (auto [store, kind] : sharing->privateStores)
    store->setAttr(CPUDialect::kPrivateAttrName, b.getStringAttr(kind));
  if (!sharing->privateStores.empty())
    loop->setAttr(CPUDialect::kPrivatizableAttrName, b.getUnitAttr());
  else if (plain)
    loop->setAttr(CPUDialect::kIndependentAttrName, b.getUnitAttr());
  return success();
}

/// Makes `loop` the fast copy. It may be replaced.
LogicalResult Versioner::optimize(Operation *&loop, LoopTest &test) {
  {
    Ranges ranges(loop);
    foldRanges(loop, ranges);
    test.assumptions = ranges.getAssumptions();
  }
  if (isElementLoop(loop))
    return success();

  // A trusted loop's conflicts must be found as the program wrote them.
  if (isPrange(loop)) {
    Ranges ranges(loop);
    ranges.assume(test.assumptions);
    if (failed(analyze(cast<LoopLikeOpInterface>(loop), ranges, test)))
      return failure();
  }

  // What this test shows of the inner loops saves them one of their own.
  auto findPlainLoops = [&] {
    SmallVector<scf::ForOp> loops;
    loop->walk([&](scf::ForOp inner) {
      if (isOwnLoop(inner) && !isElementCode)
        loops.push_back(inner);
    });
    return loops;
  };
  // Inner loops come first, so none that is erased is visited later.
  for (scf::ForOp inner : findPlainLoops()) {
    hoistInvariants(inner);
    unrollAndJam(inner, analysis, test);
  }
  SmallVector<scf::ForOp> plainLoops = findPlainLoops();
  auto rewriteEach = [&](auto rewrite) {
    for (scf::ForOp &inner : plainLoops) {
      // The addresses of its elements must be outside it first.
      hoistInvariants(inner);
      bool isOuter = inner == loop;
      inner = rewrite(inner, analysis, test);
      loop = isOuter ? inner : loop;
    }
  };
  rewriteEach(forwardStores);
  {
    Ranges ranges(loop);
    ranges.assume(test.assumptions);
    for (scf::ForOp inner : llvm::reverse(plainLoops))
      (void)analyze(inner, ranges, test);
  }
  rewriteEach(promoteElements);
  if (isPrange(loop) && loop->hasAttr(CPUDialect::kPrivatizableAttrName))
    loop = makePlain(cast<scf::ParallelOp>(loop));
  return success();
}

LogicalResult Versioner::visit(Operation *loop, const LoopTest *outer) {
  changed = true;
  hoistInvariants(loop);
  Emitter b(loop);
  scf::IfOp branch = duplicateInBranch(loop, b.boolean(true));

  LoopTest test(branch, outer);
  if (failed(optimize(loop, test)))
    return failure();
  if (test.empty()) {
    replaceParentWith(*branch.thenBlock());
  } else {
    ++NumVersioned;
    b.setInsertionPoint(branch);
    branch.getConditionMutable().assign(test.emit(b));
    markSlow(&branch.elseBlock()->front());
  }
  return isElementLoop(loop) ? success() : visitInner(loop, &test);
}

LogicalResult Versioner::visitInner(Operation *op, const LoopTest *outer) {
  SmallVector<Operation *> loops;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (inner->hasAttr(KinDialect::kSettledAttrName))
      return WalkResult::skip();
    bool isChosen = isa<cpu::SimdOp, scf::ParallelOp>(inner) && !isPrange(inner)
                        ? hasIndexTests(inner) &&
                              !inner->hasAttr(CPUDialect::kLanesAttrName)
                        : !isElementCode && isOwnLoop(inner);
    if (inner == op ||
        !(isPrange(inner) || (isChosen && isWorthCopying(inner))))
      return WalkResult::advance();
    loops.push_back(inner);
    return WalkResult::skip();
  });
  return success(llvm::all_of(
      loops, [&](Operation *loop) { return succeeded(visit(loop, outer)); }));
}

namespace {
struct VersionLoopsPass : kin::impl::VersionLoopsPassBase<VersionLoopsPass> {
  LogicalResult initialize(MLIRContext *context) override {
    patterns = getLoopPatterns(context);
    return success();
  }

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SetVector<Operation *> elementCode =
        findCallees(SymbolTable(module), isElementLoop);
    for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
      AccessAnalysis analysis;
      Versioner versioner{analysis, elementCode.contains(function)};
      if (failed(versioner.visitInner(function, nullptr)))
        return failure();
      if (versioner.changed)
        simplifyFunction(function, patterns);
    }
    return success();
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
