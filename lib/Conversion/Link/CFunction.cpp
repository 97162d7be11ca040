//===- CFunction.cpp - A declaration with the C ABI -----------------------===//

#include "Conversion/Link/CFunction.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static bool isCNumber(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

/// Empty if C can pass and return `type` by value.
static std::string getWhyNotCValue(Type type, const HardwareNode &cpu) {
  if (isCNumber(type) || isCComplex(type) || isa<LLVM::LLVMPointerType>(type))
    return "";
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return "C has no such type; use integers of 1, 8, 16, 32 or 64 bits, "
           "floats, complex f32 or f64, or a memref argument";
  Type lane = vector.getElementType();
  if (vector.getRank() == 1 && !vector.isScalable() && isCNumber(lane) &&
      !lane.isInteger(1)) {
    int64_t bits = vector.getNumElements() * getBitWidth(lane);
    if (bits >= 128 && llvm::isPowerOf2_64(bits) && bits <= cpu.getVectorBits())
      return "";
  }
  return ("a vector must fill one register of " + cpu.getName()).str();
}

LogicalResult kin::verifyCSignature(func::FuncOp declaration,
                                    const HardwareNode &cpu) {
  auto check = [&](const Twine &what, Type type,
                   StringRef problem) -> LogicalResult {
    if (problem.empty())
      return success();
    return emitError(declaration.getLoc(), what)
           << " of the linked function @" << declaration.getName()
           << " has type " << type << ", but " << problem;
  };
  for (auto [index, type] : llvm::enumerate(declaration.getArgumentTypes())) {
    std::string problem;
    if (!isa<BaseMemRefType>(type))
      problem = getWhyNotCValue(type, cpu);
    else if (auto memref = dyn_cast<MemRefType>(type);
             !memref || !memref.isStrided())
      problem = "a memref needs a rank and a strided layout";
    if (failed(check("argument " + Twine(index + 1), type, problem)))
      return failure();
  }
  if (declaration.getNumResults() > 1)
    return emitError(declaration.getLoc(), "the linked function @")
           << declaration.getName() << " has " << declaration.getNumResults()
           << " results, but C returns one; pass memrefs for the others";
  if (declaration.getNumResults() == 0)
    return success();
  Type type = declaration.getResultTypes().front();
  return check("the result", type, getWhyNotCValue(type, cpu));
}

/// The LLVM type in which a number is passed, or lies on the stack.
static Type getABIType(Type type, Passing passing) {
  if (passing == Passing::Packed)
    return VectorType::get(2, cast<ComplexType>(type).getElementType());
  if (passing == Passing::Array)
    return LLVM::LLVMArrayType::get(cast<ComplexType>(type).getElementType(),
                                    2);
  return getLoweredType(type);
}

DictionaryAttr kin::getCExtension(Type type, DictionaryAttr declared) {
  Builder b(type.getContext());
  if (!type.isInteger() || type.getIntOrFloatBitWidth() >= 32)
    return b.getDictionaryAttr({});
  StringRef zero = LLVM::LLVMDialect::getZExtAttrName();
  bool isUnsigned = type.isInteger(1) || type.isUnsignedInteger() ||
                    (declared && declared.contains(zero));
  return b.getDictionaryAttr(
      b.getNamedAttr(isUnsigned ? zero : LLVM::LLVMDialect::getSExtAttrName(),
                     b.getUnitAttr()));
}

CFunction::CFunction(func::FuncOp declaration, const llvm::Triple &triple,
                     unsigned addressSpace)
    : type(declaration.getFunctionType()),
      pointer(LLVM::LLVMPointerType::get(type.getContext(), addressSpace)) {
  OpBuilder b(declaration.getContext());
  CConvention convention(triple);
  SmallVector<Type> inputs;
  SmallVector<DictionaryAttr> attributes;
  auto add = [&](Type input, ArrayRef<NamedAttribute> attrs = {}) {
    inputs.push_back(input);
    attributes.push_back(b.getDictionaryAttr(attrs));
  };
  for (auto [index, input] : llvm::enumerate(type.getInputs())) {
    Passing passing = parameters.emplace_back(convention.addParameter(input));
    Type lowered =
        isa<MemRefType>(input) ? pointer : getABIType(input, passing);
    if (passing == Passing::Parts) {
      add(cast<ComplexType>(input).getElementType());
      add(inputs.back());
    } else if (passing == Passing::OnStack) {
      add(pointer,
          {{LLVM::LLVMDialect::getByValAttrName(), TypeAttr::get(lowered)},
           {LLVM::LLVMDialect::getAlignAttrName(), b.getI64IntegerAttr(8)}});
    } else {
      add(lowered,
          getCExtension(input, declaration.getArgAttrDict(index)).getValue());
    }
  }
  Type output = LLVM::LLVMVoidType::get(b.getContext());
  if (type.getNumResults() == 1) {
    result = convention.getResult(type.getResult(0));
    output = getABIType(type.getResult(0), result);
  }

  function =
      LLVM::LLVMFuncOp::create(b, declaration.getLoc(), declaration.getName(),
                               LLVM::LLVMFunctionType::get(output, inputs));
  function.setAllArgAttrs(attributes);
  if (Attribute files = declaration->getAttr(KinDialect::kLinkAttrName))
    function->setAttr(KinDialect::kLinkAttrName, files);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

static Values lowerArgument(Emitter &b, Value value, Passing passing,
                            Type pointer) {
  if (isa<MemRefType>(value.getType()))
    return {b.createOrFold<LLVM::AddrSpaceCastOp>(
        pointer, getFirstElementAddress(b, value))};
  Type lowered = getABIType(value.getType(), passing);
  if (passing == Passing::Direct)
    return {castLowered(b, value, lowered)};
  if (passing == Passing::OnStack) {
    Value copy = allocateOnStack(b, lowered);
    LLVM::StoreOp::create(b, castLowered(b, value, lowered), copy);
    return {copy};
  }
  Values parts = {complex::ReOp::create(b, value),
                  complex::ImOp::create(b, value)};
  if (passing == Passing::Parts)
    return parts;
  Value whole = LLVM::PoisonOp::create(b, lowered);
  for (int64_t i : {0, 1}) {
    if (passing == Passing::Array)
      whole = LLVM::InsertValueOp::create(b, whole, parts[i], i);
    else
      whole = LLVM::InsertElementOp::create(b, whole, parts[i],
                                            b.integer(b.getI32Type(), i));
  }
  return {whole};
}

Values CFunction::emitCall(Emitter &b, ValueRange arguments) {
  Values operands;
  for (auto [argument, passing] : llvm::zip_equal(arguments, parameters))
    llvm::append_range(operands, lowerArgument(b, argument, passing, pointer));
  auto call = LLVM::CallOp::create(b, function, operands);
  call.setArgAttrsAttr(function.getArgAttrsAttr());
  if (type.getNumResults() == 0)
    return {};
  if (result != Passing::Packed)
    return {castLowered(b, call.getResult(), type.getResult(0))};
  auto getPart = [&](int64_t i) -> Value {
    return LLVM::ExtractElementOp::create(b, call.getResult(),
                                          b.integer(b.getI32Type(), i));
  };
  Value real = getPart(0), imaginary = getPart(1);
  return {complex::CreateOp::create(b, type.getResult(0), real, imaginary)};
}
