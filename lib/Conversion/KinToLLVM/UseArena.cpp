//===- UseArena.cpp - The pass kin-use-arena ------------------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/Checks.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Codegen/RuntimeSymbols.h"
#include "Codegen/TypeSizes.h"

namespace mlir::kin {
#define GEN_PASS_DEF_USEARENAPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

static void allocateInArena(memref::AllocOp op, RuntimeSymbols &symbols) {
  MemRefType type = op.getType();
  std::optional<int64_t> element = getElementBytes(type.getElementType());
  if (!op->hasAttr(KinDialect::kTemporaryAttrName) || !element ||
      *element > kCacheLineBytes || !getLoweredType(type) ||
      op.getAlignment().value_or(0) > kCacheLineBytes ||
      !type.getLayout().isIdentity() || type.getMemorySpace())
    return;
  Emitter b(op);
  Values sizes = b.sizes(op);
  Value bytes = b.mul(b.product(sizes), b.index(*element));
  Value block = symbols.allocate(b, "kin_alloc_temporary",
                                 {symbols.getModuleMemory(b), bytes});
  Value address = LLVM::PtrToIntOp::create(b, b.getI64Type(), block);
  Value padding = b.both(b.sub(b.zero(b.getI64Type()), address),
                         b.integer(b.getI64Type(), kCacheLineBytes - 1));
  Value first = LLVM::GEPOp::create(b, block.getType(), b.getI8Type(), block,
                                    ValueRange(padding));
  op.replaceAllUsesWith(viewAsMemRef(b, first, type, sizes, block));
  op.erase();
}

namespace {
struct UseArenaPass : kin::impl::UseArenaPassBase<UseArenaPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    RuntimeSymbols symbols(module);
    for (FunctionOpInterface function : getHostFunctions(module, hardware))
      function->walk([&](memref::AllocOp op) { allocateInArena(op, symbols); });
    return success();
  }
};
} // namespace
