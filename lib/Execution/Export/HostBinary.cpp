//===- HostBinary.cpp - A module's code with a C interface ----------------===//
//
// The module is compiled once for each CPU of `--hardware`, and those variants
// are linked into one LLVM module. Each export's C function has the runtime
// call the deepest variant that the machine can run:
//
//   int m_f(float x, float *result, kin_error *error)
//     -> kin_export_call -> m_f.x86_64_v3, or else m_f.cpu
//
//===----------------------------------------------------------------------===//

#include "Execution/Export/Binaries.h"

#include "Execution/Compile/HostLowering.h"
#include "Execution/Compile/LargeConstants.h"
#include "Execution/Export/Embedded.h"
#include "Runtime/Core/ModuleMemory.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/TargetParser/X86TargetParser.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace mlir;
using namespace mlir::kin;
using Nodes = SmallVector<const HardwareNode *>;

//===----------------------------------------------------------------------===//
// Hardware
//===----------------------------------------------------------------------===//

/// Whether the runtime can tell if a machine has this CPU.
static bool canDetect(const HardwareNode &node) {
  if (!llvm::Triple(node.getTriple()).isX86())
    return !node.getTriple().empty() && node.getChip() == "generic";
  return llvm::X86::parseArchX86(node.getChip(), /*Only64Bit=*/true) !=
         llvm::X86::CK_None;
}

/// The nodes that `names` lists, the deepest first.
static FailureOr<Nodes> findNodes(ArrayRef<std::string> names,
                                  const ModuleHardware &hardware,
                                  Location nowhere) {
  static const std::string recorded;
  Nodes nodes;
  for (StringRef name : names.empty() ? ArrayRef(recorded) : names) {
    const HardwareNode *node = hardware.lookupOption(name);
    if (!node)
      return failure();
    if (node->getBackend() != kHostBackend)
      return emitError(nowhere, "exports need hardware with the host back "
                                "end, not ")
             << node->getName() << "; move work to a device with --offload";
    if (names.size() > 1 && !canDetect(*node))
      return emitError(nowhere, "a list of hardware holds CPUs that can be "
                                "told apart at load time, and ")
             << node->getName() << " is not one";
    if (!nodes.empty() && node->getTriple() != nodes.front()->getTriple())
      return emitError(nowhere, "one library cannot hold code for both ")
             << nodes.front()->getName() << " and " << node->getName();
    auto isShallower = [&](const HardwareNode *other) {
      return other->getDepth() < node->getDepth();
    };
    if (!llvm::is_contained(nodes, node))
      nodes.insert(llvm::find_if(nodes, isShallower), node);
  }
  return nodes;
}

//===----------------------------------------------------------------------===//
// LLVM IR
//===----------------------------------------------------------------------===//

static bool usesBFloat16(const llvm::Module &module) {
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (instruction.getType()->getScalarType()->isBFloatTy())
        return true;
  return false;
}

/// Defines the helpers that the back end calls and an older libgcc lacks. They
/// are local, so that they cannot clash with a newer one's.
static void addBFloat16Helpers(llvm::Module &module) {
  llvm::IRBuilder<> b(module.getContext());
  for (auto [name, wide] : {std::pair("truncsfbf2", b.getFloatTy()),
                            std::pair("truncdfbf2", b.getDoubleTy())}) {
    auto *type =
        llvm::FunctionType::get(b.getFloatTy(), wide, /*isVarArg=*/false);
    auto *helper = llvm::Function::Create(
        type, llvm::GlobalValue::InternalLinkage, Twine("__") + name, module);
    b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", helper));
    b.CreateRet(b.CreateCall(
        module.getOrInsertFunction(std::string("kin_") + name, type),
        helper->getArg(0)));
    llvm::appendToCompilerUsed(module, helper);
  }
}

