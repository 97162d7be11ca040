//===- Modules.cpp - Reads, links and optimizes LLVM modules --------------===//
//
// The steps that the code for the host and for each device goes through.
//
//===----------------------------------------------------------------------===//

#include "LLVMIR/Modules.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

std::string kin::formatDiagnostic(const DiagnosticInfo &info) {
  std::string text;
  raw_string_ostream os(text);
  DiagnosticPrinterRawOStream printer(os);
  info.print(printer);
  return text;
}

void kin::collectErrors(LLVMContext &context, std::string &errors) {
  context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  auto collect = [](const DiagnosticInfo *info, void *given) {
    auto &text = *static_cast<std::string *>(given);
    if (info->getSeverity() == DS_Error)
      text += (text.empty() ? "" : "; ") + formatDiagnostic(*info);
  };
  context.setDiagnosticHandlerCallBack(collect, &errors);
}

std::unique_ptr<Module> kin::translate(mlir::Operation *source,
                                       const TargetMachine &machine,
                                       LLVMContext &context, StringRef name,
                                       bool verifies) {
  using mlir::LLVM::LLVMDialect;
  // Translation takes the alignment of each load and store from the layout.
  mlir::Builder b(source);
  source->setAttr(
      LLVMDialect::getDataLayoutAttrName(),
      b.getStringAttr(machine.createDataLayout().getStringRepresentation()));
  source->setAttr(LLVMDialect::getTargetTripleAttrName(),
                  b.getStringAttr(machine.getTargetTriple().str()));
  return mlir::translateModuleToLLVMIR(source, context, name, !verifies);
}

Error kin::verify(const Module &module) {
  std::string faults;
  raw_string_ostream os(faults);
  return verifyModule(module, &os) ? createStringError(StringRef(faults).trim())
                                   : Error::success();
}

std::optional<Triple::ArchType> kin::getBitcodeArch(StringRef contents) {
  if (auto triple = expectedToOptional(getBitcodeTargetTriple({contents, ""})))
    return Triple(*triple).getArch();
  return std::nullopt;
}

bool kin::isBitcodeFor(StringRef contents, ArrayRef<Triple::ArchType> archs) {
  Triple::ArchType arch =
      getBitcodeArch(contents).value_or(Triple::UnknownArch);
  return identify_magic(contents) == file_magic::bitcode &&
         (arch == Triple::UnknownArch || is_contained(archs, arch));
}

Error kin::linkInto(Module &module, std::unique_ptr<Module> other,
                    unsigned flags) {
  other->setTargetTriple(module.getTargetTriple());
  other->setDataLayout(module.getDataLayout());
  // The linker's errors do not say what it was linking, so the caller does.
  LLVMContext &context = module.getContext();
  std::unique_ptr<DiagnosticHandler> usual = context.getDiagnosticHandler();
  std::string errors;
  collectErrors(context, errors);
  bool hasFailed = Linker::linkModules(module, std::move(other), flags);
  context.setDiagnosticHandler(std::move(usual));
  return hasFailed || !errors.empty() ? createStringError(errors)
                                      : Error::success();
}

kin::Analyses::Analyses(Module &module, PassBuilder &builder,
                        bool isFreestanding) {
  if (isFreestanding) {
    TargetLibraryInfoImpl none(module.getTargetTriple());
    none.disableAllFunctions();
    functions.registerPass([&] { return TargetLibraryAnalysis(none); });
  }
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
}

void kin::runPasses(Module &module, PassBuilder &builder,
                    ModulePassManager passes, bool isFreestanding) {
  Analyses analyses(module, builder, isFreestanding);
  passes.run(module, analyses.modules);
}
