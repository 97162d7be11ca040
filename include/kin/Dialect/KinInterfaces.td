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
    A candidate for dispatch: `kin.overload`, `kin.intrinsic` or `kin.kernel`.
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
    InterfaceMethod<"The function after `when`, or null.",
      "::mlir::FlatSymbolRefAttr", "getGuardAttr", (ins), [{
        return $_op->template getAttrOfType<::mlir::FlatSymbolRefAttr>(
            ::mlir::kin::KinDialect::kGuardAttrName);
      }]>,
    InterfaceMethod<"Settles ties; the higher wins.",
      "int64_t", "getSignedPriority", (ins), [{
        return static_cast<int64_t>($_op.getPriority());
      }]>,
    InterfaceMethod<"Its body.", "::mlir::Region &", "getBody">,
  ];
}

def Kin_Collective : OpInterface<"Collective"> {
  let cppNamespace = "::mlir::kin";
  let description = [{
    An op that every work item of a group must reach, the same number of times.
  }];
  let methods = [
    InterfaceMethod<"The `!kin.nd_item`.", "::mlir::Value", "getItem">,
  ];
}

def Kin_Atomic : OpInterface<"Atomic"> {
  let cppNamespace = "::mlir::kin";
  let description = [{
    An atomic access to one element, with an order and a scope.
  }];
  let methods = [
    InterfaceMethod<"The array.", "::mlir::TypedValue<::mlir::MemRefType>", "getMemref">,
    InterfaceMethod<"The element's position.", "::mlir::OperandRange", "getIndices">,
    InterfaceMethod<"How it orders other accesses.", "::mlir::kin::MemoryOrder", "getOrder">,
    InterfaceMethod<"For whom it is atomic.", "::mlir::kin::MemoryScope", "getScope">,
  ];
}

#endif // KIN_DIALECT_KININTERFACES_TD