/// For a module that its user links with the runtime. The linker gives a symbol
/// the narrowest visibility that any object declares for it.
static void hideRuntime(llvm::Module &module) {
  GlobalSymbols runtime = listRuntimeSymbols();
  SmallVector<StringRef> names = llvm::to_vector(runtime.defined.keys());
  llvm::sort(names);
  SmallVector<llvm::GlobalValue *> declarations;
  for (StringRef name : names) {
    if (!name.starts_with("kin_"))
      continue;
    llvm::FunctionCallee callee = module.getOrInsertFunction(
        name, llvm::Type::getVoidTy(module.getContext()));
    declarations.push_back(cast<llvm::GlobalValue>(callee.getCallee()));
    declarations.back()->setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
  llvm::appendToCompilerUsed(module, declarations);
}

namespace {
struct HostBinaryBuilder {
  LogicalResult addVariant(const HardwareNode &node);
  /// Adds the C functions and the linked bitcode, and optimizes. `isAlone` says
  /// that the user will link the result with the runtime and the other objects.
  LogicalResult finish(const HardwareTree &tree, bool isAlone);
  /// The module's own machine code, with no runtime.
  FailureOr<std::string> emitObject();
  FailureOr<std::string> link();

  ModuleOp source;
  const CInterface &interface;
  const CompileOptions &options;
  TimingScope &timing;
  HostCompiler &compiler;
  std::unique_ptr<llvm::Module> code = compiler.createModule();
  HostLinks links = {};
  /// By the name of the export.
  llvm::StringMap<SmallVector<ExportVariant>> variants = {};
};
} // namespace

/// Frees the arenas and computed constants of `code`, if it has any.
static void releaseMemoryOnUnload(llvm::Module &code) {
  llvm::GlobalVariable *memory = code.getNamedGlobal(KIN_MODULE_MEMORY_NAME);
  if (!memory)
    return;
  llvm::IRBuilder<> builder(code.getContext());
  auto *destructor = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, "unload", code);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(code.getContext(), "", destructor));
  builder.CreateCall(code.getOrInsertFunction("kin_release_module_memory",
                                              builder.getVoidTy(),
                                              builder.getPtrTy()),
                     memory);
  builder.CreateRetVoid();
  llvm::appendToGlobalDtors(code, destructor, /*Priority=*/65535);
}

LogicalResult HostBinaryBuilder::addVariant(const HardwareNode &node) {
  IRMapping copies;
  OwningOpRef<ModuleOp> module = cast<ModuleOp>(source->clone(copies));
  SmallVector<func::FuncOp> entries;
  for (const Export &exported : interface.functions)
    entries.push_back(cast<func::FuncOp>(
        copies.lookup(static_cast<Operation *>(exported.function))));

  LoweringOptions lowering = options.lowering;
  lowering.hardware = node.getName();
  if (!node.getTriple().empty())
    lowering.host = node.getName();
  PassManager pm(source.getContext());
  pm.enableTiming(timing);
  if (options.preparePasses && failed(options.preparePasses(pm)))
    return failure();
  HostLowering steps(*module, lowering, pm);
  if (failed(steps.resolve(entries)))
    return failure();
  LargeConstants constants(*module);
  if (failed(steps.lower(links)))
    return failure();
  constants.dropValues(*module);
  TimingScope phase = timing.nest("Translate to LLVM IR");
  llvm::Triple triple = getTriple(*module);
  if (triple != code->getTargetTriple())
    return emitError(interface.functions.front().function->getLoc(),
                     "this code is pinned to ")
           << triple.getArchName() << ", but --hardware is " << node.getName();
  std::unique_ptr<llvm::Module> part = compiler.translate(*module);
  if (!part)
    return failure();

  constants.embed(*part);
  releaseMemoryOnUnload(*part);
  auto packed = steps.packEntries(*part, [&](size_t index) {
    return interface.functions[index].name + "." + node.getName().str();
  });
  if (failed(packed))
    return failure();
  for (auto [entry, exported] : llvm::zip_equal(*packed, interface.functions))
    variants[exported.name].push_back({entry->getName().str(), &node});
  return failure(llvm::Linker::linkModules(*code, std::move(part)));
}

