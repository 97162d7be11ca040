//===- Bytecode.h - The version of the dialect's bytecode -------*- C++ -*-===//

#ifndef KIN_DIALECT_BYTECODE_H
#define KIN_DIALECT_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::kin {

/// Writes the version, and refuses a later one. Types and attributes are
/// written in their text form, so their syntax is part of the format.
struct BytecodeInterface : BytecodeDialectInterface {
  explicit BytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override;
  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override;
};

} // namespace mlir::kin

#endif // KIN_DIALECT_BYTECODE_H
