//===- DispatchOps.td - Targets, overloads and calls -------*- tablegen -*-===//

#ifndef KIN_DIALECT_DISPATCHOPS_TD
#define KIN_DIALECT_DISPATCHOPS_TD

include "kin/Dialect/KinAttributes.td"
include "kin/Dialect/KinInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_TargetOp : Kin_Op<"target", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Adds a node to the tree of hardware";
  let description = [{
    The node is known throughout its module and the modules nested in it. It
    inherits its parent's overloads, back end, chip and capabilities; the
    attributes override the last three. `driver` names a shared library that
    gives it memory of its own.

    ```mlir
    kin.target npu extends dpu
    kin.target tiny_npu extends npu {f64 = false}
    ```
  }];
  let arguments = (ins Kin_HardwareAttr:$node, Kin_HardwareAttr:$extends,
                       OptionalAttr<StrAttr>:$backend,
                       OptionalAttr<StrAttr>:$chip,
                       OptionalAttr<BoolAttr>:$f16,
                       OptionalAttr<BoolAttr>:$f64,
                       OptionalAttr<BoolAttr>:$atomics64,
                       OptionalAttr<BoolAttr>:$own_memory);
  let assemblyFormat = [{
    custom<Hardware>($node) `extends` custom<Hardware>($extends) attr-dict
  }];
  let extraClassDeclaration = [{
    /// Not a property, so that the op's bytecode has one layout.
    static constexpr ::llvm::StringLiteral kDriverAttrName = "driver";

    HardwareSpec getSpec();
  }];
  let hasVerifier = 1;
}

