//===- RuntimeSymbols.h - Globals for calls of the runtime ------*- C++ -*-===//

#ifndef KIN_CODEGEN_RUNTIMESYMBOLS_H
#define KIN_CODEGEN_RUNTIMESYMBOLS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::kin {

/// The runtime's function that shares a range among threads.
inline constexpr StringLiteral kParallelForName = "kin_parallel_for";

/// Adds to a module what its calls of the runtime refer to, each once.
class RuntimeSymbols {
public:
  explicit RuntimeSymbols(ModuleOp module) : table(module) {}

  SymbolTable &getTable() { return table; }

  /// `base`, with a number after it if the module already has that name.
  std::string getFreshName(const Twine &base);

  /// Declares a function of the runtime, and returns it as a value.
  Value getFunction(Emitter &b, StringRef name, FunctionType type);

  /// Calls a function of the runtime through `func.call`.
  Values call(Emitter &b, StringRef name, TypeRange results,
              ValueRange arguments);

  /// Calls an allocator whose last argument counts bytes, and checks the
  /// result.
  Value allocate(Emitter &b, StringRef name, ValueRange arguments);

  /// Has the profile of `kin-run` time what `build` emits, as the step `name`.
  void time(Emitter &b, StringRef name, function_ref<void()> build);

  /// The address of the module's `kin_module_memory`.
  Value getModuleMemory(Emitter &b);
  /// The address of a new pointer that starts as null.
  Value addSlot(Emitter &b);

  /// The address of a null-terminated copy of `text`.
  Value getString(Emitter &b, StringRef text, unsigned alignment = 1);
  /// The address of a constant struct, which is made once for each `key`.
  /// `getFields` builds its fields in the LLVM dialect, with `b`.
  Value getStruct(Emitter &b, StringRef name, Attribute key,
                  function_ref<Values()> getFields);

  /// The address of a `kin_location` for the emitter's location.
  Value getLocation(Emitter &b);

private:
  void declare(Location loc, StringRef name, FunctionType type);
  LLVM::GlobalOp addZeros(Emitter &b, StringRef name, unsigned words);
  LLVM::GlobalOp addConstant(Location loc, const Twine &name, Type type,
                             Attribute value);

  SymbolTable table;
  unsigned nextSuffix = 1;
  llvm::StringMap<LLVM::GlobalOp> strings;
  DenseMap<Attribute, LLVM::GlobalOp> structs;
};

} // namespace mlir::kin

#endif // KIN_CODEGEN_RUNTIMESYMBOLS_H
