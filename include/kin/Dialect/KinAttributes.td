//===- KinAttributes.td - Attributes -----------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_KINATTRIBUTES_TD
#define KIN_DIALECT_KINATTRIBUTES_TD

include "kin/Dialect/KinDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

class Kin_Attr<string name, string attrMnemonic> : AttrDef<Kin_Dialect, name> {
  let mnemonic = attrMnemonic;
  let hasCustomAssemblyFormat = 1;
}

def Kin_HardwareAttr : Kin_Attr<"Hardware", "hardware"> {
  let summary = "A place in the tree of hardware";
  let description = [{
    Names ignore letter case and print in lower case. They are looked up by the
    passes, since a library may declare the node.

    ```mlir
    func.func @pinned() attributes {kin.hardware = #kin.hardware<dpu>} {
      return
    }
    ```
  }];
  let parameters = (ins StringRefParameter<"the node's name">:$name);
  let skipDefaultBuilders = 1;
  let builders = [AttrBuilder<(ins "::llvm::StringRef":$name), [{
    return $_get($_ctxt, name.lower());
  }]>];
}

def Kin_PresentAttr : Kin_Attr<"Present", "present"> {
  let summary = "What a node takes from the device that is present";
  let description = [{
    Kin records it when code is compiled to be run. `capabilities` has the bits
    of `kin_device_info`, and an empty `chip` leaves the node's own.

    ```mlir
    module attributes {kin.present = [
      #kin.present<node = <rocm>, chip = "gfx1030", capabilities = 15, driver_version = 0>
    ]} {}
    ```
  }];
  let parameters = (ins "HardwareAttr":$node, StringRefParameter<>:$chip,
                        "uint32_t":$capabilities, "uint32_t":$driver_version);
  let assemblyFormat = "`<` struct(params) `>`";
  let hasCustomAssemblyFormat = 0;
}

def Kin_MoveAttr : Kin_Attr<"Move", "move"> {
  let summary = "An `on` that holds for only some users of a body";
  let description = [{
    Offload writes it where a plain `on` would change what other hardware, or
    other types, get from a shared body. The site runs on the second hardware
    when its body is compiled for the first, and with the signature if one is
    given.

    ```mlir
    func.func private @shared(%x: f32) -> f32 {
      %y = kin.dispatch "math.sin"(%x) {kin.moves = [#kin.move<cpu to dpu>]} : (f32) -> f32
      return %y : f32
    }
    ```
  }];
  let parameters = (ins "HardwareAttr":$from, "HardwareAttr":$to,
                        OptionalParameter<"::mlir::FunctionType">:$signature);
}

def Kin_AnyValueAttr : Kin_Attr<"AnyValue", "any"> {
  let summary = "In `matching`, accepts every value of an attribute";
  let description = [{
    The default is accepted too. The overload and its guard read the value with
    `kin.attribute`.

    ```mlir
    kin.overload "arith.cmpi" on dpu (%a: i8, %b: i8) -> i1 matching {predicate = #kin.any} {
      %r = kin.dispatch next "arith.cmpi"(%a, %b) : (i8, i8) -> i1
      kin.return %r : i1
    }
    ```
  }];
}

def Kin_DeviceAttr : Kin_Attr<"Device", "device"> {
  let summary = "The memory of one device, as a memory space";
  let description = [{
    It is used with `memref.alloc`, `copy` and `dealloc`. A number picks one of
    several devices, and defaults to 0. A launch or a map runs where its arrays
    live. The space is erased on entering that device's code, before types are
    matched, and no other code may load from it or store to it.

    ```mlir
    func.func @upload(%host: memref<8xf32>) -> memref<8xf32, #kin.device<cuda, 1>> {
      %device = memref.alloc() : memref<8xf32, #kin.device<cuda, 1>>
      memref.copy %host, %device : memref<8xf32> to memref<8xf32, #kin.device<cuda, 1>>
      return %device : memref<8xf32, #kin.device<cuda, 1>>
    }
    ```
  }];
  let parameters = (ins "HardwareAttr":$hardware, "uint16_t":$ordinal);
}

def Kin_OpNameAttr : Kin_Attr<"OpName", "op"> {
  let summary = "An op as a callee";
  let description = [{
    Ops print it as a plain string. Reading it loads the op's dialect, which a
    pass could no longer do.

    ```mlir
    module attributes {test.callee = #kin.op<"math.sin">} {}
    ```
  }];
  let parameters = (ins StringRefParameter<"the op's full name">:$name);
  let extraClassDeclaration = [{
    OperationName getOperationName() const { return {getName(), getContext()}; }
  }];
}

def Kin_CalleeAttr : AnyAttrOf<[FlatSymbolRefAttr, Kin_OpNameAttr],
                               "a function's symbol or an op's name">;

def Kin_TypeClass : I32Enum<"TypeClass", "a class of types", [
  I32EnumCase<"Listed", 0, "listed">,
  I32EnumCase<"Integer", 1, "integer">,
  I32EnumCase<"Float", 2, "float">,
  I32EnumCase<"Complex", 3, "complex">,
]> {
  let cppNamespace = "::mlir::kin";
}