def Kin_FunctionOp : Kin_Op<"function", [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "Declares a name that only overloads define";
  let description = [{
    It has no signature or body, so a call that no overload accepts is an error.

    ```mlir
    kin.function @scale
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       OptionalAttr<StrAttr>:$sym_visibility);
  let assemblyFormat = "$sym_name attr-dict";
}

class Kin_OverloadBase<string mnemonic> : Kin_Op<mnemonic, [
    AffineScope, AutomaticAllocationScope, HasParent<"::mlir::ModuleOp">,
    IsolatedFromAbove, Kin_Overload,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins Kin_CalleeAttr:$callee, Kin_HardwareAttr:$hardware,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<TypedArrayAttrBase<Kin_BoundAttr, "bounds">>:$bounds,
                       OptionalAttr<DictionaryAttr>:$matching,
                       DefaultValuedOptionalAttr<I64Attr, "0">:$priority);
  let regions = (region MinSizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

def Kin_OverloadOp : Kin_OverloadBase<"overload"> {
  let summary = "Defines a callee for some hardware and types";
  let description = [{
    The callee is a `kin.function`, a `func.func` or an op. The overload serves
    calls on its hardware and on all hardware beneath it. Its body is compiled
    for the hardware of each call.

    `where` bounds type variables. `matching` names the attribute values that it
    serves. `priority` settles ties, and the higher wins. With `when @guard`, it
    serves only the calls for which that function is true. `= @f` is short for
    a body that calls `@f`.

    ```mlir
    !T = !kin.var<T>
    kin.function @twice
    kin.overload @twice on gpu (%x: !T) -> !T where T: float {
      %r = kin.dispatch "arith.addf"(%x, %x) : (!T, !T) -> !T
      kin.return %r : !T
    }

    func.func private @less(f32, f32) -> i1
    kin.overload "arith.cmpf" on dpu (%a: f32, %b: f32) -> i1
        matching {predicate = 4} priority 1 = @less
    ```
  }];
}

def Kin_IntrinsicOp : Kin_OverloadBase<"intrinsic"> {
  let summary = "An overload whose own ops are never dispatched";
  let description = [{
    The same as `kin.overload`, except that the ops in its body mean themselves.
    Functions that it calls are still dispatched.

    ```mlir
    kin.intrinsic "arith.addi" on dpu (%a: i64, %b: i64) -> i64 {
      %r = arith.subi %a, %b : i64
      kin.return %r : i64
    }
    ```
  }];
}

def Kin_ReturnOp : Kin_Op<"return", [
    Pure, ReturnLike, Terminator,
    ParentOneOf<["OverloadOp", "IntrinsicOp", "KernelOp"]>]> {
  let summary = "Returns from an overload or a kernel";
  let description = [{
    Its operands have the overload's result types.

    ```mlir
    kin.function @identity
    kin.overload @identity on generic (%x: f32) -> f32 {
      kin.return %x : f32
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$operands);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
  let hasVerifier = 1;
}

def Kin_DispatchOp : Kin_Op<"dispatch", [
    Kin_DispatchSite, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls the nearest overload";
  let description = [{
    The callee runs on the hardware of the code around it, or on the hardware
    after `on`. Inside an overload of the same callee, `next` chooses among the
    candidates that rank below that overload.

    Attributes without a dialect prefix are the callee's. The op has unknown
    effects, so no upstream pass folds it away before it is resolved.

    ```mlir
    kin.function @f
    kin.overload @f on dpu (%x: f32) -> f32 {
      %r = kin.dispatch next @f(%x) : (f32) -> f32
      kin.return %r : f32
    }
    func.func @main(%x: f32) -> i1 {
      %y = kin.dispatch @f(%x) on dpu : (f32) -> f32
      %less = kin.dispatch "arith.cmpf"(%x, %y) {predicate = 4} : (f32, f32) -> i1
      return %less : i1
    }
    ```
  }];
  let arguments = (ins Kin_CalleeAttr:$callee, Variadic<AnyType>:$arguments,
                       OptionalAttr<Kin_HardwareAttr>:$hardware,
                       OptionalAttr<DictionaryAttr>:$callee_attrs,
                       UnitAttr:$next);
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = [{
    (`next` $next^)? custom<Callee>($callee) `` `(` $arguments `)`
    `` custom<Placement>($hardware, $callee_attrs, attr-dict)
    `:` functional-type($arguments, $results)
  }];
  let extraClassDeclaration = [{
    FunctionType getCalleeType();
  }];
  let hasVerifier = 1;
}

def Kin_AttributeOp : Kin_Op<"attribute", [Pure]> {
  let summary = "The value of an attribute of the call that is being served";
  let description = [{
    It stands in an overload that matches the attribute with `#kin.any`, or in
    that overload's guard. It has a result for each number in the value, and
    becomes constants: each value gets an instance of its own.

    ```mlir
    !x = memref<?x?x?x?xf32>
    func.func private @convolve(!x, !x, !x, index, index)
    kin.overload "linalg.conv_2d_nchw_fchw" on dpu (%x: !x, %k: !x, %y: !x)
        matching {strides = #kin.any} {
      %down, %across = kin.attribute "strides" : index, index
      func.call @convolve(%x, %k, %y, %down, %across) : (!x, !x, !x, index, index) -> ()
      kin.return
    }
    ```
  }];
  let arguments = (ins StrAttr:$key);
  let results = (outs Variadic<AnyTypeOf<[AnySignlessIntegerOrIndex, AnyFloat]>>:$results);
  let assemblyFormat = "$key attr-dict `:` type($results)";
  let hasVerifier = 1;
}

def Kin_ConstantOp : Kin_Op<"constant", [Pure]> {
  let summary = "A number of a type that may not be known yet";
  let description = [{
    Becomes an upstream constant once its type is known. The value is an
    integer, a float, `inf`, `nan`, `true`, `false`, or `[real, imaginary]`. A
    vector gets it in every lane. It is an error if an integer type cannot hold
    the value exactly, or if the value overflows a float type.

    ```mlir
    !T = !kin.var<T>
    kin.function @half
    kin.overload @half on generic () -> !T where T: float {
      %k = kin.constant 0.5 : !T
      kin.return %k : !T
    }
    ```
  }];
  let arguments = (ins AnyAttr:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "custom<Number>($value) attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    /// The value as an attribute of the op's type, which must be concrete: an
    /// `ArrayAttr` for `complex.constant`, or else one for `arith.constant`.
    /// Returns null, and sets `problem`, if the type cannot hold the value.
    Attribute getTypedValue(std::string &problem);
  }];
  let hasVerifier = 1;
}

#endif // KIN_DIALECT_DISPATCHOPS_TD
