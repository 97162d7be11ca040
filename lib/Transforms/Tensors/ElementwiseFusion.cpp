//===- ElementwiseFusion.cpp - Fuses producers into consumers -------------===//
//
// Upstream's patterns do the rewriting, and this file decides where. A producer
// that only moves elements goes into each of its consumers. One that computes
// goes into its only consumer, if no element would be computed twice:
//
//   %t = generic(%x) { exp }
//   %s = generic(%t) { add, reducing }    =>    %s = generic(%x) { exp, add }
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tensors/Tensors.h"

#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Corrections/Corrections.h"
#include "Dispatch/PlainOp.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::GenericOp;

/// Each fusion copies both bodies, and a longer one would only spill registers.
static constexpr size_t kMaxBodyOps = 256;
static constexpr size_t kMaxOperands = 32;

//===----------------------------------------------------------------------===//
// What to fuse
//===----------------------------------------------------------------------===//

/// Whether `op` computes nothing: a fill, a broadcast or a transpose.
static bool onlyMoves(GenericOp op) {
  return llvm::all_of(op.getBody()->without_terminator(), [](Operation &inner) {
    return inner.hasTrait<OpTrait::ConstantLike>();
  });
}

static bool isConstant(Value value, int depth = 0) {
  constexpr int kMaxDepth = 6;
  Operation *op = value.getDefiningOp();
  if (auto global = dyn_cast_if_present<memref::GetGlobalOp>(op)) {
    auto symbol = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
        op, global.getNameAttr());
    return symbol && symbol.getConstant();
  }
  return op && depth < kMaxDepth &&
         (isa<bufferization::ToTensorOp>(op) || isPure(op)) &&
         llvm::all_of(
             getInputs(op),
             [&](Value input) { return isConstant(input, depth + 1); });
}

/// Whether the user of `operand` reads each element no more than once.
static bool isReadOnce(OpOperand &operand) {
  auto user = cast<GenericOp>(operand.getOwner());
  AffineMap map = user.getMatchingIndexingMap(&operand);
  SmallVector<int64_t> extents = user.getStaticLoopRanges();
  auto isSingle = [&](unsigned loop) {
    return llvm::any_of(map.getResults(), [&](AffineExpr index) {
      return index.isFunctionOfDim(loop) &&
             llvm::none_of(llvm::seq(map.getNumDims()), [&](unsigned other) {
               return other != loop && index.isFunctionOfDim(other);
             });
    });
  };
  return llvm::all_of(llvm::seq(map.getNumDims()), [&](unsigned loop) {
    return extents[loop] == 1 || isSingle(loop);
  });
}

/// Whether the body may run less often, or later, than it is written.
static bool canMove(GenericOp op, bool mayCheck) {
  return !containsOpIf(*op.getBody(), [&](Operation *inner) {
    return !(mayCheck && isa<cf::AssertOp, CheckOp>(inner)) &&
           !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isMemoryEffectFree(inner);
  });
}