def Kin_BoundAttr : Kin_Attr<"Bound", "bound"> {
  let summary = "The types that a type variable may stand for";
  let description = [{
    One entry of a `where` clause: `integer`, which excludes `i1` and `index`,
    `float`, `complex`, or a list of types.

    ```mlir
    module attributes {test.bounds = [#kin.bound<T: float>, #kin.bound<U: [i32, f32]>]} {}
    ```
  }];
  let parameters = (ins "::mlir::StringAttr":$variable,
                        "TypeClass":$typeClass,
                        ArrayRefParameter<"::mlir::Type", "the listed types">:$types);
  let extraClassDeclaration = [{
    bool accepts(Type type) const;
  }];
}

def Kin_LevelAttr : I32EnumAttr<"Level", "what a position counts", [
  I32EnumAttrCase<"Global", 0, "global">,
  I32EnumAttrCase<"Local", 1, "local">,
  I32EnumAttrCase<"Group", 2, "group">,
]> {
  let cppNamespace = "::mlir::kin";
}

// `min` and `max` are signed for integers, and pass over a NaN for floats.
def Kin_CombinerAttr : I32EnumAttr<"Combiner", "a way to combine two numbers", [
  I32EnumAttrCase<"Add", 0, "add">,
  I32EnumAttrCase<"Mul", 1, "mul">,
  I32EnumAttrCase<"Min", 2, "min">,
  I32EnumAttrCase<"Max", 3, "max">,
  I32EnumAttrCase<"UMin", 4, "umin">,
  I32EnumAttrCase<"UMax", 5, "umax">,
  I32EnumAttrCase<"And", 6, "and">,
  I32EnumAttrCase<"Or", 7, "or">,
  I32EnumAttrCase<"Xor", 8, "xor">,
  I32EnumAttrCase<"Exchange", 9, "exchange">,
]> {
  let cppNamespace = "::mlir::kin";
}

def Kin_MemoryOrderAttr : I32EnumAttr<"MemoryOrder", "an order, as in C++", [
  I32EnumAttrCase<"Relaxed", 0, "relaxed">,
  I32EnumAttrCase<"Acquire", 1, "acquire">,
  I32EnumAttrCase<"Release", 2, "release">,
  I32EnumAttrCase<"AcquireRelease", 3, "acq_rel">,
  I32EnumAttrCase<"SequentiallyConsistent", 4, "seq_cst">,
]> {
  let cppNamespace = "::mlir::kin";
}

def Kin_MemoryScopeAttr : I32EnumAttr<"MemoryScope", "who sees an order", [
  I32EnumAttrCase<"Group", 0, "group">,
  I32EnumAttrCase<"Device", 1, "device">,
  I32EnumAttrCase<"System", 2, "system">,
]> {
  let cppNamespace = "::mlir::kin";
}

def Kin_ComplexFunctionAttr : I32EnumAttr<"ComplexFunction",
                                          "a function of a complex number", [
  I32EnumAttrCase<"Sinh", 0, "sinh">,
  I32EnumAttrCase<"Cosh", 1, "cosh">,
  I32EnumAttrCase<"Asin", 2, "asin">,
  I32EnumAttrCase<"Acos", 3, "acos">,
  I32EnumAttrCase<"Atan", 4, "atan">,
  I32EnumAttrCase<"Asinh", 5, "asinh">,
  I32EnumAttrCase<"Acosh", 6, "acosh">,
  I32EnumAttrCase<"Atanh", 7, "atanh">,
  I32EnumAttrCase<"Exp2", 8, "exp2">,
  I32EnumAttrCase<"Log2", 9, "log2">,
  I32EnumAttrCase<"Log10", 10, "log10">,
]> {
  let cppNamespace = "::mlir::kin";
}

// The values are those of `kin_code` in kin-c/Runtime.h.
def Kin_ErrorCode : I32EnumAttr<"ErrorCode", "a kind of run-time error", [
  I32EnumAttrCase<"Assertion", 1, "assertion">,
  I32EnumAttrCase<"Shape", 2, "shape">,
  I32EnumAttrCase<"Overlap", 3, "overlap">,
  I32EnumAttrCase<"Range", 4, "range">,
  I32EnumAttrCase<"OutOfBounds", 5, "out_of_bounds">,
  I32EnumAttrCase<"DivisionByZero", 6, "division_by_zero">,
  I32EnumAttrCase<"Overflow", 7, "overflow">,
  I32EnumAttrCase<"OutOfMemory", 8, "out_of_memory">,
  I32EnumAttrCase<"Device", 9, "device">,
  I32EnumAttrCase<"Barrier", 10, "barrier">,
]> {
  let cppNamespace = "::mlir::kin";
}

def Kin_FailureAttr : AttrDef<Kin_Dialect, "Failure"> {
  let mnemonic = "failure";
  let summary = "What a check in device code reports if it fails";
  let description = [{
    The code, the message and the location of a `kin.check`. They stay on the
    host, and the device reports only a number.

    ```mlir
    module attributes {test.failure = #kin.failure<range, "{0} is too large", loc("f.py":3:5)>} {}
    ```
  }];
  let parameters = (ins EnumParameter<Kin_ErrorCode>:$code,
                        "::mlir::StringAttr":$message,
                        "::mlir::LocationAttr":$location);
  let assemblyFormat = "`<` $code `,` $message `,` $location `>`";
}

#endif // KIN_DIALECT_KINATTRIBUTES_TD
