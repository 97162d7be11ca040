//===- HostLowering.cpp - From a module to LLVM IR for the host -----------===//

#include "Execution/Compile/HostLowering.h"

#include "kin/Conversion/Passes.h"
#include "kin/Transforms/LoweringPasses.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::kin;

/// No C identifier ends like this, so a name with it is no C function's.
static constexpr StringLiteral kPrivateSuffix = ".kin";

/// Leaves only `entries` public, so that what they do not reach is dropped.
static void hideAllBut(ModuleOp module, ArrayRef<func::FuncOp> entries) {
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    // Lowering would take a private global with no value for a definition.
    auto global = dyn_cast<memref::GlobalOp>(*symbol);
    if (global ? !global.isExternal()
               : isa<func::FuncOp, LLVM::LLVMFuncOp, LLVM::GlobalOp, ModuleOp>(
                     symbol))
      symbol.setPrivate();
  }
  for (func::FuncOp entry : entries)
    entry.setPublic();
}

/// Whether lowering may declare an external function called `name`.
static bool isUsedByLowering(StringRef name) {
  return name.starts_with("kin_") || name.starts_with("Sleef_") ||
         llvm::is_contained({"aligned_alloc", "free", "malloc", "memrefCopy",
                             "printBF16", "printClose", "printComma",
                             "printF16", "printF32", "printF64", "printI64",
                             "printNewline", "printOpen", "printString",
                             "printU64"},
                            name);
}

/// Keeps lowering from taking a function of the user's for one of those. The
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

namespace {
/// Copies the linked declarations that the host uses. Only lowering can tell
/// which those are, and it leaves no `kin.link` at its end.
struct LinkRecorder : PassInstrumentation {
  void runAfterPass(Pass *pass, Operation *module) override {
    if (pass->getTypeID() != passID)
      return;
    for (Operation *declaration : getLinkedDeclarations(module))
      copies.push_back(declaration->clone());
  }

  TypeID passID = createLowerLinkedCallsPass()->getTypeID();
  Block copies;
};
} // namespace

LogicalResult HostLowering::resolve(ArrayRef<func::FuncOp> functions) {
  hideAllBut(module, functions);
  if (failed(renameClashingFunctions(module)))
    return failure();
  for (func::FuncOp entry : functions)
    entries.push_back(
        {entry.getSymNameAttr(), entry.getFunctionType(), entry.getLoc()});
  pm.addPass(createSymbolDCEPass());
  buildDispatchPipeline(pm, options);
  // Large constants are found among the globals of the resolved module.
  pm.addPass(createOutlineConstantsPass());
  return pm.run(module);
}

LogicalResult HostLowering::lower(HostLinks &links) {
  auto recorder = std::make_unique<LinkRecorder>();
  Block &linked = recorder->copies;
  pm.addInstrumentation(std::move(recorder));
  pm.clear();
  buildResolvedToLLVMPipeline(pm, options);
  if (failed(pm.run(module)))
    return failure();

  for (Operation &op : module.getOps())
    if (isa<LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op))
      return op.emitOpError("cannot be run; call its functions from the entry");
  SymbolTable symbols(module);
  for (const EntryPoint &entry : entries)
    if (!symbols.lookup<LLVM::LLVMFuncOp>(entry.name))
      return emitError(entry.location,
                       "the entry was not lowered to an llvm.func");

  return links.add(llvm::to_vector(llvm::make_pointer_range(linked)),
                   getExtensions(module.getContext()).hardware,
                   getTriple(module));
}

llvm::Triple kin::getTriple(ModuleOp lowered) {
  Attribute triple =
      lowered->getAttr(LLVM::LLVMDialect::getTargetTripleAttrName());
  return llvm::Triple(cast<StringAttr>(triple).getValue());
}

/// Makes every definition internal. Each is renamed too: LLVM calls functions
/// such as `exp` and `memcpy` by name, and would get the user's.
static void internalize(llvm::Module &module) {
  for (llvm::GlobalValue &value : module.global_values()) {
    if (value.isDeclaration() || value.hasAppendingLinkage())
      continue;
    value.setLinkage(llvm::GlobalValue::InternalLinkage);
    value.setName(value.getName() + kPrivateSuffix);
  }
}

/// The parameters that upstream's default convention makes of `type`'s inputs.
static size_t countParameters(FunctionType type) {
  size_t count = 0;
  for (Type input : llvm::map_range(type.getInputs(), getBufferType)) {
    if (auto memref = dyn_cast<MemRefType>(input))
      count += MemRefDescriptor::getNumUnpackedValues(memref);
    else
      count += isa<UnrankedMemRefType>(input) ? 2 : 1;
  }
  return count;
}

/// `entry` had `type` before it was lowered.
static llvm::Function *addPackedEntry(llvm::Function &entry, FunctionType type,
                                      const Twine &name) {
  llvm::IRBuilder<> builder(entry.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), pointer, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name, entry.getParent());
  // Which registers hold a vector argument depends on the CPU.
  for (StringRef key : {"target-cpu", "target-features", "tune-cpu"})
    if (entry.hasFnAttribute(key))
      packed->addFnAttr(entry.getFnAttribute(key));
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(entry.getContext(), "", packed));

  unsigned numSlots = 0;
  auto loadNextSlot = [&] {
    return builder.CreateLoad(
        pointer,
        builder.CreateConstGEP1_32(pointer, packed->getArg(0), numSlots++));
  };
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : entry.args())
    arguments.push_back(builder.CreateAlignedLoad(
        parameter.getType(), loadNextSlot(), llvm::Align(1)));
  llvm::CallInst *call = builder.CreateCall(&entry, arguments);
  call->setCallingConv(entry.getCallingConv());

  for (unsigned i : llvm::seq(type.getNumResults())) {
    llvm::Value *result =
        type.getNumResults() == 1 ? call : builder.CreateExtractValue(call, i);
    builder.CreateAlignedStore(result, loadNextSlot(), llvm::Align(1));
  }
  builder.CreateRetVoid();
  return packed;
}

FailureOr<SmallVector<llvm::Function *>>
HostLowering::packEntries(llvm::Module &code,
                          function_ref<std::string(size_t)> getName) const {
  SmallVector<llvm::Function *> functions;
  for (const EntryPoint &entry : entries)
    functions.push_back(code.getFunction(entry.name));
  internalize(code);
  for (auto [index, entry, function] : llvm::enumerate(entries, functions)) {
    if (function->arg_size() != countParameters(entry.type))
      return emitError(entry.location, "the entry must take its memrefs as "
                                       "descriptors, not as bare pointers");
    function = addPackedEntry(*function, entry.type, getName(index));
  }
  return functions;
}

LogicalResult kin::linkBitcode(llvm::Module &module, HostLinks &links,
                               HostCompiler &compiler) {
  if (!links.canMergeBitcode())
    return links.compileBitcode(compiler);
  llvm::StringSet<> visible;
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      visible.insert(function.getName());
  if (failed(links.mergeBitcode(module)))
    return failure();
  llvm::internalizeModule(module, [&](const llvm::GlobalValue &value) {
    return visible.contains(value.getName());
  });
  return success();
}
