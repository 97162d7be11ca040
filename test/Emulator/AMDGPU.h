//===- AMDGPU.h - Reads a code object for AMD's GPUs ------------*- C++ -*-===//

#ifndef KIN_EMULATOR_AMDGPU_H
#define KIN_EMULATOR_AMDGPU_H

#include "llvm/Support/Error.h"

namespace kin::emulator {

struct CodeObject {
  /// Such as "gfx90a".
  std::string chip;
  /// Its embedded LLVM IR, printed as PTX in which each of AMD's intrinsics is
  /// an instruction of that name.
  std::string ptx;
};

llvm::Expected<CodeObject> readCodeObject(const void *image);

/// What that PTX calls a kernel.
std::string spell(llvm::StringRef name);

} // namespace kin::emulator

#endif // KIN_EMULATOR_AMDGPU_H
