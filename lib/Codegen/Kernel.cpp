//===- Kernel.cpp - Flattens a kernel instance ----------------------------===//

#include "Codegen/Kernel.h"

#include "Codegen/HostCode.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::kin;

/// A tree of calls can grow exponentially when it is inlined.
static constexpr int64_t kMaxForcedCalls = 100000;

static bool hasItem(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<ItemType>);
}

namespace {
/// Inlines the calls that no back end can leave as calls.
struct Flattener {
  LogicalResult run();
  bool needsKernel(func::FuncOp function);
  LogicalResult inlineFrom(func::CallOp root, StringRef why, bool inlinesAll);

  func::FuncOp kernel;
  Inliner &inliner;
  InlinedFrames frames{};
  DenseMap<Operation *, bool> verdicts{};
  int64_t budget = kMaxForcedCalls;
};
} // namespace

/// Whether `function` means something only as a part of its kernel.
bool Flattener::needsKernel(func::FuncOp function) {
  if (auto known = verdicts.find(function); known != verdicts.end())
    return known->second;
  SetVector<func::FuncOp> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    func::FuncOp current = reached[next];
    if (hasItem(current.getArgumentTypes()) ||
        containsOp<GroupMemoryOp>(current.getBody()))
      return verdicts[function] = true;
    current.walk([&](func::CallOp call) {
      if (func::FuncOp callee = inliner.getCallee(call))
        reached.insert(callee);
    });
  }
  for (func::FuncOp plain : reached)
    verdicts[plain] = false;
  return false;
}

/// Inlines `root`, and then each call that came with it if `inlinesAll` or if
/// it needs the kernel. `why` says what its callee does.
LogicalResult Flattener::inlineFrom(func::CallOp root, StringRef why,
                                    bool inlinesAll) {
  // Each call, with the functions that were inlined to reach it.
  SmallVector<std::pair<func::CallOp, SmallVector<Operation *>>> pending;
  pending.push_back({root, {}});
  while (!pending.empty()) {
    auto [call, callers] = pending.pop_back_val();
    func::FuncOp callee = inliner.getCallee(call);
    if (!inlinesAll && (!callee || !needsKernel(callee)))
      continue;
    auto refuse = [&](StringRef obstacle) {
      return emitError(call.getLoc(), "a function that ")
             << why << " must be inlined into its kernel, but " << obstacle;
    };
    if (!callee || callee.isExternal())
      return refuse("this one has no body");
    if (llvm::is_contained(callers, callee))
      return refuse("this call is recursive");
    if (--budget < 0)
      return refuse("this kernel makes too many such calls");
    FailureOr<SmallVector<func::CallOp>> calls =
        inliner.inlineCall(call, frames);
    if (failed(calls))
      return refuse("its control flow has no structured form; end each path "
                    "with a return");
    callers.push_back(callee);
    for (func::CallOp inner : *calls)
      pending.push_back({inner, callers});
  }
  return success();
}

LogicalResult Flattener::run() {
  SmallVector<func::CallOp> calls;
  kernel.walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls)
    if (failed(inlineFrom(call, "takes the work item or has group memory",
                          /*inlinesAll=*/false)))
      return failure();

  SmallVector<GroupMemoryOp> arrays;
  kernel.walk([&](GroupMemoryOp op) { arrays.push_back(op); });
  auto findCall = [](GroupMemoryOp op) {
    func::CallOp found;
    for (Operation *step : getSizeSlice(op))
      step->walk([&](func::CallOp call) { found = call; });
    return found;
  };
  for (GroupMemoryOp op : arrays)
    while (func::CallOp call = findCall(op))
      if (failed(inlineFrom(call, "computes a size of group memory",
                            /*inlinesAll=*/true)))
        return failure();
  return success();
}

/// Replaces each region that only runs once, and has a part of the kernel
/// model, by its ops.
static void dissolveScopes(func::FuncOp kernel) {
  kernel.walk([](Operation *op) {
    if (!isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op))
      return;
    Region &region = op->getRegion(0);
    if (containsOp<Collective, GroupMemoryOp>(region) &&
        succeeded(raiseToStructured(region)))
      replaceParentWith(region.front());
  });
}

