//===- LargeConstants.h - Constants kept out of the object ------*- C++ -*-===//
//
// LLVM copies a constant several times on its way to an object, and the linker
// copies it once more. So code for this process only names a large resource,
// and is linked with its bytes. A library gets those as one string, which
// spares it a constant for each row.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EXECUTION_COMPILE_LARGECONSTANTS_H
#define KIN_EXECUTION_COMPILE_LARGECONSTANTS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::kin {

/// The large constants of a module. It needs their context.
class LargeConstants {
public:
  LargeConstants() = default;
  /// Those of a resolved module.
  explicit LargeConstants(ModuleOp module);

  /// Leaves only their declarations in the module, once it has been lowered.
  void dropValues(ModuleOp lowered) const;
  /// Gives those declarations the symbols that `load` takes.
  void rename(llvm::Module &code) const;
  /// Or else defines them again, as bytes.
  void embed(llvm::Module &code) const;

  /// Says that the resources will outlive the code, so that it needs no copies.
  void allowBorrowing() { mayBorrow = true; }

  /// The bytes that `symbol` stands for, or null if it is not one of these.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  load(StringRef symbol) const;

private:
  struct Resource {
    ArrayRef<char> bytes;
    llvm::Align alignment;
    /// Any other bytes end with their context.
    bool isBlob;
  };

  llvm::StringMap<Resource> resources;
  bool mayBorrow = false;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_LARGECONSTANTS_H
