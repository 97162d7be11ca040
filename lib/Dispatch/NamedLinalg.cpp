//===- NamedLinalg.cpp - What linalg leaves implicit ----------------------===//
//
// Upstream's body builders trust their input, and crash on an operand too few
// or an element type that they don't know. So those are checked first.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/NamedLinalg.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr StringLiteral kSegmentsAttrName = "operandSegmentSizes";

static SmallVector<AffineMap> getDefaultMaps(OperationName name,
                                             FunctionType type) {
  MLIRContext *context = type.getContext();
  TypeID id = name.getTypeID();
  if (id == TypeID::get<linalg::MatmulOp>())
    return linalg::MatmulOp::getDefaultIndexingMaps(context);
  if (id == TypeID::get<linalg::BatchMatmulOp>())
    return linalg::BatchMatmulOp::getDefaultIndexingMaps(context);
  if (id == TypeID::get<linalg::BatchReduceMatmulOp>())
    return linalg::BatchReduceMatmulOp::getDefaultIndexingMaps(context);
  if (id != TypeID::get<linalg::ElementwiseOp>() || type.getInputs().empty())
    return {};
  auto output = dyn_cast<ShapedType>(type.getInputs().back());
  if (!output || !output.hasRank())
    return {};
  return linalg::ElementwiseOp::getDefaultIndexingMaps(
      type.getNumInputs(), output.getRank(), context);
}

NamedAttrList kin::getImpliedAttributes(OperationName name, FunctionType type) {
  NamedAttrList attrs;
  if (!name.hasInterface<linalg::LinalgOp>())
    return attrs;
  Builder builder(type.getContext());
  if (name.hasTrait<OpTrait::AttrSizedOperandSegments>())
    attrs.set(kSegmentsAttrName,
              builder.getDenseI32ArrayAttr(
                  {static_cast<int32_t>(type.getNumInputs()) - 1, 1}));
  if (SmallVector<AffineMap> maps = getDefaultMaps(name, type); !maps.empty())
    attrs.set("indexing_maps", builder.getAffineMapArrayAttr(maps));
  return attrs;
}

bool kin::isLinalgDefault(NamedAttribute attr) {
  if (auto cast = dyn_cast<linalg::TypeFnAttr>(attr.getValue()))
    return cast.getValue() == linalg::TypeFn::cast_signed;
  auto steps = dyn_cast<DenseIntElementsAttr>(attr.getValue());
  return (attr.getName() == "strides" || attr.getName() == "dilations") &&
         steps && steps.isSplat() && steps.getSplatValue<APInt>().isOne();
}

template <typename OpT>
static unsigned getArityIf(Operation *op) {
  if constexpr (requires { OpT::getNumRegionArgs(); })
    return isa<OpT>(op) ? OpT::getNumRegionArgs() : 0;
  return 0;
}

template <typename... Ops>
static unsigned getArityAmong(Operation *op) {
  return (getArityIf<Ops>(op) + ...);
}

/// The number of operands, or 0 if it is not known. No interface tells it.
static unsigned getArity(Operation *op) {
  if (isa<linalg::TransposeOp, linalg::BroadcastOp>(op))
    return 2;
  if (auto elementwise = dyn_cast<linalg::ElementwiseOp>(op)) {
    if (!elementwise.getKindAttr())
      return 0;
    using Limits = linalg::ElementwiseCaseLimits;
    auto kind = llvm::to_underlying(elementwise.getKind());
    if (kind < llvm::to_underlying(Limits::LastUnary))
      return 2;
    return kind < llvm::to_underlying(Limits::LastBinary) ? 3 : 4;
  }
  return getArityAmong<
#define GET_OP_LIST
#include "mlir/Dialect/Linalg/IR/LinalgStructuredOps.cpp.inc"
      >(op);
}

static bool isArithmetic(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<FloatType>(complex.getElementType());
  return type.isSignlessIntOrFloat();
}

LogicalResult
kin::buildLinalgBody(linalg::LinalgOp op,
                     function_ref<InFlightDiagnostic()> emitError) {
  unsigned count = op->getNumOperands(), arity = getArity(op);
  if (arity == 0)
    return emitError() << "needs a 'kind' to have a body";
  if (count != arity)
    return emitError() << "takes " << arity << " operands, not " << count;
  auto segments = op->getAttrOfType<DenseI32ArrayAttr>(kSegmentsAttrName);
  if ((segments &&
       (segments[0] != static_cast<int32_t>(count) - 1 || segments[1] != 1)) ||
      !isa<MemRefType, RankedTensorType>(op->getOperands().back().getType()))
    return emitError() << "needs one ranked output as its last operand";

  SmallVector<Type> elements =
      llvm::map_to_vector(op->getOperandTypes(), [](Type type) {
        return isa<MemRefType, RankedTensorType>(type)
                   ? getElementTypeOrSelf(type)
                   : type;
      });
  bool onlyMoves =
      llvm::all_equal(elements) && isa<linalg::BroadcastOp, linalg::CopyOp,
                                       linalg::FillOp, linalg::TransposeOp>(op);
  for (Type element : elements)
    if (!onlyMoves && !isArithmetic(element))
      return emitError() << "cannot compute on elements of type " << element;

  ImplicitLocOpBuilder builder(op.getLoc(), op.getContext());
  Block *body = builder.createBlock(&op->getRegion(0), {}, elements,
                                    SmallVector<Location>(count, op.getLoc()));
  bool hasFailed = false;
  op.getRegionBuilder()(builder, *body, op->getAttrs(), [&] {
    hasFailed = true;
    return emitError();
  });
  return failure(hasFailed);
}
