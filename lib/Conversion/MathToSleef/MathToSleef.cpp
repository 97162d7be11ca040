//===- MathToSleef.cpp - Lowers math functions for a CPU ------------------===//
//
// Each math op becomes a routine: a call of SLEEF, Kin's own formula, or one of
// those with its rare lanes patched by the other. For `math.log` on f64:
//
//   %usual = <a polynomial>
//   %y = scf.if <any lane of %x is not positive and normal> {
//     <those lanes of> llvm.call @Sleef_finz_logd4_u10avx2(%x)
//   } else %usual
//
//===----------------------------------------------------------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/LoweringPass.h"
#include "Conversion/MathToSleef/Routines.h"
#include "Conversion/MathToSleef/Sleef.h"

#include "Codegen/ExactMath.h"
#include "llvm/ADT/TypeSwitch.h"

#include <functional>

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

static Routine sleefCall(StringRef function, StringRef accuracy = {}) {
  return [=](ArrayRef<Num> operands) {
    return callSleef(function, operands, accuracy);
  };
}

/// The op itself, for one that upstream cannot convert on a vector of vectors.
template <typename OpT>
static Routine rowByRow(OpT) {
  return
      [](ArrayRef<Num> operands) { return operands[0].emit<OpT>(operands[0]); };
}

/// The routine for each result of `op`; none if `op` needs no routine.
static SmallVector<Routine, 2> getRoutines(Operation *op) {
  if (isa<math::SincosOp>(op))
    return {routine(emitSin), routine(emitCos)};
  Routine found =
      TypeSwitch<Operation *, Routine>(op)
          .Case([](arith::RemFOp) { return routine(emitRem); })
          .Case([](math::AcosOp) { return sleefCall("acos"); })
          .Case([](math::AcoshOp) { return routine(emitAcosh); })
          .Case([](math::AsinOp) { return sleefCall("asin"); })
          .Case([](math::AsinhOp) { return routine(emitAsinh); })
          .Case([](math::AtanOp) { return sleefCall("atan"); })
          .Case([](math::Atan2Op) { return routine(emitAtan2); })
          .Case([](math::AtanhOp) { return routine(emitAtanh); })
          .Case([](math::CbrtOp) { return sleefCall("cbrt"); })
          .Case([](math::CosOp) { return routine(emitCos); })
          .Case([](math::CoshOp) { return routine(emitCosh); })
          .Case([](math::ErfOp) { return routine(emitErf); })
          .Case([](math::ErfcOp) { return routine(emitErfc); })
          .Case([](math::ExpOp) { return routine(emitExp); })
          .Case([](math::Exp2Op) { return sleefCall("exp2"); })
          .Case([](math::ExpM1Op) { return sleefCall("expm1", "u10"); })
          .Case([](math::FPowIOp) { return routine(emitFPowI); })
          .Case([](math::IPowIOp) { return routine(emitIPowI); })
          .Case([](math::LogOp) { return routine(emitLog); })
          .Case([](math::Log10Op) { return sleefCall("log10", "u10"); })
          .Case([](math::Log1pOp) { return routine(emitLog1p); })
          .Case([](math::Log2Op) { return sleefCall("log2"); })
          .Case([](math::PowFOp) { return routine(emitPow); })
          .Case([](math::RsqrtOp) { return routine(emitRsqrt); })
          .Case([](math::SinOp) { return routine(emitSin); })
          .Case([](math::SinhOp) { return routine(emitSinh); })
          .Case([](math::TanOp) { return routine(emitTan); })
          .Case([](math::TanhOp) { return routine(emitTanh); })
          .Case<math::AbsIOp, math::CountLeadingZerosOp,
                math::CountTrailingZerosOp>(
              [](auto exact) { return rowByRow(exact); })
          .Default(Routine());
  if (!found)
    return {};
  return {std::move(found)};
}

/// Applies `emit` to scalars or 1-D vectors, computing 16-bit floats in f32.
static Value applyToRow(HostBuilder &builder, const Routine &emit,
                        ValueRange row) {
  SmallVector<Num, 2> operands;
  for (Value value : row) {
    Num operand(builder, value);
    if (isa<Float16Type, BFloat16Type>(operand.getElementType()))
      operand = convert(operand, builder.getF32Type());
    operands.push_back(operand);
  }
  return convert(emit(operands), getElementTypeOrSelf(row.front()));
}

