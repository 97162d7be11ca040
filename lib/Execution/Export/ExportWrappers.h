//===- ExportWrappers.h - The C function of each export ---------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_EXPORTWRAPPERS_H
#define KIN_EXECUTION_EXPORT_EXPORTWRAPPERS_H

#include "Execution/Export/CInterface.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::kin {

/// An export as it was compiled for one node.
struct ExportVariant {
  /// The name of its packed entry in the module.
  std::string entry;
  const HardwareNode *node;
};

/// Defines the C function of `exported`, which calls the first of `variants`
/// that the machine runs.
void addExportWrapper(llvm::Module &module, const Export &exported,
                      ArrayRef<ExportVariant> variants,
                      const HardwareTree &tree);

/// Defines the function `name`, which releases a returned array.
void addFreeWrapper(llvm::Module &module, StringRef name);

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_EXPORTWRAPPERS_H
