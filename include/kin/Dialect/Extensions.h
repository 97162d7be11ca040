//===- Extensions.h - What is added to a context ----------------*- C++ -*-===//
//
// Kin has no global state. Hardware, back ends and providers belong to a
// context, and are added from a dialect extension, before any pass runs.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_DIALECT_EXTENSIONS_H
#define KIN_DIALECT_EXTENSIONS_H

#include "kin/Hardware/HardwareTree.h"
#include "mlir/Support/LLVM.h"

#include <memory>
#include <vector>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace mlir::kin {
class Backend;
class Library;
class Provider;

/// Prefer `addHardware`, `addBackend` and `addProvider` to changing this.
struct Extensions {
  HardwareTree hardware = HardwareTree::createBuiltin();
  // Shared pointers can be destroyed here, where their types are incomplete.
  std::vector<std::shared_ptr<Backend>> backends;
  std::vector<std::shared_ptr<Provider>> providers;
  std::vector<std::shared_ptr<Library>> libraries;
};

/// Loads the Kin dialect if it is not loaded yet.
Extensions &getExtensions(MLIRContext *context);

/// Adds a node for every module in `context`, or emits an error.
LogicalResult addHardware(MLIRContext *context, const HardwareSpec &spec);

} // namespace mlir::kin

#endif // KIN_DIALECT_EXTENSIONS_H
