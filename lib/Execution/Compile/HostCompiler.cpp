//===- HostCompiler.cpp - LLVM's optimizer and back end -------------------===//

#include "Execution/Compile/HostCompiler.h"

#include "Corrections/Corrections.h"
#include "LLVMIR/Modules.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/IPO/CalledValuePropagation.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

#include <mutex>

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Passes LLVM's errors and warnings on. By default an error ends the process.
struct ForwardingHandler : llvm::DiagnosticHandler {
  explicit ForwardingHandler(Location location) : location(location) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    bool isError = info.getSeverity() == llvm::DS_Error;
    if (!isError && info.getSeverity() != llvm::DS_Warning)
      return true;
    (isError ? emitError(location) : emitWarning(location))
        << "in LLVM: "
        << StringRef(llvm::kin::formatDiagnostic(info)).rtrim().str();
    return true;
  }

  Location location;
};
} // namespace

static void initializeTarget(const llvm::Triple &triple) {
  static std::once_flag native, others;
  std::call_once(native, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
  });
  if (triple.getArch() == llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return;
  std::call_once(others, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
}

std::optional<HostCompiler> HostCompiler::create(const llvm::Triple &triple,
                                                 StringRef cpu,
                                                 Location location) {
  initializeTarget(triple);
  std::string error;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) {
    emitError(location) << "LLVM cannot generate code for " << triple.str()
                        << ": " << error;
    return std::nullopt;
  }
  llvm::TargetOptions options;
  // A multiplication and an addition fuse only if both allow contraction.
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  options.UseInitArray = true;
  HostCompiler compiler(location);
  compiler.machine.reset(target->createTargetMachine(
      triple, cpu, /*Features=*/"", options, llvm::Reloc::PIC_,
      llvm::CodeModel::Small, llvm::CodeGenOptLevel::Aggressive));
  compiler.context = std::make_unique<llvm::LLVMContext>();
  compiler.context->setDiagnosticHandler(
      std::make_unique<ForwardingHandler>(location));
  return compiler;
}

std::unique_ptr<llvm::Module> HostCompiler::createModule() {
  auto module = std::make_unique<llvm::Module>("kin", *context);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  return module;
}

std::unique_ptr<llvm::Module> HostCompiler::translate(ModuleOp module) {
  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  std::unique_ptr<llvm::Module> code = llvm::kin::translate(
      module, *machine, *context, "kin", /*verifies=*/false);
  if (!code)
    return nullptr;
  // A large frame could otherwise step over the stack's guard page.
  for (llvm::Function &function : *code)
    if (!function.isDeclaration())
      function.addFnAttr("probe-stack", "inline-asm");
  if (llvm::Error error = llvm::kin::verify(*code)) {
    emitError(location, "the LLVM IR is not valid: ")
        << toString(std::move(error));
    return nullptr;
  }
  return code;
}

void HostCompiler::optimize(llvm::Module &module) {
  llvm::kin::cutCallChains(module);
  llvm::kin::inlineIntoWrappers(module);
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  // This pass takes time in the square of a function's parameters, and only
  // lists the callees of indirect calls, which nothing here reads.
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef pass, const llvm::Any &) {
        return pass != llvm::CalledValuePropagationPass::name();
      });
  llvm::PassBuilder builder(machine.get(), tuning, std::nullopt, &callbacks);
  builder.registerPipelineEarlySimplificationEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel,
         llvm::ThinOrFullLTOPhase) {
        passes.addPass(llvm::kin::CutDivisionRunsPass());
      });
  // No back end knows these, and the default pipeline leaves them.
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(
            llvm::LowerMatrixIntrinsicsPass(/*Minimal=*/true)));
      });

  llvm::kin::runPasses(
      module, builder,
      builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3),
      /*isFreestanding=*/false);
  correctOptimizedCode(module);
}

std::unique_ptr<llvm::MemoryBuffer>
HostCompiler::emitObject(llvm::Module &module) {
  SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr,
                                   llvm::CodeGenFileType::ObjectFile)) {
    emitError(location) << "LLVM cannot write object files for this machine";
    return nullptr;
  }
  passes.run(module);
  if (context->getDiagHandlerPtr()->HasErrors)
    return nullptr;
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(object), /*RequiresNullTerminator=*/false);
}
