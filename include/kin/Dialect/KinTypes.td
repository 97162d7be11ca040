//===- KinTypes.td - Types ---------------------------------*- tablegen -*-===//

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

def Kin_ItemType : TypeDef<Kin_Dialect, "Item"> {
  let summary = "A work item";
  let description = [{
    `!kin.item<N>` is an item of a range with `N` dimensions, from 1 to 3.
    `!kin.nd_item<N>` also belongs to a group, with which it can share memory
    and wait at barriers.

    ```mlir
    func.func private @alone(!kin.item<1>)
    func.func private @in_a_group(!kin.nd_item<3>)
    ```
  }];
  // It has two mnemonics, so the dialect parses and prints it.
  let typeName = "kin.item";
  let parameters = (ins "unsigned":$rank, "bool":$grouped);
  let extraClassDeclaration = [{
    static constexpr unsigned kMaxRank = 3;
  }];
  let genVerifyDecl = 1;
}

def Kin_AnyItem : Type<Kin_ItemType.predicate,
    "a !kin.item or a !kin.nd_item", "::mlir::kin::ItemType">;

def Kin_GroupItem : Type<And<[Kin_ItemType.predicate,
    CPred<"::llvm::cast<::mlir::kin::ItemType>($_self).getGrouped()">]>,
    "a !kin.nd_item, since a !kin.item has no group", "::mlir::kin::ItemType">;

def Kin_Number : AnyTypeOf<
    [AnySignlessIntegerOrIndex, AnyFloat, Kin_VarType, Kin_RealType],
    "an integer or a float">;

def Kin_DescriptorType : TypeDef<Kin_Dialect, "Descriptor"> {
  let mnemonic = "descriptor";
  let summary = "A request to a device library, which exists only when compiling";
  let description = [{
    The named library checks the fields and normalizes them: strings ignore
    case, and implied fields are filled in. Equal fields give the same type.

    ```mlir
    func.func private @takes(!kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "r2c", execution = "thread"}>)
    ```
  }];
  let parameters = (ins "::mlir::StringAttr":$library,
                        "::mlir::DictionaryAttr":$fields);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

#endif // KIN_DIALECT_KINTYPES_TD
