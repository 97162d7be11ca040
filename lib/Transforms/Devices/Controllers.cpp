//===- Controllers.cpp - Has the host run a device function's outline -----===//
//
// A device's function is copied, and what the copy must not do on the host is
// moved out again, into functions that are one step each:
//
//   func @f(%a) on gpu {              func @f.host(%a) on cpu {
//     scf.for ... {                     scf.for ... {
//       scf.parallel ... { A }            call @f.loop(%a)    // a launch
//       %x = memref.load %a[0]    =>      call @f.step(%a)    // one work item
//       memref.store %x, %a[1]
//     }                                 }
//   }                                 }
//
// Linalg ops and maps stay, and are given the device's name.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Devices/DeviceSteps.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Corrections/Corrections.h"
#include "Dispatch/Sites.h"
#include "Transforms/Loops/Expansions.h"
#include "Transforms/Simplify/LoopForms.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "Transforms/Steps/Steps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::kin;

ControllerBuilder::ControllerBuilder(RuntimeSymbols &symbols,
                                     const ModuleHardware &hardware,
                                     FunctionTable &functions, Inliner &inliner)
    : symbols(symbols), hardware(hardware), functions(functions),
      inliner(inliner),
      patterns(getLoopPatterns(symbols.getTable().getOp()->getContext())) {}

bool ControllerBuilder::isStep(Operation *op) const {
  return isPlaced(op) || getGPU(op, symbols.getTable(), hardware);
}

bool kin::staysOnHost(func::FuncOp callee) {
  return callee && callee->hasAttr(KinDialect::kOnHostAttrName);
}

/// Whether `op`, or what it calls, does what no work item can.
bool ControllerBuilder::needsHost(Operation *root, const HardwareNode &node,
                                  bool isVendors) {
  SetVector<Operation *> callees;
  auto isForHost = [&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op)) {
      func::FuncOp callee = inliner.getCallee(call);
      if (staysOnHost(callee))
        return true;
      if (callee)
        callees.insert(callee);
      isVendors |= callee && callee->hasAttr(KinDialect::kVendorAttrName);
      return isHostLibrary(callee, node, isVendors);
    }
    return isa<memref::AllocOp, memref::DeallocOp>(op);
  };
  bool isFound = isForHost(root);
  for (size_t next = 0; !isFound && next < callees.size(); ++next)
    isFound = containsOpIf(*callees[next], isForHost);
  return isFound;
}

struct ControllerBuilder::Draft {
  LogicalResult prepare();
  LogicalResult findSteps();
  bool isHostOnly(Operation *op) const;
  bool needsDevice(Operation *op) const;
  LogicalResult verifyOnlyCalls();
  void drive(Block &block);

  ControllerBuilder &builder;
  func::FuncOp function;
  /// That of the function which it is a copy of.
  StringRef name;
  const HardwareNode &node;
  bool isVendors;
  /// The parallel loops to launch.
  SmallVector<Operation *> loops{};
  /// The steps, what else only the host can do, and the ops around those.
  DenseSet<Operation *> onHost{};
};

/// Brings the function's loops to where their independence shows.
LogicalResult ControllerBuilder::Draft::prepare() {
  (void)raiseToStructured(function.getBody());
  builder.inliner.inlineCalls(function, node);
  if (node.getBackend().empty())
    return success();
  function.walk([](memref::CopyOp copy) {
    auto type = dyn_cast<MemRefType>(copy.getSource().getType());
    if (type && isa<MemRefType>(copy.getTarget().getType()) &&
        type.getElementType().isSignlessIntOrFloat() &&
        !copy->getParentOfType<scf::ParallelOp>())
      IRRewriter(copy).replaceOpWithNewOp<linalg::CopyOp>(
          copy, copy.getSource(), copy.getTarget());
  });
  auto expand = [](linalg::LinalgOp op) -> WalkResult {
    return canGenerate(op) ? success()
                           : expandLinalgOp(op, Parallelism::Always);
  };
  if (function.walk(expand).wasInterrupted() || failed(lowerAffine(function)))
    return failure();
  if (containsOp<LoopLikeOpInterface, memref::AllocOp>(*function)) {
    simplifyFunction(function, builder.patterns);
    foldReferenceCounts(function);
    Ranges ranges;
    foldRanges(function, ranges);
    simplifyFunction(function, builder.patterns);
    moveArraysToStack(function);
  }
  return parallelizeLoops(function, node, [&](Operation *op) {
    return builder.needsHost(op, node, isVendors);
  });
}

