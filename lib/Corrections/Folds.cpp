//===- Folds.cpp - The folds and patterns that may run --------------------===//

#include "Corrections/Corrections.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::kin;

/// Whether upstream's folder can be trusted with `op`.
static bool mayFold(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      // Two truncations become one, with the outer one's promise of no
      // overflow.
      .Case([](arith::TruncIOp cast) {
        return cast.getOverflowFlags() == arith::IntegerOverflowFlags::none;
      })
      // These follow the algebra of exact numbers, which has no rounding,
      // signed zero, infinity or branch cut.
      .Case<complex::AddOp, complex::DivOp, complex::ExpOp, complex::LogOp,
            complex::MulOp, complex::SubOp>([](auto) { return false; })
      // Poison crashes the first, and a vector of indices the second.
      .Case([](arith::AddUIExtendedOp) { return false; })
      .Case([](vector::BitCastOp cast) {
        return !getElementTypeOrSelf(cast.getSource()).isIndex();
      })
      // Two zeros give NaN.
      .Case([](math::Atan2Op) { return false; })
      // The C library computes these, and is more than 1 ULP off.
      .Case<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CoshOp,
            math::ErfcOp, math::Log10Op, math::SinhOp, math::TanhOp>(
          [](auto) { return false; })
      // A cast that keeps its type is dropped, whatever it does to the strides.
      .Case([](memref::ReinterpretCastOp cast) {
        auto layout = dyn_cast<StridedLayoutAttr>(cast.getType().getLayout());
        return !layout || layout.hasStaticLayout() ||
               !cast.getType().hasStaticShape();
      })
      // A slice that names fewer dimensions than an insertion is taken to lie
      // in it.
      .Case([](vector::ExtractStridedSliceOp slice) {
        return !slice.getSource().getDefiningOp<vector::InsertStridedSliceOp>();
      })
      .Default(true);
}

namespace {
struct VettedFold : RewritePattern {
  explicit VettedFold(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1000, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (!mayFold(op) || failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

FrozenRewritePatternSet kin::withFolds(RewritePatternSet patterns) {
  patterns.add<VettedFold>(patterns.getContext());
  return patterns;
}

void kin::rewriteGreedily(Operation *root,
                          const FrozenRewritePatternSet &patterns) {
  // As in the canonicalizer, blocks are not merged. That would turn constants
  // into arguments, and join barriers.
  (void)applyPatternsGreedily(
      root, patterns,
      GreedyRewriteConfig().enableFolding(false).setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Normal));
}

LogicalResult kin::convertSelected(Operation *root, RewritePatternSet patterns,
                                   function_ref<bool(Operation *)> isSelected) {
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(std::not_fn(isSelected));
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}

template <typename... Ops>
static void addCanonicalizations(RewritePatternSet &patterns) {
  (Ops::getCanonicalizationPatterns(patterns, patterns.getContext()), ...);
}

/// Those of `arith` drop casts that lose bits or round, and keep flags that no
/// longer hold. Those of `scf.for` miscount trips, and those of `scf.while` mix
/// up values. LLVM does their work later.
void kin::populateVettedCanonicalizations(RewritePatternSet &patterns) {
  addCanonicalizations<CheckOp, cf::BranchOp, cf::CondBranchOp,
                       func::CallIndirectOp, gpu::BarrierOp, memref::AllocOp,
                       memref::AllocaOp, scf::ExecuteRegionOp, scf::IfOp,
                       scf::IndexSwitchOp>(patterns);
}

/// Those for vectors overlook a view's strides, and the ends of its rows.
void kin::populateElementAccessFolds(RewritePatternSet &patterns) {
  RewritePatternSet all(patterns.getContext());
  memref::populateFoldMemRefAliasOpPatterns(all);
  for (std::unique_ptr<RewritePattern> &pattern : all.getNativePatterns())
    if (std::optional<OperationName> root = pattern->getRootKind();
        root && (root->getTypeID() == TypeID::get<memref::LoadOp>() ||
                 root->getTypeID() == TypeID::get<memref::StoreOp>()))
      patterns.add(std::move(pattern));
}
