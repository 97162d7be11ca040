//===- CInterface.h - The C interface of a module ---------------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_CINTERFACE_H
#define KIN_EXECUTION_EXPORT_CINTERFACE_H

#include "Runtime/Exports/Export.h"
#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Allocator.h"

namespace mlir::kin {

/// An argument or a result, as C sees it.
struct ExportType {
  Type type;
  /// As the source has it, which is a tensor for some memrefs.
  Type written;
  /// The scalar's part in the name of an array's struct, such as "f32".
  StringRef tag;
  /// The scalar's C type.
  StringRef scalar;
  /// The driver of the device that holds an array; empty for the host.
  StringRef driver;

  /// The C type, such as `float` or `kin_array2_f32`.
  std::string getCName() const;
  /// What the runtime checks a value against. It points into `storage`.
  kin_export_type describe(llvm::BumpPtrAllocator &storage) const;
};

/// A public function.
struct Export {
  func::FuncOp function;
  /// With the prefix.
  std::string name;
  /// The arguments, and then the results.
  std::vector<ExportType> types;
  size_t numArguments;

  ArrayRef<ExportType> getArguments() const {
    return ArrayRef(types).take_front(numArguments);
  }
  ArrayRef<ExportType> getResults() const {
    return ArrayRef(types).drop_front(numArguments);
  }
};

/// Emits an error if C cannot call `function`. The result has no name yet.
FailureOr<Export> describeExport(func::FuncOp function,
                                 const ModuleHardware &hardware);

/// All the exports of a module.
struct CInterface {
  /// Emits an error if there is no public function, or if C cannot name or call
  /// one. A function that takes a work item is a kernel's, and is left out.
  static FailureOr<CInterface>
  find(ModuleOp module, const ModuleHardware &hardware, StringRef prefix);

  std::string getFreeName() const { return prefix + "_free"; }
  /// Every symbol that is visible.
  std::vector<std::string> getNames() const;

  std::string prefix;
  std::vector<Export> functions;
};

/// `name`, with `_` for each character that a C identifier cannot hold.
std::string toIdentifier(StringRef name);

/// The header that declares `interface`, for C99 and C++.
std::string formatHeader(const CInterface &interface);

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

#endif // KIN_EXECUTION_EXPORT_CINTERFACE_H
