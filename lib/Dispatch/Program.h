//===- Program.h - A module with its libraries ------------------*- C++ -*-===//
//
// Libraries, and what providers make, are linked by name but stay outside the
// module until a pass imports them. So looking things up changes no IR, and
// what is never used leaves no trace.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_DISPATCH_PROGRAM_H
#define KIN_DISPATCH_PROGRAM_H

#include "Dispatch/Report.h"
#include "kin/Dialect/ModuleHardware.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::kin {

/// Makes sure that a pass will find loaded the dialects that `libraries` use.
void addLibraryDialects(DialectRegistry &registry,
                        ArrayRef<std::string> libraries);

class Program {
public:
  /// Emits an error and returns null if a library or the hardware is wrong.
  static std::unique_ptr<Program> load(ModuleOp module,
                                       ArrayRef<std::string> libraries);

  ModuleOp getModule() const { return module; }
  MLIRContext *getContext() const { return module->getContext(); }
  const ModuleHardware &getHardware() const { return *hardware; }

  /// The module's overloads, and then the libraries'.
  ArrayRef<Overload> getOverloads() const { return overloads; }
  /// The op that a symbol stands for, or null.
  Operation *lookup(StringAttr name) const { return symbols.lookup(name); }
  /// Whether the top-level `op` is yet to be imported.
  bool isForeign(Operation *op) const { return op->getParentOp() != module; }

  /// Links what a provider made. `tag` is added to its private names.
  std::optional<Report> link(OwningOpRef<ModuleOp> unit, StringRef tag);

  /// Moves the libraries' targets, and the foreign `symbols`, into the module.
  void importSymbols(SmallVector<Operation *> symbols);
  /// Moves in the libraries' overloads, the overloads `provided`, and all that
  /// they use, so that a later run needs no library.
  void importOverloads(ArrayRef<Overload> provided);

private:
  explicit Program(ModuleOp module);
  std::optional<Report> linkSymbols(ModuleOp unit, StringRef tag,
                                    bool isLibrary);
  std::optional<Report> share(StringAttr name, Operation *symbol);

  ModuleOp module;
  std::optional<ModuleHardware> hardware;
  SmallVector<OwningOpRef<ModuleOp>> units;
  /// A digest of each library, those that an earlier run imported included.
  SmallVector<Attribute> digests;
  SmallVector<Overload> overloads;
  DenseMap<StringAttr, Operation *> symbols;
  /// The module's declarations that a library defines.
  DenseMap<StringAttr, Operation *> superseded;
};

} // namespace mlir::kin

#endif // KIN_DISPATCH_PROGRAM_H
