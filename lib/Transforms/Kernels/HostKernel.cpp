//===- HostKernel.cpp - A kernel as one host launch runs it ---------------===//

#include "Transforms/Kernels/HostKernel.h"

#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Transforms/Kernels/MemoryModel.h"
#include "Transforms/Kernels/PrivateArrays.h"
#include "Transforms/Kernels/Segments.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::kin;

/// The work items in a row that fill enough lanes on their own.
static constexpr int64_t kLongRow = 8;

static void substituteConstants(func::FuncOp kernel, LaunchOp launch) {
  Emitter b(kernel.getLoc(), &kernel.front(), kernel.front().begin());
  for (auto [parameter, argument] : llvm::zip_equal(
           kernel.getArguments().drop_front(), launch.getArguments()))
    if (matchPattern(argument, m_Constant()))
      parameter.replaceAllUsesWith(
          b.clone(*argument.getDefiningOp())->getResult(0));

  kernel.walk([&](RangeOp op) {
    uint64_t dim = op.getDimension();
    std::optional<int64_t> size = getConstantIntValue(
        (op.getLevel() == Level::Local ? launch.getLocal()
                                       : launch.getRange())[dim]);
    if (size && op.getLevel() != Level::Group)
      op.replaceAllUsesWith(Emitter(op).index(*size));
  });
  kernel.walk([&](IdOp op) {
    if (op.getLevel() == Level::Local &&
        isOneInteger(launch.getLocal()[op.getDimension()]))
      op.replaceAllUsesWith(Emitter(op).index(0));
  });
}

static void simplify(func::FuncOp kernel) {
  simplifyScalarCode(kernel);
  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance(kernel);
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
}

static OwningOpRef<func::FuncOp> prepareKernel(LaunchOp launch,
                                               SymbolTable &symbols,
                                               Inliner &inliner,
                                               const HardwareNode *inlinedOn) {
  auto instance = symbols.lookup<func::FuncOp>(
      cast<FlatSymbolRefAttr>(launch.getCallee()).getAttr());
  if (!instance) {
    emitError(launch.getLoc(), "cannot lower a launch that is not resolved; "
                               "run --kin-resolve first");
    return nullptr;
  }
  OwningOpRef<func::FuncOp> kernel = flattenKernel(instance, inliner);
  if (!kernel)
    return nullptr;
  if (inlinedOn)
    inliner.inlineCalls(*kernel, *inlinedOn);
  // The launch already uses every thread and lane, and atomics on group memory
  // count on one thread running the group.
  kernel->walk([](scf::ParallelOp loop) { serialize(loop); });
  substituteConstants(*kernel, launch);
  if (!containsOp<BarrierOp>(kernel->getBody()))
    kernel->walk([](ItemReturnsOp op) { op.erase(); });
  simplify(*kernel);
  unlockLocalAtomics(*kernel);
  if (unrollOverPrivateArrays(*kernel))
    simplify(*kernel);
  promotePrivateArrays(*kernel);
  simplify(*kernel);

  Segments(*kernel).forEachSynchronizingOp([](Operation *op) {
    if (auto cases = dyn_cast<scf::IndexSwitchOp>(op))
      rewriteAsIfs(cases);
  });
  if (failed(sharePrivateArrays(*kernel, launch.getLocal())))
    return nullptr;
  return kernel;
}

bool kin::needsGroups(func::FuncOp kernel, LaunchOp launch) {
  if (containsOp<Collective, GroupMemoryOp>(kernel.getBody()))
    return true;
  // In a loop over the whole range, the last local and group ids take a
  // division in each lane. That beats a loop for each group only if rows are
  // too short to fill the lanes.
  bool usesLastIds = false;
  kernel.walk([&](IdOp id) {
    usesLastIds |= id.getLevel() != Level::Global &&
                   id.getDimension() + 1 == launch.getRange().size();
  });
  return usesLastIds &&
         getConstantIntValue(launch.getLocal().back()).value_or(kLongRow) >=
             kLongRow;
}

scf::ParallelOp kin::emitRangeLoop(Emitter &b, func::FuncOp kernel,
                                   LaunchOp launch) {
  Values range = launch.getRange(), local = launch.getLocal();
  SmallVector<size_t> dims = getNonUnitDimensions(range);
  Values ids(range.size(), b.index(0));
  auto loop = scf::ParallelOp::create(
      b, Values(dims.size(), b.index(0)),
      llvm::map_to_vector(dims, [&](size_t dim) { return range[dim]; }),
      Values(dims.size(), b.index(1)));
  for (auto [dim, id] : llvm::zip_equal(dims, loop.getInductionVars()))
    ids[dim] = id;

  Emitter inner(loop.getBody()->getTerminator());
  IRMapping mapping;
  mapping.map(kernel.getArguments().drop_front(), launch.getArguments());
  for (Operation &op : kernel.front().without_terminator())
    inner.clone(op, mapping);
  loop.walk([&](RangeOp op) {
    Emitter at(op);
    op.replaceAllUsesWith(emitRange(at, op, range, local));
    op.erase();
  });
  loop.walk([&](IdOp op) {
    Emitter at(op);
    uint64_t dim = op.getDimension();
    Value id = ids[dim];
    if (op.getLevel() != Level::Global)
      id = op.getLevel() == Level::Local ? at.rem(id, local[dim])
                                         : at.div(id, local[dim]);
    op.replaceAllUsesWith(id);
    op.erase();
  });
  return loop;
}

