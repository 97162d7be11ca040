//===- SharedDownloads.cpp - Copies back from parallel code ---------------===//

#include "Transforms/Transfers/SharedDownloads.h"

#include "Analysis/ViewSources.h"
#include "kin/Dialect/Kin.h"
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

void kin::serializeSharedCopies(ModuleOp module,
                                ArrayRef<gpu::MemcpyOp> copiesBack,
                                bool explain) {
  // The functions that overwrite an array of someone else's, and where.
  llvm::MapVector<Operation *, Location> writers;
  // Goes outwards from `op`, up to `owner`, which has the array to itself.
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
  for (gpu::MemcpyOp copy : copiesBack) {
    Value array = getBase(copy.getDst());
    markAround(copy, isLocal(array) ? array.getDefiningOp() : module,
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
