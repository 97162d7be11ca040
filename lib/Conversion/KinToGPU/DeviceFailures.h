//===- DeviceFailures.h - Failed checks in device code ----------*- C++ -*-===//
//
// A device cannot unwind. So each work item has a private failure state: a
// status, and then a check's values. The status is zero while the item runs,
// positive once it has failed, and negative if it has stopped because another
// item of its group failed. Each function that may fail takes the state as a
// last parameter. The kernel ends by copying it to the launch's failure record,
// which the host reads:
//
//   kin.check %ok, "{0}"(%n)  ->  if not ok: state = [number + 1, n]; goto end
//   ...                           ...
//                                 end: if state[0] > 0: write the record
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_KINTOGPU_DEVICEFAILURES_H
#define KIN_CONVERSION_KINTOGPU_DEVICEFAILURES_H

#include "Analysis/MayFail.h"
#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// How code learns that an op has set the status.
enum class Exit : uint8_t {
  /// The op is an `scf.if` that sets it whenever its condition holds.
  IfTaken,
  ReadStatus,
};
/// The ops that may set the status.
using Exits = DenseMap<Operation *, Exit>;

/// Lowers the `kin.check`s of one `gpu.module`.
class DeviceFailureLowering {
public:
  explicit DeviceFailureLowering(bool hasAtomics64)
      : hasAtomics64(hasAtomics64) {}

  /// Lowers functions that call only each other, or ones lowered before. Those
  /// that can fail get the failure state as a last parameter.
  LogicalResult lowerFunctions(ArrayRef<func::FuncOp> functions);

  /// Returns the failures that `kernel` can report. Unless there are none, it
  /// gets the record as a last parameter. `emitId` gives the index to report,
  /// if the kernel has no `FailureIndex`.
  FailureOr<SmallVector<Attribute>>
  lowerKernel(gpu::GPUFuncOp kernel, function_ref<Value(Emitter &)> emitId);

private:
  /// A function that can fail. Its own checks have consecutive numbers.
  struct FailingFunction {
    size_t firstCheck = 0, endCheck = 0;
    SetVector<StringAttr> callees;
  };
  struct NumberedCheck {
    FailureAttr failure;
    size_t numValues;
  };

  /// Numbers the checks of `function`, makes each write `state` if it fails,
  /// and passes `state` to callees. Returns the ops after which it may be set.
  Exits lowerChecks(Operation *function, Value state, FailingFunction &facts);

  bool hasAtomics64;
  MayFailAnalysis analysis;
  SmallVector<NumberedCheck> checks;
  DenseMap<StringAttr, FailingFunction> failing;
};

/// Lets a generated kernel say which element it is working on. It costs
/// nothing in a kernel that cannot fail.
class FailureIndex {
public:
  /// Until it is set, a failure reports no index.
  explicit FailureIndex(Emitter &b);
  void set(Emitter &b, Value index) const;

  /// Whether `op` stands for one, until `lowerKernel` replaces it.
  static bool isPlaceholder(Operation *op);

private:
  Value cell;
};

/// The type of a `kin.failure_record`, as its kernel takes it.
MemRefType getRecordType(MLIRContext *context);

// The lowering's steps in EarlyExit.cpp.

/// Makes `function` return, with results that mean nothing, once it has failed.
LogicalResult returnOnFailure(func::FuncOp function, Value state,
                              const Exits &exits);

/// Makes a failed item skip to the end of `kernel`, whose first op defines
/// `state`. It still reaches the next barrier, and there its whole group stops.
LogicalResult stopOnFailure(gpu::GPUFuncOp kernel, Value state, Exits exits);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_DEVICEFAILURES_H
