//===- SerialSteps.cpp - The work that a device does on one item ----------===//

#include "Transforms/Devices/DeviceSteps.h"

#include "Analysis/Cost.h"
#include "Analysis/MayFail.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"

using namespace mlir;
using namespace mlir::kin;

/// A loop that costs less takes one work item no longer than a few launches.
static constexpr int64_t kMaxSilentCost = 4096;

SmallVector<func::CallOp>
kin::outlineSerialSteps(Block &block, const HardwareNode &node, StringRef name,
                        FunctionTable &functions,
                        function_ref<bool(Operation *)> isHostOnly,
                        function_ref<bool(Operation *)> needsDevice) {
  SmallVector<func::CallOp> calls;
  SetVector<Operation *> stretch;
  auto dependsOnStretch = [&](Operation *op) {
    return llvm::any_of(getInputs(op), [&](Value input) {
      return stretch.contains(input.getDefiningOp());
    });
  };
  auto finish = [&] {
    while (!stretch.empty() && !needsDevice(stretch.back()))
      stretch.pop_back();
    if (stretch.empty())
      return;
    // The host does not wait for the step, so it must not run past a check that
    // it could have made itself.
    OpBuilder after(stretch.back()->getNextNode());
    for (Operation *op : stretch)
      if (isa<CheckOp>(op) && !dependsOnStretch(op))
        after.clone(*op);
    calls.push_back(
        functions.moveOnto(stretch.takeVector(), node, name + ".step"));
  };

  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    bool givesArray =
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
    if (!stretch.empty() && !dependsOnStretch(op) && !needsDevice(op) &&
        !op->hasTrait<OpTrait::IsTerminator>() &&
        (isSafeToSpeculate(op) ||
         (givesArray && isMemoryEffectFree(op) && op->getNumRegions() == 0)))
      op->moveBefore(stretch.front());
    else if (givesArray || isHostOnly(op) ||
             op->hasTrait<OpTrait::IsTerminator>())
      finish();
    else if (!stretch.empty() || needsDevice(op))
      stretch.insert(op);
  }
  return calls;
}

void kin::warnOfSerialLoops(Operation *root, const HardwareNode &node) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<scf::ForOp, scf::WhileOp>(op))
      return WalkResult::advance();
    if (op->hasAttr(KinDialect::kSettledAttrName) ||
        estimateCost(op) < kMaxSilentCost)
      return WalkResult::skip();
    auto why = op->getAttrOfType<StringAttr>(KinDialect::kDependenceAttrName);
    emitWarning(op->getLoc(), "this loop runs on one work item of ")
        << node.getName() << ", since "
        << (why ? why.getValue()
                : "its trips are not counted before it starts");
    return WalkResult::skip();
  });
}

void kin::moveElementAccesses(FunctionOpInterface function,
                              const SymbolTable &symbols,
                              const ModuleHardware &hardware,
                              FunctionTable &functions) {
  // For each loop, the arrays that the steps in it are given, and their
  // hardware.
  DenseMap<std::pair<Operation *, Value>, const HardwareNode *> resident;
  function->walk([&](func::CallOp step) {
    const HardwareNode *node = getGPU(step, symbols, hardware);
    if (!node || isLibraryCall(step))
      return;
    for (Operation *loop = step->getParentOp();
         isa<scf::ForOp, scf::IfOp, scf::WhileOp>(loop);
         loop = loop->getParentOp())
      for (Value array : step.getOperands())
        if (isa<MemRefType>(array.getType()))
          resident[{loop, getRootArray(array)}] = node;
  });
  if (resident.empty())
    return;
  SmallVector<std::pair<Operation *, const HardwareNode *>> accesses;
  function->walk([&](Operation *op) {
    if (Value array = getAccessedMemRef(op))
      if (const HardwareNode *node =
              resident.lookup({op->getParentOfType<LoopLikeOpInterface>(),
                               getRootArray(array)}))
        accesses.emplace_back(op, node);
  });
  for (auto [op, node] : accesses)
    functions.moveOnto(op, *node, function.getName() + ".element");
}
