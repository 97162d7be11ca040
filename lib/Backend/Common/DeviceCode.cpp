//===- DeviceCode.cpp - A device's code as LLVM IR ------------------------===//

#include "Backend/Common/DeviceCode.h"

#include "Backend/Common/Stages.h"
#include "Codegen/ABI/DeviceMetadata.h"
#include "Corrections/Corrections.h"
#include "LLVMIR/Modules.h"
#include "LLVMIR/NarrowKernels.h"
#include "Support/Errors.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::kin;

LogicalResult DeviceCode::translate() {
  llvm::kin::collectErrors(context, errors);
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
  if (failed(dumpSource(source, options.dumpDirectory, "llvm.mlir")))
    return failure();

  module = llvm::kin::translate(source, *machine, context, source.getName(),
                                /*verifies=*/true);
  if (!module)
    return failure();
  // At any threshold, the inliner would take a function that is called once.
  if (options.inlineThreshold == 0u)
    for (llvm::Function &function : *module)
      if (function.hasLocalLinkage() &&
          !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
        function.addFnAttr(llvm::Attribute::NoInline);
  llvm::kin::cutCallChains(*module);
  return dumpModule("ll");
}

//===----------------------------------------------------------------------===//
// Linking
//===----------------------------------------------------------------------===//

/// Emits `error`, if it is one, as the reason why `name` cannot be linked.
static LogicalResult reportLinkError(const Twine &name, Location loc,
                                     llvm::Error error) {
  if (!error)
    return success();
  return emitError(loc,
                   "cannot link " + name + ": " + toString(std::move(error)));
}

FailureOr<std::vector<LinkedFile>> DeviceCode::readLinkedFiles() {
  return kin::readLinkedFiles(getLinkedDeclarations(source));
}

llvm::Error DeviceCode::addBitcode(llvm::Module &all,
                                   llvm::MemoryBufferRef bitcode) {
  auto parsed = llvm::parseBitcodeFile(bitcode, context);
  if (!parsed)
    return parsed.takeError();
  const llvm::Triple &triple = (*parsed)->getTargetTriple();
  if (!llvm::is_contained({machine->getTargetTriple().getArch(),
                           target.otherArch, llvm::Triple::UnknownArch},
                          triple.getArch()))
    return makeError("it is for {0}, not {1}", triple.str(), target.triple);
  if (llvm::Error error = llvm::kin::verify(**parsed))
    return error;
  // A function is not inlined into one for another chip.
  for (llvm::Function &function : **parsed) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
  return llvm::kin::linkInto(all, std::move(*parsed));
}

LogicalResult DeviceCode::link(ArrayRef<LinkedFile> files) {
  if (files.empty())
    return success();
  auto all = std::make_unique<llvm::Module>("linked", context);
  all->setTargetTriple(module->getTargetTriple());
  all->setDataLayout(module->getDataLayout());
  for (const LinkedFile &file : files)
    if (failed(reportLinkError(file.describe(), file.declaration->getLoc(),
                               addBitcode(*all, *file.contents))))
      return failure();
  // The optimizer would turn a call of the wrong type into a trap, or nothing.
  for (llvm::Function &declared : *module) {
    llvm::Function *defined = all->getFunction(declared.getName());
    if (!declared.isDeclaration() || !defined || defined->isDeclaration() ||
        defined->hasLocalLinkage())
      continue;
    if (defined->getFunctionType() != declared.getFunctionType())
      return reportError(
          locate(declared.getName()),
          makeError("'{0}' is declared as {1}, but is linked as {2}",
                    declared.getName(), *declared.getFunctionType(),
                    *defined->getFunctionType()));
    for (llvm::User *user : declared.users())
      if (auto *call = dyn_cast<llvm::CallBase>(user))
        call->setCallingConv(defined->getCallingConv());
  }
  return reportLinkError(files.front().describe(),
                         files.front().declaration->getLoc(),
                         llvm::kin::linkInto(*module, std::move(all),
                                             llvm::Linker::LinkOnlyNeeded));
}

static llvm::Error linkNeeded(llvm::Module &module, StringRef path) {
  auto contents = llvm::MemoryBuffer::getFile(path);
  if (!contents)
    return llvm::errorCodeToError(contents.getError());
  // Only the few functions that are called get parsed.
  auto lazy = llvm::getOwningLazyBitcodeModule(std::move(*contents),
                                               module.getContext());
  if (!lazy)
    return lazy.takeError();
  return llvm::kin::linkInto(module, std::move(*lazy),
                             llvm::Linker::LinkOnlyNeeded);
}

FailureOr<bool> DeviceCode::linkVendorBitcode(StringRef prefix,
                                              function_ref<FoundFile()> find) {
  if (llvm::none_of(*module, [&](const llvm::Function &function) {
        return function.isDeclaration() && !function.use_empty() &&
               function.getName().starts_with(prefix);
      }))
    return false;
  FailureOr<std::string> path = reportError(source.getLoc(), find());
  if (failed(path) || failed(reportLinkError("'" + *path + "'", source.getLoc(),
                                             linkNeeded(*module, *path))))
    return failure();
  return true;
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
    return error << "; it is not in " << describeAll(*files, " or ");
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
  tuning.InlinerThreshold = getInlineThreshold();
  llvm::PassBuilder builder(machine.get(), tuning);
  llvm::ModulePassManager pipeline;
  if (llvm::Error error = builder.parsePassPipeline(pipeline, passes))
    errors = llvm::toString(std::move(error));
  else
    llvm::kin::runPasses(*module, builder, std::move(pipeline),
                         /*isFreestanding=*/true);
  if (!errors.empty())
    return emitError(source.getLoc(), "cannot optimize device code: ")
           << std::exchange(errors, {});
  return dumpModule("opt.ll");
}

FailureOr<gpu::KernelTableAttr> DeviceCode::addNarrowKernels() {
  llvm::PassBuilder builder(machine.get());
  Builder b(source);
  SmallVector<gpu::KernelMetadataAttr> kernels;
  for (auto kernel : source.getOps<LLVM::LLVMFuncOp>()) {
    llvm::Function *entry = module->getFunction(kernel.getName());
    if (!entry || !entry->hasKernelCallingConv())
      continue;
    if (auto bounds = llvm::kin::addNarrowKernel(
            *entry, kernel.getName() + kNarrowSuffix,
            {kNarrowGroups, kNarrowArrayBytes}, builder))
      kernels.push_back(gpu::KernelMetadataAttr::get(
          kernel, b.getDictionaryAttr(b.getNamedAttr(
                      kNarrowBoundsName, b.getDenseI64ArrayAttr(*bounds)))));
  }
  if (failed(dumpModule("opt.ll")))
    return failure();
  return kernels.empty() ? nullptr
                         : gpu::KernelTableAttr::get(b.getContext(), kernels);
}

FailureOr<std::string> DeviceCode::emit(llvm::CodeGenFileType type) {
  correctOptimizedCode(*module);
  if (options.embedsBitcode && type == llvm::CodeGenFileType::ObjectFile)
    llvm::embedBitcodeInModule(*module, llvm::MemoryBufferRef(),
                               /*EmbedBitcode=*/true, /*EmbedCmdline=*/false,
                               {});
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
