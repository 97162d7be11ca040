//===- KernelOps.td - Kernels and launches -----------------*- tablegen -*-===//

#ifndef KIN_DIALECT_KERNELOPS_TD
#define KIN_DIALECT_KERNELOPS_TD

include "kin/Dialect/KinAttributes.td"
include "kin/Dialect/KinInterfaces.td"
include "kin/Dialect/KinTypes.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_KernelOp : Kin_Op<"kernel", [
    AffineScope, AutomaticAllocationScope, HasParent<"::mlir::ModuleOp">,
    IsolatedFromAbove, Kin_Overload, Symbol]> {
  let summary = "A function that runs once for each work item";
  let description = [{
    Its first argument is the work item, and it returns nothing. It is its own
    overload on `generic`: it may have type variables and a `where` clause, is
    instantiated for the types and the hardware of each launch, and may be
    overloaded for other hardware.

    ```mlir
    !T = !kin.var<T>
    kin.kernel @fill(%item: !kin.item<1>, %x: !T, %a: memref<?x!T>) where T: float {
      %i = kin.id global %item[0] : !kin.item<1>
      memref.store %x, %a[%i] : memref<?x!T>
      kin.return
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<TypedArrayAttrBase<Kin_BoundAttr, "bounds">>:$bounds);
  let regions = (region MinSizedRegion<1>:$body);
  let extraClassDeclaration = [{
    Attribute getCalleeAttr() { return FlatSymbolRefAttr::get(getSymNameAttr()); }
    HardwareAttr getHardwareAttr();
    DictionaryAttr getMatchingAttr() { return {}; }
    uint64_t getPriority() { return 0; }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

// A kernel has no attributes for a site to give it.
class Kin_KernelSite<string mnemonic, list<Trait> traits> : Kin_Op<mnemonic,
    traits # [Kin_DispatchSite, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  code siteDeclarations = [{
    FunctionType getCalleeType();
    DictionaryAttr getCalleeAttrsAttr() { return {}; }
    void setCalleeAttrsAttr(DictionaryAttr) {}
  }];
  let hasVerifier = 1;
}

def Kin_KernelAttr : AnyAttrOf<[FlatSymbolRefAttr], "a kernel's symbol">;

def Kin_LaunchOp : Kin_KernelSite<"launch", [AttrSizedOperandSegments]> {
  let summary = "Runs a kernel over a range of work items";
  let description = [{
    The range has 1 to 3 dimensions, and the last is the fastest. With `local`,
    the items form groups of that size, each range must be a multiple of its
    local size, and the kernel takes a `!kin.nd_item`. Without it the kernel
    takes a `!kin.item`. An empty range does nothing.

    The kernel runs on the hardware after `on`, or else where its arrays live.
    Once its function is resolved, the callee is the chosen instance.

    ```mlir
    kin.kernel @touch(%item: !kin.nd_item<2>, %a: memref<?x?xf32>) {
      kin.return
    }
    func.func @main(%m: index, %n: index, %a: memref<?x?xf32, #kin.device<spirv>>) {
      %c8 = arith.constant 8 : index
      kin.launch @touch range(%m, %n) local(%c8, %c8) args(%a : memref<?x?xf32, #kin.device<spirv>>)
      return
    }
    ```
  }];
  let arguments = (ins Kin_KernelAttr:$callee, Variadic<Index>:$range,
                       Variadic<Index>:$local, Variadic<AnyType>:$arguments,
                       OptionalAttr<Kin_HardwareAttr>:$hardware);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = siteDeclarations # [{
    ItemType getItemType();
  }];
}

def Kin_SpecializeOp : Kin_KernelSite<"specialize", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Compiles one signature of a kernel ahead of any launch";
  let description = [{
    The types are those of a launch's `args`; the item's may be listed first.
    Once a kernel has a signature for some hardware, a launch on that hardware
    or beneath it must fit one of those signatures.

    ```mlir
    kin.kernel @touch(%item: !kin.item<1>, %a: memref<?x!kin.var<T>>) {
      kin.return
    }
    kin.specialize @touch on spirv : (memref<?xf32>)
    ```
  }];
  let arguments = (ins Kin_KernelAttr:$callee, Kin_HardwareAttr:$hardware,
                       TypeArrayAttr:$types);
  let assemblyFormat = [{
    custom<Callee>($callee) `on` custom<Hardware>($hardware) attr-dict
    `:` custom<TypeList>($types)
  }];
  let extraClassDeclaration = siteDeclarations;
}

class Kin_PositionOp<string mnemonic> : Kin_Op<mnemonic, [Pure]> {
  let arguments = (ins Kin_LevelAttr:$level, Kin_AnyItem:$item,
                       I64Attr:$dimension);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    $level $item `[` $dimension `]` attr-dict `:` qualified(type($item))
  }];
  let hasVerifier = 1;
}

def Kin_IdOp : Kin_PositionOp<"id"> {
  let summary = "A work item's position in one dimension";
  let description = [{
    `global` is its position in the launch, `local` is its position in its
    group, and `group` is that group's position among the groups. A `!kin.item`
    has only the first.

    ```mlir
    func.func private @column(%item: !kin.nd_item<2>) -> index {
      %j = kin.id local %item[1] : !kin.nd_item<2>
      return %j : index
    }
    ```
  }];
}

def Kin_RangeOp : Kin_PositionOp<"range"> {
  let summary = "The number of positions in one dimension";
  let description = [{
    `global` counts the items of the launch, `local` the items of a group, and
    `group` the groups. A `!kin.item` has only the first.

    ```mlir
    func.func private @num_groups(%item: !kin.nd_item<1>) -> index {
      %n = kin.range group %item[0] : !kin.nd_item<1>
      return %n : index
    }
    ```
  }];
}

#endif // KIN_DIALECT_KERNELOPS_TD
