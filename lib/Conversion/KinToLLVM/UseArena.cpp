//===- UseArena.cpp - The pass kin-use-arena ------------------------------===//

#include "kin/Conversion/Passes.h"

#include "Analysis/ViewSources.h"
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

static constexpr int64_t kSmallBlockBytes = 256;
/// They stay within the frame that needs no check of the stack.
static constexpr size_t kMaxSmallBlocks = 8;

static bool isDense(memref::AllocOp op) {
  MemRefType type = op.getType();
  return getElementBytes(type.getElementType()).value_or(INT64_MAX) <=
             kCacheLineBytes &&
         getLoweredType(type) &&
         op.getAlignment().value_or(0) <= kCacheLineBytes &&
         type.getLayout().isIdentity() && !type.getMemorySpace();
}

static Value countBytes(Emitter &b, Value array) {
  return b.mul(b.product(b.sizes(array)),
               b.index(*getElementBytes(getElementTypeOrSelf(array))));
}

/// Whether its memory may come and go many times in a call: it is a temporary
/// of any size, or a loop's block of bytes.
static bool isTransient(memref::AllocOp op) {
  if (op->hasAttr(KinDialect::kTemporaryAttrName))
    return !op.getType().hasStaticShape();
  return op.getType().getRank() == 1 &&
         op.getType().getElementType().isInteger(8) &&
         op->getParentOfType<LoopLikeOpInterface>();
}

/// Lets such arrays be on the stack whenever they are small.
static void useStackIfSmall(FunctionOpInterface function) {
  SmallVector<std::pair<memref::AllocOp, memref::DeallocOp>> temporaries;
  function->walk([&](memref::DeallocOp free) {
    auto array = stripCasts(free.getMemref()).getDefiningOp<memref::AllocOp>();
    if (array && array->getBlock() == free->getBlock() && isDense(array) &&
        isTransient(array))
      temporaries.emplace_back(array, free);
  });
  // Those in loops come first, since they are made most often.
  SmallVector<std::pair<memref::AllocOp, memref::DeallocOp>> ranked;
  for (bool isInLoop : {true, false})
    llvm::copy_if(temporaries, std::back_inserter(ranked), [&](auto temporary) {
      return isInLoop ==
             static_cast<bool>(
                 temporary.first
                     ->template getParentOfType<LoopLikeOpInterface>());
    });
  for (auto [array, free] : ArrayRef(ranked).take_front(kMaxSmallBlocks)) {
    memref::AllocOp op = array;
    Emitter b(op.getLoc(), &function.front(), function.front().begin());
    Value room = memref::AllocaOp::create(
        b, MemRefType::get(kSmallBlockBytes, b.getI8Type()),
        b.getI64IntegerAttr(kCacheLineBytes));
    b.setInsertionPoint(op);
    Value isLarge = b.compare(arith::CmpIPredicate::ugt, countBytes(b, op),
                              kSmallBlockBytes);
    op->replaceAllUsesWith(b.ifElse(
        isLarge, [&] { return Values{b.clone(*op)->getResult(0)}; },
        [&] {
          return Values{memref::ViewOp::create(
              b, op.getType(), room, b.index(0), op.getDynamicSizes())};
        }));
    b.setInsertionPoint(free);
    b.ifThen(isLarge, [&, free = free] { b.clone(*free); });
    free->erase();
    op.erase();
  }
}

static void allocateInArena(memref::AllocOp op, RuntimeSymbols &symbols) {
  MemRefType type = op.getType();
  if (!op->hasAttr(KinDialect::kTemporaryAttrName) || !isDense(op))
    return;
  Emitter b(op);
  Values sizes = b.sizes(op);
  Value bytes = countBytes(b, op);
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
    for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
      useStackIfSmall(function);
      function->walk([&](memref::AllocOp op) { allocateInArena(op, symbols); });
    }
    return success();
  }
};
} // namespace
