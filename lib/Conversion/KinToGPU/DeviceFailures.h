//===- DeviceFailures.h - Failed checks in device code ----------*- C++ -*-===//
//
// A work item whose check fails notes that in a private array, and leaves each
// function at once. Its kernel writes the note to the failure record as it
// ends.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_KINTOGPU_DEVICEFAILURES_H
#define KIN_CONVERSION_KINTOGPU_DEVICEFAILURES_H

#include "Analysis/MayFail.h"
#include "Codegen/Emitter.h"
#include "Conversion/KinToGPU/EarlyExit.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// Lowers the `kin.check`s of one `gpu.module`.
class DeviceFailureLowering {
public:
  explicit DeviceFailureLowering(bool hasAtomics64)
      : hasAtomics64(hasAtomics64) {}

  /// Lowers functions that call only each other, or ones lowered before. Those
  /// that can fail get the note as a last parameter.
  LogicalResult lowerFunctions(ArrayRef<func::FuncOp> functions);

  /// Returns the failures that `kernel` can report. Unless there are none, it
  /// gets the record as a last parameter. `emitId` gives the index to report,
  /// if the kernel has no `FailureIndex`.
  FailureOr<SmallVector<Attribute>>
  lowerKernel(gpu::GPUFuncOp kernel, function_ref<Value(Emitter &)> emitId);

private:
  /// A function that can fail. Its own checks have consecutive numbers.
  struct Function {
    size_t firstCheck = 0, endCheck = 0;
    SetVector<StringAttr> callees;
  };
  struct Check {
    FailureAttr failure;
    size_t numValues;
  };

  /// Numbers the checks of `function`, notes each one that fails in `note`, and
  /// passes `note` to callees. Returns the ops after which it may be set.
  Exits writeNotes(Operation *function, Value note, Function &facts);

  bool hasAtomics64;
  MayFailAnalysis analysis;
  SmallVector<Check> checks;
  DenseMap<StringAttr, Function> failing;
};

/// Lets a kernel that Kin makes say which element it is working on. It costs
/// nothing in a kernel that cannot fail.
class FailureIndex {
public:
  /// It starts as none.
  explicit FailureIndex(Emitter &b);
  void set(Emitter &b, Value index) const;

  /// Whether `op` stands for one, until `lowerKernel` replaces it.
  static bool isPlaceholder(Operation *op);

private:
  Value cell;
};

/// The type of a `kin.failure_record`, as its kernel takes it.
MemRefType getRecordType(MLIRContext *context);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_DEVICEFAILURES_H
