//===- Atomics.cpp - Atomics on memory that one thread owns ---------------===//
//
// On the host one thread runs all the items of a group, so an atomic on group
// or private memory needs no lock. It becomes a load, arithmetic and a store.
// The items of a group may be lanes of one vector, so on group memory these go
// in an `scf.execute_region`, which the vectorizer runs for one lane at a time.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/MemoryModel.h"

#include "Codegen/Atomics.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

static void unlockIfLocal(Operation *op, Value memref, ValueRange indices) {
  Value root = memref;
  while (auto view = root.getDefiningOp<ViewLikeOpInterface>())
    root = view.getViewSource();
  Operation *owner = root.getDefiningOp();
  if (!isa_and_present<GroupMemoryOp, memref::AllocaOp>(owner))
    return;

  Emitter b(op);
  scf::ExecuteRegionOp serial;
  // Even a load may give each item something else.
  if (isa<GroupMemoryOp>(owner) && !isa<AtomicStoreOp>(op)) {
    serial = scf::ExecuteRegionOp::create(b, op->getResultTypes());
    b.createBlock(&serial.getRegion());
  }
  Value old = memref::LoadOp::create(b, memref, indices);
  if (Value updated = emitAtomicUpdate(b, op, old))
    memref::StoreOp::create(b, updated, memref, indices);
  if (serial)
    scf::YieldOp::create(b, old);
  if (op->getNumResults() > 0)
    op->getResult(0).replaceAllUsesWith(serial ? serial.getResult(0) : old);
  op->erase();
}

void kin::unlockLocalAtomics(Operation *kernel) {
  kernel->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<Atomic, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
            [&](auto atomic) {
              unlockIfLocal(op, atomic.getMemref(), atomic.getIndices());
            });
  });
}
