//===- ArrayOps.td - Counted arrays and broadcasting -------*- tablegen -*-===//

#ifndef KIN_DIALECT_ARRAYOPS_TD
#define KIN_DIALECT_ARRAYOPS_TD

include "kin/Dialect/KinAttributes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kin_Block : Type<
    CPred<[{$_self == ::mlir::MemRefType::get({::mlir::ShapedType::kDynamic},
                          ::mlir::IntegerType::get($_self.getContext(), 8))}]>,
    "memref<?xi8>", "::mlir::MemRefType">,
  BuildableType<[{::mlir::MemRefType::get({::mlir::ShapedType::kDynamic},
                                          $_builder.getI8Type())}]>;

def Kin_AllocateOp : Kin_Op<"allocate"> {
  let summary = "Makes an array whose references are counted";
  let description = [{
    Gives a dense array, and the block of memory that holds it and its count, which
    starts at 1. It takes a size for each dimension, and all of those are dynamic. A
    size that is negative, or too large, is an error.

    ```mlir
    func.func @scratch(%n: index) {
      %array, %block = kin.allocate(%n) : memref<?xf32>
      kin.retain %block
      kin.release %block
      kin.release %block
      return
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes);
  let results = (outs Res<AnyMemRef, "", [MemAlloc<DefaultResource>]>:$array,
                      Res<Kin_Block, "", [MemAlloc<DefaultResource>, MemWrite]>:$block);
  let assemblyFormat = "`(` $sizes `)` attr-dict `:` type($array)";
  let hasVerifier = 1;
}

def Kin_RetainOp : Kin_Op<"retain"> {
  let summary = "Counts another reference to a block of `kin.allocate`";
  let description = [{
    An empty block stands for an array that is not counted, and is left alone.

    ```mlir
    func.func @share(%block: memref<?xi8>) {
      kin.retain %block
      return
    }
    ```
  }];
  let arguments = (ins Arg<Kin_Block, "", [MemRead, MemWrite]>:$block);
  let assemblyFormat = "$block attr-dict";
}

def Kin_ReleaseOp : Kin_Op<"release"> {
  let summary = "Gives up a reference to a block, and frees it if that was the last";
  let description = [{
    An empty block is left alone.

    ```mlir
    func.func @drop(%block: memref<?xi8>) {
      kin.release %block
      return
    }
    ```
  }];
  let arguments = (ins Arg<Kin_Block, "", [MemRead, MemWrite, MemFree]>:$block);
  let assemblyFormat = "$block attr-dict";
}

def Kin_BroadcastShapesOp : Kin_Op<"broadcast_shapes", [
    AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "The shape that two others broadcast to";
  let description = [{
    The rules are NumPy's: the shapes are aligned at their ends, and two sizes must be
    equal unless one is 1. Otherwise the op fails as a `kin.check` would, with `shape`.

    ```mlir
    func.func @columns(%m: index, %n: index, %k: index) -> index {
      %shape:2 = kin.broadcast_shapes [%m, %n], [%k] : index, index
      return %shape#1 : index
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$left, Variadic<Index>:$right);
  let results = (outs Variadic<Index>:$sizes);
  let assemblyFormat = "`[` $left `]` `,` `[` $right `]` attr-dict `:` type($sizes)";
  let hasVerifier = 1;
}

def Kin_BroadcastOp : Kin_Op<"broadcast", [Pure]> {
  let summary = "A view that repeats an array's elements";
  let description = [{
    `dims` has the dimension of the result that each one of the source becomes, in
    rising order. That must have the source's size, unless the source's is 1. Along
    such a dimension, and along any other, the view has the stride 0. So linalg can
    read it where a size is 1 only at run time.

    ```mlir
    func.func @first(%x: memref<?xf32>, %m: index, %n: index) -> f32 {
      %rows = kin.broadcast %x dims [1] to [%m, %n]
          : memref<?xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
      %c0 = arith.constant 0 : index
      %item = memref.load %rows[%c0, %c0] : memref<?x?xf32, strided<[?, ?], offset: ?>>
      return %item : f32
    }
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$source, DenseI64ArrayAttr:$dims,
                       Variadic<Index>:$sizes);
  let results = (outs AnyStridedMemRef:$result);
  let builders = [OpBuilder<(ins "Value":$source, "ArrayRef<int64_t>":$dims,
                                 "ValueRange":$sizes)>];
  let assemblyFormat = [{
    $source `dims` $dims `to` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)
  }];
  let hasVerifier = 1;
}

#endif // KIN_DIALECT_ARRAYOPS_TD
