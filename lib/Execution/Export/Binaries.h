//===- Binaries.h - The code that kin-compile writes ------------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_BINARIES_H
#define KIN_EXECUTION_EXPORT_BINARIES_H

#include "Execution/Export/CInterface.h"
#include "kin/Execution/Compile.h"

namespace mlir::kin {

/// Compiles `interface` for each of `options.hardware`, and returns the
/// contents of the output, in `options.format`. `module` is left as it was.
FailureOr<std::string> buildHostBinary(ModuleOp module,
                                       const ModuleHardware &hardware,
                                       const CInterface &interface,
                                       const CompileOptions &options,
                                       TimingScope &timing);

/// Returns the one binary of the device code of `source`, in
/// `options.format`. `source` is left as it was.
FailureOr<std::string> buildDeviceBinary(ModuleOp source,
                                         const HardwareTree &tree,
                                         const CompileOptions &options,
                                         TimingScope &timing);

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_BINARIES_H
