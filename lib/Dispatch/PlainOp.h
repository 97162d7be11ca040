//===- PlainOp.h - Builds the op that a callee names ------------*- C++ -*-===//

#ifndef KIN_DISPATCH_PLAINOP_H
#define KIN_DISPATCH_PLAINOP_H

#include "Dispatch/Report.h"
#include "kin/Dialect/Kin.h"
#include "kin/Dispatch/Provider.h"
#include "mlir/IR/Builders.h"

namespace mlir::kin {

/// Builds the op `name`, with its body if it is a named linalg op. `attrs` may
/// be null. Emits an error and returns null if it cannot be built, which never
/// happens for a site that resolve has left with an op as its callee.
Operation *buildPlainOp(OpBuilder &builder, Location loc, OpNameAttr name,
                        ValueRange operands, TypeRange results,
                        DictionaryAttr attrs);

/// Builds the op apart from any module, and lends it to `use`. If it is not
/// valid, returns why instead.
std::optional<std::string>
withPlainOp(OpNameAttr name, FunctionType type, DictionaryAttr attrs,
            function_ref<void(Operation *)> use = {});

/// The attributes of `op` that are its own, as a dispatch of it gives them.
DictionaryAttr getPlainOpAttributes(Operation *op);

/// The call that a dispatch of `op` would make, on no hardware yet.
Call getPlainCall(Operation *op);

/// `attrs` without those that `buildPlainOp` would fill in alike. Never null.
DictionaryAttr dropDefaults(OpNameAttr name, FunctionType type,
                            DictionaryAttr attrs);

/// Whether an op of this type computes on `index`, and so is never dispatched.
/// A load or a store that only subscripts with an index does not.
bool isOnIndex(FunctionType type);

// The steps for linalg, in NamedLinalg.cpp.

/// The type that a linalg op on tensors would have on buffers, where it returns
/// nothing. Null for any other callee or type.
FunctionType getLinalgTypeOnBuffers(Attribute callee, FunctionType type);

/// Whether `op` is a linalg op whose loops all make one trip.
bool hasOneIteration(Operation *op);

/// Whether the linalg op of `init` writes all of that tensor, and reads none of
/// it.
bool isOverwritten(OpOperand &init);

/// What the parser of `name` fills in; nothing unless it is a linalg op.
NamedAttrList getImpliedAttributes(OperationName name, FunctionType type);

/// Whether an attribute of a linalg op holds what its absence means. Linalg
/// prints some even then.
bool isLinalgDefault(NamedAttribute attr);

/// Fills the empty region of a named op that has not been verified.
LogicalResult buildLinalgBody(Operation *op,
                              function_ref<InFlightDiagnostic()> emitError);

} // namespace mlir::kin

#endif // KIN_DISPATCH_PLAINOP_H
