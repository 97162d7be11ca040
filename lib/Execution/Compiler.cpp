//===- Compiler.cpp - From a module to machine code -----------------------===//

#include "Execution/Compiler.h"

#include "Execution/CodeGen.h"
#include "Execution/PackedEntry.h"
#include "Support/Spelling.h"
#include "kin/Dialect/ModuleHardware.h"
#include "kin/Execution/Machine.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::kin;

/// No C identifier ends like this, so a name with it is no library's.
static constexpr StringLiteral kPrivateSuffix = ".kin";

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

/// Leaves only `entry` public, so that what it does not reach is dropped.
static void hideAllBut(Operation *entry) {
  for (auto symbol : entry->getBlock()->getOps<SymbolOpInterface>()) {
    // Lowering would take a private global with no value for a definition.
    auto global = dyn_cast<memref::GlobalOp>(*symbol);
    if (global ? !global.isExternal()
               : isa<func::FuncOp, LLVM::LLVMFuncOp, LLVM::GlobalOp, ModuleOp>(
                     symbol))
      symbol.setPrivate();
  }
  SymbolTable::setSymbolVisibility(entry, SymbolTable::Visibility::Public);
}

/// Whether lowering may declare a library function called `name`.
static bool isUsedByLowering(StringRef name) {
  return name.starts_with("kin_") || name.starts_with("Sleef_") ||
         llvm::is_contained({"aligned_alloc", "free", "malloc", "memrefCopy",
                             "printBF16", "printClose", "printComma",
                             "printF16", "printF32", "printF64", "printI64",
                             "printNewline", "printOpen", "printString",
                             "printU64"},
                            name);
}

/// Keeps lowering from taking a function of the user's for a library's. The
/// other names stay, since diagnostics show them.
static LogicalResult renameClashingFunctions(ModuleOp module) {
  SymbolTable symbols(module);
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isExternal() || !isUsedByLowering(function.getName()))
      continue;
    std::string name = function.getName().str();
    while (symbols.lookup(name))
      name += kPrivateSuffix;
    if (failed(symbols.rename(function, name)))
      return function.emitError("cannot rename this function, whose name is "
                                "that of a library function");
  }
  return success();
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

/// Makes every definition internal. Each is renamed too: the back end calls
/// library functions such as `exp` and `memcpy` by name, and would get the
/// user's.
static void internalize(llvm::Module &module) {
  for (llvm::GlobalValue &value : module.global_values()) {
    if (value.isDeclaration() || value.hasAppendingLinkage())
      continue;
    value.setLinkage(llvm::GlobalValue::InternalLinkage);
    value.setName(value.getName() + kPrivateSuffix);
  }
}

/// Lowers what the entry reaches, and returns what the entry has become.
static LLVM::LLVMFuncOp lower(func::FuncOp entry,
                              const LoweringOptions &options, PassManager &pm) {
  auto module = cast<ModuleOp>(entry->getParentOp());
  hideAllBut(entry);
  if (failed(renameClashingFunctions(module)))
    return nullptr;
  StringAttr name = entry.getSymNameAttr();
  Location location = entry.getLoc();

  pm.addPass(createSymbolDCEPass());
  buildToLLVMPipeline(pm, options);
  if (failed(pm.run(module)))
    return nullptr;

  for (Operation &op : module.getOps()) {
    if (isa<LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op)) {
      op.emitOpError("cannot be run; call its functions from the entry");
      return nullptr;
    }
  }
  auto lowered = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!lowered)
    emitError(location) << "the entry was not lowered to an llvm.func";
  return lowered;
}

std::optional<CompiledEntry> kin::compileEntry(func::FuncOp entry,
                                               LoweringOptions options,
                                               PassManager &pm) {
  options.host = kNativeHardware;
  if (options.hardware.empty())
    options.hardware = kNativeHardware;

  auto module = cast<ModuleOp>(entry->getParentOp());
  std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
  if (!hardware || failed(checkEntryCanRun(entry, *hardware, options.hardware)))
    return std::nullopt;

  FunctionType type = entry.getFunctionType();
  LLVM::LLVMFuncOp lowered = lower(entry, options, pm);
  if (!lowered || failed(checkCodeCanRun(module, hardware->getTree())))
    return std::nullopt;

  Location location = lowered.getLoc();
  std::optional<CodeGen> codeGen =
      CodeGen::create(lowered.getTargetCpu().value_or(""), location);
  if (!codeGen)
    return std::nullopt;
  std::unique_ptr<llvm::Module> code = codeGen->translate(module);
  if (!code)
    return std::nullopt;

  llvm::Function &function = *code->getFunction(lowered.getName());
  internalize(*code);
  if (failed(addPackedEntry(function, type, location)))
    return std::nullopt;
  codeGen->optimize(*code);
  std::unique_ptr<llvm::MemoryBuffer> object = codeGen->emitObject(*code);
  if (!object)
    return std::nullopt;
  return CompiledEntry{std::move(object), findDeclarations(module), location};
}
