//===- Link.h - The files that kin.link names -------------------*- C++ -*-===//

#ifndef KIN_DIALECT_LINK_H
#define KIN_DIALECT_LINK_H

#include "kin/Dialect/Kin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::kin {

/// One entry of a `kin.link` attribute.
struct LinkedFile {
  /// An absolute path, or empty if the attribute holds the bytes themselves.
  std::string path;
  std::unique_ptr<llvm::MemoryBuffer> contents;
  /// The first declaration that names it.
  Operation *declaration;

  /// As an error names it.
  std::string describe() const;
};

/// The descriptions of `files`, with `separator` between them.
inline std::string describeAll(ArrayRef<LinkedFile> files,
                               StringRef separator) {
  return llvm::join(
      llvm::map_to_vector(files, std::mem_fn(&LinkedFile::describe)),
      separator);
}

/// `path` from the `kin.link` of `declaration`, made absolute. A relative one
/// starts at the folder of the source file that holds the declaration.
std::string resolveLinkPath(Operation *declaration, StringRef path);

/// Reads what `declarations` link, in order, and each distinct content once.
/// Emits an error that names a file that cannot be read.
FailureOr<std::vector<LinkedFile>>
readLinkedFiles(ArrayRef<Operation *> declarations);

/// The declarations directly in `module`, of any kind, that have `kin.link`.
SmallVector<Operation *> getLinkedDeclarations(Operation *module);

} // namespace mlir::kin

#endif // KIN_DIALECT_LINK_H
