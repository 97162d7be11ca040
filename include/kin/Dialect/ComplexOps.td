//===- ComplexOps.td - Functions of complex numbers --------*- tablegen -*-===//

#ifndef KIN_DIALECT_COMPLEXOPS_TD
#define KIN_DIALECT_COMPLEXOPS_TD

include "kin/Dialect/KinAttributes.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_ComplexOp : Kin_Op<"complex", [Pure, SameOperandsAndResultType]> {
  let summary = "A function that the complex dialect lacks";
  let description = [{
    One of `sinh`, `cosh`, `asin`, `acos`, `atan`, `asinh`, `acosh`, `atanh`,
    `exp2`, `log2` and `log10`. Branch cuts, signed zeros and infinities are
    those of C's Annex G.

    ```mlir
    func.func @arcsine(%z: complex<f64>) -> complex<f64> {
      %w = kin.complex asin %z : complex<f64>
      return %w : complex<f64>
    }
    ```
  }];
  let arguments = (ins Kin_ComplexFunctionAttr:$function,
                       Complex<AnyFloat>:$operand);
  let results = (outs Complex<AnyFloat>:$result);
  let assemblyFormat = "$function $operand attr-dict `:` type($result)";
}

#endif // KIN_DIALECT_COMPLEXOPS_TD
