//===- CFunction.cpp - A declaration with the C ABI -----------------------===//

#include "Conversion/Link/CFunction.h"

#include "Codegen/Pointers.h"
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
    int64_t bits = vector.getNumElements() *
                   (lane.isIndex() ? 64 : lane.getIntOrFloatBitWidth());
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

/// The one LLVM type for `type`, which for `OnStack` is what lies there.
static Type getCarrier(Type type, Passing passing) {
  if (isa<MemRefType>(type))
    return LLVM::LLVMPointerType::get(type.getContext());
  if (passing == Passing::Packed)
    return VectorType::get(2, cast<ComplexType>(type).getElementType());
  if (passing == Passing::Array)
    return LLVM::LLVMArrayType::get(cast<ComplexType>(type).getElementType(),
                                    2);
  return getLoweredType(type);
}

/// A callee may rely on a narrow integer having been extended to 32 bits.
static StringRef getExtension(func::FuncOp declaration, unsigned index) {
  auto integer = dyn_cast<IntegerType>(declaration.getArgumentTypes()[index]);
  if (!integer || integer.getWidth() >= 32)
    return "";
  StringRef zero = LLVM::LLVMDialect::getZExtAttrName();
  return integer.isUnsigned() || integer.getWidth() == 1 ||
                 declaration.getArgAttr(index, zero)
             ? zero
             : LLVM::LLVMDialect::getSExtAttrName();
}

CFunction::CFunction(func::FuncOp declaration, const HardwareNode &cpu)
    : type(declaration.getFunctionType()) {
  OpBuilder b(declaration.getContext());
  CConvention convention{llvm::Triple(cpu.getTriple())};
  SmallVector<Type> inputs;
  SmallVector<DictionaryAttr> attributes;
  auto add = [&](Type input, ArrayRef<NamedAttribute> attrs = {}) {
    inputs.push_back(input);
    attributes.push_back(b.getDictionaryAttr(attrs));
  };
  for (auto [index, input] : llvm::enumerate(type.getInputs())) {
    Passing passing = parameters.emplace_back(convention.addParameter(input));
    Type carrier = getCarrier(input, passing);
    StringRef extension = getExtension(declaration, index);
    if (passing == Passing::Parts) {
      add(cast<ComplexType>(input).getElementType());
      add(inputs.back());
    } else if (passing == Passing::OnStack) {
      add(getPointerType(b),
          {{LLVM::LLVMDialect::getByValAttrName(), TypeAttr::get(carrier)},
           {LLVM::LLVMDialect::getAlignAttrName(), b.getI64IntegerAttr(8)}});
    } else if (!extension.empty()) {
      add(carrier, {{extension, b.getUnitAttr()}});
    } else {
      add(carrier);
    }
  }
  Type output = LLVM::LLVMVoidType::get(b.getContext());
  if (type.getNumResults() == 1) {
    result = convention.getResult(type.getResult(0));
    output = getCarrier(type.getResult(0), result);
  }

  function =
      LLVM::LLVMFuncOp::create(b, declaration.getLoc(), declaration.getName(),
                               LLVM::LLVMFunctionType::get(output, inputs));
  function.setAllArgAttrs(attributes);
  // LLVM must not take it for the C library's function of that name.
  function.setPassthroughAttr(b.getStrArrayAttr({"nobuiltin"}));
  function->setAttr(KinDialect::kLinkAttrName,
                    declaration->getAttr(KinDialect::kLinkAttrName));
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

static Values lowerArgument(Emitter &b, Value value, Passing passing) {
  if (isa<MemRefType>(value.getType()))
    return {getFirstElementAddress(b, value)};
  Type carrier = getCarrier(value.getType(), passing);
  if (passing == Passing::Direct)
    return {castLowered(b, value, carrier)};
  if (passing == Passing::OnStack) {
    Value copy = allocateOnStack(b, carrier);
    LLVM::StoreOp::create(b, castLowered(b, value, carrier), copy);
    return {copy};
  }
  Values parts = {complex::ReOp::create(b, value),
                  complex::ImOp::create(b, value)};
  if (passing == Passing::Parts)
    return parts;
  Value whole = LLVM::PoisonOp::create(b, carrier);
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
    llvm::append_range(operands, lowerArgument(b, argument, passing));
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