/// Lets the size of one array of group memory be computed from another's.
static void forwardSizes(func::FuncOp kernel) {
  kernel.walk([](memref::DimOp op) {
    auto array = op.getSource().getDefiningOp<GroupMemoryOp>();
    std::optional<int64_t> dim = op.getConstantIndex();
    if (!array || !dim || *dim < 0 || *dim >= array.getType().getRank())
      return;
    MemRefType type = array.getType();
    op.replaceAllUsesWith(
        type.isDynamicDim(*dim)
            ? array.getDynamicSizes()[type.getDynamicDimIndex(*dim)]
            : Emitter(op).index(type.getDimSize(*dim)));
    op.erase();
  });
}

/// There is only one item, however control flow passes it around.
static void forwardItem(func::FuncOp kernel) {
  Value item = kernel.getArgument(0);
  SmallVector<Operation *> carriers;
  RewritePatternSet patterns(kernel.getContext());
  kernel.walk([&](Operation *op) {
    Values copies = op->getResults();
    for (Region &region : op->getRegions())
      llvm::append_range(copies, region.getArguments());
    llvm::erase_if(copies, [&](Value value) {
      return value == item || value.getType() != item.getType();
    });
    for (Value copy : copies)
      copy.replaceAllUsesWith(item);
    if (copies.empty())
      return;
    carriers.push_back(op);
    // The other patterns of these ops cannot all be trusted.
    if (isa<scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
            scf::WhileOp>(op))
      populateRegionBranchOpInterfaceCanonicalizationPatterns(
          patterns, op->getName().getStringRef());
  });
  // What is left is reported as a use of the item.
  (void)applyOpPatternsGreedily(
      carriers, std::move(patterns),
      GreedyRewriteConfig()
          .setScope(&kernel.getBody())
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

static LogicalResult verifyOp(Operation *op, func::FuncOp kernel) {
  auto item = cast<ItemType>(kernel.getArgumentTypes().front());
  if (isa<LaunchOp>(op))
    return emitError(op->getLoc(), "a kernel cannot launch another");
  if (hasItem(op->getOperandTypes()) && !isa<IdOp, RangeOp, Collective>(op))
    return emitError(op->getLoc(), "cannot pass the work item to '")
           << op->getName() << "'; only a direct call can take it";
  if (auto memory = dyn_cast<GroupMemoryOp>(op)) {
    if (item.getGrouped())
      return verifyGroupMemorySizes(memory);
    InFlightDiagnostic error =
        emitError(op->getLoc(), "group memory needs a kernel that takes a "
                                "!kin.nd_item, since a !kin.item has no group");
    error.attachNote(kernel.getLoc()) << "reached from this kernel";
    return error;
  }
  if (!isa<Collective>(op))
    return success();
  for (Operation *parent = op->getParentOp(); parent != kernel;
       parent = parent->getParentOp())
    if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(parent))
      return emitError(op->getLoc(), "'")
             << op->getName() << "' cannot be inside '" << parent->getName()
             << "'; only loops that run in order, and conditions, may hold it";
  return success();
}

OwningOpRef<func::FuncOp> kin::flattenKernel(func::FuncOp kernel,
                                             Inliner &inliner) {
  Block *body = inliner.getStructuredBody(kernel);
  if (!body) {
    emitError(kernel.getLoc(), kernel.isExternal()
                                   ? "a kernel needs a body"
                                   : "this kernel's control flow has no "
                                     "structured form; end each path with a "
                                     "return");
    return nullptr;
  }
  inliner.markInlined(kernel);
  OwningOpRef<func::FuncOp> flat =
      cast<func::FuncOp>(body->getParentOp()).clone();
  if (failed(Flattener{*flat, inliner}.run()))
    return nullptr;
  dissolveScopes(*flat);
  forwardSizes(*flat);
  forwardItem(*flat);
  WalkResult result = flat->walk(
      [&](Operation *op) { return WalkResult(verifyOp(op, *flat)); });
  if (result.wasInterrupted())
    return nullptr;
  return flat;
}
