//===- PackedEntry.h - One way to call any entry ----------------*- C++ -*-===//

#ifndef KIN_EXECUTION_PACKEDENTRY_H
#define KIN_EXECUTION_PACKEDENTRY_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Location.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::kin {

/// The 64-bit words that describe a memref of `rank`: two pointers, the offset,
/// the sizes and the strides.
constexpr size_t getDescriptorWords(size_t rank) { return 3 + 2 * rank; }

/// Defines `kPackedEntryName` to call `entry`, which had `type` before it was
/// lowered.
LogicalResult addPackedEntry(llvm::Function &entry, FunctionType type,
                             Location location);

} // namespace mlir::kin

#endif // KIN_EXECUTION_PACKEDENTRY_H
