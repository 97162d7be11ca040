//===- KinInterfaces.td - Op interfaces --------------------*- tablegen -*-===//

#ifndef KIN_DIALECT_KININTERFACES_TD
#define KIN_DIALECT_KININTERFACES_TD

include "mlir/IR/Interfaces.td"

def Kin_DispatchSite : OpInterface<"DispatchSite"> {
  let cppNamespace = "::mlir::kin";
  let description = [{
    An op that names a callee to dispatch on, and may name its hardware.
  }];
  let methods = [
    InterfaceMethod<"A `FlatSymbolRefAttr` or an `OpNameAttr`.",
      "::mlir::Attribute", "getCalleeAttr">,
    InterfaceMethod<"Replaces the callee.",
      "void", "setCalleeAttr", (ins "::mlir::Attribute":$callee)>,
    InterfaceMethod<"The types that the callee is dispatched on.",
      "::mlir::FunctionType", "getCalleeType">,
    InterfaceMethod<"The attributes given to the callee, or null.",
      "::mlir::DictionaryAttr", "getCalleeAttrsAttr">,
    InterfaceMethod<"Replaces the callee's attributes; null removes them.",
      "void", "setCalleeAttrsAttr", (ins "::mlir::DictionaryAttr":$attrs)>,
    InterfaceMethod<"The hardware after `on`, or null.",
      "::mlir::kin::HardwareAttr", "getHardwareAttr">,
    InterfaceMethod<"Places the callee on `hardware`.",
      "void", "setHardwareAttr", (ins "::mlir::kin::HardwareAttr":$hardware)>,
  ];
}

def Kin_Overload : OpInterface<"Overload"> {
  let cppNamespace = "::mlir::kin";
  let description = [{
    A candidate for dispatch: `kin.overload` or `kin.intrinsic`.
  }];
  let methods = [
    InterfaceMethod<"A `FlatSymbolRefAttr` or an `OpNameAttr`.",
      "::mlir::Attribute", "getCalleeAttr">,
    InterfaceMethod<"The level that it is declared at.",
      "::mlir::kin::HardwareAttr", "getHardwareAttr">,
    InterfaceMethod<"Its signature, which may hold type variables.",
      "::mlir::FunctionType", "getFunctionType">,
    InterfaceMethod<"The `BoundAttr`s of its `where` clause, or null.",
      "::mlir::ArrayAttr", "getBoundsAttr">,
    InterfaceMethod<"The attribute values that it serves, or null.",
      "::mlir::DictionaryAttr", "getMatchingAttr">,
    InterfaceMethod<"Settles ties; the higher wins.",
      "int64_t", "getSignedPriority", (ins), [{
        return static_cast<int64_t>($_op.getPriority());
      }]>,
    InterfaceMethod<"Its body.", "::mlir::Region &", "getBody">,
  ];
}

#endif // KIN_DIALECT_KININTERFACES_TD
