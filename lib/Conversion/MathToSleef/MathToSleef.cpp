//===- MathToSleef.cpp - Lowers math functions for a CPU ------------------===//

#include "kin/Conversion/Passes.h"

#include "Conversion/MathToSleef/Routines.h"
#include "Conversion/MathToSleef/Sleef.h"
#include "kin/Dialect/ModuleHardware.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <functional>
#include <limits>

namespace mlir::kin {
#define GEN_PASS_DEF_MATHTOSLEEFPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::hostmath;

/// Computes one result of an op from its operands.
using Routine = std::function<Num(ArrayRef<Num>)>;

static Routine routine(Num (*emit)(Num)) {
  return [=](ArrayRef<Num> operands) { return emit(operands[0]); };
}

static Routine routine(Num (*emit)(Num, Num)) {
  return [=](ArrayRef<Num> operands) { return emit(operands[0], operands[1]); };
}

/// SLEEF's `function`, with the accuracy `fast` where 4 ULP is allowed.
static Routine sleef(StringRef function, StringRef fast = "u10") {
  return [=](ArrayRef<Num> operands) {
    bool approximate = operands[0].getEmitter().approximate;
    return callSleef(function, approximate ? fast : "u10", operands);
  };
}

static Num emitErfc(Num x) { return callSleef("erfc", "u15", x); }

/// The routine for each result of `op`; none if `op` is not a math function.
static SmallVector<Routine, 2> getRoutines(Operation *op) {
  if (isa<math::SincosOp>(op))
    return {sleef("sin", "u35"), sleef("cos", "u35")};
  Routine found = TypeSwitch<Operation *, Routine>(op)
                      .Case([](math::AcosOp) { return sleef("acos", "u35"); })
                      .Case([](math::AcoshOp) { return sleef("acosh"); })
                      .Case([](math::AsinOp) { return sleef("asin", "u35"); })
                      .Case([](math::AsinhOp) { return sleef("asinh"); })
                      .Case([](math::AtanOp) { return sleef("atan", "u35"); })
                      .Case([](math::Atan2Op) { return sleef("atan2", "u35"); })
                      .Case([](math::AtanhOp) { return sleef("atanh"); })
                      .Case([](math::CbrtOp) { return sleef("cbrt", "u35"); })
                      .Case([](math::CosOp) { return sleef("cos", "u35"); })
                      .Case([](math::CoshOp) { return sleef("cosh"); })
                      .Case([](math::ErfOp) { return sleef("erf"); })
                      .Case([](math::ErfcOp) { return routine(emitErfc); })
                      .Case([](math::ExpOp) { return sleef("exp"); })
                      .Case([](math::Exp2Op) { return sleef("exp2", "u35"); })
                      .Case([](math::ExpM1Op) { return sleef("expm1"); })
                      .Case([](math::FPowIOp) { return routine(emitFPowI); })
                      .Case([](math::IPowIOp) { return routine(emitIPowI); })
                      .Case([](math::LogOp) { return sleef("log", "u35"); })
                      .Case([](math::Log10Op) { return sleef("log10"); })
                      .Case([](math::Log1pOp) { return sleef("log1p"); })
                      .Case([](math::Log2Op) { return sleef("log2", "u35"); })
                      .Case([](math::PowFOp) { return routine(emitPow); })
                      .Case([](math::RsqrtOp) { return routine(emitRsqrt); })
                      .Case([](math::SinOp) { return sleef("sin", "u35"); })
                      .Case([](math::SinhOp) { return sleef("sinh"); })
                      .Case([](math::TanOp) { return sleef("tan", "u35"); })
                      .Case([](math::TanhOp) { return sleef("tanh", "u35"); })
                      .Default(Routine());
  if (!found)
    return {};
  return {std::move(found)};
}

/// Expands an exact op that upstream does not convert to the LLVM dialect.
/// Returns nothing for any other op.
static std::optional<Num> expandExact(Emitter &emitter, Operation *op) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Num x(emitter, op->getOperand(0));
  return TypeSwitch<Operation *, std::optional<Num>>(op)
      .Case([&](math::IsNaNOp) { return isNaN(x); })
      .Case([&](math::IsInfOp) { return isEqual(abs(x), kInfinity); })
      .Case([&](math::IsFiniteOp) { return abs(x) < kInfinity; })
      .Case([&](math::IsNormalOp) {
        auto type = cast<FloatType>(x.getElementType());
        APFloat least =
            APFloat::getSmallestNormalized(type.getFloatSemantics());
        Num size = abs(x);
        Num isLarge = x.emit<arith::CmpFOp>(
            arith::CmpFPredicate::OGE, size.getValue(),
            x.constant(FloatAttr::get(type, least)).getValue());
        return isLarge & (size < kInfinity);
      })
      .Case([&](math::ClampFOp clamp) {
        Num capped = x.emit<arith::MinimumFOp>(x.getValue(), clamp.getMax());
        return x.emit<arith::MaximumFOp>(capped.getValue(), clamp.getMin());
      })
      .Default(std::optional<Num>());
}

