//===- Serial.h - The mark of a parallel op with one thread -----*- C++ -*-===//

#ifndef KIN_DIALECT_SERIAL_H
#define KIN_DIALECT_SERIAL_H

#include "llvm/ADT/StringRef.h"

namespace mlir::kin {

/// A unit attribute on an `scf.parallel`, a launch, a map or a reduction, which
/// then runs on the thread that reaches it.
inline constexpr llvm::StringLiteral kSerialAttrName = "kin.serial";

} // namespace mlir::kin

#endif // KIN_DIALECT_SERIAL_H
