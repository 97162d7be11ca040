//===- SharedDownloads.h - Copies back from parallel code -------*- C++ -*-===//
//
// A copy back writes all of an array, whichever elements its step changed. So
// the iterations of this loop would undo one another's work, although each
// changes only its own element:
//
//   scf.parallel (%i) = (%c0) to (%n) step (%c1) {
//     kin.dispatch @increment(%a, %i) on spirv : (memref<?xi32>, index) -> ()
//   }
//
// Such a loop gets one thread. Little is lost, since a device has one queue.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_TRANSFERS_SHAREDDOWNLOADS_H
#define KIN_TRANSFORMS_TRANSFERS_SHAREDDOWNLOADS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::kin {

/// Marks as `kin.serial` each parallel op of `module` whose iterations may
/// share an array that one of `copiesBack` writes. With `explain`, a remark
/// says so.
void serializeSharedCopies(ModuleOp module, ArrayRef<gpu::MemcpyOp> copiesBack,
                           bool explain);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_SHAREDDOWNLOADS_H
