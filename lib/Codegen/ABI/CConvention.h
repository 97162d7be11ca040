//===- CConvention.h - How C passes complex numbers -------------*- C++ -*-===//
//
// LLVM knows the convention for scalars, and leaves aggregates to its front
// ends.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_ABI_CCONVENTION_H
#define KIN_CODEGEN_ABI_CCONVENTION_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::kin {

/// What a parameter or a result must be in LLVM, to go where C puts it.
enum class Passing {
  /// The value itself.
  Direct,
  /// A vector of the two parts.
  Packed,
  /// Each part as a parameter; as a result, a struct of them.
  Parts,
  /// An array of the two parts.
  Array,
  /// A `byval` pointer.
  OnStack,
};

/// Whether C has a complex type, or a struct like it, for `type`.
inline bool isCComplex(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex && isa<Float32Type, Float64Type>(complex.getElementType());
}

/// The convention of x86-64 or AArch64, applied to one function.
class CConvention {
public:
  explicit CConvention(const llvm::Triple &triple) : isX86(triple.isX86()) {}

  /// Call it for each parameter, in order.
  Passing addParameter(Type type) {
    if (!isCComplex(type)) {
      freeRegisters -= isa<FloatType, VectorType>(type);
      return Passing::Direct;
    }
    if (!isX86)
      return Passing::Array;
    // A number is never split between a register and the stack.
    Passing passing = getResult(type);
    int needed = passing == Passing::Parts ? 2 : 1;
    if (needed > freeRegisters)
      return Passing::OnStack;
    freeRegisters -= needed;
    return passing;
  }

  Passing getResult(Type type) const {
    if (!isCComplex(type))
      return Passing::Direct;
    return isX86 && cast<ComplexType>(type).getElementType().isF32()
               ? Passing::Packed
               : Passing::Parts;
  }

  /// Whether a struct of more than 16 bytes goes on the stack, and not as the
  /// address of a copy.
  bool putsStructsOnStack() const { return isX86; }

private:
  bool isX86;
  /// The vector registers of x86-64.
  int freeRegisters = 8;
};

} // namespace mlir::kin

#endif // KIN_CODEGEN_ABI_CCONVENTION_H
