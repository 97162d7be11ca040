//===- JitLink.h - Calls NVIDIA's linker and compiler -----------*- C++ -*-===//
//
// nvJitLink and libNVVM are loaded when they are first needed. Neither needs a
// GPU.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_NVVM_JITLINK_H
#define KIN_BACKEND_NVVM_JITLINK_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace mlir::kin::nvvm {

/// All but `Bitcode` are numbered as `nvJitLinkInputType` is.
enum class FileKind { Bitcode, Cubin, PTX, LTOIR, Fatbin };

/// Returns nothing for a file that is not code for NVIDIA's GPUs.
std::optional<FileKind> identify(StringRef contents);

struct LinkInput {
  /// As an error names it.
  std::string name;
  FileKind kind;
  StringRef contents;
};

enum class LinkMode {
  /// To a cubin, with no optimization across inputs. It refuses LTO-IR.
  Separate,
  /// To a cubin, optimizing the inputs that have LTO-IR as one.
  Whole,
  /// To PTX, which needs LTO-IR of every input. It leaves a symbol undefined
  /// without complaint.
  WholeToPTX,
};

/// Links with nvJitLink. An error names the inputs after the first, or the one
/// that was refused, and carries the linker's log.
llvm::Expected<std::string> link(ArrayRef<LinkInput> inputs, StringRef chip,
                                 LinkMode mode);

/// Compiles the text of `printLegacyIR`, and what it calls of libdevice.
llvm::Expected<std::string> compileToLTOIR(StringRef legacyIR, StringRef chip);

} // namespace mlir::kin::nvvm

#endif // KIN_BACKEND_NVVM_JITLINK_H
