//===- LowerMath.cpp - Math as OpenCL's built-in functions ----------------===//
//
// LLVM's target turns a call of one into an extended instruction. The ops that
// count bits, and `math.absi`, go through LLVM's intrinsics.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Legalize/Conventions.h"
#include "Backend/SPIRV/Steps.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::opencl;

namespace {
/// Builds the code for one lane of an op.
class Lane : public ImplicitLocOpBuilder {
public:
  Lane(Operation *op, OpBuilder &builder)
      : ImplicitLocOpBuilder(op->getLoc(), builder), op(op) {}

  Value call(StringRef name, StringRef letters, ValueRange arguments) {
    return callBuiltin(*this, op, mangle(name, letters),
                       arguments.front().getType(), arguments)
        .getResult();
  }

  /// A function of floats. One of 16 bits is computed in 32.
  Value compute(StringRef name, ValueRange operands) {
    std::string letters;
    SmallVector<Value> arguments;
    for (Value operand : operands) {
      Type type = operand.getType();
      letters += type.isF64() ? 'd' : 'f';
      arguments.push_back(
          type.isF16() || type.isBF16()
              ? LLVM::FPExtOp::create(*this, getF32Type(), operand)
              : operand);
    }
    Value result = call(name, letters, arguments);
    Type type = operands.front().getType();
    return result.getType() == type
               ? result
               : LLVM::FPTruncOp::create(*this, type, result);
  }

private:
  Operation *op;
};

using Formula = std::function<Value(Lane &, ValueRange)>;

/// Lowers an elementwise op with one formula for each of its results.
class LowerLanes : public ConvertToLLVMPattern {
public:
  LowerLanes(const LLVMTypeConverter &converter, StringRef name,
             ArrayRef<Formula> formulas)
      : ConvertToLLVMPattern(name, &converter.getContext(), converter,
                             /*benefit=*/2),
        formulas(formulas) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(getTypeConverter()->convertTypes(op->getResultTypes(), types)))
      return rewriter.notifyMatchFailure(op, "not an LLVM type");
    Lane b(op, rewriter);
    SmallVector<Value> results;
    for (auto [formula, type] : llvm::zip_equal(formulas, types))
      results.push_back(map(b, formula, type, operands));
    rewriter.replaceOp(op, results);
    return success();
  }

private:
  /// A vector of several dimensions is an array of vectors by now.
  static Value map(Lane &b, const Formula &formula, Type type,
                   ValueRange operands) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    auto vector = dyn_cast<VectorType>(type);
    if (!array && !vector)
      return formula(b, operands);
    Value result = LLVM::PoisonOp::create(b, type);
    int64_t count = array ? array.getNumElements() : vector.getNumElements();
    for (int64_t i = 0; i < count; ++i) {
      Value index = LLVM::ConstantOp::create(b, b.getI32Type(), i);
      auto parts = llvm::map_to_vector(operands, [&](Value whole) -> Value {
        if (array)
          return LLVM::ExtractValueOp::create(b, whole, i);
        return LLVM::ExtractElementOp::create(b, whole, index);
      });
      if (array)
        result = LLVM::InsertValueOp::create(
            b, result, map(b, formula, array.getElementType(), parts), i);
      else
        result =
            LLVM::InsertElementOp::create(b, result, formula(b, parts), index);
    }
    return result;
  }

  SmallVector<Formula, 2> formulas;
};
} // namespace

static Formula calling(StringRef name) {
  return [=](Lane &b, ValueRange x) { return b.compute(name, x); };
}

/// The upper half of a product, which upstream computes in twice the width.
static Formula multiplyingHigh(bool isSigned) {
  return [=](Lane &b, ValueRange x) -> Value {
    Type type = x[0].getType();
    Type wide = b.getI64Type();
    auto extend = [&](Value value) -> Value {
      if (type == wide)
        return value;
      if (isSigned)
        return LLVM::SExtOp::create(b, wide, value);
      return LLVM::ZExtOp::create(b, wide, value);
    };
    Value spare =
        LLVM::ConstantOp::create(b, wide, 64 - type.getIntOrFloatBitWidth());
    Value raised = LLVM::ShlOp::create(b, extend(x[0]), spare);
    Value high =
        b.call("mul_hi", isSigned ? "ll" : "mm", {raised, extend(x[1])});
    return type == wide ? high : LLVM::TruncOp::create(b, type, high);
  };
}

void opencl::populateMathPatterns(const LLVMTypeConverter &converter,
                                  RewritePatternSet &patterns) {
  auto add = [&](StringRef name, StringRef function) {
    patterns.add<LowerLanes>(converter, ("math." + name).str(),
                             calling(function));
  };
  for (StringRef name :
       {"acos",  "acosh", "asin",  "asinh", "atan",     "atan2", "atanh",
        "cbrt",  "ceil",  "cos",   "cosh",  "copysign", "erf",   "erfc",
        "exp",   "exp2",  "expm1", "floor", "fma",      "log",   "log10",
        "log1p", "log2",  "round", "rsqrt", "sin",      "sinh",  "sqrt",
        "tan",   "tanh",  "trunc"})
    add(name, name);
  add("absf", "fabs");
  add("powf", "pow");
  add("roundeven", "rint");

  Formula low = [](Lane &b, ValueRange x) -> Value {
    return LLVM::MulOp::create(b, x[0], x[1]);
  };
  patterns.add<LowerLanes>(converter, "arith.mulsi_extended",
                           ArrayRef{low, multiplyingHigh(/*isSigned=*/true)});
  patterns.add<LowerLanes>(converter, "arith.mului_extended",
                           ArrayRef{low, multiplyingHigh(/*isSigned=*/false)});
}
