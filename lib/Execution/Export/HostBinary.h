//===- HostBinary.h - A module as a library with a C interface --*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_HOSTBINARY_H
#define KIN_EXECUTION_EXPORT_HOSTBINARY_H

#include "Execution/Export/CInterface.h"
#include "kin/Execution/Compile.h"

namespace mlir::kin {

enum class LibraryFormat { LLVM, Object, Shared };

/// Compiles `exports` for each of `options.hardware`, and returns the contents
/// of the output. `module` is left as it was.
FailureOr<std::string>
buildLibrary(ModuleOp module, const ModuleHardware &hardware,
             const Exports &exports, LibraryFormat format,
             const CompileOptions &options, TimingScope &timing);

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_HOSTBINARY_H
