//===- Intrinsics.cpp - The intrinsics in code for AMD's GPUs -------------===//

#include "Format.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <mpfr.h>

using namespace kin::emulator;
using U = uint64_t;

/// `trig.preop`: 53 bits of 2 / pi, from those that matter for `x` on.
static double getBitsOfTwoOverPi(double x, U segment) {
  int exponent = llvm::bit_cast<U>(x) >> 52 & 0x7FF;
  int shift = 53 * (segment & 31) + std::max(exponent - 1077, 0);
  MPFR_DECL_INIT(bits, 1300);
  mpfr_const_pi(bits, MPFR_RNDN);
  mpfr_ui_div(bits, 2, bits, MPFR_RNDZ);
  mpfr_mul_2si(bits, bits, shift, MPFR_RNDZ);
  mpfr_frac(bits, bits, MPFR_RNDZ);
  double whole = std::floor(std::ldexp(mpfr_get_d(bits, MPFR_RNDZ), 53));
  return std::ldexp(whole, (exponent >= 1968 ? 128 : 0) - 53 - shift);
}

static Decoded decodeMath(Statement &s, StringRef name, Format format) {
  auto *function =
      llvm::StringSwitch<double (*)(double)>(name)
          .Case("exp", std::exp)
          .Case("exp2", std::exp2)
          .Case("log", std::log)
          .Case("log2", std::log2)
          .Case("log10", std::log10)
          .Case("amdgcn.rcp", [](double a) { return 1 / a; })
          .Case("amdgcn.rsq", [](double a) { return 1 / std::sqrt(a); })
          .Case("amdgcn.frexp.mant",
                [](double a) {
                  int exponent;
                  return std::frexp(a, &exponent);
                })
          .Default(nullptr);
  if (function)
    return computeLanes(s, format, function);
  if (name == "amdgcn.fract")
    return compute(s, [=](U a) {
      U bits = format.write(format.read(a) - std::floor(format.read(a)));
      return bits - (bits == format.write(1));
    });
  if (name == "amdgcn.frexp.exp")
    return compute(s, [=](U a) {
      double x = format.read(a);
      return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0;
    });
  if (name == "ldexp")
    return compute(s, [=](U a, U b) {
      return format.write(std::ldexp(format.read(a), int32_t(b)));
    });
  if (name == "amdgcn.trig.preop")
    return compute(s, [=](U a, U b) {
      return format.write(getBitsOfTwoOverPi(format.read(a), b));
    });
  return std::nullopt;
}

/// A lane that takes no part hands out 0.
static Instruction permute(Operand result, Operand address, Operand value) {
  return {nullptr, Instruction::Warp, [=](Team wave) {
            SmallVector<U, 64> values(64);
            for (auto [lane, item] : llvm::enumerate(wave))
              if (item)
                values[lane] = item->get(value);
            for (Item *item : wave)
              if (item)
                item->set(
                    result,
                    values[item->get(address) / 4 % item->launch->warpSize]);
          }};
}

/// `mbcnt`: adds the bits of one half of a mask that are below the item's lane.
static Instruction countLanes(ArrayRef<Operand> operands, unsigned first) {
  return {[=, result = operands[0], mask = operands[1],
           start = operands[2]](Item &item) {
    U below = (U(1) << item.get({kLane})) - 1;
    item.set(result, item.get(start) + llvm::popcount(uint32_t(
                                           item.get(mask) & below >> first)));
  }};
}

static Decoded decodeWork(StringRef name, ArrayRef<Operand> operands) {
  if (name == "s.barrier")
    return Instruction{nullptr, Instruction::Group, [](Team) {}};
  if (name == "ds.bpermute")
    return permute(operands[0], operands[1], operands[2]);
  if (name == "mbcnt.lo" || name == "mbcnt.hi")
    return countLanes(operands, name == "mbcnt.lo" ? 0 : 32);
  if (name == "implicitarg.ptr")
    return Instruction{[result = operands[0]](Item &item) {
      item.set(result, item.launch->implicitArguments);
    }};
  for (auto [prefix, first] : {std::pair("workitem.id.", kItemId),
                               std::pair("workgroup.id.", kGroupId)})
    if (name.consume_front(prefix))
      return Instruction{
          [result = operands[0], id = Operand{first + unsigned(name[0] - 'x')}](
              Item &item) { item.set(result, item.get(id)); }};
  return std::nullopt;
}

Decoded kin::emulator::decodeIntrinsic(Statement &s) {
  if (s.name != "llvm")
    return std::nullopt;
  std::optional<Type> type = s.takeType();
  s.take("i32");
  std::string whole = llvm::join(std::exchange(s.modifiers, {}), ".");
  StringRef name = whole;
  if (type)
    return decodeMath(s, name, {*type});
  return name.consume_front("amdgcn.") ? decodeWork(name, s.getScalars())
                                       : std::nullopt;
}
