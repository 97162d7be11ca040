//===- Passes.cpp - Upstream's lowering passes, corrected -----------------===//

#include "Corrections/Corrections.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

namespace mlir::kin {
#define GEN_PASS_DEF_AFFINETOSCFPASS
#define GEN_PASS_DEF_CORRECTOPSPASS
#define GEN_PASS_DEF_EXPANDACCESSESPASS
#define GEN_PASS_DEF_EXPANDALLOCATIONSPASS
#define GEN_PASS_DEF_EXPANDVECTORSPASS
#define GEN_PASS_DEF_SCFTOBRANCHESPASS
#include "kin/Corrections/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// LLVM has no such type, and upstream does not say so.
static LogicalResult rejectEmptyIntegers(Operation *op) {
  auto isEmpty = [](Type type) {
    return getElementTypeOrSelf(type).isInteger(0);
  };
  bool found = llvm::any_of(op->getResultTypes(), isEmpty);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      found |= llvm::any_of(block.getArgumentTypes(), isEmpty);
  if (found)
    return emitError(op->getLoc(), "cannot lower an integer of 0 bits");
  return success();
}

/// Refuses the one kind of reduction that upstream crashes on.
static LogicalResult rejectAssignment(affine::AffineParallelOp loop) {
  for (auto kind : loop.getReductions().getAsRange<IntegerAttr>())
    if (kind.getInt() == static_cast<int64_t>(arith::AtomicRMWKind::assign))
      return emitError(loop.getLoc(), "cannot lower a reduction by \"assign\", "
                                      "whose result depends on the order");
  return success();
}

static WalkResult correctOp(Operation *op) {
  if (failed(rejectEmptyIntegers(op)))
    return failure();
  if (auto loop = dyn_cast<affine::AffineParallelOp>(op))
    return rejectAssignment(loop);
  if (isa_and_present<vector::VectorDialect>(op->getDialect()))
    return correctVectorOp(op);
  if (isa_and_present<arith::ArithDialect>(op->getDialect()))
    correctArithOp(op);
  else
    TypeSwitch<Operation *>(op)
        .Case(correctAtomic)
        .Case(correctSubView)
        .Case(correctSwitch);
  return success();
}

static LogicalResult correctOps(Operation *root) {
  if (root->walk(correctOp).wasInterrupted())
    return failure();
  // These erase their users, which a walk does not allow.
  SmallVector<vector::TypeCastOp> casts;
  root->walk([&](vector::TypeCastOp cast) { casts.push_back(cast); });
  for (vector::TypeCastOp cast : casts)
    if (failed(correctTypeCast(cast)))
      return failure();
  return success();
}

static LogicalResult expandAccesses(Operation *root) {
  expandVectorAccesses(root);
  root->walk(selectDimension);
  root->walk(expandReshape);
  RewritePatternSet views(root->getContext());
  memref::populateExpandStridedMetadataPatterns(views);
  rewriteGreedily(root, withFolds(std::move(views)));
  return lowerAffine(root);
}

static LogicalResult expandVectors(Operation *root) {
  using namespace vector;
  RewritePatternSet patterns(root->getContext());
  populateVectorToVectorCanonicalizationPatterns(patterns);
  populateVectorBitCastLoweringPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  // What is no product of matrices is taken apart into some.
  populateVectorContractLoweringPatterns(patterns,
                                         VectorContractLowering::OuterProduct);
  populateVectorFromElementsUnrollPatterns(patterns);
  populateVectorGatherLoweringPatterns(patterns);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorInterleaveLoweringPatterns(patterns);
  populateVectorMaskMaterializationPatterns(patterns,
                                            /*force32BitVectorIndices=*/false);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorRankReducingFMAPattern(patterns);
  populateVectorShapeCastLoweringPatterns(patterns);
  populateVectorStepLoweringPatterns(patterns);
  populateVectorToElementsUnrollPatterns(patterns);
  populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  populateVectorTransposeLoweringPatterns(patterns,
                                          VectorTransposeLowering::EltWise);
  rewriteGreedily(root, withFolds(std::move(patterns)));
  return success();
}

static LogicalResult lowerAllToBranches(Operation *root) {
  return lowerToBranches(
      root,
      llvm::IsaPred<scf::ExecuteRegionOp, scf::ForOp, scf::ForallOp, scf::IfOp,
                    scf::IndexSwitchOp, scf::ParallelOp, scf::WhileOp>);
}

namespace {
/// The pass `Base`, which calls `Run` on a module of the host or of a device.
template <template <typename> class Base, LogicalResult (*Run)(Operation *)>
struct CorrectionPass : Base<CorrectionPass<Base, Run>> {
  void runOnOperation() override {
    if (failed(Run(this->getOperation())))
      this->signalPassFailure();
  }
};

template struct CorrectionPass<kin::impl::AffineToSCFPassBase, lowerAffine>;
template struct CorrectionPass<kin::impl::CorrectOpsPassBase, correctOps>;
template struct CorrectionPass<kin::impl::ExpandAccessesPassBase,
                               expandAccesses>;
template struct CorrectionPass<kin::impl::ExpandAllocationsPassBase,
                               expandAllocations>;
template struct CorrectionPass<kin::impl::ExpandVectorsPassBase, expandVectors>;
template struct CorrectionPass<kin::impl::SCFToBranchesPassBase,
                               lowerAllToBranches>;
} // namespace
