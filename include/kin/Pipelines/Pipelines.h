//===- Pipelines.h - The stages of lowering ---------------------*- C++ -*-===//
//
// Each pipeline runs on a module, and runs the stages before it. The output of
// each is valid input to itself and to the later ones.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_PIPELINES_PIPELINES_H
#define KIN_PIPELINES_PIPELINES_H

#include "kin/Backend/GPUBackend.h"
#include "kin/Pipelines/CacheOptions.h"

#include <string>
#include <vector>

namespace mlir::kin {
struct OffloadPassOptions;
struct ResolvePassOptions;

struct LoweringOptions {
  /// The hardware of public functions. Empty stands for what resolve recorded,
  /// or else `cpu`.
  std::string hardware;
  /// The hardware to offload to. Empty means that nothing is offloaded.
  std::string offload;
  /// The CPU that runs the code when `hardware` is not one, such as the DPU.
  /// Empty stands for `cpu`.
  std::string host;
  /// Files whose overloads are added to the module's.
  std::vector<std::string> libraries;
  /// Plain ops that offload may move.
  std::vector<std::string> ops;
  /// Makes out-of-bounds access a run-time error.
  bool check = false;
  /// Emits remarks on what was chosen, offloaded and vectorized.
  bool explain = false;
  /// Gives host code line tables, and shows code that is run to gdb and perf.
  bool debug = false;
  /// Makes host loops poll for the handler of `kin_set_interrupt_handler`.
  bool interruptible = false;
  /// How device code is compiled.
  DeviceOptions device;
  /// Times each step. Only `runModule` can load such code.
  bool profile = false;
  /// Where device binaries, and the code of an entry that is run, are kept. By
  /// default nothing is.
  CacheOptions cache;
};

/// What the pipelines give to the passes of kin/Transforms/Passes.h.
OffloadPassOptions getOffloadOptions(const LoweringOptions &options);
ResolvePassOptions getResolveOptions(const LoweringOptions &options);

/// `--kin-to-loops`: maps and reductions become `scf` loops, with no runtime.
void buildToLoopsPipeline(OpPassManager &pm, const LoweringOptions &options);

/// `--kin-to-parallel`: parallel ops become vector loops on Kin's pool.
void buildToParallelPipeline(OpPassManager &pm, const LoweringOptions &options);

/// `--kin-to-gpu`: the work for GPU back ends becomes the GPU dialect.
void buildToGPUPipeline(OpPassManager &pm, const LoweringOptions &options);

/// `--kin-to-<backend>`: that back end's `gpu.module`s become `gpu.binary`s.
void buildToBackendPipeline(OpPassManager &pm, StringRef backend,
                            const LoweringOptions &options);

/// `--kin-to-llvm`: everything becomes the LLVM dialect and runtime calls.
void buildToLLVMPipeline(OpPassManager &pm, const LoweringOptions &options);

/// The two halves of that. After the first, only the module itself and the
/// files that it links shape the code: no provider or library is asked again.
void buildDispatchPipeline(OpPassManager &pm, const LoweringOptions &options);
void buildResolvedToLLVMPipeline(OpPassManager &pm,
                                 const LoweringOptions &options);

/// Makes the pipelines available by name.
void registerKinPipelines();

/// Makes `--kin-to-<backend>` available, for a `GPUBackend` with that name.
void registerBackendPipeline(StringRef backend);

} // namespace mlir::kin

#endif // KIN_PIPELINES_PIPELINES_H
