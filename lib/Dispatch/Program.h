//===- Program.h - A module with its files of overloads ---------*- C++ -*-===//
//
// A program is a module, the files that the option `libraries` names, and what
// providers make. They share one table of symbols, but all except the module
// stay outside it until a pass imports them. So looking things up changes no
// IR, and what is never used leaves no trace.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_DISPATCH_PROGRAM_H
#define KIN_DISPATCH_PROGRAM_H

#include "Dispatch/Report.h"
#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Makes sure that a pass will find loaded the dialects that the files use.
void addOverloadFileDialects(DialectRegistry &registry,
                             ArrayRef<std::string> paths);

class Program {
public:
  /// Emits an error and returns null if a file or the hardware is wrong.
  static std::unique_ptr<Program> load(ModuleOp module,
                                       ArrayRef<std::string> paths);

  ModuleOp getModule() const { return module; }
  MLIRContext *getContext() const { return module->getContext(); }
  const ModuleHardware &getHardware() const { return *hardware; }

  /// The module's overloads, and then the files'.
  ArrayRef<Overload> getOverloads() const { return overloads; }
  /// The op that a symbol stands for, or null.
  Operation *lookup(StringAttr name) const { return symbols.lookup(name); }
  /// The `func.func` that `callee` names, or null.
  func::FuncOp lookupFunction(Attribute callee) const;
  /// Whether the top-level `op` is yet to be imported.
  bool needsImport(Operation *op) const { return op->getParentOp() != module; }

  /// Links what a provider made. `tag` is added to its private names.
  std::optional<Report> link(OwningOpRef<ModuleOp> unit, StringRef tag);

  /// Moves the files' targets, and those `symbols` that need it, into the
  /// module.
  void importSymbols(SmallVector<Operation *> symbols);
  /// Moves in the files' overloads, the overloads `provided`, and all that
  /// they use, so that a later run needs no file.
  void importOverloads(ArrayRef<Overload> provided);

private:
  explicit Program(ModuleOp module);
  std::optional<Report> linkSymbols(ModuleOp unit, StringRef tag, bool isFile);
  std::optional<Report> mergeSymbol(StringAttr name, Operation *symbol);

  ModuleOp module;
  std::optional<ModuleHardware> hardware;
  SmallVector<OwningOpRef<ModuleOp>> units;
  /// A digest of each file, those that an earlier run imported included.
  SmallVector<Attribute> digests;
  SmallVector<Overload> overloads;
  DenseMap<StringAttr, Operation *> symbols;
  /// The module's declarations that a file defines.
  DenseMap<StringAttr, Operation *> superseded;
};

/// Runs `action` on the program of `root`, and then on those of the modules in
/// it, siblings in parallel. Outer modules go first, since a pass may add
/// targets to them that the inner ones read.
LogicalResult forEachProgram(ModuleOp root, ArrayRef<std::string> paths,
                             function_ref<LogicalResult(Program &)> action);

} // namespace mlir::kin

#endif // KIN_DISPATCH_PROGRAM_H
