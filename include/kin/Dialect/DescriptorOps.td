//===- DescriptorOps.td - Compile-time descriptors ---------*- tablegen -*-===//

#ifndef KIN_DIALECT_DESCRIPTOROPS_TD
#define KIN_DIALECT_DESCRIPTOROPS_TD

include "kin/Dialect/KinAttributes.td"
include "kin/Dialect/KinTypes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_DescriptorOp : Kin_Op<"descriptor", [Pure]> {
  let summary = "The one value of a descriptor's type";
  let description = [{
    It can be passed to functions and kernels, and dispatched on. It leaves no
    trace in the generated code.

    ```mlir
    !fft = !kin.descriptor<"fft", {size = 8, precision = f32, fft_type = "c2c", direction = "forward", execution = "thread"}>
    func.func private @plan() -> !fft {
      %fft = kin.descriptor : !fft
      return %fft : !fft
    }
    ```
  }];
  let results = (outs Kin_DescriptorType:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def Kin_QueryOp : Kin_Op<"query", [Pure]> {
  let summary = "Reads a descriptor's property at compile time";
  let description = [{
    Becomes integer constants for the hardware around it, or the hardware after
    `on`. Without `on`, host code gets sizes that are large enough for every
    provider.

    ```mlir
    !fft = !kin.descriptor<"fft", {size = 64, precision = f32, fft_type = "c2c", direction = "forward", execution = "block"}>
    func.func private @group_size(%fft: !fft) -> index {
      %x, %y, %z = kin.query %fft["block_dim"] on sm_90 : !fft -> index, index, index
      return %x : index
    }
    ```
  }];
  let arguments = (ins AnyTypeOf<[Kin_DescriptorType, Kin_VarType]>:$source,
                       StrAttr:$key, OptionalAttr<Kin_HardwareAttr>:$hardware);
  let results = (outs Variadic<AnySignlessIntegerOrIndex>:$results);
  let assemblyFormat = [{
    $source `[` $key `]` (`on` custom<Hardware>($hardware)^)? attr-dict
    `:` qualified(type($source)) `->` custom<ResultTypes>(type($results))
  }];
  let hasVerifier = 1;
}

#endif // KIN_DIALECT_DESCRIPTOROPS_TD
