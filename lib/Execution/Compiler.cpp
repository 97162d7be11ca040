//===- Compiler.cpp - From a module to machine code -----------------------===//

#include "Execution/Compiler.h"

#include "Execution/CodeGen.h"
#include "Execution/HostModule.h"
#include "Execution/PackedEntry.h"
#include "Support/Spelling.h"
#include "kin/Dialect/ModuleHardware.h"
#include "kin/Execution/Machine.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::kin;

func::FuncOp kin::findEntry(ModuleOp module, StringRef name) {
  name.consume_front("@");
  Operation *symbol = module.lookupSymbol(name);
  if (!symbol) {
    SpellingSuggestion suggestion(name);
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (!function.isExternal())
        suggestion.consider(function.getName());
    module.emitError() << "there is no function @" << name << " to run"
                       << suggestion.format("@", "");
    return nullptr;
  }
  auto entry = dyn_cast<func::FuncOp>(symbol);
  if (!entry)
    symbol->emitError() << "the entry must be a func.func, but @" << name
                        << " is a " << symbol->getName().getStringRef();
  else if (entry.isExternal())
    symbol->emitError() << "the entry @" << name << " has no body";
  else
    return entry;
  return nullptr;
}

static llvm::StringMap<LocationAttr> findDeclarations(ModuleOp module) {
  llvm::StringMap<LocationAttr> declarations;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function.isExternal())
      declarations[function.getName()] = function.getLoc();
  for (auto global : module.getOps<LLVM::GlobalOp>())
    if (!global.getValueOrNull() && !global.getInitializerBlock())
      declarations[global.getName()] = global.getLoc();
  return declarations;
}

std::optional<CompiledEntry> kin::compileEntry(func::FuncOp entry,
                                               LoweringOptions options,
                                               PassManager &pm) {
  options.host = kNativeHardware;
  if (options.hardware.empty())
    options.hardware = kNativeHardware;

  auto module = cast<ModuleOp>(entry->getParentOp());
  std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
  if (!hardware ||
      failed(checkEntryCanRun(entry, *hardware, options.hardware)) ||
      failed(bindToMachine(module, options)))
    return std::nullopt;

  FunctionType type = entry.getFunctionType();
  HostLinks links;
  auto entries = lowerEntries(entry, options, pm, links);
  if (failed(entries) || failed(checkCodeCanRun(module, hardware->getTree())))
    return std::nullopt;

  LLVM::LLVMFuncOp lowered = entries->front();
  Location location = lowered.getLoc();
  std::optional<CodeGen> codeGen = CodeGen::create(
      getTriple(module), lowered.getTargetCpu().value_or(""), location);
  if (!codeGen)
    return std::nullopt;
  std::unique_ptr<llvm::Module> code = codeGen->translate(module);
  if (!code)
    return std::nullopt;

  llvm::Function &function = *code->getFunction(lowered.getName());
  internalize(*code);
  if (!addPackedEntry(function, type, kPackedEntryName, location) ||
      failed(linkBitcode(*code, links, *codeGen)) ||
      (links.hasObjects() && failed(links.addTable(kLinkTableName, *codeGen))))
    return std::nullopt;
  codeGen->optimize(*code);
  std::unique_ptr<llvm::MemoryBuffer> object = codeGen->emitObject(*code);
  if (!object)
    return std::nullopt;
  return CompiledEntry{std::move(object), std::move(links),
                       findDeclarations(module), location};
}
