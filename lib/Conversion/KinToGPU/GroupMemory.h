//===- GroupMemory.h - Where group memory lies ------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_GROUPMEMORY_H
#define KIN_CONVERSION_KINTOGPU_GROUPMEMORY_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// Places the `kin.group_memory` of a flattened kernel. Arrays of constant size
/// are `workgroup` attributions while they fit. The others lie end to end in
/// `gpu.dynamic_shared_memory`, whose size each launch computes.
class GroupMemoryPlan {
public:
  explicit GroupMemoryPlan(func::FuncOp body);

  /// The checked size, as an `i32`, of the dynamic memory for `launch`. Null if
  /// the kernel has none.
  Value emitDynamicBytes(Emitter &b, LaunchOp launch) const;

  /// Replaces the ops in the body, which is about to move into `kernel`.
  void replaceOps(gpu::GPUFuncOp kernel);

private:
  func::FuncOp body;
  SmallVector<std::pair<GroupMemoryOp, MemRefType>> fixed;
  SmallVector<GroupMemoryOp> dynamic;
};

/// `memref<size x element, #gpu.address_space<workgroup>>`.
MemRefType getGroupArrayType(Type element, int64_t size);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_GROUPMEMORY_H
