//===- Complex.cpp - Complex functions as real arithmetic -----------------===//
//
// Upstream's formulas serve, except for four that subtract nearly equal
// numbers.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Common/Complex.h"

#include "Conversion/Common/Emitter.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Emits a function of `x + iy`, with the fast-math flags of the op it
/// replaces.
class ComplexFunction {
public:
  explicit ComplexFunction(Operation *op)
      : b(op), z(op->getOperand(0)), x(complex::ReOp::create(b, z)),
        y(complex::ImOp::create(b, z)),
        flags(cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr()) {}

  Value sin() {
    Value real = scale(apply<math::SinOp>(x), apply<math::CoshOp>(y));
    return create(real, scale(apply<math::CosOp>(x), apply<math::SinhOp>(y)));
  }

  Value cos() {
    Value real = scale(apply<math::CosOp>(x), apply<math::CoshOp>(y));
    Value imaginary = scale(apply<math::SinOp>(x), apply<math::SinhOp>(y));
    return create(real, apply<arith::NegFOp>(imaginary));
  }

  Value log() { return logOf(z, x, apply<arith::SubFOp>(x, constant(1))); }

  Value log1p() {
    Value shifted = apply<arith::AddFOp>(x, constant(1));
    return logOf(create(shifted, y), shifted, x);
  }

private:
  template <typename OpT, typename... Operands>
  Value apply(Operands... operands) {
    return OpT::create(b, operands..., flags);
  }
  Value constant(double value) {
    return arith::ConstantOp::create(b, b.getFloatAttr(x.getType(), value));
  }
  Value create(Value real, Value imaginary) {
    return complex::CreateOp::create(b, z.getType(), real, imaginary);
  }

  /// A product in which a zero `factor` wins over an overflow.
  Value scale(Value factor, Value large) {
    Value product = apply<arith::MulFOp>(factor, large);
    Value isZero = arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, factor,
                                         constant(0));
    Value sign = apply<math::CopySignOp>(constant(1), large);
    return b.select(isZero, apply<arith::MulFOp>(factor, sign), product);
  }

  /// The logarithm of `whole`, which is `real + iy`. Near 1 it needs `excess`,
  /// which is `real - 1` without its rounding error.
  Value logOf(Value whole, Value real, Value excess) {
    auto isSmall = [&](Value value) {
      return arith::CmpFOp::create(b, arith::CmpFPredicate::OLT,
                                   apply<math::AbsFOp>(value), constant(0.5));
    };
    Value isRealNear = isSmall(excess);
    Values magnitude = b.ifElse(
        b.both(isRealNear, isSmall(y)),
        [&] {
          Value part = apply<arith::MulFOp>(
              excess, apply<arith::AddFOp>(excess, constant(2)));
          Value normExcess =
              apply<arith::AddFOp>(part, apply<arith::MulFOp>(y, y));
          Value twice = apply<math::Log1pOp>(normExcess);
          return Values{apply<arith::MulFOp>(twice, constant(0.5))};
        },
        [&] {
          return Values{apply<math::LogOp>(apply<complex::AbsOp>(whole))};
        });
    return create(magnitude.front(), apply<math::Atan2Op>(y, real));
  }

  Emitter b;
  Value z, x, y;
  arith::FastMathFlagsAttr flags;
};
} // namespace

static Value expandCancelling(Operation *op) {
  if (isa<complex::SinOp>(op))
    return ComplexFunction(op).sin();
  if (isa<complex::CosOp>(op))
    return ComplexFunction(op).cos();
  if (isa<complex::LogOp>(op))
    return ComplexFunction(op).log();
  if (isa<complex::Log1pOp>(op))
    return ComplexFunction(op).log1p();
  return {};
}

void kin::expandComplexOps(Operation *root) {
  bool hasComplexOps = false;
  root->walk([&](Operation *op) {
    hasComplexOps |= isa_and_present<complex::ComplexDialect>(op->getDialect());
    if (Value result = expandCancelling(op)) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  });
  if (!hasComplexOps)
    return;

  RewritePatternSet patterns(root->getContext());
  populateComplexToStandardConversionPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.addLegalDialect<arith::ArithDialect, math::MathDialect>();
  target.addLegalOp<complex::CreateOp, complex::ImOp, complex::ReOp>();
  // No op is illegal, so this cannot fail; one that is left is reported later.
  (void)applyPartialConversion(root, target, std::move(patterns));
}
