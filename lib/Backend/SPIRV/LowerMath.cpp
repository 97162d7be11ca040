//===- LowerMath.cpp - Math as OpenCL's built-in functions ----------------===//
//
// LLVM's target turns a call of one into an extended instruction. The ops that
// count bits, and `math.absi`, go through LLVM's intrinsics.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Conventions.h"
#include "Backend/SPIRV/Lowering.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::opencl;
using LLVM::FCmpPredicate;
using LLVM::ICmpPredicate;

namespace {
/// Builds the code for one lane of an op.
class Lane : public ImplicitLocOpBuilder {
public:
  Lane(Operation *op, OpBuilder &builder)
      : ImplicitLocOpBuilder(op->getLoc(), builder), op(op) {}

  Value integer(Type type, int64_t value) {
    return LLVM::ConstantOp::create(*this, type,
                                    APInt(type.getIntOrFloatBitWidth(), value,
                                          /*isSigned=*/true,
                                          /*implicitTrunc=*/true));
  }

  Value resize(Value value, unsigned width) {
    Type type = getIntegerType(width);
    if (value.getType().getIntOrFloatBitWidth() > width)
      return LLVM::TruncOp::create(*this, type, value);
    return value.getType() == type ? value
                                   : LLVM::SExtOp::create(*this, type, value);
  }

  Value isOdd(Value n) { return resize(n, 1); }

  Value call(StringRef name, StringRef letters, ValueRange arguments) {
    return callBuiltin(*this, op, mangle(name, letters),
                       arguments.front().getType(), arguments)
        .getResult();
  }

