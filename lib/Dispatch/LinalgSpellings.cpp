//===- LinalgSpellings.cpp - Generic ops and batches as named ops ---------===//

#include "Dispatch/Spellings.h"

#include "Dispatch/GraphMatch.h"
#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::kin;

using linalg::LinalgOp;

static void copyMarks(Operation *from, Operation *to) {
  for (NamedAttribute mark : from->getDiscardableAttrs())
    if (mark.getName().strref().starts_with("kin."))
      to->setDiscardableAttr(mark.getName(), mark.getValue());
}

//===----------------------------------------------------------------------===//
// Batches
//===----------------------------------------------------------------------===//

namespace {
/// How the items of a batch are handed to `linalg.matmul`.
enum class Items : uint8_t {
  /// There is one, which is the whole operand.
  Collapsed,
  /// Each is a view of the batch's buffer.
  Views,
  /// Each is a tensor, which may have to be copied.
  Slices,
};
} // namespace

static Type getItemType(Type batch, Items items) {
  auto type = cast<ShapedType>(batch);
  auto array = dyn_cast<MemRefType>(getBufferType(batch));
  if (isa<TensorType>(batch) && items != Items::Views)
    return type.clone(type.getShape().drop_front());
  auto [strides, offset] = array.getStridesAndOffset();
  if (items == Items::Collapsed)
    return memref::CollapseShapeOp::computeCollapsedType(array, {{0, 1}, {2}});
  return MemRefType::get(type.getShape().drop_front(), type.getElementType(),
                         StridedLayoutAttr::get(batch.getContext(),
                                                ShapedType::kDynamic,
                                                ArrayRef(strides).drop_front()),
                         array.getMemorySpace());
}

/// How an overload of `linalg.matmul` would serve the batch `call`, if one
/// would.
static std::optional<Items>
planBatch(const Call &call, const SpellingScope &scope, bool mayMove) {
  MLIRContext *context = call.type.getContext();
  OpNameAttr matmul =
      OpNameAttr::get(context, linalg::MatmulOp::getOperationName());
  auto isStrided = [](Type type) {
    auto array = dyn_cast<MemRefType>(getBufferType(type));
    return array && array.isStrided();
  };
  if (!scope.selector.hasCandidates(matmul) || scope.isBeneath(matmul) ||
      !scope.selector.normalize(call).attributes.empty() ||
      !llvm::all_of(call.type.getInputs(), isStrided))
    return std::nullopt;

  const HardwareNode *own = scope.choose(call, mayMove).level;
  bool isSingle = llvm::all_of(call.type.getInputs(), [](Type type) {
    return cast<ShapedType>(type).getDimSize(0) == 1;
  });
  std::optional<Items> best;
  for (Items items : {Items::Collapsed, Items::Views, Items::Slices}) {
    if (items == Items::Collapsed && !isSingle)
      continue;
    SmallVector<Type> types =
        llvm::map_to_vector(call.type.getInputs(), [&](Type type) {
          return getItemType(type, items);
        });
    auto type = FunctionType::get(
        context, types,
        isa<TensorType>(types.back()) ? TypeRange(types.back()) : TypeRange());
    const HardwareNode *level =
        scope.choose({matmul, nullptr, type, nullptr}, mayMove).level;
    if (level && (!own || level->getDepth() > own->getDepth()))
      std::tie(best, own) = std::pair(items, level);
  }
  return best;
}

static void multiplySingle(IRRewriter &rewriter, linalg::BatchMatmulOp op) {
  Location loc = op.getLoc();
  SmallVector<ReassociationIndices> dims = {{0, 1}, {2}};
  SmallVector<Value> items;
  for (Value batch : op->getOperands())
    items.push_back(
        isa<TensorType>(batch.getType())
            ? Value(tensor::CollapseShapeOp::create(rewriter, loc, batch, dims))
            : memref::CollapseShapeOp::create(rewriter, loc, batch, dims));
  auto product = linalg::MatmulOp::create(
      rewriter, loc, ValueRange(items).drop_back(), items.back());
  copyMarks(op, product);
  if (op.getNumResults() == 0)
    return rewriter.eraseOp(op);
  rewriter.replaceOpWithNewOp<tensor::ExpandShapeOp>(
      op, op.getType(0), product.getResult(0), dims,
      tensor::getMixedSizes(rewriter, loc, op.getOutputs()[0]));
}

