//===- MapOps.td - Maps and reductions ---------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_MAPOPS_TD
#define KIN_DIALECT_MAPOPS_TD

include "kin/Dialect/KinAttributes.td"
include "kin/Dialect/KinInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_MapOp : Kin_Op<"map", [
    AttrSizedOperandSegments, Kin_DispatchSite,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Applies a scalar callee to each element of some arrays";
  let description = [{
    The callee is dispatched on the element types, and has a result for each
    output. Inputs are scalars or memrefs, and broadcast to the outputs' shape
    by NumPy's rules. Any strides are allowed.

    An output that overlaps an input gets the result that it would get from a
    copy of that input. Outputs never broadcast, and outputs that overlap
    themselves or each other are an error.

    Once its function is resolved, the callee is the chosen instance, or the op
    itself.

    ```mlir
    func.func @scale(%a: f32, %x: memref<?x?xf32>, %y: memref<?x?xf32>) {
      kin.map "arith.mulf" ins(%a, %x : f32, memref<?x?xf32>) outs(%y : memref<?x?xf32>) on dpu
      return
    }
    ```
  }];
  let arguments = (ins Kin_CalleeAttr:$callee, Variadic<AnyType>:$inputs,
                       Variadic<AnyMemRef>:$outputs,
                       OptionalAttr<Kin_HardwareAttr>:$hardware,
                       OptionalAttr<DictionaryAttr>:$callee_attrs);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    FunctionType getCalleeType();
  }];
  let hasVerifier = 1;
}

def Kin_ReduceOp : Kin_Op<"reduce", [
    AllTypesMatch<["init", "result"]>, Kin_DispatchSite,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Combines all the elements of an array";
  let description = [{
    The callee has type `(T, T) -> T` and is taken to be associative. The order
    is row-major with `init` leftmost, once. Elements are regrouped, and are
    reordered only for a commutative op that has no overload, in a pattern that
    depends on the shape alone.

    ```mlir
    func.func @sum(%x: memref<?x?xf32>) -> f32 {
      %zero = arith.constant 0.0 : f32
      %sum = kin.reduce "arith.addf" ins(%x : memref<?x?xf32>) init(%zero : f32)
      return %sum : f32
    }
    ```
  }];
  let arguments = (ins Kin_CalleeAttr:$callee, AnyMemRef:$input, AnyType:$init,
                       OptionalAttr<Kin_HardwareAttr>:$hardware,
                       OptionalAttr<DictionaryAttr>:$callee_attrs);
  let results = (outs AnyType:$result);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    FunctionType getCalleeType();
  }];
  let hasVerifier = 1;
}

#endif // KIN_DIALECT_MAPOPS_TD