static bool shouldFuse(OpOperand &operand) {
  if (!linalg::areElementwiseOpsFusable(&operand))
    return false;
  auto producer = operand.get().getDefiningOp<GenericOp>();
  auto consumer = cast<GenericOp>(operand.getOwner());
  if (producer.getNumResults() != 1 || !consumer.hasPureTensorSemantics() ||
      producer.payloadUsesValueFromOperand(producer.getDpsInitOperand(0)) ||
      producer.getNumOperands() + consumer.getNumOperands() > kMaxOperands)
    return false;
  if (onlyMoves(producer))
    return true;
  if (producer->getBlock() != consumer->getBlock() ||
      getPlacementTag(producer.getLoc()) !=
          getPlacementTag(consumer.getLoc()) ||
      producer.getBody()->getOperations().size() +
              consumer.getBody()->getOperations().size() >
          kMaxBodyOps)
    return false;
  auto type = cast<ShapedType>(operand.get().getType());
  bool isScalar = type.hasStaticShape() && type.getNumElements() == 1;
  if (!operand.get().hasOneUse() || !(isScalar || isReadOnce(operand)))
    return false;
  // What is computed from weights alone is computed once.
  if (!isScalar && producer.getNumDpsInputs() > 0 &&
      isConstant(operand.get()) && !isConstant(consumer.getResult(0)))
    return false;
  return canMove(producer,
                 consumer.getMatchingIndexingMap(&operand).isPermutation());
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

namespace {
struct FuseProducer : OpRewritePattern<GenericOp> {
  FuseProducer(MLIRContext *context, FusionListener listener)
      : OpRewritePattern(context), listener(listener) {}

  LogicalResult matchAndRewrite(GenericOp consumer,
                                PatternRewriter &rewriter) const override {
    for (OpOperand *operand : consumer.getDpsInputOperands()) {
      if (!shouldFuse(*operand))
        continue;
      auto producer = operand->get().getDefiningOp<GenericOp>();
      if (tryFusing(rewriter, producer, *operand))
        return success();
    }
    return failure();
  }

  bool tryFusing(PatternRewriter &rewriter, GenericOp producer,
                 OpOperand &operand) const {
    Operation *consumer = operand.getOwner();
    // Upstream would keep the result for its other users, as one of the
    // consumer's own. A copy has none.
    auto copy = cast<GenericOp>(producer->clone());
    producer->getBlock()->getOperations().insert(producer->getIterator(), copy);
    operand.set(copy.getResult(0));
    FailureOr<linalg::ElementwiseOpFusionResult> fused = failure();
    if (linalg::getPreservedProducerResults(copy, cast<GenericOp>(consumer),
                                            &operand)
            .empty())
      fused = linalg::fuseElementwiseOps(rewriter, &operand);
    operand.set(producer.getResult(0));
    copy->erase();
    if (failed(fused))
      return false;
    listener(withoutPlacement(producer.getLoc()),
             withoutPlacement(consumer->getLoc()));
    rewriter.replaceOp(consumer, fused->fusedOp);
    if (producer->use_empty())
      rewriter.eraseOp(producer);
    return true;
  }

  FusionListener listener;
};
} // namespace

/// A scalar input is the same in every iteration, so the body can capture it.
static LogicalResult captureScalars(GenericOp op, PatternRewriter &rewriter) {
  bool changed = false;
  for (OpOperand *input : op.getDpsInputOperands()) {
    BlockArgument element = op.getMatchingBlockArgument(input);
    if (element.use_empty())
      continue;
    Value scalar = input->get();
    Emitter b(op.getLoc(), rewriter);
    if (Value number = createSplatElement(b, scalar))
      scalar = number;
    if (scalar.getType() != element.getType())
      continue;
    rewriter.replaceAllUsesWith(element, scalar);
    changed = true;
  }
  return success(changed);
}

/// Upstream knows the sizes of a reshape's result only once it has been made.
static LogicalResult resolveSizeOfReshape(tensor::DimOp op,
                                          PatternRewriter &rewriter) {
  auto reshape = op.getSource().getDefiningOp<tensor::ReshapeOp>();
  if (!reshape)
    return failure();
  Emitter b(op.getLoc(), rewriter);
  Value size = tensor::ExtractOp::create(b, reshape.getShape(), op.getIndex());
  rewriter.replaceOp(op, b.castInteger(size, b.getIndexType()));
  return success();
}

/// A user that wants only the shape of a destination keeps no producer alive.
static LogicalResult detachUnread(GenericOp op, PatternRewriter &rewriter) {
  Values before = op.getDpsInits();
  rewriter.startOpModification(op);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    Emitter b(op.getLoc(), rewriter);
    if (isOverwritten(init) &&
        isa_and_present<linalg::LinalgOp, arith::ConstantOp>(
            init.get().getDefiningOp()))
      init.set(createEmptyLike(b, init.get()));
  }
  if (llvm::equal(before, op.getDpsInits())) {
    rewriter.cancelOpModification(op);
    return failure();
  }
  rewriter.finalizeOpModification(op);
  return success();
}

