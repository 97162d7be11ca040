//===- Format.cpp - Reads, rounds and converts floats ---------------------===//

#include "Format.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace kin::emulator;
using llvm::APFloat;
using U = uint64_t;

static const llvm::fltSemantics &getSemantics(Type type) {
  if (type.bits == 16)
    return type.kind == Type::BFloat ? APFloat::BFloat() : APFloat::IEEEhalf();
  return type.bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

static llvm::RoundingMode getMode(int rounding) {
  return rounding == FE_TOWARDZERO ? APFloat::rmTowardZero
         : rounding == FE_DOWNWARD ? APFloat::rmTowardNegative
         : rounding == FE_UPWARD   ? APFloat::rmTowardPositive
                                   : APFloat::rmNearestTiesToEven;
}

/// Takes "rn" or its like, followed by `suffix`.
static std::optional<int> takeRounding(Statement &statement, StringRef suffix) {
  for (auto [name, rounding] :
       {std::pair("rn", FE_TONEAREST), std::pair("rz", FE_TOWARDZERO),
        std::pair("rm", FE_DOWNWARD), std::pair("rp", FE_UPWARD)})
    if (statement.take((name + suffix).str()))
      return rounding;
  return std::nullopt;
}

Format Format::take(Statement &statement, Type type) {
  return {type, takeRounding(statement, "").value_or(FE_TONEAREST),
          statement.take("ftz"), statement.take("sat")};
}

static double flush(const Format &format, double value) {
  if (!format.flushes)
    return value;
  int lowest = APFloat::semanticsMinExponent(getSemantics(format.type));
  return std::abs(value) < std::ldexp(1, lowest) ? std::copysign(0, value)
                                                 : value;
}

double Format::read(U bits) const {
  if (type.bits == 64)
    return flush(*this, llvm::bit_cast<double>(bits));
  if (type.bits == 32)
    return flush(*this, llvm::bit_cast<float>(uint32_t(bits)));
  APFloat narrow(getSemantics(type), llvm::APInt(16, uint16_t(bits)));
  return flush(*this, narrow.convertToDouble());
}

U Format::write(double value) const {
  value = flush(*this, saturates ? std::fmin(std::fmax(value, 0), 1) : value);
  if (type.bits == 64)
    return llvm::bit_cast<U>(value);
  // A narrower NaN loses its sign and its payload.
  if (std::isnan(value))
    return llvm::maxIntN(type.bits);
  if (type.bits == 32)
    return llvm::bit_cast<uint32_t>(static_cast<float>(value));
  APFloat narrow(value);
  bool isInexact = false;
  narrow.convert(getSemantics(type), getMode(rounding), &isInexact);
  return narrow.bitcastToAPInt().getZExtValue();
}

static U saturate(__int128 value, Type to) {
  if (to.kind == Type::Signed)
    return std::clamp<__int128>(value, llvm::minIntN(to.bits),
                                llvm::maxIntN(to.bits));
  return std::clamp<__int128>(value, 0, llvm::maxUIntN(to.bits));
}

static Decoded convertInteger(Statement &s, Type to, Type from) {
  if (!to.isFloat())
    return compute(s, [=, saturates = s.take("sat")](U a) {
      return saturates ? saturate(from.read(a), to) : to.wrap(from.wrap(a));
    });
  std::optional<int> rounding = takeRounding(s, "");
  if (!rounding)
    return std::nullopt;
  return compute(s, [=](U a) {
    APFloat result(getSemantics(to));
    result.convertFromAPInt(llvm::APInt(64, from.wrap(a)),
                            from.kind == Type::Signed, getMode(*rounding));
    return result.bitcastToAPInt().getZExtValue();
  });
}

static Decoded convertFloat(Statement &s, Type to, Type from) {
  std::optional<int> whole = takeRounding(s, "i");
  Format output = Format::take(s, to);
  Format input = {from, whole.value_or(FE_TONEAREST),
                  output.flushes && from.bits == 32};
  output.flushes &= to.bits == 32;
  auto read = [=](U a) {
    Rounding scope(input);
    return whole ? std::nearbyint(input.read(a)) : input.read(a);
  };
  auto convert = [=](U a) {
    double value = read(a);
    Rounding scope(output);
    return output.write(value);
  };
  if (to.lanes == 2)
    return compute(
        s, [=](U a, U b) { return convert(a) << to.bits | convert(b); });
  if (to.isFloat())
    return compute(s, convert);
  if (!whole)
    return std::nullopt;
  return compute(s, [=](U a) -> U {
    double value = read(a);
    if (std::isnan(value))
      return from.bits == 64 || to.bits == 64 ? to.wrap(U(1) << (to.bits - 1))
                                              : 0;
    return saturate(static_cast<__int128>(std::clamp(value, -0x1p64, 0x1p64)),
                    to);
  });
}

Decoded kin::emulator::decodeConversion(Statement &statement) {
  std::optional<Type> to = statement.takeType(), from = statement.takeType();
  if (statement.name != "cvt" || !from)
    return std::nullopt;
  return from->isFloat() ? convertFloat(statement, *to, *from)
                         : convertInteger(statement, *to, *from);
}
