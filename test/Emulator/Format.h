//===- Format.h - The floats that an instruction works on -------*- C++ -*-===//

#ifndef KIN_EMULATOR_FORMAT_H
#define KIN_EMULATOR_FORMAT_H

#include "Statement.h"

#include <cfenv>

namespace kin::emulator {

/// Every float is computed as a `double`, and then rounded to its own type.
struct Format {
  /// Takes the modifiers for rounding, flushing and saturation.
  static Format take(Statement &statement, Type type);

  /// The first lane of `bits`.
  double read(uint64_t bits) const;
  /// It must be called under `Rounding`.
  uint64_t write(double value) const;

  Type type;
  int rounding = FE_TONEAREST;
  bool flushes = false;
  bool saturates = false;
};

/// Has the host round as a format asks, for as long as this lives.
class Rounding {
public:
  explicit Rounding(const Format &format)
      : isDirected(format.rounding != FE_TONEAREST) {
    if (isDirected)
      std::fesetround(format.rounding);
  }
  ~Rounding() {
    if (isDirected)
      std::fesetround(FE_TONEAREST);
  }

private:
  bool isDirected;
};

/// As `compute`, for a `function` of `double`s that is applied to each lane.
template <typename... Bits, typename Function>
Decoded computeLanes(const Statement &statement, Format format,
                     Function function) {
  if constexpr (!std::is_invocable_v<
                    Function, std::conditional_t<true, double, Bits>...>) {
    return computeLanes<uint64_t, Bits...>(statement, format, function);
  } else {
    return compute(statement, [=](Bits... inputs) {
      Rounding scope(format);
      uint64_t result = 0;
      for (unsigned lane = 0; lane < format.type.lanes; ++lane) {
        unsigned shift = lane * format.type.bits;
        result |= format.write(function(format.read(inputs >> shift)...))
                  << shift;
      }
      return result;
    });
  }
}

} // namespace kin::emulator

#endif // KIN_EMULATOR_FORMAT_H
