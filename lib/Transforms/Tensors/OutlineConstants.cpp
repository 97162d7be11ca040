//===- OutlineConstants.cpp - The pass kin-outline-constants --------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/RuntimeSymbols.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Tensors/Tensors.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINECONSTANTSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Up to here a constant may be a shape, which folds need to see.
static constexpr int64_t kMaxInlineElements = 16;

static LogicalResult verifyResource(Location loc, MemRefType type,
                                    DenseResourceElementsAttr resource) {
  DenseResourceElementsHandle handle = resource.getRawHandle();
  if (!handle.getBlob())
    return emitError(loc, "the resource '")
           << handle.getKey() << "' is missing; the file must be saved with "
           << "its dialect_resources, and without eliding large constants";
  std::optional<int64_t> needed = getArrayBytes(type);
  if (needed && *needed != std::ssize(resource.getData()))
    return emitError(loc, "the resource '")
           << handle.getKey() << "' has " << resource.getData().size()
           << " bytes, but " << resource.getType() << " needs " << *needed;
  return success();
}

namespace {
struct ConstantOutliner {
  LogicalResult outline(arith::ConstantOp op);

  RuntimeSymbols symbols;
  DenseMap<Attribute, memref::GlobalOp> globals{};
};
} // namespace

LogicalResult ConstantOutliner::outline(arith::ConstantOp op) {
  auto type = dyn_cast<MemRefType>(getBufferType(op.getType()));
  auto elements = dyn_cast<ElementsAttr>(op.getValue());
  if (!type || !elements || !isa<TensorType>(op.getType()))
    return success();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue())) {
    if (failed(verifyResource(op.getLoc(), type, resource)))
      return failure();
  } else if (elements.isSplat() || elements.size() <= kMaxInlineElements) {
    return success();
  }

  Emitter b(op);
  memref::GlobalOp &global = globals[elements];
  if (!global) {
    OpBuilder detached(b.getContext());
    global = memref::GlobalOp::create(
        detached, op.getLoc(), symbols.getFreshName("__kin_constant"),
        b.getStringAttr("private"), type, elements, /*constant=*/true,
        b.getI64IntegerAttr(kCacheLineBytes));
    symbols.getTable().insert(global);
  }
  Value array = memref::GetGlobalOp::create(b, type, global.getName());
  op->replaceAllUsesWith(bufferization::ToTensorOp::create(
      b, op.getType(), array, /*restrict=*/true, /*writable=*/false));
  op.erase();
  return success();
}

namespace {
struct OutlineConstantsPass
    : kin::impl::OutlineConstantsPassBase<OutlineConstantsPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    ConstantOutliner outliner{RuntimeSymbols(module)};
    auto outline = [&](arith::ConstantOp op) {
      return WalkResult(outliner.outline(op));
    };
    for (Operation *function : getLoweredFunctions(module, hardware))
      if (function->walk(outline).wasInterrupted())
        return failure();
    return success();
  }
};
} // namespace
