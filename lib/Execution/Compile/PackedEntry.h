//===- PackedEntry.h - One way to call any entry ----------------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILE_PACKEDENTRY_H
#define KIN_EXECUTION_COMPILE_PACKEDENTRY_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Location.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::kin {

/// The 64-bit words that describe a memref of `rank`: two pointers, the offset,
/// the sizes and the strides.
constexpr size_t getDescriptorWords(size_t rank) { return 3 + 2 * rank; }

/// Defines `void name(void **slots)` to call `entry`, which had `type` before
/// it was lowered. There is a slot for each parameter of `entry`, where a
/// memref makes several, and then one for each result. Each holds the address
/// of the value. Emits an error and returns null on failure. For
/// `(i32) -> f32`, it does `*(float *)slots[1] = entry(*(int *)slots[0])`.
llvm::Function *addPackedEntry(llvm::Function &entry, FunctionType type,
                               const Twine &name, Location location);

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_PACKEDENTRY_H
