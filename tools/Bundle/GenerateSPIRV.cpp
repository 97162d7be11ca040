//===- GenerateSPIRV.cpp - The part of llc that Kin uses ------------------===//

#include "GenerateSPIRV.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

Error mlir::kin::generateSPIRV(StringRef input, StringRef output) {
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();

  LLVMContext context;
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module = parseIRFile(input, diagnostic, context);
  if (!module)
    return createStringError(diagnostic.getMessage());
  const Triple &triple = module->getTargetTriple();
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return createStringError(problem);
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      triple, /*CPU=*/"", /*Features=*/"", TargetOptions(), std::nullopt,
      std::nullopt, CodeGenOptLevel::None));

  SmallString<0> binary;
  raw_svector_ostream stream(binary);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(triple));
  if (machine->addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr,
                                   CodeGenFileType::ObjectFile,
                                   /*DisableVerify=*/false))
    return createStringError("the target writes no objects");
  passes.run(*module);
  return writeToOutput(output, [&](raw_ostream &os) {
    os << binary;
    return Error::success();
  });
}