  /// A function of floats and ints, whose result is like its first argument. A
  /// float of 16 bits is computed in 32.
  Value compute(StringRef name, ValueRange operands) {
    std::string letters;
    SmallVector<Value> arguments;
    for (Value operand : operands) {
      Type type = operand.getType();
      letters += type.isInteger() ? 'i' : (type.isF64() ? 'd' : 'f');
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

  /// Compares the magnitude of `x` with a constant of its type.
  Value compareMagnitude(Value x, FCmpPredicate predicate,
                         APFloat (*get)(const llvm::fltSemantics &, bool)) {
    auto type = cast<FloatType>(x.getType());
    Value limit = LLVM::ConstantOp::create(
        *this, type, get(type.getFloatSemantics(), /*Negative=*/false));
    return LLVM::FCmpOp::create(*this, predicate, compute("fabs", x), limit);
  }

  Operation *op;
};

using Formula = std::function<Value(Lane &, ValueRange)>;

/// Lowers an elementwise op with one formula for each of its results.
class LowerLanes : public ConvertToLLVMPattern {
public:
  LowerLanes(const LLVMTypeConverter &converter, StringRef name,
             ArrayRef<Formula> formulas, unsigned onlyWidth = 0)
      : ConvertToLLVMPattern(name, &converter.getContext(), converter,
                             /*benefit=*/2),
        formulas(formulas), onlyWidth(onlyWidth) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    Type element = getElementTypeOrSelf(op->getOperand(0));
    if (onlyWidth && !element.isInteger(onlyWidth) && !element.isIndex())
      return rewriter.notifyMatchFailure(op, "another width");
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
      Value index = b.integer(b.getI32Type(), i);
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
  unsigned onlyWidth;
};
} // namespace

static Formula calling(StringRef name) {
  return [=](Lane &b, ValueRange x) { return b.compute(name, x); };
}

static Value emitFloatPower(Lane &b, ValueRange operands) {
  Value x = operands[0];
  Value n = operands[1];
  Type type = n.getType();
  if (type.getIntOrFloatBitWidth() <= 32)
    return b.compute("pown", {x, b.resize(n, 32)});
  if (x.getType().isF64()) {
    Value size = b.compute("pow", {b.compute("fabs", x),
                                   LLVM::SIToFPOp::create(b, x.getType(), n)});
    return LLVM::SelectOp::create(b, b.isOdd(n),
                                  b.compute("copysign", {size, x}), size);
  }
  // Beyond an int's range, only the exponent's sign and parity matter.
  Value clamped = LLVM::SMaxOp::create(
      b, LLVM::SMinOp::create(b, n, b.integer(type, INT32_MAX - 1)),
      b.integer(type, INT32_MIN + 2));
  Value parity = LLVM::AndOp::create(b, n, b.integer(type, 1));
  return b.compute("pown",
                   {x, b.resize(LLVM::OrOp::create(b, clamped, parity), 32)});
}

/// Defines a function that raises to an unsigned power, by squaring.
static LLVM::LLVMFuncOp getPowerFunction(Lane &b, Type type) {
  std::string name =
      "kin.power.i" + std::to_string(type.getIntOrFloatBitWidth());
  auto module = b.op->getParentOfType<gpu::GPUModuleOp>();
  if (auto known = module.lookupSymbol<LLVM::LLVMFuncOp>(name))
    return known;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(module.getBody());
  auto function = LLVM::LLVMFuncOp::create(
      b, name, LLVM::LLVMFunctionType::get(type, {type, type}));
  Block *entry = function.addEntryBlock(b);
  SmallVector<Location> locs(3, b.getLoc());
  Block *loop = b.createBlock(&function.getBody(), function.end(),
                              {type, type, type}, locs);
  Block *exit = b.createBlock(&function.getBody(), function.end());

  b.setInsertionPointToEnd(entry);
  Value one = b.integer(type, 1);
  LLVM::BrOp::create(
      b, ValueRange{one, entry->getArgument(0), entry->getArgument(1)}, loop);

  b.setInsertionPointToEnd(loop);
  Value square = loop->getArgument(1);
  Value bits = loop->getArgument(2);
  Value product = LLVM::MulOp::create(
      b, loop->getArgument(0),
      LLVM::SelectOp::create(b, b.isOdd(bits), square, one));
  Value next[] = {product, LLVM::MulOp::create(b, square, square),
                  LLVM::LShrOp::create(b, bits, one)};
  Value more = LLVM::ICmpOp::create(b, ICmpPredicate::ugt, bits, one);
  LLVM::CondBrOp::create(b, more, loop, ValueRange(next), exit, ValueRange());

  b.setInsertionPointToEnd(exit);
  LLVM::ReturnOp::create(b, product);
  return function;
}

static Value emitIntegerPower(Lane &b, ValueRange operands) {
  Type type = operands[0].getType();
  Value zero = b.integer(type, 0);
  Value power =
      LLVM::CallOp::create(b, getPowerFunction(b, type), operands).getResult();
  // A negative power is a fraction, unless the base is 1 or -1.
  auto compare = [&](ICmpPredicate predicate, Value value, int64_t other) {
    return LLVM::ICmpOp::create(b, predicate, value, b.integer(type, other));
  };
  Value isUnit =
      LLVM::OrOp::create(b, compare(ICmpPredicate::eq, operands[0], 1),
                         compare(ICmpPredicate::eq, operands[0], -1));
  Value isWhole = LLVM::OrOp::create(
      b, isUnit, compare(ICmpPredicate::sge, operands[1], 0));
  return LLVM::SelectOp::create(b, isWhole, power, zero);
}

void opencl::populateMathPatterns(const LLVMTypeConverter &converter,
                                  RewritePatternSet &patterns) {
  auto add = [&](const Twine &name, ArrayRef<Formula> formulas,
                 unsigned onlyWidth = 0) {
    patterns.add<LowerLanes>(converter, name.str(), formulas, onlyWidth);
  };
  auto addOne = [&](const Twine &name, const Formula &formula) {
    add("math." + name, formula);
  };
  for (StringRef name :
       {"acos",  "acosh", "asin",  "asinh",    "atan", "atan2", "atanh",
        "cbrt",  "ceil",  "cos",   "copysign", "cosh", "erf",   "erfc",
        "exp",   "exp2",  "expm1", "floor",    "fma",  "log",   "log10",
        "log1p", "log2",  "round", "rsqrt",    "sin",  "sinh",  "sqrt",
        "tan",   "tanh",  "trunc"})
    addOne(name, calling(name));
  addOne("absf", calling("fabs"));
  addOne("powf", calling("pow"));
  addOne("roundeven", calling("rint"));
  addOne("fpowi", emitFloatPower);
  addOne("ipowi", emitIntegerPower);
  add("math.sincos", {calling("sin"), calling("cos")});

  // OpenCL's `clamp` would drop a NaN.
  addOne("clampf", [](Lane &b, ValueRange x) -> Value {
    return LLVM::MaximumOp::create(b, LLVM::MinimumOp::create(b, x[0], x[2]),
                                   x[1]);
  });
  addOne("isnan", [](Lane &b, ValueRange x) -> Value {
    return LLVM::FCmpOp::create(b, FCmpPredicate::uno, x[0], x[0]);
  });
  addOne("isinf", [](Lane &b, ValueRange x) {
    return b.compareMagnitude(x[0], FCmpPredicate::oeq, APFloat::getInf);
  });
  addOne("isfinite", [](Lane &b, ValueRange x) {
    return b.compareMagnitude(x[0], FCmpPredicate::olt, APFloat::getInf);
  });
  addOne("isnormal", [](Lane &b, ValueRange x) -> Value {
    Value finite =
        b.compareMagnitude(x[0], FCmpPredicate::olt, APFloat::getInf);
    return LLVM::AndOp::create(
        b, finite,
        b.compareMagnitude(x[0], FCmpPredicate::oge,
                           APFloat::getSmallestNormalized));
  });

  // Upstream would multiply in 128 bits.
  Formula low = [](Lane &b, ValueRange x) -> Value {
    return LLVM::MulOp::create(b, x[0], x[1]);
  };
  auto high = [](StringRef letters) -> Formula {
    return [=](Lane &b, ValueRange x) { return b.call("mul_hi", letters, x); };
  };
  add("arith.mulsi_extended", {low, high("ll")}, /*onlyWidth=*/64);
  add("arith.mului_extended", {low, high("mm")}, /*onlyWidth=*/64);
}
