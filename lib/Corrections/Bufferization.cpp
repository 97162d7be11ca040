//===- Bufferization.cpp - Clones, deallocations and reallocations --------===//
//
// Upstream's passes for these ops are right, but they also fold every op of the
// dialects that they do not know.
//
//===----------------------------------------------------------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::kin;

/// A new array with the shape of `source`, whose rank is not known.
static Value allocateUnranked(Emitter &b, TypedValue<BaseMemRefType> source) {
  Value rank = memref::RankOp::create(b, source);
  Value shape = memref::AllocaOp::create(
      b, MemRefType::get(ShapedType::kDynamic, b.getIndexType()), rank);
  Values count = b.forLoop(b.index(0), rank, b.index(1), b.index(1),
                           [&](Value dim, ValueRange product) {
                             Value size = memref::DimOp::create(b, source, dim);
                             memref::StoreOp::create(b, size, shape, dim);
                             return Values{b.mul(product.front(), size)};
                           });
  BaseMemRefType type = source.getType();
  Value flat = memref::AllocOp::create(
      b, type.clone(ArrayRef(ShapedType::kDynamic)), count);
  return memref::ReshapeOp::create(b, type, flat, shape);
}

static LogicalResult expandClone(bufferization::CloneOp op,
                                 PatternRewriter &rewriter) {
  Emitter b(op.getLoc(), rewriter);
  Value copy;
  if (auto type = dyn_cast<MemRefType>(op.getType())) {
    MemRefType dense = MemRefType::Builder(type).setLayout({});
    if (!memref::CastOp::areCastCompatible(dense, type))
      return rewriter.notifyMatchFailure(op, "no allocation has this layout");
    Values sizes;
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(b.createOrFold<memref::DimOp>(op.getInput(), dim));
    copy = b.createOrFold<memref::CastOp>(
        type, memref::AllocOp::create(b, dense, sizes));
  } else {
    Value source = b.createOrFold<memref::CastOp>(op.getType(), op.getInput());
    copy = allocateUnranked(b, cast<TypedValue<BaseMemRefType>>(source));
  }
  memref::CopyOp::create(b, op.getInput(), copy);
  rewriter.replaceOp(op, copy);
  return success();
}

static bool isExpanded(Operation *op) {
  return isa<memref::ReallocOp>(op) ||
         isa_and_present<bufferization::BufferizationDialect>(op->getDialect());
}

LogicalResult kin::expandAllocations(Operation *root) {
  bool found = false;
  bufferization::DeallocHelperMap helpers;
  root->walk([&](Operation *op) {
    found |= isExpanded(op);
    auto dealloc = dyn_cast<bufferization::DeallocOp>(op);
    if (!dealloc || dealloc.getMemrefs().size() <= 1)
      return;
    Operation *module = op->getParentWithTrait<OpTrait::SymbolTable>();
    if (func::FuncOp &helper = helpers[module]; !helper) {
      OpBuilder b(op->getContext());
      SymbolTable symbols(module);
      helper = bufferization::buildDeallocationLibraryFunction(b, op->getLoc(),
                                                               symbols);
    }
  });
  if (!found)
    return success();

  RewritePatternSet patterns(root->getContext());
  patterns.add(expandClone);
  bufferization::populateBufferizationDeallocLoweringPattern(patterns, helpers);
  memref::populateExpandReallocPatterns(patterns);
  return convertSelected(root, std::move(patterns), isExpanded);
}
