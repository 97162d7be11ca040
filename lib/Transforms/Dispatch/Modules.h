//===- Modules.h - Runs a pass on nested modules too ------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DISPATCH_MODULES_H
#define KIN_TRANSFORMS_DISPATCH_MODULES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::kin {

/// Runs `action` on `root` and then on the modules inside it, siblings in
/// parallel. A module is finished before those in it, which read its targets.
LogicalResult forEachModule(ModuleOp root,
                            function_ref<LogicalResult(ModuleOp)> action);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DISPATCH_MODULES_H
