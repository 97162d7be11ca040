//===- GenerateSPIRV.h - The part of llc that Kin uses ----------*- C++ -*-===//

#ifndef KIN_TOOLS_BUNDLE_GENERATESPIRV_H
#define KIN_TOOLS_BUNDLE_GENERATESPIRV_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::kin {

/// Does what `llc -O0 -filetype=obj input -o output` does for SPIR-V. LLVM's
/// target keeps state from one module to the next, so call it once in a
/// process.
llvm::Error generateSPIRV(llvm::StringRef input, llvm::StringRef output);

} // namespace mlir::kin

#endif // KIN_TOOLS_BUNDLE_GENERATESPIRV_H
