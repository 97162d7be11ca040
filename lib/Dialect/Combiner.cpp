//===- Combiner.cpp - What a combiner does to each type -------------------===//

#include "Dialect/Combiner.h"

using namespace mlir;
using namespace mlir::kin;

std::optional<arith::AtomicRMWKind> kin::getArithKind(Combiner combiner,
                                                      Type type) {
  using Kind = arith::AtomicRMWKind;
  auto pick = [&](Kind forIntegers, std::optional<Kind> forFloats = {}) {
    return isa<FloatType>(type) ? forFloats : forIntegers;
  };
  switch (combiner) {
  case Combiner::Add:
    return pick(Kind::addi, Kind::addf);
  case Combiner::Mul:
    return pick(Kind::muli, Kind::mulf);
  case Combiner::Min:
    return pick(Kind::mins, Kind::minnumf);
  case Combiner::Max:
    return pick(Kind::maxs, Kind::maxnumf);
  case Combiner::UMin:
    return pick(Kind::minu);
  case Combiner::UMax:
    return pick(Kind::maxu);
  case Combiner::And:
    return pick(Kind::andi);
  case Combiner::Or:
    return pick(Kind::ori);
  case Combiner::Xor:
    return pick(Kind::xori);
  case Combiner::Exchange:
    return Kind::assign;
  }
  llvm_unreachable("unknown combiner");
}

TypedAttr kin::getIdentity(Combiner combiner, Type type) {
  if (auto real = dyn_cast<FloatType>(type)) {
    if (combiner == Combiner::Add || combiner == Combiner::Mul)
      return FloatAttr::get(type, combiner == Combiner::Mul ? 1.0 : 0.0);
    return FloatAttr::get(type, APFloat::getInf(real.getFloatSemantics(),
                                                combiner == Combiner::Max));
  }
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  APInt value(width, combiner == Combiner::Mul ? 1 : 0);
  if (combiner == Combiner::And || combiner == Combiner::UMin)
    value.setAllBits();
  else if (combiner == Combiner::Min)
    value = APInt::getSignedMaxValue(width);
  else if (combiner == Combiner::Max)
    value = APInt::getSignedMinValue(width);
  return IntegerAttr::get(type, value);
}

LogicalResult kin::verifyCombiner(Operation *op, Combiner combiner, Type type) {
  if (getArithKind(combiner, type))
    return success();
  return op->emitOpError("with '")
         << stringifyCombiner(combiner) << "' needs integers, not " << type;
}
