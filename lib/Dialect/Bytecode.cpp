//===- Bytecode.cpp - The version of the dialect's bytecode ---------------===//

#include "Dialect/Bytecode.h"

using namespace mlir;
using namespace mlir::kin;

/// Any change that an earlier release could not read raises this, and adds
/// frozen files to test/Compatibility. An op's properties are stored by
/// position, so adding one needs a reader for the earlier layout too.
static constexpr uint64_t kVersion = 1;

void BytecodeInterface::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(kVersion);
}

std::unique_ptr<DialectVersion>
BytecodeInterface::readVersion(DialectBytecodeReader &reader) const {
  uint64_t version = 0;
  if (failed(reader.readVarInt(version)))
    return nullptr;
  if (version <= kVersion)
    return std::make_unique<DialectVersion>();
  reader.emitError()
      << "this bytecode is from a newer Kin: its format has version " << version
      << ", and this release reads up to version " << kVersion
      << "; upgrade Kin";
  return nullptr;
}