static void multiplyEach(IRRewriter &rewriter, linalg::BatchMatmulOp op,
                         Items items) {
  Location loc = op.getLoc();
  SmallVector<Value> batches(op->getOperands());
  bool hasResult = op.getNumResults() > 0;
  if (items == Items::Views && hasResult)
    batches.back() = bufferization::AllocTensorOp::create(
        rewriter, loc, cast<RankedTensorType>(op.getType(0)), {},
        batches.back());
  for (Value &batch : batches)
    if (items == Items::Views && isa<TensorType>(batch.getType()))
      batch = bufferization::ToBufferOp::create(
          rewriter, loc, getBufferType(batch.getType()), batch,
          /*read_only=*/&batch != &batches.back());

  Value count = linalg::createOrFoldDimOp(rewriter, loc, batches.back(), 0);
  for (auto [number, input] : llvm::enumerate(op.getInputs())) {
    Value size = linalg::createOrFoldDimOp(rewriter, loc, input, 0);
    if (!isEqualConstantIntOrValue(size, count))
      CheckOp::create(rewriter, loc, ErrorCode::Shape,
                      arith::CmpIOp::create(
                          rewriter, loc, arith::CmpIPredicate::eq, size, count),
                      formatShapeMismatch(op->getName().getStringRef(),
                                          {static_cast<unsigned>(number), 0}),
                      ValueRange{size, count});
  }

  bool carries = isa<TensorType>(batches.back().getType());
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0),
        one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  auto loop = scf::ForOp::create(
      rewriter, loc, zero, count, one,
      carries ? ValueRange(batches.back()) : ValueRange(),
      [&](OpBuilder &b, Location, Value item, ValueRange carried) {
        SmallVector<OpFoldResult> offsets = {item, b.getIndexAttr(0),
                                             b.getIndexAttr(0)},
                                  strides(3, b.getIndexAttr(1)), sizes;
        SmallVector<Value> matrices(batches), yielded;
        if (carries)
          matrices.back() = carried.front();
        for (Value &matrix : matrices) {
          sizes = {b.getIndexAttr(1),
                   linalg::createFoldedDimOp(b, loc, matrix, 1),
                   linalg::createFoldedDimOp(b, loc, matrix, 2)};
          Type type = getItemType(matrix.getType(), items);
          matrix =
              isa<TensorType>(type)
                  ? Value(tensor::ExtractSliceOp::create(
                        b, loc, cast<RankedTensorType>(type), matrix, offsets,
                        sizes, strides))
                  : memref::SubViewOp::create(b, loc, cast<MemRefType>(type),
                                              matrix, offsets, sizes, strides);
        }
        auto product = linalg::MatmulOp::create(
            b, loc, ValueRange(matrices).drop_back(), matrices.back());
        copyMarks(op, product);
        if (carries)
          yielded.push_back(tensor::InsertSliceOp::create(
              b, loc, product.getResult(0), carried.front(), offsets, sizes,
              strides));
        scf::YieldOp::create(b, loc, yielded);
      });
  if (carries || !hasResult)
    return rewriter.replaceOp(op, loop);
  rewriter.replaceOpWithNewOp<bufferization::ToTensorOp>(
      op, op.getType(0), batches.back(), /*restrict=*/true, /*writable=*/true);
}

bool kin::splitBatch(Operation *op, const SpellingScope &scope, bool mayMove) {
  auto batch = dyn_cast<linalg::BatchMatmulOp>(op);
  std::optional<Items> items =
      batch ? planBatch(getPlainCall(op), scope, mayMove) : std::nullopt;
  if (!items)
    return false;
  IRRewriter rewriter(op);
  if (items == Items::Collapsed)
    multiplySingle(rewriter, batch);
  else
    multiplyEach(rewriter, batch, *items);
  return true;
}

//===----------------------------------------------------------------------===//
// Generic ops
//===----------------------------------------------------------------------===//

