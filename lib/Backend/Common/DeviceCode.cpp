//===- DeviceCode.cpp - A device's code as LLVM IR ------------------------===//

#include "Backend/Common/DeviceCode.h"

#include "LLVMIR/CallChains.h"
#include "Backend/Common/Stages.h"
#include "Corrections/Corrections.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::kin;

/// Without a handler, LLVM prints an error and exits.
static void collectError(const llvm::DiagnosticInfo *info, void *errors) {
  if (info->getSeverity() != llvm::DS_Error)
    return;
  auto &text = *static_cast<std::string *>(errors);
  llvm::raw_string_ostream os(text);
  os << (text.empty() ? "" : "; ");
  llvm::DiagnosticPrinterRawOStream printer(os);
  info->print(printer);
}

DeviceCode::DeviceCode(gpu::GPUModuleOp source, CodeTarget target,
                       DeviceOptions options)
    : source(source), target(std::move(target)), options(std::move(options)) {
  context.setDiagnosticHandlerCallBack(collectError, &errors);
}

DeviceCode::~DeviceCode() = default;

LogicalResult DeviceCode::createMachine() {
  llvm::Triple triple(target.triple);
  std::string reason;
  // The default options fuse only the ops that have the flag `contract`.
  if (const auto *generator =
          llvm::TargetRegistry::lookupTarget(triple, reason))
    machine.reset(generator->createTargetMachine(
        triple, target.chip, target.features, llvm::TargetOptions(),
        std::nullopt, std::nullopt, llvm::CodeGenOptLevel::Aggressive));
  if (!machine)
    return emitError(source.getLoc(), "this LLVM cannot generate code for ")
           << target.triple << ": " << reason;
  return success();
}

std::unique_ptr<DeviceCode>
DeviceCode::translate(gpu::GPUModuleOp source, const CodeTarget &target,
                      const DeviceOptions &options) {
  std::unique_ptr<DeviceCode> code(new DeviceCode(source, target, options));
  if (failed(code->createMachine()) ||
      failed(dumpStage(source, options.dumpDirectory, "llvm.mlir",
                       [&](raw_ostream &os) {
                         source->print(os, OpPrintingFlags().useLocalScope());
                       })))
    return nullptr;

  // The translation takes each access's alignment from the layout.
  Builder b(source);
  source->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      b.getStringAttr(
          code->machine->createDataLayout().getStringRepresentation()));
  source->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  b.getStringAttr(target.triple));
  code->module =
      translateModuleToLLVMIR(source, code->context, source.getName());
  if (!code->module)
    return nullptr;
  // At any threshold, the inliner would take a function that is called once.
  if (options.inlineThreshold == 0u)
    for (llvm::Function &function : *code->module)
      if (function.hasLocalLinkage() &&
          !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
        function.addFnAttr(llvm::Attribute::NoInline);
  cutCallChains(*code->module);
  return succeeded(code->dumpModule("ll")) ? std::move(code) : nullptr;
}

//===----------------------------------------------------------------------===//
// Linking
//===----------------------------------------------------------------------===//

static InFlightDiagnostic emitLinkError(const Twine &name, Location loc) {
  return emitError(loc, "cannot link ") << name.str() << ": ";
}

FailureOr<std::vector<LinkedFile>> DeviceCode::readLinkedFiles() {
  return kin::readLinkedFiles(getLinkedDeclarations(source));
}

std::unique_ptr<llvm::Module> DeviceCode::parse(llvm::MemoryBufferRef bitcode,
                                                const Twine &name,
                                                Location loc) {
  auto parsed = llvm::parseBitcodeFile(bitcode, context);
  if (!parsed) {
    emitLinkError(name, loc) << llvm::toString(parsed.takeError());
    return nullptr;
  }
  const llvm::Triple &triple = (*parsed)->getTargetTriple();
  if (!llvm::is_contained({machine->getTargetTriple().getArch(),
                           target.otherArch, llvm::Triple::UnknownArch},
                          triple.getArch())) {
    emitLinkError(name, loc)
        << "it is for " << triple.str() << ", not " << target.triple;
    return nullptr;
  }
  std::string faults;
  llvm::raw_string_ostream os(faults);
  if (llvm::verifyModule(**parsed, &os)) {
    emitLinkError(name, loc) << StringRef(faults).trim();
    return nullptr;
  }
  // A function is not inlined into one for another chip.
  for (llvm::Function &function : **parsed) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
  return std::move(*parsed);
}

LogicalResult DeviceCode::merge(llvm::Module &into,
                                std::unique_ptr<llvm::Module> other,
                                unsigned flags, const Twine &name,
                                Location loc) {
  other->setTargetTriple(into.getTargetTriple());
  other->setDataLayout(into.getDataLayout());
  if (llvm::Linker::linkModules(into, std::move(other), flags) ||
      !errors.empty())
    return emitLinkError(name, loc) << std::exchange(errors, {});
  return success();
}

