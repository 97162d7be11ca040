//===- ExactMath.h - Math that every target expands alike -------*- C++ -*-===//

#ifndef KIN_CODEGEN_EXACTMATH_H
#define KIN_CODEGEN_EXACTMATH_H

#include "Codegen/Num.h"

namespace mlir::kin::formula {

inline Num isOdd(Num n) { return isEqual(n & 1, 1); }

/// An integer to an integer power. It wraps, and truncates towards zero.
Num emitIPowI(Num x, Num n);

/// Expands `math.clampf` and the tests of a float's class, which upstream does
/// not convert to the LLVM dialect. Returns nothing for any other op.
std::optional<Num> expandExact(NumBuilder &builder, Operation *op);

} // namespace mlir::kin::formula

#endif // KIN_CODEGEN_EXACTMATH_H
