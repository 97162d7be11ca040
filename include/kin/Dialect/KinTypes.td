//===- KinTypes.td - Type variables ------------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_KINTYPES_TD
#define KIN_DIALECT_KINTYPES_TD

include "kin/Dialect/KinDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"

class Kin_PlaceholderType<string name, string typeMnemonic>
    : TypeDef<Kin_Dialect, name,
              [MemRefElementTypeInterface, VectorElementTypeInterface]> {
  let mnemonic = typeMnemonic;
  let parameters = (ins "::mlir::StringAttr":$variable);
  let assemblyFormat = "`<` custom<VariableName>($variable) `>`";
}

def Kin_VarType : Kin_PlaceholderType<"Var", "var"> {
  let summary = "A type variable";
  let description = [{
    Stands for the type that a call gives it, in an overload's signature and
    body. It is substituted inside any type that can hold it.

    ```mlir
    kin.function @first
    kin.overload @first on generic (%a: memref<?x!kin.var<T>>) -> !kin.var<T> {
      %c0 = arith.constant 0 : index
      %x = memref.load %a[%c0] : memref<?x!kin.var<T>>
      kin.return %x : !kin.var<T>
    }
    ```
  }];
}

def Kin_RealType : Kin_PlaceholderType<"Real", "real"> {
  let summary = "The type of a complex type variable's parts";
  let description = [{
    If `T` is `complex<f32>`, then `!kin.real<T>` is `f32`.

    ```mlir
    kin.function @part
    kin.overload @part on generic (%z: !kin.var<T>) -> !kin.real<T> where T: complex {
      %x = kin.dispatch "complex.re"(%z) : (!kin.var<T>) -> !kin.real<T>
      kin.return %x : !kin.real<T>
    }
    ```
  }];
}

#endif // KIN_DIALECT_KINTYPES_TD
