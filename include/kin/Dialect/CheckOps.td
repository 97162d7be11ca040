//===- CheckOps.td - Run-time checks -----------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_CHECKOPS_TD
#define KIN_DIALECT_CHECKOPS_TD

include "kin/Dialect/KinAttributes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_CheckOp : Kin_Op<"check", [MemoryEffects<[MemWrite]>]> {
  let summary = "Returns an error to the caller unless a condition holds";
  let description = [{
    Like `cf.assert`, but the error has a code, and its message can show values:
    `{0}` to `{9}` stand for them, printed as signed integers.

    ```mlir
    func.func @same_length(%m: index, %n: index) {
      %same = arith.cmpi eq, %m, %n : index
      kin.check shape %same, "lengths {0} and {1} differ"(%m, %n : index, index)
      return
    }
    ```
  }];
  let arguments = (ins Kin_ErrorCode:$code, I1:$condition, StrAttr:$message,
                       Variadic<AnySignlessIntegerOrIndex>:$values);
  let assemblyFormat = [{
    $code $condition `,` $message (`` `(` $values^ `:` type($values) `)`)? attr-dict
  }];
  let extraClassDeclaration = [{
    static constexpr int64_t kMaxValues = 10;
  }];
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def Kin_WrapIndexOp : Kin_Op<"wrap_index", [
    DeclareOpInterfaceMethods<ConditionallySpeculatable>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Checks a subscript, which counts from the end if it is negative";
  let description = [{
    Gives `index`, or `index + size` if that is negative, as Python does. If the
    result is not from 0 up to `size`, the op fails as a `kin.check` would, with
    `out_of_bounds`; an `unchecked` one just gives that result. `size` may not be
    negative. `dim` is for the message.

    ```mlir
    func.func @item(%x: memref<8xf32>, %i: index) -> f32 {
      %size = arith.constant 8 : index
      %position = kin.wrap_index %i, %size dim 0
      %item = memref.load %x[%position] : memref<8xf32>
      return %item : f32
    }
    ```
  }];
  let arguments = (ins Index:$index, Index:$size,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$dim, UnitAttr:$unchecked);
  let results = (outs Index:$result);
  let assemblyFormat = "(`unchecked` $unchecked^)? $index `,` $size `dim` $dim attr-dict";
}

def Kin_UploadOnceOp : Kin_Op<"upload_once"> {
  let summary = "A device's copy of an array that is the same in every call";
  let description = [{
    The first call that reaches it makes the copy, which lives as long as the
    compiled module. Ops with one key and one device share a copy.

    ```mlir
    memref.global "private" constant @weights : memref<4xf32> = dense<1.0>
    func.func private @load() {
      %w = memref.get_global @weights : memref<4xf32>
      %d = kin.upload_once "weights" %w : memref<4xf32> to memref<4xf32, #kin.device<spirv>>
      return
    }
    ```
  }];
  let arguments = (ins StrAttr:$key, Arg<AnyStaticShapeMemRef, "", [MemRead]>:$source);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$key $source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def Kin_FailureRecordOp : Kin_Op<"failure_record"> {
  let summary = "Device memory in which one launch reports a failed check";
  let description = [{
    `--kin-to-gpu` passes it to a kernel that has checks. Each word starts with
    every bit set. The next wait for the device reads the record, reports the
    failure that it names, if any, and releases it.

    ```mlir
    func.func private @watch() {
      %record = kin.failure_record [#kin.failure<assertion, "no", loc("f.py":3:5)>]
          : memref<32xi64, #kin.device<spirv>>
      return
    }
    ```
  }];
  let arguments = (ins TypedArrayAttrBase<Kin_FailureAttr, "failures">:$failures);
  let results = (outs MemRefRankOf<[I64], [1]>:$result);
  let assemblyFormat = "$failures attr-dict `:` type($result)";
  let hasVerifier = 1;
}

#endif // KIN_DIALECT_CHECKOPS_TD
