//===- Conventions.h - OpenCL's conventions for LLVM IR ---------*- C++ -*-===//

#ifndef KIN_BACKEND_SPIRV_LEGALIZE_CONVENTIONS_H
#define KIN_BACKEND_SPIRV_LEGALIZE_CONVENTIONS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <string>

namespace mlir::kin::opencl {

enum AddressSpace : unsigned { Private, Global, Constant, Group, Generic };

/// Stands for `gpu.dynamic_shared_memory` until it becomes a parameter.
inline constexpr llvm::StringLiteral kDynamicGroupMemory = "kin.group_memory";

/// Stands for the buffer of tables, likewise.
inline constexpr llvm::StringLiteral kTables = "kin.tables";

/// Suits any element, and a vector of four floats.
inline constexpr unsigned kGroupAlignment = 16;

/// The symbol of a built-in function. `parameters` are in the letters of the
/// Itanium C++ ABI, such as "fi" for a float and an int.
inline std::string mangle(const llvm::Twine &name,
                          const llvm::Twine &parameters) {
  std::string text = name.str();
  return ("_Z" + llvm::Twine(text.size()) + text + parameters).str();
}

} // namespace mlir::kin::opencl

#endif // KIN_BACKEND_SPIRV_LEGALIZE_CONVENTIONS_H