LogicalResult HostBinaryBuilder::finish(const HardwareTree &tree,
                                        bool isAlone) {
  for (StringRef name : interface.getNames())
    if (code->getNamedValue(name))
      return emitError(source.getLoc(), "cannot export ")
             << name << ", which the code calls; choose another --prefix";
  for (const Export &exported : interface.functions) {
    ArrayRef<ExportVariant> known = variants[exported.name];
    addExportWrapper(*code, exported, known, tree);
    for (const ExportVariant &variant : known)
      code->getFunction(variant.entry)
          ->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  addFreeWrapper(*code, interface.getFreeName());

  // Text has no objects beside it that the bitcode could join.
  if (failed(isAlone && !links.canMergeBitcode()
                 ? links.mergeBitcode(*code)
                 : linkBitcode(*code, links, compiler)))
    return failure();
  TimingScope phase = timing.nest("Optimize");
  compiler.optimize(*code);
  if (usesBFloat16(*code))
    addBFloat16Helpers(*code);
  if (isAlone)
    hideRuntime(*code);
  return success();
}

//===----------------------------------------------------------------------===//
// Outputs
//===----------------------------------------------------------------------===//

FailureOr<std::string> HostBinaryBuilder::emitObject() {
  TimingScope phase = timing.nest("Generate machine code");
  std::unique_ptr<llvm::MemoryBuffer> object = compiler.emitObject(*code);
  if (!object)
    return failure();
  return object->getBuffer().str();
}

FailureOr<std::string> HostBinaryBuilder::link() {
  SmallVector<StringRef> sleefCalls;
  for (const llvm::Function &function : *code)
    if (function.isDeclaration() && function.getName().starts_with("Sleef_"))
      sleefCalls.push_back(function.getName());
  FailureOr<std::string> object = emitObject();
  if (failed(object))
    return failure();
  TimingScope phase = timing.nest("Link");
  const llvm::Triple &triple = code->getTargetTriple();
  SystemLinker linker(triple);
  linker.addContents(*object);
  linker.addContents(getRuntimeArchive(triple));
  links.addTo(linker);
  for (StringRef path : options.sharedLibraries)
    linker.addSharedObject(path);
  if (!sleefCalls.empty() && isForeign(triple))
    linker.addAbsentObject(kSleefSoname, sleefCalls);
  else if (!sleefCalls.empty())
    linker.addSharedObject(getSleefPath());
  llvm::Expected<std::string> contents =
      options.format == "shared" ? linker.linkShared(interface.getNames())
                                 : linker.linkObject(interface.getNames());
  if (!contents)
    return links.emitLinkError(contents.takeError(), source.getLoc());
  return std::move(*contents);
}

FailureOr<std::string> kin::buildHostBinary(ModuleOp module,
                                            const ModuleHardware &hardware,
                                            const CInterface &interface,
                                            const CompileOptions &options,
                                            TimingScope &timing) {
  Location nowhere = UnknownLoc::get(module.getContext());
  FailureOr<Nodes> nodes = findNodes(options.hardware, hardware, nowhere);
  if (failed(nodes))
    return failure();
  const HardwareNode *cpu = nodes->front();
  if (cpu->getTriple().empty())
    cpu = hardware.getTree().lookup(kBaselineHardware);
  llvm::Triple triple(cpu->getTriple());
  bool hasRuntime = !getRuntimeArchive(triple).empty();
  if (!hasRuntime && options.format == "shared")
    return emitError(nowhere, "cannot link a shared object for ")
           << cpu->getName()
           << ", since Kin was built with no runtime for it; build Kin with "
              "clang and "
           << "that architecture's C library, or use --emit=obj";

  // The C functions run on any machine, to say what it lacks.
  std::optional<HostCompiler> compiler = HostCompiler::create(
      triple, triple.isX86() ? "x86-64" : "generic", module.getLoc());
  if (!compiler)
    return failure();
  HostBinaryBuilder builder{module, interface, options, timing, *compiler};
  for (const HardwareNode *node : *nodes)
    if (failed(builder.addVariant(*node)))
      return failure();
  bool isText = options.format == "llvm";
  if (failed(builder.finish(hardware.getTree(), isText || !hasRuntime)))
    return failure();
  if (isText)
    return llvm::to_string(*builder.code);
  if (hasRuntime)
    return builder.link();
  emitWarning(nowhere, "an object for ")
      << cpu->getName() << " holds no runtime and no linked objects; link "
      << "those, and a libKinRuntime.a that is built for it";
  return builder.emitObject();
}
