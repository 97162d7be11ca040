//===- SerialLoops.cpp - Parallel ops within one work item ----------------===//

#include "Conversion/KinToGPU/DeviceModule.h"

#include "Codegen/Callee.h"
#include "Codegen/Checks.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/Maps/Overlap.h"
#include "Codegen/ParallelLoops.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

static void expandReduce(ReduceOp op) {
  Emitter b(op);
  op->replaceAllUsesWith(b.loopNest(
      b.sizes(op.getInput()), op.getInit(),
      [&](ValueRange position, ValueRange total) {
        Value next = memref::LoadOp::create(b, op.getInput(), position);
        return buildCheckedCallee(b, op, {total.front(), next});
      }));
  op.erase();
}

/// A work item has no memory for a copy of an input, so it picks the direction
/// that needs none.
static void expandMap(MapOp op) {
  Emitter b(op);
  checkMapShapes(b, op, Reporting::Check);
  checkMapOutputs(b, op, Reporting::Check, /*hasHeap=*/false);
  Direction direction = searchDirection(
      b, llvm::filter_to_vector(op.getInputs(), isArray), op.getOutputs());
  emitCheck(b, ErrorCode::Overlap, direction.exists,
            "this map needs a copy of an input that overlaps an output, which "
            "device code has no memory for; pass it a copy");
  forEachPosition(b, op, direction.isBackwards, [&](ValueRange position) {
    insertChecks(applyCallee(b, op, loadInputs(b, op, position), position));
  });
  op.erase();
}

void kin::expandToSerialLoops(Operation *function) {
  function->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case([](scf::ParallelOp loop) { serialize(loop); })
        .Case([](ItemReturnsOp marker) { marker.erase(); })
        .Case(expandCopy)
        .Case(expandReduce)
        .Case(expandMap);
  });
}
