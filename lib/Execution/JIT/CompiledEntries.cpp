//===- CompiledEntries.cpp - Entries as machine code ----------------------===//
//
// A module is bound to this machine and resolved, which gives its key in the
// cache. Only on a miss is it lowered, optimized and compiled.
//
//===----------------------------------------------------------------------===//

#include "Execution/JIT/CompiledEntries.h"

#include "Cache/CachedStep.h"
#include "Runtime/Core/ModuleMemory.h"
#include "Support/Spelling.h"
#include "kin/Execution/Machine.h"

using namespace mlir;
using namespace mlir::kin;

std::string kin::getPackedEntryName(size_t index) {
  return "__kin_packed_entry" + (index > 0 ? "." + std::to_string(index) : "");
}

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

/// What shapes the code, or decides whether it may run, besides the resolved
/// module and the names of its entries.
static std::vector<std::string> getSettings(const LoweringOptions &options,
                                            const HardwareTree &tree) {
  std::vector<std::string> settings = {"entry",
                                       options.check ? "check" : "",
                                       options.explain ? "explain" : "",
                                       options.debug ? "debug" : "",
                                       options.interruptible ? "polls" : "",
                                       options.profile ? "profile" : ""};
  for (const HardwareNode *node : tree.getNodes())
    if (canRunEntry(*node))
      settings.push_back(node->getName().str());
  return settings;
}

/// Kin's functions name their own CPUs, so this one serves only linked code.
static std::optional<HostCompiler> createCompiler(const HardwareTree &tree,
                                                  Location location) {
  const HardwareNode &cpu = *tree.lookup(kNativeHardware);
  return HostCompiler::create(llvm::Triple(cpu.getTriple()), cpu.getChip(),
                              location);
}

/// Takes a resolved module to `compiled.object`.
static LogicalResult generate(ModuleOp module, HostLowering &steps,
                              const HardwareTree &tree,
                              CompiledEntries &compiled, TimingScope &timing) {
  if (failed(steps.lower(compiled.links)) ||
      failed(checkCodeCanRun(module, tree)))
    return failure();

  TimingScope phase = timing.nest("Translate to LLVM IR");
  std::optional<HostCompiler> compiler =
      createCompiler(tree, compiled.location);
  compiled.constants.dropValues(module);
  std::unique_ptr<llvm::Module> code =
      compiler ? compiler->translate(module) : nullptr;
  if (!code)
    return failure();
  compiled.constants.rename(*code);
  // Whoever loads the code owns this, and frees what it holds.
  if (llvm::GlobalVariable *memory =
          code->getNamedGlobal(KIN_MODULE_MEMORY_NAME)) {
    memory->setInitializer(nullptr);
    memory->setLinkage(llvm::GlobalValue::ExternalLinkage);
    memory->setDSOLocal(false);
  }
  if (failed(steps.packEntries(*code, getPackedEntryName)) ||
      failed(linkBitcode(*code, compiled.links, *compiler)) ||
      failed(compiled.links.addTable(*compiler)))
    return failure();

  phase = timing.nest("Optimize");
  compiler->optimize(*code);
  phase = timing.nest("Generate machine code");
  compiled.object = compiler->emitObject(*code);
  return success(compiled.object != nullptr);
}

/// Leaves `compiled` as `generate` would. The parts are the object, and the
/// names of the linked functions that it calls.
static LogicalResult restore(ArrayRef<std::string> parts, ModuleOp module,
                             const HardwareTree &tree,
                             CompiledEntries &compiled) {
  compiled.object = llvm::MemoryBuffer::getMemBufferCopy(parts.front());
  if (parts.size() == 1)
    return success();
  SymbolTable symbols(module);
  auto declarations = llvm::map_to_vector(
      parts.drop_front(), [&](StringRef name) { return symbols.lookup(name); });
  llvm::Triple triple(tree.lookup(kNativeHardware)->getTriple());
  if (failed(compiled.links.add(declarations, tree, triple)))
    return failure();
  if (compiled.links.canMergeBitcode())
    return success();
  std::optional<HostCompiler> compiler =
      createCompiler(tree, compiled.location);
  return failure(!compiler ||
                 failed(compiled.links.compileBitcode(*compiler)) ||
                 failed(compiled.links.addTable(*compiler)));
}

std::optional<CompiledEntries>
kin::compileEntries(ArrayRef<func::FuncOp> entries, LoweringOptions options,
                    PassManager &pm, TimingScope &timing) {
  options.host = kNativeHardware;
  if (options.hardware.empty())
    options.hardware = kNativeHardware;

  TimingScope phase = timing.nest("Find the hardware");
  auto module = cast<ModuleOp>(entries.front()->getParentOp());
  std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
  if (!hardware)
    return std::nullopt;
  for (func::FuncOp entry : entries)
    if (failed(checkEntryCanRun(entry, *hardware, options.hardware)))
      return std::nullopt;
  if (failed(bindToMachine(module, options)))
    return std::nullopt;
  phase.stop();

  CompiledEntries compiled = {nullptr, {}, {}, entries.front()->getLoc()};
  compiled.isDebugged = options.debug;
  HostLowering steps(module, options, pm);
  if (failed(steps.resolve(entries)))
    return std::nullopt;
  // A file of overloads may have added nodes.
  std::optional<ModuleHardware> resolved = ModuleHardware::get(module);
  if (!resolved)
    return std::nullopt;
  const HardwareTree &tree = resolved->getTree();
  for (auto symbol : module.getOps<SymbolOpInterface>())
    compiled.declarations[symbol.getName()] = symbol.getLoc();
  std::vector<std::string> settings = getSettings(options, tree);
  for (size_t index : llvm::seq(entries.size())) {
    StringRef name = steps.getEntryName(index);
    settings.push_back("@" + name.str());
    compiled.facts.push_back(
        EntryFacts::find(module.lookupSymbol<func::FuncOp>(name)));
  }
  compiled.constants = LargeConstants(module);

  phase = timing.nest("Look in the cache");
  CachedStep step(module, *resolved, options.cache, options.device, settings);
  if (auto parts = step.load()) {
    if (failed(restore(*parts, module, tree, compiled)))
      return std::nullopt;
    return compiled;
  }
  phase.stop();
  if (failed(generate(module, steps, tree, compiled, timing)))
    return std::nullopt;

  phase = timing.nest("Store in the cache");
  SmallVector<StringRef> parts = {compiled.object->getBuffer()};
  llvm::append_range(parts, compiled.links.getFunctions());
  step.store(parts);
  return compiled;
}
