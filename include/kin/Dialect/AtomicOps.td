//===- AtomicOps.td - Atomics and fences -------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_ATOMICOPS_TD
#define KIN_DIALECT_ATOMICOPS_TD

include "kin/Dialect/KinAttributes.td"
include "kin/Dialect/KinInterfaces.td"
include "kin/Dialect/KinTypes.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Kin_IsElement<string name> : TypesMatchWith<
    name # " has the array's element type", "memref", name,
    "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">;

// An atomic orders other memory too, so its effects are left unknown.
class Kin_AtomicOp<string mnemonic, dag values, string prefix, list<Trait> traits>
    : Kin_Op<mnemonic, traits # [Kin_Atomic]> {
  let arguments = !con(values, (ins
      MemRefOf<[Kin_Number]>:$memref, Variadic<Index>:$indices,
      DefaultValuedAttr<Kin_MemoryOrderAttr, "MemoryOrder::Relaxed">:$order,
      DefaultValuedAttr<Kin_MemoryScopeAttr, "MemoryScope::Device">:$scope));
  let assemblyFormat = prefix # [{
    $memref `[` $indices `]` oilist(`order` `(` $order `)` | `scope` `(` $scope `)`)
    attr-dict `:` type($memref)
  }];
  let hasVerifier = 1;
}

def Kin_AtomicRMWOp : Kin_AtomicOp<"atomic_rmw",
    (ins Kin_CombinerAttr:$combiner, Kin_Number:$value), "$combiner $value `,`",
    [Kin_IsElement<"value">, Kin_IsElement<"result">]> {
  let summary = "Combines a value into an element, and returns the old element";
  let description = [{
    Unlike `memref.atomic_rmw`, which a kernel may use too, it has an order and
    a scope, and works on a type variable. The defaults are `relaxed` and
    `device`. Elements are integers or floats of 32 or 64 bits.

    ```mlir
    func.func private @count(%bins: memref<?xi32>, %bin: index) {
      %one = arith.constant 1 : i32
      %old = kin.atomic_rmw add %one, %bins[%bin] : memref<?xi32>
      %top = kin.atomic_rmw max %old, %bins[%bin] order(acq_rel) scope(group) : memref<?xi32>
      return
    }
    ```
  }];
  let results = (outs Kin_Number:$result);
}

def Kin_AtomicLoadOp : Kin_AtomicOp<"atomic_load", (ins), "",
                                    [Kin_IsElement<"result">]> {
  let summary = "Reads an element atomically";
  let description = [{
    The order is `relaxed`, `acquire` or `seq_cst`.

    ```mlir
    func.func private @poll(%flag: memref<i32>) -> i32 {
      %set = kin.atomic_load %flag[] order(acquire) : memref<i32>
      return %set : i32
    }
    ```
  }];
  let results = (outs Kin_Number:$result);
}

def Kin_AtomicStoreOp : Kin_AtomicOp<"atomic_store", (ins Kin_Number:$value),
                                     "$value `,`", [Kin_IsElement<"value">]> {
  let summary = "Writes an element atomically";
  let description = [{
    The order is `relaxed`, `release` or `seq_cst`.

    ```mlir
    func.func private @publish(%flag: memref<i32>, %x: i32) {
      kin.atomic_store %x, %flag[] order(release) : memref<i32>
      return
    }
    ```
  }];
}

def Kin_AtomicCASOp : Kin_AtomicOp<"atomic_cas",
    (ins Kin_Number:$expected, Kin_Number:$value), "$expected `,` $value `,`",
    [Kin_IsElement<"expected">, Kin_IsElement<"value">, Kin_IsElement<"result">]> {
  let summary = "Replaces an element if it has the expected bits";
  let description = [{
    Returns the old element, which has the bits of the first operand exactly if
    the second was stored. It never fails spuriously.

    ```mlir
    func.func private @claim(%owner: memref<i32>, %free: i32, %me: i32) -> i32 {
      %old = kin.atomic_cas %free, %me, %owner[] order(acq_rel) : memref<i32>
      return %old : i32
    }
    ```
  }];
  let results = (outs Kin_Number:$result);
}

def Kin_FenceOp : Kin_Op<"fence"> {
  let summary = "Orders this work item's accesses to memory";
  let description = [{
    It waits for no other item. The defaults are `acq_rel` and `device`, and a
    `relaxed` fence does nothing.

    ```mlir
    func.func private @flush() {
      kin.fence order(release) scope(system)
      return
    }
    ```
  }];
  let arguments = (ins
      DefaultValuedAttr<Kin_MemoryOrderAttr, "MemoryOrder::AcquireRelease">:$order,
      DefaultValuedAttr<Kin_MemoryScopeAttr, "MemoryScope::Device">:$scope);
  let assemblyFormat = [{
    oilist(`order` `(` $order `)` | `scope` `(` $scope `)`) attr-dict
  }];
}

#endif // KIN_DIALECT_ATOMICOPS_TD
