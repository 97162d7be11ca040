//===- HostLinks.h - The files that the host's code links -------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILE_HOSTLINKS_H
#define KIN_EXECUTION_COMPILE_HOSTLINKS_H

#include "Dialect/Link.h"
#include "Execution/Compile/HostCompiler.h"
#include "Execution/Compile/SystemLinker.h"
#include "kin/Hardware/HardwareTree.h"

namespace mlir::kin {

/// The `kin.link` files that are meant for the host, each content once. A step
/// that fails emits an error that names the file.
class HostLinks {
public:
  static constexpr StringLiteral kTableName = "__kin_link_table";

  /// Reads the files of `declarations`, leaves aside those for a back end of
  /// `tree` or for another architecture, and checks that the rest define each
  /// declaration.
  LogicalResult add(ArrayRef<Operation *> declarations,
                    const HardwareTree &tree, const llvm::Triple &triple);

  /// Whether the bitcode can become a private part of a module, to be inlined.
  /// An object might call it by name, and it might need the loader's help.
  bool canMergeBitcode() const { return !hasObjects() && !needsLoader; }

  /// Moves the definitions of the bitcode into `module`, still visible.
  LogicalResult mergeBitcode(llvm::Module &module);
  /// Turns the bitcode into one of the objects.
  LogicalResult compileBitcode(HostCompiler &compiler);
  /// If there are objects, adds one whose only symbol, `kTableName`, holds the
  /// address of each of `getFunctions`. Through it even a hidden function can
  /// be found.
  LogicalResult addTable(HostCompiler &compiler);

  bool hasObjects() const;
  /// Whether one of the files uses `symbol` without defining it.
  bool needs(StringRef symbol) const {
    return symbols.undefined.contains(symbol.str());
  }
  ArrayRef<std::string> getFunctions() const { return functions; }
  SmallVector<std::pair<StringRef, Location>> getSharedObjects() const;
  /// Gives it the objects, archives and shared objects.
  void addTo(SystemLinker &linker) const;

  /// Emits the failure of a link that these files were part of, at `fallback`
  /// if there are none.
  LogicalResult emitLinkError(llvm::Error error, Location fallback) const;

private:
  enum class Kind { Object, SharedObject, Bitcode };
  struct File {
    Kind kind;
    /// Empty for contents that no file holds.
    std::string path;
    /// As an error names it; empty for a file of Kin's own.
    std::string name;
    std::unique_ptr<llvm::MemoryBuffer> contents;
    Location location;
  };

  LogicalResult addFile(LinkedFile &linked, const HardwareTree &tree,
                        const llvm::Triple &triple);
  LogicalResult addObject(llvm::Module &module, HostCompiler &compiler);

  std::vector<File> files;
  std::vector<std::string> functions;
  GlobalSymbols symbols;
  bool needsLoader = false;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_HOSTLINKS_H
