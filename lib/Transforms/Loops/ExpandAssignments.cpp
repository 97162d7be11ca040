//===- ExpandAssignments.cpp - The pass kin-expand-assignments ------------===//
//
// Most assignments move a few elements, so the runtime's plan for a map would
// cost more than their work. This pass makes the usual case a plain loop, and
// leaves a map only for a large target:
//
//   kin.map @f ins(%source) outs(%target) {kin.assign}
//
// becomes a check of the shapes, and a call of
//
//   func.func private @assign(%source, %target) {
//     if %target is large, and does not overlap itself:
//       call @assign.parallel   // The same map, without its mark.
//     else if the two may overlap:
//       call @assign.copying    // The loop, on a copy of %source.
//     else:
//       the loop
//   }
//
// For a device, the first branch takes a target of any size, and is inline, so
// that the host can launch the map.
//
// Parallel code has no first branch, and other branches go when
// the IR decides them. Code that has no heap replaces the second by a choice of
// the loop's direction, and fails if neither direction is right.
//
// Assignments with the same callee and types share these functions, since
// LLVM's time grows faster than the number of loops in a function.
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Checks.h"
#include "Codegen/Inliner.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/Maps/Overlap.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/TypeSizes.h"
#include "Dialect/Assignment.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

namespace mlir::kin {
#define GEN_PASS_DEF_EXPANDASSIGNMENTSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

#define DEBUG_TYPE "kin-expand-assignments"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumAssignments, "Number of assignments expanded");
STATISTIC(NumParallel, "Number of assignments that are maps when large");
STATISTIC(NumFunctions, "Number of functions that assignments share");

/// A smaller target fits in one core's cache, where the code around the
/// assignment will look for it.
static constexpr int64_t kMinParallelBytes = 1 << 20;

/// A function with more calls than this is not inlined. A call costs about as
/// much as a short loop.
static constexpr size_t kMaxInlinedCalls = 12;

namespace {
/// The cases that the code for an assignment must allow for.
struct Cases {
  bool broadcast = false, parallel = false, overlap = false, inPlace = false;
  /// The host gives it to a device, as any other map.
  bool launched = false;
};

struct AssignmentExpander {
  void run();
  /// Emits what stands for a copy of the map, and returns a function's results.
  using Body = function_ref<Values(Emitter &, MapOp)>;

  bool mayReorder(MapOp op);
  Cases findCases(MapOp op);
  func::CallOp callShared(Emitter &b, MapOp op, StringRef name, Cases cases,
                          Body body);
  void emitWithHeap(Emitter &b, MapOp op, Cases cases);
  func::CallOp expand(MapOp op);

