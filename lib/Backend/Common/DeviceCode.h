//===- DeviceCode.h - A device's code as LLVM IR ----------------*- C++ -*-===//
//
// The steps from a lowered `gpu.module` to machine code, for a back end to put
// in order. Upstream's `ModuleToObject` has the same steps, but ends the
// process if a link fails, and cannot set the inliner's threshold.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_COMMON_DEVICECODE_H
#define KIN_BACKEND_COMMON_DEVICECODE_H

#include "Dialect/Link.h"
#include "Support/Tool.h"
#include "kin/Backend/GPUBackend.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::kin {

/// What LLVM generates code for. The back end must have initialised its target.
struct CodeTarget {
  StringRef triple;
  StringRef chip = {};
  StringRef features = {};
  /// Bitcode for this architecture can be linked too.
  llvm::Triple::ArchType otherArch = llvm::Triple::UnknownArch;
};

/// Each step that can fail emits an error, and none ends the process.
class DeviceCode {
public:
  /// `options` and the strings of `target` must outlive this object.
  DeviceCode(gpu::GPUModuleOp source, CodeTarget target,
             const DeviceOptions &options)
      : source(source), target(target), options(options) {}

  /// The first step. Dumps `llvm.mlir` and `ll`.
  LogicalResult translate();

  llvm::Module &getModule() { return *module; }
  llvm::TargetMachine &getTargetMachine() { return *machine; }

  /// The default is high, since a call is costly on a device, and keeps the
  /// private arrays that it is passed out of registers. LLVM scales it in an
  /// `int`.
  int getInlineThreshold() const {
    return static_cast<int>(
        std::min(options.inlineThreshold.value_or(1000), 1u << 24));
  }

  /// What the module's `kin.link` declarations name, each content once.
  FailureOr<std::vector<LinkedFile>> readLinkedFiles();

  /// Where the function or global `symbol` was written, or else the module.
  Location locate(StringRef symbol);

  /// Links what is needed of `kin.link` files of bitcode, which may call each
  /// other.
  LogicalResult link(ArrayRef<LinkedFile> files);
  /// If the code calls a function whose name starts with `prefix`, links what
  /// it needs of the vendor's bitcode that `find` finds. Returns whether it
  /// did.
  FailureOr<bool> linkVendorBitcode(StringRef prefix,
                                    function_ref<FoundFile()> find);

  /// Hides all but the kernels, and runs passes that are named as for `opt`.
  /// Dumps `linked.ll` and `opt.ll`.
  LogicalResult optimize(StringRef passes = "default<O3>");

  /// Gives each optimized kernel that gains by it a copy that counts in 32
  /// bits. Dumps `opt.ll` again. Returns what the host must know of them, or
  /// null.
  FailureOr<gpu::KernelTableAttr> addNarrowKernels();

  /// Reports a symbol that is used, but neither defined nor provided.
  LogicalResult verifyDefined(function_ref<bool(StringRef)> isProvided = {});

  /// Generates assembly or an object. It changes the module.
  FailureOr<std::string> emit(llvm::CodeGenFileType type);

  /// See `dumpStage`.
  LogicalResult dump(StringRef suffix, StringRef contents);

private:
  llvm::Error addBitcode(llvm::Module &all, llvm::MemoryBufferRef bitcode);
  LogicalResult dumpModule(StringRef suffix);

  gpu::GPUModuleOp source;
  CodeTarget target;
  const DeviceOptions &options;
  /// The errors that LLVM has raised and no step has reported yet.
  std::string errors;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
};

} // namespace mlir::kin

#endif // KIN_BACKEND_COMMON_DEVICECODE_H
