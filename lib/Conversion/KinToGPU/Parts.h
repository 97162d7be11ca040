//===- Parts.h - Values as several plain numbers ----------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_PARTS_H
#define KIN_CONVERSION_KINTOGPU_PARTS_H

#include "Codegen/Emitter.h"

namespace mlir::kin {

/// Carries a number, a complex number or a vector through something that takes
/// only numbers of certain widths. A shuffle takes a `complex<f64>` as four
/// `i32`s, for example, and a parameter takes an `i1` as an `i8`.
class Parts {
public:
  /// `i8` to `i64`, `index` and the usual floats.
  static Parts forParameters() { return {8, 64}; }
  /// `i32` and `f32`.
  static Parts forShuffles() { return {32, 32}; }

  /// The types of the parts; none if `type` cannot be split.
  SmallVector<Type> getTypes(Type type) const;
  bool canSplit(Type type) const { return !getTypes(type).empty(); }
  Values split(Emitter &b, Value value) const;
  /// Rebuilds a value of `type` from the front of `parts`, which it consumes.
  Value join(Emitter &b, Type type, ValueRange &parts) const;

private:
  Parts(unsigned minBits, unsigned maxBits)
      : minBits(minBits), maxBits(maxBits) {}

  bool isWhole(Type type) const;
  /// The type and the number of the integers that hold a number's bits.
  std::pair<IntegerType, unsigned> getPieces(Type number) const;

  unsigned minBits, maxBits;
};

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_PARTS_H
