//===- Arithmetic.h - Complex arithmetic on scalars or vectors --*- C++ -*-===//

#ifndef KIN_LIBRARY_FFT_ARITHMETIC_H
#define KIN_LIBRARY_FFT_ARITHMETIC_H

#include "Codegen/Emitter.h"
#include "Library/FFT/Numbers.h"
#include "kin/Hardware/HardwareTree.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::kin::fft {

/// A null part is known to be zero, and costs nothing. That halves the work of
/// a real transform, and of a padded one.
struct Complex {
  Value re;
  Value im;

  /// The inverse transform is the forward one between two of these.
  Complex swap() const { return {im, re}; }
};
using Complexes = SmallVector<Complex>;

/// Swaps the parts of each of `values`.
Complexes swapAll(ArrayRef<Complex> values);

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

  Complex constant(Constant c);
  /// `z` with no null part.
  Complex materialize(Complex z);
  Complex select(Value condition, Complex x, Complex y);

  Complex add(Complex x, Complex y);
  Complex sub(Complex x, Complex y);
  Complex conjugate(Complex z) { return {z.re, negate(z.im)}; }
  Complex timesI(Complex z) { return {negate(z.im), z.re}; }
  Complex mul(Complex x, Complex y);
  Complex mul(Complex z, Constant c);
  /// `z * factor + addend`.
  Complex scale(Complex z, long double factor, Complex addend = {});

  /// Loads or stores an element of a one-dimensional array.
  Complex load(Value array, Value index);
  void store(Complex z, Value array, Value index);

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
Complexes emitCodelet(Arithmetic &a, ArrayRef<Complex> x);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_ARITHMETIC_H
