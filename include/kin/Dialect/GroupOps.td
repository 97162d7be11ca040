//===- GroupOps.td - What a group does together ------------*- tablegen -*-===//

#ifndef KIN_DIALECT_GROUPOPS_TD
#define KIN_DIALECT_GROUPOPS_TD

include "kin/Dialect/KinAttributes.td"
include "kin/Dialect/KinInterfaces.td"
include "kin/Dialect/KinTypes.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_GroupMemoryOp : Kin_Op<"group_memory"> {
  let summary = "An array that the work items of a group share";
  let description = [{
    Each group has one array for each of these ops, however often it runs, and
    a device function has one for each call in the source. The contents start
    undefined. Sizes are constant, or are computed from the kernel's scalar
    arguments, the sizes of its arrays and `kin.range`.

    ```mlir
    !row = memref<?xf32, #gpu.address_space<workgroup>>
    kin.kernel @stage(%item: !kin.nd_item<1>, %n: index) {
      %row = kin.group_memory(%n) : !row
      kin.return
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$dynamic_sizes);
  let results = (outs Res<AnyMemRef, "", [MemAlloc<AutomaticAllocationScopeResource>]>:$result);
  let assemblyFormat = "`` custom<Sizes>($dynamic_sizes) attr-dict `:` type($result)";
  let hasVerifier = 1;
}

// Each of these has unknown effects, so that no pass moves memory across it.
class Kin_CollectiveOp<string mnemonic, list<Trait> traits = []>
    : Kin_Op<mnemonic, traits # [Kin_Collective]>;

def Kin_BarrierOp : Kin_CollectiveOp<"barrier"> {
  let summary = "Waits for every work item of the group";
  let description = [{
    What an item wrote before it, to group memory or to an array, every item of
    the group sees after it. A `scope` wider than `group` adds a `kin.fence` of
    that scope.

    ```mlir
    kin.kernel @wait(%item: !kin.nd_item<1>) {
      kin.barrier %item : !kin.nd_item<1>
      kin.barrier %item scope(device) : !kin.nd_item<1>
      kin.return
    }
    ```
  }];
  let arguments = (ins Kin_GroupItem:$item,
                       DefaultValuedAttr<Kin_MemoryScopeAttr, "MemoryScope::Group">:$scope);
  let assemblyFormat = [{
    $item (`scope` `(` $scope^ `)`)? attr-dict `:` qualified(type($item))
  }];
}

def Kin_ItemReturnsOp : Kin_Op<"item_returns", [MemoryEffects<[MemWrite]>]> {
  let summary = "Says that a work item has nothing more to do";
  let description = [{
    Structured code has no early return, so an item that has returned only skips
    the rest of its kernel. After this op, it counts as arrived at every barrier.

    ```mlir
    kin.kernel @early(%item: !kin.nd_item<1>, %stops: i1) {
      scf.if %stops {
        kin.item_returns
      } else {
        kin.barrier %item : !kin.nd_item<1>
      }
      kin.return
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

class Kin_GroupValueOp<string mnemonic>
    : Kin_CollectiveOp<mnemonic, [AllTypesMatch<["value", "result"]>]> {
  let results = (outs Kin_Number:$result);
  let hasVerifier = 1;
}

def Kin_GroupReduceOp : Kin_GroupValueOp<"group_reduce"> {
  let summary = "Combines a value from each work item of the group";
  let description = [{
    Every item gets the same result. The order in which floats are combined
    depends on the back end. It does not order memory, as a barrier does.

    ```mlir
    func.func private @total(%item: !kin.nd_item<1>, %x: f32) -> f32 {
      %sum = kin.group_reduce add %x in %item : f32, !kin.nd_item<1>
      return %sum : f32
    }
    ```
  }];
  let arguments = (ins Kin_CombinerAttr:$combiner, Kin_Number:$value,
                       Kin_GroupItem:$item);
  let assemblyFormat = [{
    $combiner $value `in` $item attr-dict `:` type($value) `,` qualified(type($item))
  }];
}

def Kin_GroupScanOp : Kin_GroupValueOp<"group_scan"> {
  let summary = "Combines the values of the work items up to this one";
  let description = [{
    Items are taken in the row-major order of their local ids. With `exclusive`
    an item's own value is left out, and the first gets the combiner's identity:
    for `min` and `max` of floats, that is an infinity.

    ```mlir
    func.func private @offset(%item: !kin.nd_item<1>, %count: i32) -> i32 {
      %before = kin.group_scan exclusive add %count in %item : i32, !kin.nd_item<1>
      return %before : i32
    }
    ```
  }];
  let arguments = (ins Kin_CombinerAttr:$combiner, Kin_Number:$value,
                       Kin_GroupItem:$item, UnitAttr:$exclusive);
  let assemblyFormat = [{
    (`exclusive` $exclusive^)? $combiner $value `in` $item attr-dict
    `:` type($value) `,` qualified(type($item))
  }];
}

def Kin_GroupBroadcastOp : Kin_GroupValueOp<"group_broadcast"> {
  let summary = "Gives every work item of the group one item's value";
  let description = [{
    That item is named by its local ids, on which all items must agree.

    ```mlir
    func.func private @first(%item: !kin.nd_item<1>, %x: f32) -> f32 {
      %c0 = arith.constant 0 : index
      %y = kin.group_broadcast %x from %item[%c0] : f32, !kin.nd_item<1>
      return %y : f32
    }
    ```
  }];
  let arguments = (ins Kin_Number:$value, Kin_GroupItem:$item,
                       Variadic<Index>:$source);
  let assemblyFormat = [{
    $value `from` $item `[` $source `]` attr-dict
    `:` type($value) `,` qualified(type($item))
  }];
}

#endif // KIN_DIALECT_GROUPOPS_TD
