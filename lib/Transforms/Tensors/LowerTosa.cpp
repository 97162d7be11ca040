//===- LowerTosa.cpp - The pass kin-lower-tosa ----------------------------===//

#include "kin/Transforms/Passes.h"

#include "Codegen/HostCode.h"
#include "Corrections/Corrections.h"
#include "Dispatch/Spellings.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"

namespace mlir::kin {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "kin/Transforms/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

static bool isLowered(Operation *op) {
  if (isa_and_present<tosa::TosaDialect>(op->getDialect()))
    return !isa<tosa::ConstShapeOp, tosa::YieldOp>(op);
  return OpTrait::hasElementwiseMappableTraits(op) && op->getNumResults() > 0 &&
         llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>) &&
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>);
}

/// Lowers the ops in `root` but for those that are `kept`.
static LogicalResult lower(Operation *root, const DenseSet<Operation *> &kept) {
  MLIRContext *context = root->getContext();
  TypeConverter converter;
  tosa::populateTosaTypeConversion(converter);
  RewritePatternSet patterns(context);
  tosa::populateTosaToLinalgNamedConversionPatterns(converter, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(converter, &patterns);
  tosa::populateTosaToTensorConversionPatterns(converter, &patterns);
  tosa::populateTosaToArithConversionPatterns(&patterns);
  tosa::populateTosaRescaleToArithConversionPatterns(&patterns,
                                                     /*include32Bit=*/true);
  tosa::populateTosaToSCFConversionPatterns(&patterns);
  tosa::populateTosaDecomposeTransposeConv(context, patterns);
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  if (failed(convertSelected(root, std::move(patterns), [&](Operation *op) {
        // Patterns read the values of constants, so those go last.
        return isLowered(op) && !kept.contains(op) && !isa<tosa::ConstOp>(op);
      })))
    return failure();
  root->walk([](Operation *op) {
    if (isa<tosa::ConstOp, tosa::ConstShapeOp>(op) && op->use_empty())
      op->erase();
    else if (auto constant = dyn_cast<tosa::ConstOp>(op))
      IRRewriter(op).replaceOpWithNewOp<arith::ConstantOp>(
          op, cast<TypedAttr>(constant.getValues()));
  });
  return success();
}

namespace {
struct LowerTosaPass : kin::impl::LowerTosaPassBase<LowerTosaPass> {
  using Base::Base;

  void runOnOperation() override {
    if (!containsOpIf(*getOperation(), isLowered))
      return markAllAnalysesPreserved();
    if (failed(forEachProgram(getOperation(), libraries, [&](Program &program) {
          return runOnProgram(program);
        })))
      signalPassFailure();
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, arith::ArithDialect,
                    index::IndexDialect, KinDialect, linalg::LinalgDialect,
                    scf::SCFDialect, tensor::TensorDialect>();
    addOverloadFileDialects(registry, libraries);
  }

  FailureOr<DenseSet<Operation *>> findOverloaded(Program &program) const;
  LogicalResult runOnProgram(Program &program) const;
};
} // namespace

/// The ops that resolve or offload will give to an overload.
FailureOr<DenseSet<Operation *>>
LowerTosaPass::findOverloaded(Program &program) const {
  const HardwareNode *host = program.getHardware().lookupOption(hardware);
  const HardwareNode *target =
      offload.empty() ? host : program.getHardware().lookupOption(offload);
  if (!host || !target)
    return failure();
  InstanceGraph graph(program, *host);
  // A pattern that is written in TOSA would find nothing afterwards.
  if (rewriteSpellings(graph, {.target = offload.empty() ? nullptr : target,
                               .onlyDialect = "tosa"}))
    program.importOverloads({});
  SetVector<Instance *> reached(llvm::from_range, graph.getRoots());
  DenseSet<Operation *> overloaded;
  for (size_t next = 0; next < reached.size(); ++next) {
    Instance &instance = *reached[next];
    graph.explore(instance);
    for (const Edge &edge : instance.edges) {
      if (edge.target)
        reached.insert(edge.target);
      if (!edge.site || edge.site->kind != Site::Kind::PlainOp)
        continue;
      Operation *op = edge.site->op;
      bool mayMove =
          ops.empty() ? isa<tosa::TosaOp>(op)
                      : llvm::is_contained(ops, op->getName().getStringRef());
      if (edge.choice.level ||
          (mayMove &&
           graph.resolveSite(instance, *edge.site, {target}).choice.level))
        overloaded.insert(op);
    }
  }
  return overloaded;
}

LogicalResult LowerTosaPass::runOnProgram(Program &program) const {
  FailureOr<DenseSet<Operation *>> kept = findOverloaded(program);
  if (failed(kept))
    return failure();
  for (Operation &op : program.getModule()) {
    // The patterns need to know the elements' types.
    auto isGenericOp = [](Operation *inner) {
      return findType(inner, isGeneric);
    };
    if (isa<ModuleOp>(op) || !containsOpIf(op, isLowered) ||
        containsOpIf(op, isGenericOp))
      continue;
    // The ops that stand for a literal one must not be dispatched either.
    op.walk([&](Operation *inner) {
      if (inner->hasAttr(KinDialect::kLiteralAttrName))
        kept->insert(inner);
    });
    if (failed(lower(&op,
                     isMarkedResolved(&op) ? DenseSet<Operation *>() : *kept)))
      return failure();
  }
  return success();
}
