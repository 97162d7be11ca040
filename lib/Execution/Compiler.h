//===- Compiler.h - From a module to machine code ---------------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILER_H
#define KIN_EXECUTION_COMPILER_H

#include "Execution/EntryFacts.h"
#include "Execution/HostLinks.h"
#include "Execution/Tables.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/Timing.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <optional>

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::kin {

/// The one symbol that a compiled entry defines; see `addPackedEntry`.
inline constexpr StringLiteral kPackedEntryName = "__kin_packed_entry";

/// The table of linked functions, if there are objects to link.
inline constexpr StringLiteral kLinkTableName = "__kin_link_table";

/// An entry and all that it reaches, as machine code.
struct CompiledEntry {
  /// A position-independent object file.
  std::unique_ptr<llvm::MemoryBuffer> object;
  HostLinks links;
  /// Where the source declares each symbol.
  llvm::StringMap<LocationAttr> declarations;
  /// Where the entry is.
  Location location;
  EntryFacts facts = {};
  Tables tables = {};
};

/// The defined `func.func` called `name`. Emits an error and returns null if
/// there is none.
func::FuncOp findEntry(ModuleOp module, StringRef name);

/// Compiles `entry` to run on this machine, or finds its code in
/// `options.cache`. Its module is used up. The passes run in `pm`, which may be
/// instrumented, and the other phases are timed under `timing`. Emits an error
/// and returns nothing on failure.
std::optional<CompiledEntry> compileEntry(func::FuncOp entry,
                                          LoweringOptions options,
                                          PassManager &pm, TimingScope &timing);

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILER_H