  ModuleOp module;
  const ModuleHardware &hardware;
  SymbolTable symbols{module};
  /// The functions that a parallel op may reach.
  SetVector<Operation *> parallelCode{};
  /// The shared functions, by what they do.
  llvm::MapVector<Attribute, func::FuncOp> functions{};
};
} // namespace

static Value getTarget(MapOp op) { return op.getOutputs().front(); }

/// Null for a fill, or an update by scalars.
static Value getSource(MapOp op) {
  Values sources = getSources(op);
  return sources.empty() ? nullptr : sources.front();
}

//===----------------------------------------------------------------------===//
// What is known at the site
//===----------------------------------------------------------------------===//

/// Whether the callee neither fails nor has effects, which would show the order
/// of the elements.
bool AssignmentExpander::mayReorder(MapOp op) {
  if (auto name = dyn_cast<OpNameAttr>(op.getCallee()))
    return name.getOperationName()
        .hasTrait<OpTrait::AlwaysSpeculatableImplTrait>();
  auto callee = symbols.lookup<func::FuncOp>(
      cast<FlatSymbolRefAttr>(op.getCallee()).getAttr());
  return callee && callee.getBody().hasOneBlock() &&
         llvm::all_of(callee.front().without_terminator(),
                      [](Operation &inner) { return isPure(&inner); });
}

static Value isLarge(Emitter &b, Value target) {
  int64_t bytes = getElementBytes(getElementTypeOrSelf(target)).value_or(1);
  return b.compare(Emitter::Predicate::sge, b.product(b.sizes(target)),
                   llvm::divideCeilSigned(kMinParallelBytes, bytes));
}

/// Whether `target` was made with the sizes of `source`, as for a copy.
static bool hasSizesOf(Emitter &b, Value target, Value source) {
  Values sizes = b.sizes(target);
  return std::ssize(sizes) == cast<MemRefType>(source.getType()).getRank() &&
         llvm::all_of(llvm::enumerate(sizes), [&](auto size) {
           auto op = size.value().template getDefiningOp<memref::DimOp>();
           return op && op.getSource() == source &&
                  op.getConstantIndex() == size.index();
         });
}

Cases AssignmentExpander::findCases(MapOp op) {
  // Folding answers these questions, and what it builds is thrown away.
  Block scratch;
  Emitter b(op);
  b.setInsertionPointToEnd(&scratch);
  Value target = stripCasts(getTarget(op)), source = getSource(op);
  bool isOnHost = getPlacement(op, hardware).getBackend() == kHostBackend;
  bool isSerial =
      op->hasAttr(KinDialect::kSerialAttrName) ||
      op->getParentOfType<scf::ParallelOp>() ||
      op->getParentOfType<scf::ForallOp>() ||
      parallelCode.contains(op->getParentOfType<FunctionOpInterface>());

  Cases cases;
  cases.broadcast = source && !hasSizesOf(b, target, source);
  cases.launched = !isOnHost && !isSerial && !op->hasAttr(kInPlaceAttrName);
  cases.overlap = source && mayOverlap(source, target);
  cases.inPlace = cases.overlap && (!isOnHost || op->hasAttr(kInPlaceAttrName));
  cases.parallel = isOnHost && !isSerial && !cases.inPlace && mayReorder(op) &&
                   !matchPattern(isLarge(b, target), m_Zero());
  return cases;
}

//===----------------------------------------------------------------------===//
// The shared functions
//===----------------------------------------------------------------------===//

/// Calls the function that `body` builds for the maps like `op`. It takes each
/// operand once, so that it can tell an input that is the target.
func::CallOp AssignmentExpander::callShared(Emitter &b, MapOp op,
                                            StringRef name, Cases cases,
                                            Body body) {
  const HardwareNode &node = getPlacement(op, hardware);
  Values operands =
      SetVector<Value, Values>(op->operand_begin(), op->operand_end())
          .takeVector();
  SmallVector<int64_t> numbers = {cases.broadcast, cases.parallel,
                                  cases.overlap, cases.inPlace};
  for (Value operand : op->getOperands())
    numbers.push_back(llvm::find(operands, operand) - operands.begin());
  FunctionType type = b.getFunctionType(ValueRange(operands).getTypes(), {});
  Attribute key =
      b.getArrayAttr({b.getStrArrayAttr({name, node.getName()}), op.getCallee(),
                      op.getCalleeAttrs().value_or(b.getDictionaryAttr({})),
                      TypeAttr::get(type), b.getDenseI64ArrayAttr(numbers)});

  func::FuncOp function = functions.lookup(key);
  if (!function) {
    ++NumFunctions;
    function = functions[key] = func::FuncOp::create(op.getLoc(), name, type);
    function.setPrivate();
    markLowered(function, node);
    symbols.insert(function);
    Block *entry = function.addEntryBlock();
    Emitter inner(op.getLoc(), entry, entry->end());
    IRMapping mapping;
    mapping.map(operands, entry->getArguments());
    auto copy = cast<MapOp>(inner.clone(*op, mapping));
    copy->removeDiscardableAttr(kAssignAttrName);
    copy->removeDiscardableAttr(kInPlaceAttrName);
    auto end = func::ReturnOp::create(inner, body(inner, copy));
    function.setType(type.clone(type.getInputs(), end.getOperandTypes()));
    copy.erase();
    function.walk([&](scf::ForOp loop) {
      loop->setAttr(KinDialect::kSettledAttrName, b.getUnitAttr());
    });
  }
  return func::CallOp::create(b, function, operands);
}

static void emitLoop(Emitter &b, MapOp op, bool mayBroadcast) {
  b.loopNest(b.sizes(getTarget(op)), [&](ValueRange position) {
    applyCallee(b, op, loadInputs(b, op, position, mayBroadcast), position);
  });
}

void AssignmentExpander::emitWithHeap(Emitter &b, MapOp op, Cases cases) {
  auto keepMap = [](Emitter &inner, MapOp own) {
    inner.clone(*own);
    return Values();
  };
  auto runOnCopy = [](Emitter &inner, MapOp own) {
    Value source = getSource(own), copy = cloneOnHeap(inner, source);
    own->replaceUsesOfWith(source, copy);
    emitLoop(inner, own, /*mayBroadcast=*/true);
    memref::DeallocOp::create(inner, copy);
    return Values();
  };
  // Calls `body` out of line if `condition` holds, and goes on in the `else`.
  auto leaveIf = [&](Value condition, StringRef name, Body body) {
    auto branch = scf::IfOp::create(b, condition, /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.thenBlock());
    callShared(b, op, name, {}, body).setNoInline(true);
    b.setInsertionPointToStart(branch.elseBlock());
  };

  OpBuilder::InsertionGuard guard(b);
  Value target = getTarget(op);
  if (cases.parallel)
    leaveIf(andThen(b, isLarge(b, target),
                    [&] { return b.negate(mayOverlapItself(b, target)); }),
            "assign.parallel", keepMap);
  if (cases.overlap)
    leaveIf(mayOverlap(b, getSource(op), target), "assign.copying", runOnCopy);
  emitLoop(b, op, cases.broadcast);
}

/// Returns false, and stores nothing, if `op` would need a copy of its source.
static Value emitInPlace(Emitter &b, MapOp op) {
  Value source = getSource(op);
  Values sizes = b.sizes(source);
  Direction direction = findShiftDirection(b, source, getTarget(op));
  // A source of one element is copied to a register.
  Value isSingle = b.equal(b.product(sizes), 1);
  Value isPossible = b.either(direction.exists, isSingle);
  b.ifThen(isPossible, [&] {
    Values origin(sizes.size(), b.index(0));
    Values single = b.ifElse(
        isSingle,
        [&] { return Values{memref::LoadOp::create(b, source, origin)}; },
        [&] { return Values{b.zero(getElementTypeOrSelf(source))}; });
    forEachPosition(b, op, direction.isBackwards, [&](ValueRange position) {
      Values elements = loadInputs(b, op, position);
      for (auto [element, input] : llvm::zip_equal(elements, op.getInputs()))
        if (input == source)
          element = b.select(isSingle, single.front(), element);
      applyCallee(b, op, elements, position);
    });
  });
  return isPossible;
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// The checks stay at the site, so that an error has the site's location.
/// Returns the call that is left, if it may be inlined.
func::CallOp AssignmentExpander::expand(MapOp op) {
  Cases cases = findCases(op);
  ++NumAssignments;
  NumParallel += cases.parallel;
  LLVM_DEBUG(llvm::dbgs() << op.getLoc() << ": broadcast=" << cases.broadcast
                          << " parallel=" << cases.parallel
                          << " overlap=" << cases.overlap
                          << " in-place=" << cases.inPlace << "\n");
  Emitter b(op);
  if (cases.broadcast)
    checkAssignment(b, op);
  if (cases.launched) {
    Value isWoven = mayOverlapItself(b, getTarget(op));
    if (matchPattern(isWoven, m_Zero())) {
      op->removeDiscardableAttr(kAssignAttrName);
      return nullptr;
    }
    auto branch = scf::IfOp::create(b, isWoven, /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.elseBlock());
    b.clone(*op)->removeDiscardableAttr(kAssignAttrName);
    b.setInsertionPointToStart(branch.thenBlock());
  }

  func::CallOp call =
      callShared(b, op, "assign", cases, [&](Emitter &inner, MapOp own) {
        if (cases.inPlace)
          return Values{emitInPlace(inner, own)};
        emitWithHeap(inner, own, cases);
        return Values();
      });
  if (cases.inPlace)
    emitCheck(b, ErrorCode::Shape, call.getResult(0),
              "in a kernel or on a device, a slice can be assigned from one "
              "that it overlaps only if that is one element, or both have one "
              "axis, one dtype and the same step");
  bool crossesHardware = op.getHardwareAttr() != nullptr;
  call.setNoInline(crossesHardware);
  op.erase();
  return crossesHardware ? nullptr : call;
}

void AssignmentExpander::run() {
  SmallVector<MapOp> sites;
  for (auto function : module.getOps<FunctionOpInterface>())
    function->walk([&](MapOp op) {
      if (isAssignment(op))
        sites.push_back(op);
    });
  if (sites.empty())
    return;
  parallelCode = findCallees(
      symbols, llvm::IsaPred<DispatchSite, scf::ForallOp, scf::ParallelOp>);

  DenseMap<Attribute, SmallVector<func::CallOp>> calls;
  for (MapOp site : sites)
    if (func::CallOp call = expand(site))
      calls[call.getCalleeAttr()].push_back(call);
  for (ArrayRef<func::CallOp> alike : llvm::make_second_range(calls))
    for (func::CallOp call : alike)
      call->setAttr(alike.size() > kMaxInlinedCalls ? "no_inline"
                                                    : "always_inline",
                    UnitAttr::get(module.getContext()));

  Inliner inliner(symbols, hardware);
  for (func::FuncOp function : llvm::make_second_range(functions))
    inliner.inlineCalls(function, hardware.getHardware(function));
  inliner.eraseUnusedCallees();
}

namespace {
struct ExpandAssignmentsPass
    : kin::impl::ExpandAssignmentsPassBase<ExpandAssignmentsPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    AssignmentExpander{module, hardware}.run();
    return success();
  }
};
} // namespace
