//===- Compiler.h - From a module to machine code ---------------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILER_H
#define KIN_EXECUTION_COMPILER_H

#include "kin/Pipelines/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <optional>

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::kin {

/// The one symbol that a compiled entry defines, a `void (void **slots)`. There
/// is a slot for each parameter of the lowered entry, where a memref makes
/// several, and then one for each result. Each holds the address of the value.
inline constexpr StringLiteral kPackedEntryName = "__kin_packed_entry";

/// An entry and all that it reaches, as machine code.
struct CompiledEntry {
  /// A position-independent object file.
  std::unique_ptr<llvm::MemoryBuffer> object;
  /// Where the source declares the symbols that it does not define.
  llvm::StringMap<LocationAttr> declarations;
  /// Where the entry is.
  Location location;
};

/// The defined `func.func` called `name`. Emits an error and returns null if
/// there is none.
func::FuncOp findEntry(ModuleOp module, StringRef name);

/// Compiles `entry` to run on this machine, which leaves its module lowered.
/// The pipeline is added to `pm`, which may be instrumented. Emits an error and
/// returns nothing on failure.
std::optional<CompiledEntry>
compileEntry(func::FuncOp entry, LoweringOptions options, PassManager &pm);

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILER_H