/// Applies `emit` to scalars or 1-D vectors, computing 16-bit floats in f32.
static Value applyToRow(Emitter &emitter, const Routine &emit, ValueRange row) {
  SmallVector<Num, 2> operands;
  for (Value value : row) {
    Num operand(emitter, value);
    if (isa<Float16Type, BFloat16Type>(operand.getElementType()))
      operand = convert(operand, emitter.builder.getF32Type());
    operands.push_back(operand);
  }
  return convert(emit(operands), getElementTypeOrSelf(row.front())).getValue();
}

/// Applies `emit` to operands of any rank.
static Value apply(Emitter &emitter, const Routine &emit, ValueRange operands) {
  auto type = dyn_cast<VectorType>(operands.front().getType());
  if (!type || type.getRank() == 1)
    return applyToRow(emitter, emit, operands);

  ImplicitLocOpBuilder &builder = emitter.builder;
  auto applyAt = [&](ArrayRef<int64_t> position) {
    SmallVector<Value, 2> parts;
    for (Value operand : operands)
      parts.push_back(vector::ExtractOp::create(builder, operand, position));
    return apply(emitter, emit, parts);
  };
  if (type.getRank() == 0)
    return vector::BroadcastOp::create(builder, type, applyAt({}));
  Value result = operands.front();
  for (int64_t index : llvm::seq(type.getDimSize(0)))
    result = vector::InsertOp::create(builder, applyAt(index), result, index);
  return result;
}

static LogicalResult checkOperandType(Operation *op) {
  Type type = op->getOperand(0).getType();
  auto vectorType = dyn_cast<VectorType>(type);
  if (isa<ShapedType>(type) && (!vectorType || vectorType.isScalable()))
    return emitError(op->getLoc())
           << "cannot lower '" << op->getName() << "' on " << type
           << "; expected a scalar or a vector of fixed size";
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element) &&
      !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element))
    return emitError(op->getLoc())
           << "cannot lower '" << op->getName() << "' on " << element
           << "; expected f16, bf16, f32 or f64";
  return success();
}

static LogicalResult lowerOp(Operation *op, Sleef &library) {
  auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      fastMath ? fastMath.getFastMathFlagsAttr() : nullptr;
  Emitter emitter{
      ImplicitLocOpBuilder(op->getLoc(), op), library,
      flags && bitEnumContainsAny(flags.getValue(), arith::FastMathFlags::afn)};

  SmallVector<Value, 2> results;
  for (const Routine &emit : getRoutines(op)) {
    if (failed(checkOperandType(op)))
      return failure();
    results.push_back(apply(emitter, emit, op->getOperands()));
  }
  if (Operation *clash = library.getClash()) {
    InFlightDiagnostic error = emitError(op->getLoc())
                               << "cannot lower '" << op->getName()
                               << "': the name of SLEEF's function "
                               << SymbolTable::getSymbolName(clash)
                               << " is taken";
    error.attachNote(clash->getLoc()) << "by this symbol";
    return error;
  }
  if (std::optional<Num> expanded = expandExact(emitter, op))
    results.push_back(expanded->getValue());

  if (!results.empty()) {
    op->replaceAllUsesWith(results);
    op->erase();
  } else if (flags) {
    // With flags, LLVM may estimate a square root, and differently for each
    // vector width.
    op->setAttr(fastMath.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(op->getContext(),
                                              arith::FastMathFlags::none));
  }
  return success();
}

static LogicalResult lowerFunction(Operation *function, const HardwareNode &cpu,
                                   SymbolTable &symbols) {
  SmallVector<Operation *> ops;
  function->walk([&](Operation *op) {
    if (isa_and_present<math::MathDialect>(op->getDialect()))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();

  std::optional<Sleef> library = Sleef::get(cpu, symbols);
  if (!library)
    return emitError(ops.front()->getLoc())
           << "cannot lower '" << ops.front()->getName() << "' for "
           << cpu.getTriple() << "; expected x86-64 or AArch64";
  return success(llvm::all_of(
      ops, [&](Operation *op) { return succeeded(lowerOp(op, *library)); }));
}

namespace {
struct MathToSleefPass : kin::impl::MathToSleefPassBase<MathToSleefPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
    if (!hardware)
      return signalPassFailure();

    SymbolTable symbols(module);
    for (Operation *function : module.getOps<FunctionOpInterface>())
      if (failed(lowerFunction(function, hardware->getCPU(function), symbols)))
        return signalPassFailure();
  }
};
} // namespace
