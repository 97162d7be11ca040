//===- ScalarBody.h - The work for one element ------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_SIMPLIFY_SCALARBODY_H
#define KIN_TRANSFORMS_SIMPLIFY_SCALARBODY_H

#include "Codegen/Emitter.h"
#include "Codegen/Inliner.h"

namespace mlir::kin {

/// What a parallel op does for one element, held apart from the module so that
/// it can be emitted as scalar or as vector code. Its callees are inlined, its
/// complex arithmetic is spelled out, and its views are folded into accesses.
class ScalarBody {
public:
  /// `build` gets values of the `leading` types, and a mapping for `captured`,
  /// and returns the results. The block's arguments are those two lists.
  ScalarBody(Location loc, Inliner &inliner, const HardwareNode &node,
             TypeRange leading, ValueRange captured,
             function_ref<Values(Emitter &, ValueRange, IRMapping &)> build);

  Block &getBlock() const { return function.get().front(); }

  /// False only if no run of it can fail.
  bool canFail() const;

  /// Emits it as scalar code.
  Values emit(Emitter &b, ValueRange arguments) const;

private:
  OwningOpRef<func::FuncOp> function;
};

/// Applies the callee of a resolved map or reduction to scalars, with checks.
Values emitCheckedCallee(Emitter &b, DispatchSite site, ValueRange arguments);

/// The values that `region` uses from outside.
Values getCapturedValues(Region &region);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_SIMPLIFY_SCALARBODY_H
