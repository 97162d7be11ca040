//===- NamedLinalg.h - What linalg leaves implicit --------------*- C++ -*-===//

#ifndef KIN_DISPATCH_NAMEDLINALG_H
#define KIN_DISPATCH_NAMEDLINALG_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::kin {

/// What the parser of `name` fills in; nothing unless it is a linalg op.
NamedAttrList getImpliedAttributes(OperationName name, FunctionType type);

/// Whether an attribute of a linalg op holds what its absence means. Linalg
/// prints some even then.
bool isLinalgDefault(NamedAttribute attr);

/// Fills the empty region of a named op that has not been verified.
LogicalResult buildLinalgBody(linalg::LinalgOp op,
                              function_ref<InFlightDiagnostic()> emitError);

} // namespace mlir::kin

#endif // KIN_DISPATCH_NAMEDLINALG_H
