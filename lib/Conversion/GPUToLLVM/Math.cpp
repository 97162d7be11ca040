//===- Math.cpp - Math ops that no vendor's library has -------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Codegen/ExactMath.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::formula;

/// The vendors' functions multiply repeatedly, so their error grows with `n`.
static Num emitFloatPower(Num x, Num n) {
  APInt known;
  if (matchPattern(n, m_ConstantInt(&known)) && known == 2 &&
      !known.isNegative())
    return x * x;
  Type element = x.getElementType();
  if (element.getIntOrFloatBitWidth() < 32)
    return convert(emitFloatPower(convert(x, x.getBuilder().getF32Type()), n),
                   element);
  Num size = abs(x);
  Num exponent = x.emit<arith::SIToFPOp>(x.getType(), n);
  Num power = x.emit<math::PowFOp>(size, exponent);
  // A large exponent is rounded, but still decides the sign.
  Num signedPower = copySign(power, x);
  return select(isOdd(n), signedPower, power);
}

/// Returns nothing for an op that needs no expansion.
static Values expandMathOp(Operation *op) {
  NumBuilder b(op);
  Num x(b, op->getOperand(0));
  if (auto both = dyn_cast<math::SincosOp>(op))
    return {math::SinOp::create(b, x, both.getFastmath()),
            math::CosOp::create(b, x, both.getFastmath())};
  if (auto power = dyn_cast<math::IPowIOp>(op))
    return {emitIPowI(x, Num(b, power.getRhs()))};
  if (auto power = dyn_cast<math::FPowIOp>(op))
    return {emitFloatPower(x, Num(b, power.getRhs()))};
  std::optional<Num> exact = expandExact(b, op);
  return exact ? Values{*exact} : Values();
}

void kin::expandMath(gpu::GPUModuleOp module) {
  module.walk([](Operation *op) {
    if (!isa_and_present<math::MathDialect>(op->getDialect()))
      return;
    Values results = expandMathOp(op);
    if (results.empty())
      return;
    op->replaceAllUsesWith(results);
    op->erase();
  });
}
