//===- SharedDownloads.cpp - Downloads inside parallel host code ----------===//
//
// A download writes all of an array, whichever elements its step changed. So
// the iterations of this loop would undo one another's work, although each
// changes only its own element:
//
//   scf.parallel (%i) = (%c0) to (%n) step (%c1) {
//     kin.dispatch @increment(%a, %i) on spirv : (memref<?xi32>, index) -> ()
//   }
//
// Such a loop gets one thread. Little is lost, since a device has one queue.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transfers/Copies.h"

#include "Analysis/ViewSources.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

static void markSerial(Operation *op, Location copy, bool explain) {
  if (op->hasAttr(KinDialect::kSerialAttrName))
    return;
  op->setAttr(KinDialect::kSerialAttrName, UnitAttr::get(op->getContext()));
  if (explain)
    emitRemark(op->getLoc(), "this runs on one thread, since its iterations "
                             "may share an array that is copied back")
            .attachNote(copy)
        << "from this step";
}

void kin::serializeSharedDownloads(ModuleOp module,
                                   ArrayRef<gpu::MemcpyOp> downloads,
                                   bool explain) {
  // The functions that download to an array that is not their own, and where.
  llvm::MapVector<Operation *, Location> writers;
  // Marks the ops around `op` that do not also hold `owner`, the allocation.
  auto markAround = [&](Operation *op, Operation *owner, Location copy) {
    for (; !op->isAncestor(owner); op = op->getParentOp()) {
      if (isa<scf::ParallelOp, LaunchOp, MapOp, ReduceOp>(op))
        markSerial(op, copy, explain);
      if (op->getParentOp() == module) {
        writers.insert({op, copy});
        return;
      }
    }
  };
  for (gpu::MemcpyOp copy : downloads) {
    Value array = getRootArray(copy.getDst());
    markAround(copy, isLocalAllocation(array) ? array.getDefiningOp() : module,
               copy.getLoc());
  }
  if (writers.empty())
    return;

  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  bool isCalledIndirectly = false;
  for (size_t next = 0; next < writers.size(); ++next) {
    auto [function, copy] = writers.begin()[next];
    for (Operation *user : users.getUsers(function)) {
      if (!isa<func::ConstantOp>(user))
        markAround(user, module, copy);
      else if (!std::exchange(isCalledIndirectly, true))
        module.walk(
            [&](func::CallIndirectOp call) { markAround(call, module, copy); });
    }
  }
}