LogicalResult DeviceCode::link(ArrayRef<LinkedFile> files) {
  if (files.empty())
    return success();
  auto all = std::make_unique<llvm::Module>("linked", context);
  all->setTargetTriple(module->getTargetTriple());
  all->setDataLayout(module->getDataLayout());
  for (const LinkedFile &file : files) {
    Location loc = file.declaration->getLoc();
    auto parsed = parse(*file.contents, file.describe(), loc);
    if (!parsed || failed(merge(*all, std::move(parsed), llvm::Linker::None,
                                file.describe(), loc)))
      return failure();
  }
  // The optimizer would turn a call of the wrong type into a trap, or nothing.
  for (llvm::Function &declared : *module) {
    llvm::Function *defined = all->getFunction(declared.getName());
    if (!declared.isDeclaration() || !defined || defined->isDeclaration() ||
        defined->hasLocalLinkage())
      continue;
    if (defined->getFunctionType() != declared.getFunctionType()) {
      std::string types;
      llvm::raw_string_ostream(types)
          << "' is declared as " << *declared.getFunctionType()
          << ", but is linked as " << *defined->getFunctionType();
      return emitError(locate(declared.getName()), "'")
             << declared.getName() << types;
    }
    for (llvm::User *user : declared.users())
      if (auto *call = dyn_cast<llvm::CallBase>(user))
        call->setCallingConv(defined->getCallingConv());
  }
  return merge(*module, std::move(all), llvm::Linker::LinkOnlyNeeded,
               files.front().describe(), files.front().declaration->getLoc());
}

LogicalResult DeviceCode::linkLibrary(StringRef path) {
  std::string name = ("'" + path + "'").str();
  auto contents = llvm::MemoryBuffer::getFile(path);
  if (!contents)
    return emitLinkError(name, source.getLoc())
           << contents.getError().message();
  // Only the few functions that are called get parsed.
  auto library =
      llvm::getOwningLazyBitcodeModule(std::move(*contents), context);
  if (!library)
    return emitLinkError(name, source.getLoc())
           << llvm::toString(library.takeError());
  return merge(*module, std::move(*library), llvm::Linker::LinkOnlyNeeded, name,
               source.getLoc());
}

Location DeviceCode::locate(StringRef symbol) {
  Operation *op = SymbolTable::lookupSymbolIn(source, symbol);
  return op ? op->getLoc() : source.getLoc();
}

LogicalResult
DeviceCode::verifyDefined(function_ref<bool(StringRef)> isProvided) {
  // On every device, this is the space of the group memory that a launch adds.
  constexpr unsigned kGroupSpace = 3;
  for (llvm::GlobalObject &symbol : module->global_objects()) {
    StringRef name = symbol.getName();
    if (!symbol.isDeclaration() || name.starts_with("llvm.") ||
        symbol.getAddressSpace() == kGroupSpace || symbol.use_empty() ||
        (isProvided && isProvided(name)))
      continue;
    InFlightDiagnostic error = emitError(locate(name), "undefined symbol '")
                               << name << "' in device code";
    FailureOr<std::vector<LinkedFile>> files = readLinkedFiles();
    if (failed(files) || files->empty())
      return error << "; name the file that defines it in 'kin.link'";
    error << "; it is not in ";
    llvm::interleave(
        *files, [&](const LinkedFile &file) { error << file.describe(); },
        [&] { error << " or "; });
    return error;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Generating code
//===----------------------------------------------------------------------===//

LogicalResult DeviceCode::optimize(StringRef passes) {
  llvm::internalizeModule(*module, [](const llvm::GlobalValue &value) {
    const auto *function = dyn_cast<llvm::Function>(&value);
    return function && function->hasKernelCallingConv();
  });
  if (failed(dumpModule("linked.ll")))
    return failure();

  llvm::PipelineTuningOptions tuning;
  // A work item is one lane already.
  tuning.LoopVectorization = tuning.SLPVectorization = false;
  tuning.LoopInterleaving = false;
  // LLVM scales the threshold in an `int`.
  tuning.InlinerThreshold = static_cast<int>(std::min(
      options.inlineThreshold.value_or(target.inlineThreshold), 1u << 24));
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraphs;
  llvm::ModuleAnalysisManager modules;
  // A device has no C library for the optimizer to call.
  llvm::TargetLibraryInfoImpl library(machine->getTargetTriple());
  library.disableAllFunctions();
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  llvm::PassBuilder builder(machine.get(), tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  llvm::ModulePassManager pipeline;
  if (llvm::Error error = builder.parsePassPipeline(pipeline, passes))
    errors = llvm::toString(std::move(error));
  else
    pipeline.run(*module, modules);
  if (!errors.empty())
    return emitError(source.getLoc(), "cannot optimize device code: ")
           << std::exchange(errors, {});
  return dumpModule("opt.ll");
}

FailureOr<std::string> DeviceCode::emit(llvm::CodeGenFileType type) {
  correctOptimizedCode(*module);
  SmallString<0> code;
  llvm::raw_svector_ostream os(code);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, os, nullptr, type))
    errors = "LLVM has no such output for it";
  else
    passes.run(*module);
  if (!errors.empty())
    return emitError(source.getLoc(), "cannot generate code for ")
           << target.triple << ": " << std::exchange(errors, {});
  return std::string(code);
}

LogicalResult DeviceCode::dump(StringRef suffix, StringRef contents) {
  return dumpStage(source, options.dumpDirectory, suffix,
                   [&](raw_ostream &os) { os << contents; });
}

LogicalResult DeviceCode::dumpModule(StringRef suffix) {
  return dumpStage(source, options.dumpDirectory, suffix,
                   [&](raw_ostream &os) { os << *module; });
}