/// The attributes with which the named op `name` might be `op`.
static SetVector<DictionaryAttr>
guessAttributes(linalg::GenericOp op, OpNameAttr name, Program &program) {
  Builder b(op);
  NamedAttrList inferred;
  auto has = [&](StringRef attr) {
    return llvm::is_contained(name.getOperationName().getAttributeNames(),
                              attr);
  };
  if (has("strides"))
    if (auto window = linalg::inferConvolutionDims(op); succeeded(window)) {
      inferred.set("strides", b.getI64VectorAttr(window->strides));
      inferred.set("dilations", b.getI64VectorAttr(window->dilations));
    }
  if (has("permutation"))
    if (auto order = linalg::isaTransposeOpInterface(op))
      inferred.set("permutation", b.getDenseI64ArrayAttr(*order));
  if (has("dimensions"))
    if (auto added = linalg::isaBroadcastOpInterface(op))
      inferred.set("dimensions", b.getDenseI64ArrayAttr(*added));

  SetVector<DictionaryAttr> guesses;
  guesses.insert(inferred.getDictionary(b.getContext()));
  for (Overload overload : program.getOverloads())
    if (overload.getCalleeAttr() == name && overload.getMatchingAttr())
      guesses.insert(bindAnyValues(overload.getMatchingAttr(), guesses[0]));
  return guesses;
}

/// The lists of types that a named op for `op` might take.
static SetVector<FunctionType> guessTypes(linalg::GenericOp op) {
  SetVector<FunctionType> guesses;
  SmallVector<Type> inputs(op.getInputs().getTypes());
  Type output = op.getOutputs().front().getType();
  if (inputs.empty())
    inputs.push_back(getElementTypeOrSelf(output));
  for (int turn = 0; turn < 2; ++turn) {
    SmallVector<Type> types = inputs;
    types.push_back(output);
    guesses.insert(
        FunctionType::get(op.getContext(), types, op.getResultTypes()));
    std::ranges::reverse(inputs);
  }
  return guesses;
}

/// The operands with which the op of `call` is `op`; none if it is not.
static SmallVector<Value> matchNamed(linalg::GenericOp op, const Call &call,
                                     AttributeFilter &attributes) {
  SmallVector<Value> operands;
  withPlainOp(cast<OpNameAttr>(call.callee), call.type, call.attributes,
              [&](Operation *model) {
                if (auto match = matchGraph(model, op, attributes))
                  for (Value operand : model->getOperands())
                    operands.push_back(match->values.at(operand));
              });
  if (!llvm::equal(ValueRange(operands).getTypes(), call.type.getInputs()))
    return {};
  return operands;
}

Operation *kin::nameLinalgOp(Operation *generic, const SpellingScope &scope,
                             function_ref<bool(OperationName)> mayMove,
                             AttributeFilter &attributes) {
  auto op = dyn_cast<linalg::GenericOp>(generic);
  if (!op || op.getNumDpsInits() != 1)
    return nullptr;
  MLIRContext *context = op.getContext();
  SmallVector<OperationName> names = llvm::filter_to_vector(
      scope.selector.getOverloadedOps(),
      [](OperationName name) { return name.hasInterface<LinalgOp>(); });
  OperationName matmul(linalg::MatmulOp::getOperationName(), context),
      batch(linalg::BatchMatmulOp::getOperationName(), context);
  if (llvm::is_contained(names, matmul) && !llvm::is_contained(names, batch))
    names.push_back(batch);
  llvm::sort(names, [](OperationName left, OperationName right) {
    return left.getStringRef() < right.getStringRef();
  });

  for (OperationName name : names) {
    OpNameAttr callee = OpNameAttr::get(context, name.getStringRef());
    if (scope.isBeneath(callee))
      continue;
    for (DictionaryAttr guess : guessAttributes(op, callee, scope.program))
      for (FunctionType type : guessTypes(op)) {
        Call call = {callee, nullptr, type, guess};
        SmallVector<Value> operands = matchNamed(op, call, attributes);
        if (operands.empty())
          continue;
        if (!scope.choose(call, mayMove(name)).match &&
            !(name == batch && planBatch(call, scope, mayMove(matmul)))) {
          scope.explainMiss(op, call);
          continue;
        }
        IRRewriter rewriter(op);
        for (Value &operand : operands)
          if (operand.getParentBlock() == op.getBody())
            operand = rewriter.clone(*operand.getDefiningOp())->getResult(0);
        Operation *named = buildPlainOp(rewriter, op.getLoc(), callee, operands,
                                        op.getResultTypes(), guess);
        copyMarks(op, named);
        rewriter.replaceOp(op, named);
        return named;
      }
  }
  return nullptr;
}
