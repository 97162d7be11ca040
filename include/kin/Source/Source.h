//===- Source.h - Reading a module from a file ------------------*- C++ -*-===//

#ifndef KIN_SOURCE_SOURCE_H
#define KIN_SOURCE_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>

namespace llvm {
class MemoryBuffer;
class SourceMgr;
} // namespace llvm

namespace mlir::kin {

/// How deep brackets, regions and lists may nest. Upstream's parser and most
/// passes recurse, so they would run out of stack on input with no limit.
inline constexpr unsigned kMaxNesting = 512;

/// Reads text or bytecode that is safe to give to MLIR's parser. The path `-`
/// is standard input. `context` needs the dialects that bytecode uses. Emits an
/// error and returns null on failure.
std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path,
                                               MLIRContext *context);

/// Reads, parses and verifies a module. `sources`, which must be empty, keeps
/// its text. Emits an error and returns null on failure.
OwningOpRef<ModuleOp> loadModule(StringRef path, llvm::SourceMgr &sources,
                                 MLIRContext *context);

/// The same, for what is in memory already.
OwningOpRef<ModuleOp> parseModule(std::unique_ptr<llvm::MemoryBuffer> contents,
                                  llvm::SourceMgr &sources,
                                  MLIRContext *context);

} // namespace mlir::kin

#endif // KIN_SOURCE_SOURCE_H
