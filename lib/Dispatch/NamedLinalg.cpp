//===- NamedLinalg.cpp - What linalg leaves implicit ----------------------===//
//
// Upstream's body builders trust their input, and crash on an operand too few
// or an element type that they don't know. So those are checked first.
//
//===----------------------------------------------------------------------===//

#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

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

FunctionType kin::getLinalgTypeOnBuffers(Attribute callee, FunctionType type) {
  auto name = dyn_cast<OpNameAttr>(callee);
  if (!name ||
      !name.getOperationName().hasInterface<DestinationStyleOpInterface>() ||
      name.getOperationName().getDialectNamespace() != "linalg" ||
      type.getNumResults() == 0 || type.getNumResults() > type.getNumInputs() ||
      type.getResults() != type.getInputs().take_back(type.getNumResults()) ||
      !llvm::all_of(type.getResults(), llvm::IsaPred<RankedTensorType>))
    return nullptr;
  return FunctionType::get(type.getContext(),
                           llvm::map_to_vector(type.getInputs(), getBufferType),
                           {});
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

/// Unlike the other builders, this op's has no way to report a type.
static bool isDefinedOn(linalg::ElementwiseKind kind, ArrayRef<Type> elements) {
  using Kind = linalg::ElementwiseKind;
  if (kind == Kind::select)
    return elements.front().isInteger(1) &&
           llvm::all_equal(elements.drop_front());
  Type type = elements.back();
  if (!llvm::all_equal(elements))
    return false;
  if (isa<FloatType>(type))
    return kind != Kind::div_unsigned;
  if (type.isInteger(1))
    return kind == Kind::add || kind == Kind::mul;
  if (isa<ComplexType>(type))
    return llvm::is_contained({Kind::add, Kind::sub, Kind::mul, Kind::div},
                              kind);
  return elements.size() == 3 && kind != Kind::powf;
}

static LogicalResult
checkElements(Operation *op, ArrayRef<Type> elements,
              function_ref<InFlightDiagnostic()> emitError) {
  bool areAlike = llvm::all_equal(elements);
  if (areAlike && isa<linalg::BroadcastOp, linalg::CopyOp, linalg::FillOp,
                      linalg::TransposeOp>(op))
    return success();
  auto elementwise = dyn_cast<linalg::ElementwiseOp>(op);
  // No builder can turn a complex number into a real one.
  if (llvm::all_of(elements, isArithmetic) &&
      (isa<ComplexType>(elements.back()) ||
       llvm::none_of(elements, llvm::IsaPred<ComplexType>)) &&
      (!elementwise || isDefinedOn(elementwise.getKind(), elements)))
    return success();
  return emitError() << "cannot compute on elements of types " << elements;
}

LogicalResult
kin::buildLinalgBody(Operation *op,
                     function_ref<InFlightDiagnostic()> emitError) {
  unsigned count = op->getNumOperands(), arity = getArity(op);
  if (arity == 0)
    return emitError() << "needs a 'kind' to have a body";
  if (count != arity)
    return emitError() << "takes " << arity << " operands, not " << count;
  if (auto maps = op->getAttrOfType<ArrayAttr>("indexing_maps");
      maps && maps.size() != count)
    return emitError() << "needs " << count << " indexing maps, not "
                       << maps.size();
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
  if (failed(checkElements(op, elements, emitError)))
    return failure();

  ImplicitLocOpBuilder builder(op->getLoc(), op->getContext());
  Block *body = builder.createBlock(&op->getRegion(0), {}, elements,
                                    SmallVector<Location>(count, op->getLoc()));
  bool hasFailed = false;
  auto buildRegion = cast<linalg::LinalgOp>(op).getRegionBuilder();
  buildRegion(builder, *body, op->getAttrs(), [&] {
    hasFailed = true;
    return emitError();
  });
  return failure(hasFailed);
}

bool kin::isOverwritten(OpOperand &init) {
  auto op = cast<linalg::LinalgOp>(init.getOwner());
  return isa<RankedTensorType>(init.get().getType()) &&
         !op.payloadUsesValueFromOperand(&init) &&
         op.getMatchingIndexingMap(&init).isPermutation();
}

bool kin::hasOneIteration(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured && llvm::all_of(structured.getStaticLoopRanges(),
                                    [](int64_t extent) { return extent == 1; });
}
