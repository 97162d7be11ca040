//===- ScalarBody.h - The work for one element ------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_SIMPLIFY_SCALARBODY_H
#define KIN_TRANSFORMS_SIMPLIFY_SCALARBODY_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// What a parallel op does for one element, as a simplified function outside
/// any module. It can be analyzed before anything is emitted, and then emitted
/// more than once, as scalar or as vector code.
class ScalarBody {
public:
  /// Gets the leading arguments and a mapping for the captured values, and
  /// returns the results.
  using BuildFn = function_ref<Values(Emitter &, ValueRange, IRMapping &)>;

  /// The body takes values of the `leading` types, and then `captured`. If
  /// `inlineCalls` is given, it is applied before the body is simplified.
  ScalarBody(Location loc, TypeRange leading, ValueRange captured,
             BuildFn build,
             function_ref<void(Operation *)> inlineCalls = nullptr);

  Block &getBlock() const { return function.get().front(); }

  /// Emits it as scalar code.
  Values emit(Emitter &b, ValueRange leading, ValueRange captured) const;

private:
  OwningOpRef<func::FuncOp> function;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_SIMPLIFY_SCALARBODY_H
