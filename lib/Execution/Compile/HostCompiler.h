//===- HostCompiler.h - LLVM's optimizer and back end -----------*- C++ -*-===//

#ifndef KIN_EXECUTION_COMPILE_HOSTCOMPILER_H
#define KIN_EXECUTION_COMPILE_HOSTCOMPILER_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::kin {

/// Takes the LLVM dialect to position-independent code for a CPU. A step that
/// fails emits an error and returns nothing.
class HostCompiler {
public:
  /// `cpu` serves the functions that name none of their own. Errors from LLVM
  /// are reported at `location`.
  static std::optional<HostCompiler> create(const llvm::Triple &triple,
                                            StringRef cpu, Location location);

  /// These results must not outlive this object.
  std::unique_ptr<llvm::Module> createModule();
  std::unique_ptr<llvm::Module> translate(ModuleOp module);
  /// As `-O3` does. Floating-point results change only where flags allow it.
  void optimize(llvm::Module &module);
  std::unique_ptr<llvm::MemoryBuffer> emitObject(llvm::Module &module);

private:
  explicit HostCompiler(Location location) : location(location) {}

  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::LLVMContext> context;
  Location location;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_HOSTCOMPILER_H