LogicalResult kin::emitUnlessEmpty(Emitter &b, LaunchOp launch,
                                   function_ref<LogicalResult()> emit) {
  Value hasItems =
      b.compare(Emitter::Predicate::ne, b.product(launch.getRange()), 0);
  auto branch = scf::IfOp::create(b, hasItems, /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(branch.thenYield());
  return emit();
}

/// Replaces each `kin.specialize` for the host by a private function that
/// launches its instance, so that lowering reports that instance's errors.
static void expandSpecializations(ModuleOp module,
                                  const ModuleHardware &hardware,
                                  SymbolTable &symbols) {
  for (auto op : llvm::make_early_inc_range(module.getOps<SpecializeOp>())) {
    const HardwareNode &node = hardware.lookup(op.getHardwareAttr());
    auto instance = symbols.lookup<func::FuncOp>(
        cast<FlatSymbolRefAttr>(op.getCallee()).getAttr());
    if (node.getBackend() != kHostBackend || !instance)
      continue;
    Emitter b(op);
    auto item = cast<ItemType>(instance.getArgumentTypes().front());
    SmallVector<Type> types = {b.getIndexType()};
    llvm::append_range(types, instance.getArgumentTypes().drop_front());
    auto function =
        func::FuncOp::create(b, (instance.getName() + ".specialized").str(),
                             b.getFunctionType(types, {}));
    function.setPrivate();
    markLowered(function, node);
    symbols.insert(function);

    b.setInsertionPointToStart(function.addEntryBlock());
    Values sizes(item.getRank(), function.getArgument(0));
    LaunchOp::create(b, op.getCallee(), sizes,
                     item.getGrouped() ? sizes : Values(),
                     function.getArguments().drop_front(), nullptr);
    func::ReturnOp::create(b);
    op.erase();
  }
}

static bool takesItem(FunctionOpInterface function) {
  return llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<ItemType>);
}

/// Whether `function` is a kernel, or can only be a part of one.
static bool isKernelCode(FunctionOpInterface function) {
  return takesItem(function) ||
         containsOp<GroupMemoryOp>(function.getFunctionBody());
}

/// Emits an error if a part of a kernel is still used.
static LogicalResult eraseKernels(ModuleOp module,
                                  const ModuleHardware &hardware,
                                  Inliner &inliner) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (hardware.getHardware(function).getBackend() != kHostBackend)
      continue;
    // Only a launch can make an item, so no caller outside can need this.
    if (takesItem(function))
      function.setPrivate();
    if (isKernelCode(function))
      inliner.markInlined(function);
  }
  inliner.eraseUnusedCallees();

  for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
    if (takesItem(function))
      return emitError(
          function.getLoc(),
          "a function that takes a work item can only be launched, "
          "or called from a kernel");
    if (failed(verifyNoGroupMemory(function)))
      return failure();
  }
  return success();
}

LogicalResult kin::lowerHostLaunches(ModuleOp module,
                                     const ModuleHardware &hardware,
                                     bool inlineAllCalls, LowerLaunchFn lower) {
  SymbolTable symbols(module);
  Inliner inliner(symbols, hardware);
  expandSpecializations(module, hardware, symbols);
  if (failed(eraseAddressSpaces(module, hardware)))
    return failure();
  SmallVector<LaunchOp> launches;
  for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
    if (!isKernelCode(function))
      function->walk([&](LaunchOp op) { launches.push_back(op); });
    // A kernel cannot be split inside `affine` control flow.
    else if (containsOp<affine::AffineForOp, affine::AffineIfOp>(*function))
      simplifyScalarCode(function);
  }
  for (LaunchOp op : launches) {
    const HardwareNode &node = getPlacement(op, hardware);
    if (node.getBackend() != kHostBackend)
      continue;
    OwningOpRef<func::FuncOp> kernel =
        prepareKernel(op, symbols, inliner, inlineAllCalls ? &node : nullptr);
    if (!kernel || failed(lower(op, *kernel, inliner)))
      return failure();
    op.erase();
  }
  return eraseKernels(module, hardware, inliner);
}
