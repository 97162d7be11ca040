//===- Math.cpp - Math ops that no vendor's library has -------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using arith::CmpFPredicate;

/// A scalar or a vector, as `type` is, of `element`.
static Type withElement(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

/// Compares the size of `x` with a constant of its type.
static Value compareSize(Emitter &b, CmpFPredicate predicate, Value x,
                         APFloat (*make)(const llvm::fltSemantics &, bool)) {
  auto element = cast<FloatType>(getElementTypeOrSelf(x));
  TypedAttr bound =
      b.getFloatAttr(element, make(element.getFloatSemantics(), false));
  if (auto shaped = dyn_cast<ShapedType>(x.getType()))
    bound = DenseElementsAttr::get(shaped, Attribute(bound));
  return arith::CmpFOp::create(b, predicate, math::AbsFOp::create(b, x),
                               arith::ConstantOp::create(b, bound));
}

static Value isFinite(Emitter &b, Value x) {
  return compareSize(b, CmpFPredicate::OLT, x, APFloat::getInf);
}

static Value isOdd(Emitter &b, Value n) {
  return b.compare(Emitter::Predicate::ne, b.both(n, b.integer(n.getType(), 1)),
                   0);
}

/// By squaring. It wraps, and a negative power truncates towards zero.
static Value emitIntegerPower(Emitter &b, Value base, Value exponent) {
  Type type = base.getType();
  Value one = b.integer(type, 1);
  Value isNegative = b.less(exponent, b.zero(type));
  // Only 1 and -1 have negative powers that are not 0.
  Value vanishes = b.both(
      isNegative, b.negate(b.either(b.equal(base, 1), b.equal(base, -1))));
  Values initial = {one, base,
                    b.select(isNegative, b.both(exponent, one), exponent)};
  auto loop = scf::WhileOp::create(
      b, TypeRange(ValueRange(initial)), initial,
      [&](OpBuilder &, Location, ValueRange state) {
        scf::ConditionOp::create(b, b.any(b.negate(b.equal(state[2], 0))),
                                 state);
      },
      [&](OpBuilder &, Location, ValueRange state) {
        Value product = state[0], square = state[1], rest = state[2];
        product = b.select(isOdd(b, rest), b.mul(product, square), product);
        square = b.mul(square, square);
        rest = arith::ShRUIOp::create(b, rest, one);
        scf::YieldOp::create(b, ValueRange{product, square, rest});
      });
  return b.select(vanishes, b.zero(type), loop.getResult(0));
}

/// The vendors' own multiply repeatedly, so their error grows with the power.
static Value emitFloatPower(Emitter &b, Value base, Value exponent) {
  APInt known;
  if (matchPattern(exponent, m_ConstantInt(&known)) && known == 2 &&
      !known.isNegative())
    return arith::MulFOp::create(b, base, base);
  Type type = base.getType();
  if (getElementTypeOrSelf(type).getIntOrFloatBitWidth() < 32) {
    base = arith::ExtFOp::create(b, withElement(type, b.getF32Type()), base);
    return arith::TruncFOp::create(b, type, emitFloatPower(b, base, exponent));
  }
  Value size = math::AbsFOp::create(b, base);
  Value power =
      math::PowFOp::create(b, size, arith::SIToFPOp::create(b, type, exponent));
  // A large exponent is rounded, but still decides the sign.
  Value signedPower = math::CopySignOp::create(b, power, base);
  return b.select(isOdd(b, exponent), signedPower, power);
}

/// Returns nothing for an op that needs no expansion.
static Values expand(Operation *op) {
  Emitter b(op);
  Value x = op->getOperand(0);
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](math::IsNaNOp) -> Values {
        return {arith::CmpFOp::create(b, CmpFPredicate::UNO, x, x)};
      })
      .Case([&](math::IsInfOp) -> Values {
        return {compareSize(b, CmpFPredicate::OEQ, x, APFloat::getInf)};
      })
      .Case([&](math::IsFiniteOp) -> Values { return {isFinite(b, x)}; })
      .Case([&](math::IsNormalOp) -> Values {
        Value isLarge = compareSize(b, CmpFPredicate::OGE, x,
                                    APFloat::getSmallestNormalized);
        return {b.both(isLarge, isFinite(b, x))};
      })
      .Case([&](math::ClampFOp clamp) -> Values {
        Value capped = arith::MinimumFOp::create(b, x, clamp.getMax());
        return {arith::MaximumFOp::create(b, capped, clamp.getMin())};
      })
      .Case([&](math::SincosOp both) -> Values {
        return {math::SinOp::create(b, x, both.getFastmath()),
                math::CosOp::create(b, x, both.getFastmath())};
      })
      .Case([&](math::IPowIOp power) -> Values {
        return {emitIntegerPower(b, x, power.getRhs())};
      })
      .Case([&](math::FPowIOp power) -> Values {
        return {emitFloatPower(b, x, power.getRhs())};
      })
      .Default(Values());
}

void kin::expandMath(gpu::GPUModuleOp module) {
  module.walk([](Operation *op) {
    if (!isa_and_present<math::MathDialect>(op->getDialect()))
      return;
    Values results = expand(op);
    if (results.empty())
      return;
    op->replaceAllUsesWith(results);
    op->erase();
  });
}
