//===- Corrections.h - What Kin does where upstream is wrong ----*- C++ -*-===//
//
// Some of upstream's folds, patterns and lowerings change a result, or crash,
// on valid IR. Kin's lowerings therefore fold only through `rewriteGreedily`,
// and run the passes here in place of upstream's.
//
// test/Corrections/Upstream shows each fault in stock MLIR. When one
// of those tests fails, the correction that it names can go.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CORRECTIONS_CORRECTIONS_H
#define KIN_CORRECTIONS_CORRECTIONS_H

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir {
class ConversionTarget;
class LLVMTypeConverter;
} // namespace mlir

namespace mlir::kin {

class Emitter;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "kin/Corrections/Passes.h.inc"

//===----------------------------------------------------------------------===//
// Folds and canonicalization
//===----------------------------------------------------------------------===//

/// `patterns`, and those of upstream's folds that are right.
FrozenRewritePatternSet withFolds(RewritePatternSet patterns);

/// Upstream's greedy driver, with no folds but those in `patterns`. It need not
/// converge.
void rewriteGreedily(Operation *root, const FrozenRewritePatternSet &patterns);

/// Upstream's dialect conversion of the ops that `isSelected` picks. It folds
/// nothing.
LogicalResult convertSelected(Operation *root, RewritePatternSet patterns,
                              function_ref<bool(Operation *)> isSelected);

/// The canonicalization patterns that Kin needs and has found to be right. They
/// remove dead code, and make arrays static.
void populateVettedCanonicalizations(RewritePatternSet &patterns);

/// Upstream's patterns that make an access to a view one to its source, for
/// single elements only. They leave `affine` ops.
void populateElementAccessFolds(RewritePatternSet &patterns);

//===----------------------------------------------------------------------===//
// By dialect
//===----------------------------------------------------------------------===//

/// Turns the `affine` ops in `root` into `scf`, `arith` and `memref`.
LogicalResult lowerAffine(Operation *root);

/// Turns `bufferization` ops and `memref.realloc` into plain allocations.
LogicalResult expandAllocations(Operation *root);

// The steps of `--kin-correct-ops`. Each may erase its op.
void correctArithOp(Operation *op);
void correctAtomic(memref::GenericAtomicRMWOp op);
void correctSwitch(cf::SwitchOp op);
void correctSubView(memref::SubViewOp view);
LogicalResult correctVectorOp(Operation *op);

/// Makes accesses through the cast ones to its source, and refuses any other
/// use if the two types lie differently in memory.
LogicalResult correctTypeCast(vector::TypeCastOp op);

/// Expands the conversions of `f4E2M1FN` and `f8E8M0FNU`, with scaling too.
void populateSmallFloatExpansions(RewritePatternSet &patterns);

/// Replaces `memref.expand_shape` or `memref.collapse_shape` with arithmetic on
/// sizes and strides.
void expandReshape(Operation *op);

/// Picks the size of a dimension that is not a constant from all the sizes.
/// Upstream copies them to new room on the stack, each time that it is asked.
void selectDimension(memref::DimOp op);

/// Pads, scalarizes and unrolls the accesses of vectors that LLVM cannot make.
void expandVectorAccesses(Operation *root);

/// Lowers the `scf` ops for which `shouldLower` holds to `cf`.
LogicalResult lowerToBranches(Operation *root,
                              function_ref<bool(Operation *)> shouldLower);

/// Whether the counter of `loop` may wrap around after its last trip.
bool mayStepOverflow(scf::ForOp loop);

/// Whether `loop` has a trip after the one at `counter`, found without adding
/// the step.
Value emitHasNextTrip(Emitter &b, scf::ForOp loop, Value counter);

/// The trips of a loop whose bounds and step are constants, if it is valid.
/// Upstream's count overflows in the loop's own type.
std::optional<uint64_t> getConstantTrips(scf::ForOp loop);

//===----------------------------------------------------------------------===//
// On the way to LLVM, and in it
//===----------------------------------------------------------------------===//

/// Converts `root` to the LLVM dialect as far as `patterns` can, folding only
/// what they leave, and corrects the result.
LogicalResult convertToLLVM(Operation *root, const ConversionTarget &target,
                            const LLVMTypeConverter &converter,
                            RewritePatternSet patterns);

/// Keeps LLVM's code generator from a fault that its optimizer leads it to.
void correctOptimizedCode(llvm::Module &module);

} // namespace mlir::kin

#endif // KIN_CORRECTIONS_CORRECTIONS_H