/// Applies `emit` to operands of any rank.
static Value apply(HostBuilder &builder, const Routine &emit,
                   ValueRange operands) {
  auto type = dyn_cast<VectorType>(operands.front().getType());
  if (!type || type.getRank() == 1)
    return applyToRow(builder, emit, operands);

  auto applyAt = [&](ArrayRef<int64_t> position) {
    SmallVector<Value, 2> parts;
    for (Value operand : operands)
      parts.push_back(vector::ExtractOp::create(builder, operand, position));
    return apply(builder, emit, parts);
  };
  if (type.getRank() == 0)
    return vector::BroadcastOp::create(builder, type, applyAt({}));
  Value result = operands.front();
  for (int64_t index : llvm::seq(type.getDimSize(0)))
    result = vector::InsertOp::create(builder, applyAt(index), result, index);
  return result;
}

/// Checks that Kin has routines for the types of `op`, or, if it `isExact`,
/// that LLVM has those types.
static LogicalResult checkOperandType(Operation *op, bool isExact) {
  Type type = op->getOperand(0).getType();
  auto vectorType = dyn_cast<VectorType>(type);
  if (isa<ShapedType>(type) &&
      (!vectorType || (vectorType.isScalable() && !isExact)))
    return emitCannotLower(op)
           << " on " << type << "; expected a scalar or a vector of fixed size";
  Type element = getElementTypeOrSelf(type);
  if (!isa<FloatType>(element) ||
      isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
      (isExact && isa<Float80Type, Float128Type>(element)))
    return success();
  return emitCannotLower(op)
         << " on " << element << "; expected f16, bf16, f32 or f64";
}

static LogicalResult lowerOp(Operation *op, Sleef &sleef) {
  SmallVector<Routine, 2> routines = getRoutines(op);
  if (failed(checkOperandType(op, /*isExact=*/routines.empty())))
    return failure();

  HostBuilder builder(op, sleef);
  SmallVector<Value, 2> results;
  for (const Routine &emit : routines)
    results.push_back(apply(builder, emit, op->getOperands()));
  if (Operation *clash = sleef.getClash()) {
    InFlightDiagnostic error =
        emitCannotLower(op) << "; the name of SLEEF's function "
                            << SymbolTable::getSymbolName(clash) << " is taken";
    error.attachNote(clash->getLoc()) << "by this symbol";
    return error;
  }
  if (std::optional<Num> expanded = expandExact(builder, op))
    results.push_back(*expanded);

  if (!results.empty()) {
    op->replaceAllUsesWith(results);
    op->erase();
  } else if (builder.getFlags() != arith::FastMathFlags::none) {
    // With flags, LLVM may estimate a square root, and differently for each
    // vector width.
    op->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(op->getContext(),
                                              arith::FastMathFlags::none));
  }
  return success();
}

static bool isMath(Operation *op) {
  if (auto remainder = dyn_cast<arith::RemFOp>(op))
    return isa<Float32Type, Float64Type>(
        getElementTypeOrSelf(remainder.getType()));
  return isa_and_present<math::MathDialect>(op->getDialect());
}

static LogicalResult lowerFunction(Operation *function, const HardwareNode &cpu,
                                   SymbolTable &symbols) {
  SmallVector<Operation *> ops;
  function->walk([&](Operation *op) {
    if (isMath(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();

  std::optional<Sleef> sleef = Sleef::get(cpu, symbols);
  if (!sleef)
    return emitCannotLower(ops.front())
           << " for " << cpu.getTriple() << "; expected x86-64 or AArch64";
  return success(llvm::all_of(
      ops, [&](Operation *op) { return succeeded(lowerOp(op, *sleef)); }));
}

namespace {
struct MathToSleefPass : kin::impl::MathToSleefPassBase<MathToSleefPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SymbolTable symbols(module);
    for (Operation *function : getHostFunctions(module, hardware))
      if (failed(lowerFunction(function, hardware.getCPU(function), symbols)))
        return failure();
    return success();
  }
};
} // namespace
