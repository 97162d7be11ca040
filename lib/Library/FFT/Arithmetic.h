//===- Arithmetic.h - Complex arithmetic on scalars or vectors --*- C++ -*-===//

#ifndef KIN_LIBRARY_FFT_ARITHMETIC_H
#define KIN_LIBRARY_FFT_ARITHMETIC_H

#include "Codegen/Emitter.h"
#include "Library/FFT/Numbers.h"
#include "kin/Hardware/HardwareTree.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::kin::fft {

/// One complex value of a signal. A null part is known to be zero, and costs
/// nothing. That halves the work of a real transform, and of a padded one.
struct Point {
  Value re;
  Value im;

  /// The inverse transform is the forward one between two of these.
  Point swap() const { return {im, re}; }
};
using Points = SmallVector<Point>;

/// Swaps the parts of each of `values`.
Points swapAll(ArrayRef<Point> values);

class Arithmetic {
public:
  /// `type` is a float or a vector of floats. Tables go in `module`.
  Arithmetic(Emitter &b, ModuleOp module, Type type,
             const HardwareNode &hardware)
      : b(b), module(module), type(type),
        fuses(hardware.has(Capability::FusedMultiplyAdd)) {}

  Emitter &getEmitter() const { return b; }
  ModuleOp getModule() const { return module; }
  Type getType() const { return type; }

  Point constant(Constant c);
  /// `z` with no null part.
  Point materialize(Point z);
  Point select(Value condition, Point x, Point y);

  Point add(Point x, Point y);
  Point sub(Point x, Point y);
  Point conjugate(Point z) { return {z.re, negate(z.im)}; }
  Point timesI(Point z) { return {negate(z.im), z.re}; }
  Point mul(Point x, Point y);
  Point mul(Point z, Constant c);
  /// `z * factor + addend`.
  Point scale(Point z, long double factor, Point addend = {});

  /// Loads or stores an element of a one-dimensional array.
  Point load(Value array, Value index);
  void store(Point z, Value array, Value index);

  /// Adds `values` to the module as a constant, with a row for each part.
  Value addTable(ArrayRef<Constant> values);

private:
  Value constant(long double x);
  Value negate(Value x);
  Value add(Value x, Value y);
  Value sub(Value x, Value y);
  Value mulAdd(Value x, Value y, Value addend);

  Emitter &b;
  ModuleOp module;
  Type type;
  bool fuses;
};

/// The forward transform of `x`, as straight-line code.
Points emitCodelet(Arithmetic &a, ArrayRef<Point> x);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_ARITHMETIC_H