/// A reshaped fill is a fill, which a reduction can then start from.
template <typename ReshapeOp>
static LogicalResult reshapeFill(ReshapeOp op, PatternRewriter &rewriter) {
  auto fill = op.getSrc().template getDefiningOp<GenericOp>();
  if (!fill || fill->getNumOperands() != 1 ||
      !llvm::hasSingleElement(*fill.getBody()) ||
      !isOverwritten(*fill.getDpsInitOperand(0)))
    return failure();
  Operation *empty = rewriter.clone(*op);
  empty->setOperand(0, fill->getOperand(0));
  int64_t rank = op.getType().getRank();
  auto reshaped = GenericOp::create(
      rewriter, fill.getLoc(), op.getType(), ValueRange(), empty->getResults(),
      rewriter.getMultiDimIdentityMap(rank),
      SmallVector(rank, utils::IteratorType::parallel));
  rewriter.cloneRegionBefore(fill.getRegion(), reshaped.getRegion(),
                             reshaped.getRegion().end());
  rewriter.replaceOp(op, reshaped);
  return success();
}

template <typename... Ops>
static void addCanonicalizations(RewritePatternSet &patterns) {
  (Ops::getCanonicalizationPatterns(patterns, patterns.getContext()), ...);
}

static RewritePatternSet getCleanUps(MLIRContext *context) {
  RewritePatternSet patterns(context);
  patterns.add(captureScalars);
  patterns.add(detachUnread);
  patterns.add(resolveSizeOfReshape);
  linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  tensor::populateFoldTensorEmptyPatterns(patterns);
  addCanonicalizations<CheckOp, scf::IfOp, tensor::CollapseShapeOp,
                       tensor::EmptyOp, tensor::ExpandShapeOp,
                       tensor::FromElementsOp>(patterns);
  return patterns;
}

/// Whether moving a reshape past a generic lets two of them meet.
static bool shouldExpand(OpOperand *operand) {
  Operation *producer = operand->get().getDefiningOp(),
            *user = operand->getOwner();
  auto isGeneric = llvm::IsaPred<GenericOp>;
  if (!producer || producer->getBlock() != user->getBlock())
    return false;
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(producer))
    return isGeneric(user) && collapse.getSrc().getDefiningOp<GenericOp>();
  return isGeneric(producer) && operand->get().hasOneUse() &&
         llvm::any_of(user->getUsers(), isGeneric);
}

void kin::fuseElementwise(FunctionOpInterface function,
                          FusionListener listener) {
  MLIRContext *context = function.getContext();
  IRRewriter rewriter(context);
  function->walk([&](linalg::LinalgOp op) {
    rewriter.setInsertionPoint(op);
    if (op.hasPureTensorSemantics() && !isa<GenericOp>(op))
      (void)linalg::generalizeNamedOp(rewriter, op);
  });
  auto run = [&](function_ref<void(RewritePatternSet &)> addPatterns) {
    RewritePatternSet patterns = getCleanUps(context);
    addPatterns(patterns);
    rewriteGreedily(function, withFolds(std::move(patterns)));
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, function);
  };
  auto addFusion = [&](RewritePatternSet &patterns) {
    patterns.add<FuseProducer>(context, listener);
  };

  run([](RewritePatternSet &) {});
  run(addFusion);
  linalg::ControlDropUnitDims units;
  run([&](RewritePatternSet &patterns) {
    linalg::populateFoldUnitExtentDimsPatterns(patterns, units);
  });
  run([&](RewritePatternSet &patterns) {
    addFusion(patterns);
    linalg::populateFoldReshapeOpsByExpansionPatterns(patterns, shouldExpand);
  });
  // Dropping unit dimensions would undo these.
  run([&](RewritePatternSet &patterns) {
    addFusion(patterns);
    patterns.add(reshapeFill<tensor::CollapseShapeOp>);
    patterns.add(reshapeFill<tensor::ExpandShapeOp>);
  });
  run(tensor::populateDecomposeTensorConcatPatterns);
}