LogicalResult ControllerBuilder::Draft::findSteps() {
  auto place = HardwareAttr::get(function.getContext(), node.getName());
  auto visit = [&](Operation *op) -> WalkResult {
    // The slow copy of a versioned loop is one step, whatever it holds, and so
    // is a loop that walks data.
    if (isa<scf::ForOp>(op) && (op->hasAttr(KinDialect::kSettledAttrName) ||
                                op->hasAttr(KinDialect::kInOrderAttrName)))
      return WalkResult::skip();
    auto call = dyn_cast<func::CallOp>(op);
    func::FuncOp callee = call ? builder.inliner.getCallee(call) : nullptr;
    if (isa<scf::ParallelOp>(op)) {
      loops.push_back(op);
    } else if (isa<linalg::LinalgOp>(op)) {
      op->setAttr(KinDialect::kHardwareAttrName, place);
    } else if (isa<MapOp, ReduceOp>(op)) {
      cast<DispatchSite>(op).setHardwareAttr(place);
    } else if (builder.isHostLibrary(callee, node, isVendors)) {
      markLibraryCall(call, callee, node);
    } else if (callee && !callee.isExternal() && !staysOnHost(callee)) {
      FailureOr<bool> isDriven = builder.redirect(call, isVendors);
      if (!isDriven.value_or(false))
        return LogicalResult(isDriven);
    } else if (!staysOnHost(callee) &&
               !isa<memref::AllocOp, memref::DeallocOp>(op) &&
               !(op->getNumRegions() > 0 &&
                 llvm::any_of(op->getResultTypes(),
                              llvm::IsaPred<BaseMemRefType>))) {
      return WalkResult::advance();
    }
    bool isWhole = isa<linalg::LinalgOp, scf::ParallelOp>(op);
    for (; op != function; op = op->getParentOp())
      onHost.insert(op);
    return isWhole ? WalkResult::skip() : WalkResult::advance();
  };
  return failure(function.walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

/// Whether `op` has an effect that is the device's to have.
bool ControllerBuilder::Draft::needsDevice(Operation *op) const {
  auto isHostsOwn = [&](Value array) {
    Operation *source = getRootArray(array).getDefiningOp();
    return !isa<BaseMemRefType>(array.getType()) ||
           (source && (source->hasAttr(KinDialect::kCountAttrName) ||
                       (isVendors && isa<memref::AllocaOp>(source))));
  };
  return containsOpIf(*op, [&](Operation *inner) {
    if (isa_and_present<gpu::GPUDialect>(inner->getDialect()))
      return true;
    if (isa<memref::AtomicRMWOp, memref::LoadOp, memref::StoreOp>(inner))
      return !llvm::all_of(inner->getOperands(), isHostsOwn);
    return !isa<CheckOp, memref::AllocaOp>(inner) &&
           !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isMemoryEffectFree(inner);
  });
}

bool ControllerBuilder::Draft::isHostOnly(Operation *op) const {
  // What the host has of its own must not go with a stretch around it.
  return onHost.contains(op) ||
         (!needsDevice(op) &&
          containsOp<memref::AtomicRMWOp, memref::LoadOp, memref::StoreOp>(
              *op));
}

/// With no back end, all of the function is the host's to run.
LogicalResult ControllerBuilder::Draft::verifyOnlyCalls() {
  return visitUntilFailure(function, [&](Operation *op) -> LogicalResult {
    bool isParallel = isa<linalg::LinalgOp, DispatchSite>(op);
    bool touchesArray = op->getNumRegions() == 0 && !onHost.contains(op) &&
                        findType(op, llvm::IsaPred<BaseMemRefType>) &&
                        needsDevice(op);
    if (!isParallel && !touchesArray)
      return success();
    InFlightDiagnostic error =
        emitError(op->getLoc(), "'")
        << op->getName() << "' cannot access device memory: " << node.getName()
        << " has no back end, so its code runs on the host";
    error.attachNote(function.getLoc())
        << "this code can only hand its arrays to a library, or to other "
           "overloads";
    return error;
  });
}

void ControllerBuilder::Draft::drive(Block &block) {
  for (Operation &op : block)
    if (onHost.contains(&op) && !isa<linalg::LinalgOp, scf::ParallelOp>(op))
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          drive(inner);
  for (func::CallOp call : outlineSerialSteps(
           block, node, name, builder.functions,
           [&](Operation *op) { return isHostOnly(op); },
           [&](Operation *op) { return needsDevice(op); }))
    warnOfSerialLoops(builder.inliner.getCallee(call), node);
}

FailureOr<func::FuncOp> ControllerBuilder::get(func::FuncOp source,
                                               bool isVendors) {
  const HardwareNode &node = hardware.getHardware(source);
  isVendors |=
      source->hasAttr(KinDialect::kVendorAttrName) || node.getBackend().empty();
  // A function that calls itself finds no controller, and so does that on the
  // device.
  if (auto [known, isNew] = controllers.try_emplace({source, isVendors});
      !isNew)
    return known->second;

  func::FuncOp function = source.clone();
  function.setName(symbols.getFreshName(source.getName() + ".host"));
  function.setPrivate();
  symbols.getTable().insert(function);
  Draft draft{*this, function, source.getName(), node, isVendors};
  if (failed(draft.prepare()) || failed(draft.findSteps()))
    return failure();

  if (node.getBackend().empty()) {
    if (failed(draft.verifyOnlyCalls()))
      return failure();
  } else if (draft.onHost.empty() &&
             llvm::none_of(source.getResultTypes(),
                           llvm::IsaPred<BaseMemRefType>)) {
    warnOfSerialLoops(function, node);
    symbols.getTable().erase(function);
    return func::FuncOp();
  } else {
    for (Block &block : function.getBody())
      draft.drive(block);
    for (Operation *loop : draft.loops)
      functions.moveOnto(loop, node, source.getName() + ".launch");
  }

  markLowered(function, hardware.getCPU(symbols.getTable().getOp()));
  function.setNoInline(false);
  made.insert(function);
  inliner.markInlined(source);
  inliner.markInlined(function);
  inlineSteps(function);
  markInputs(function);
  function->removeAttr(KinDialect::kVendorAttrName);
  return controllers[{source, isVendors}] = function;
}

FailureOr<bool> ControllerBuilder::redirect(func::CallOp call, bool isVendors) {
  FailureOr<func::FuncOp> controller = get(inliner.getCallee(call), isVendors);
  if (failed(controller))
    return failure();
  if (!*controller)
    return false;
  call.setCallee(controller->getName());
  call.setNoInline(false);
  return true;
}

void ControllerBuilder::inlineSteps(FunctionOpInterface function) {
  if (!holdsSteps.try_emplace(function).second)
    return;
  SmallVector<func::CallOp> calls;
  function->walk([&](func::CallOp call) { calls.push_back(call); });
  bool callsSteps = false;
  InlinedFrames frames;
  int64_t budget = Inliner::kMaxInlinedOps;
  for (func::CallOp call : calls) {
    func::FuncOp callee = inliner.getCallee(call);
    if (!callee || callee.isExternal() ||
        hardware.getHardware(callee).getBackend() != kHostBackend)
      continue;
    inlineSteps(callee);
    // A function that is not finished is one that calls itself.
    if (holdsSteps.lookup(callee) != true && !made.contains(callee))
      continue;
    callsSteps = true;
    bool isSameCode =
        made.contains(callee) ||
        (&hardware.getHardware(callee) == &hardware.getHardware(function) &&
         !call.getNoInline() && !callee.getNoInline());
    bool growsStack = containsOpIf(*callee, [](Operation *op) {
      return isa<memref::AllocaOp, LLVM::AllocaOp>(op) &&
             op->getNumOperands() > 0;
    });
    if (budget <= 0 || !isSameCode || growsStack ||
        !findType(call, llvm::IsaPred<BaseMemRefType>))
      continue;
    callee.walk([&](Operation *) { --budget; });
    (void)inliner.inlineCall(call, frames);
  }

  // A result that is only copied to the device can then be made there.
  if (callsSteps && containsOp<memref::MemorySpaceCastOp>(*function)) {
    simplifyFunction(function, patterns);
    foldReferenceCounts(function);
    simplifyFunction(function, patterns);
  }
  holdsSteps[function] =
      callsSteps ||
      containsOpIf(*function, [&](Operation *op) { return isStep(op); });
}
