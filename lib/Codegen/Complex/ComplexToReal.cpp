//===- ComplexToReal.cpp - Complex functions as real arithmetic -----------===//
//
// Upstream's conversion is not used. Its driver folds each op first, which
// changes results, and most of its formulas cancel or overflow somewhere.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Complex/ComplexToReal.h"

#include "Codegen/Complex/Functions.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::complexmath;

using Unary = Complex (*)(Complex);
using Binary = Complex (*)(Complex, Complex);

static Unary getFormula(ComplexFunction function) {
  switch (function) {
  case ComplexFunction::Sinh:
    return emitSinh;
  case ComplexFunction::Cosh:
    return emitCosh;
  case ComplexFunction::Asin:
    return emitAsin;
  case ComplexFunction::Acos:
    return emitAcos;
  case ComplexFunction::Atan:
    return emitAtan;
  case ComplexFunction::Asinh:
    return emitAsinh;
  case ComplexFunction::Acosh:
    return emitAcosh;
  case ComplexFunction::Atanh:
    return emitAtanh;
  case ComplexFunction::Exp2:
    return emitExp2;
  case ComplexFunction::Log2:
    return emitLog2;
  case ComplexFunction::Log10:
    return emitLog10;
  }
  llvm_unreachable("unknown function");
}

namespace {
/// Emits the code that replaces one op.
struct Expander {
  /// Returns null for an op that stays.
  Value expand();
  /// The parts of an operand. Narrow ones are computed in f32, unless the op is
  /// one of the few that real arithmetic does not widen either.
  Complex getOperand(unsigned position);
  Value makeResult(Num x) { return convert(x, getResultType()); }
  Value makeResult(Complex z);
  Type getResultType() { return op->getResult(0).getType(); }

  Value apply(Unary formula) { return makeResult(formula(getOperand(0))); }
  Value apply(Binary formula) {
    Complex z = getOperand(0);
    return makeResult(formula(z, getOperand(1)));
  }
  Num emitEquality();
  Value expandIntegerPower(Value power);
  Value expandBitcast(Value source);

  Operation *op;
  NumBuilder b{op};
};
} // namespace

Complex Expander::getOperand(unsigned position) {
  Value z = op->getOperand(position);
  Num re(b, b.createOrFold<complex::ReOp>(z));
  Num im(b, b.createOrFold<complex::ImOp>(z));
  if (re.getElementType().getIntOrFloatBitWidth() >= 32 ||
      isa<complex::AddOp, complex::SubOp, complex::MulOp, complex::NegOp,
          complex::ConjOp, complex::EqualOp, complex::NotEqualOp,
          complex::BitcastOp>(op))
    return {re, im};
  return {convert(re, b.getF32Type()), convert(im, b.getF32Type())};
}

Value Expander::makeResult(Complex z) {
  Type part = cast<ComplexType>(getResultType()).getElementType();
  Value re = convert(z.re, part);
  return complex::CreateOp::create(b, getResultType(), re, convert(z.im, part));
}

Num Expander::emitEquality() {
  Complex z = getOperand(0), w = getOperand(1);
  return isEqual(z.re, w.re) & isEqual(z.im, w.im);
}

Value Expander::expandIntegerPower(Value power) {
  Complex z = getOperand(0);
  Num real(b, b.createOrFold<arith::SIToFPOp>(z.re.getElementType(), power));
  return makeResult(emitPow(z, {real, real.constant(0)}));
}

/// The real part is the low half, as it is in memory.
Value Expander::expandBitcast(Value source) {
  Type type = getResultType();
  if (source.getType() == type)
    return source;
  bool isJoin = isa<ComplexType>(source.getType());
  Type part =
      cast<ComplexType>(isJoin ? source.getType() : type).getElementType();
  if (!isa<FloatType>(part))
    return {};
  int width = static_cast<int>(part.getIntOrFloatBitWidth());
  Type half = b.getIntegerType(width), whole = b.getIntegerType(2 * width);
  if (isJoin) {
    auto widen = [&](Num x) { return toBits(x).castTo<arith::ExtUIOp>(whole); };
    Complex z = getOperand(0);
    Num low = widen(z.re);
    Num bits = low | widen(z.im) << width;
    return b.createOrFold<arith::BitcastOp>(type, bits);
  }
  auto narrow = [&](Num bits) {
    return bits.castTo<arith::TruncIOp>(half).castTo<arith::BitcastOp>(part);
  };
  Num bits(b, b.createOrFold<arith::BitcastOp>(whole, source));
  return makeResult({narrow(bits), narrow(bits >> width)});
}

Value Expander::expand() {
  using namespace mlir::complex;
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](ComplexOp own) { return apply(getFormula(own.getFunction())); })
      .Case([&](AbsOp) { return makeResult(emitAbs(getOperand(0))); })
      .Case([&](AddOp) { return apply(emitAdd); })
      .Case([&](AngleOp) { return makeResult(emitAngle(getOperand(0))); })
      .Case([&](Atan2Op) { return apply(emitAtan2); })
      .Case([&](BitcastOp cast) { return expandBitcast(cast.getOperand()); })
      .Case([&](ConjOp) { return apply(emitConj); })
      .Case([&](CosOp) { return apply(emitCos); })
      .Case([&](DivOp) { return apply(emitDiv); })
      .Case([&](EqualOp) { return emitEquality(); })
      .Case([&](ExpOp) { return apply(emitExp); })
      .Case([&](Expm1Op) { return apply(emitExpm1); })
      .Case([&](LogOp) { return apply(emitLog); })
      .Case([&](Log1pOp) { return apply(emitLog1p); })
      .Case([&](MulOp) { return apply(emitMul); })
      .Case([&](NegOp) { return apply(emitNeg); })
      .Case([&](NotEqualOp) { return !emitEquality(); })
      .Case([&](PowOp) { return apply(emitPow); })
      .Case([&](PowiOp power) { return expandIntegerPower(power.getRhs()); })
      .Case([&](RsqrtOp) { return apply(emitRsqrt); })
      .Case([&](SignOp) { return apply(emitSign); })
      .Case([&](SinOp) { return apply(emitSin); })
      .Case([&](SqrtOp) { return apply(emitSqrt); })
      .Case([&](SubOp) { return apply(emitSub); })
      .Case([&](TanOp) { return apply(emitTan); })
      .Case([&](TanhOp) { return apply(emitTanh); })
      .Default(Value());
}

static void expandOp(Operation *op) {
  if (Value result = Expander{op}.expand())
    IRRewriter(op).replaceOp(op, result);
}

void kin::expandComplexOps(Operation *root) {
  root->walk([](Operation *op) {
    if (isa<ComplexOp>(op) ||
        isa_and_present<complex::ComplexDialect>(op->getDialect()))
      expandOp(op);
  });
}

void kin::expandKinComplexOps(Operation *root) {
  root->walk([](ComplexOp op) { expandOp(op); });
}
