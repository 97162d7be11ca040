//===- Functions.h - The math functions under test --------------*- C++ -*-===//

#ifndef KIN_TEST_ACCURACY_FUNCTIONS_H
#define KIN_TEST_ACCURACY_FUNCTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <mpfr.h>
#include <string>

namespace mlir::kin::test {

/// What a function's second argument is.
enum class Second { None, Float, Exponent, IntegerExponent };

struct Function {
  llvm::StringRef name;
  /// Computes %r from %x and %y. `$T` is their type, `$I` is that shape of i32,
  /// `$F` is the place of fast-math flags, and `$[1$]` is 1 in every lane.
  std::string body;
  Second second;
  int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr);
  /// The C library's function, for comparing speed.
  double (*libmF64)(double, double);
  float (*libmF32)(float, float);
  /// Where it is usually called.
  double low, high;
  /// The error allowed without fast-math flags, in ULP.
  double bound = 1;
};

llvm::ArrayRef<Function> getFunctions();

} // namespace mlir::kin::test

#endif // KIN_TEST_ACCURACY_FUNCTIONS_H
