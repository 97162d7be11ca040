//===- DeviceModule.cpp - The gpu.module of one node ----------------------===//

#include "Conversion/KinToGPU/DeviceModule.h"

#include "Codegen/Complex/ComplexToReal.h"
#include "Codegen/HostCode.h"
#include "Codegen/Kernel.h"
#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "Corrections/Corrections.h"
#include "Dispatch/Naming.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

void kin::eraseHostMarks(Operation *root) {
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](BaseMemRefType type) { return eraseDevice(type); });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  root->walk([](Operation *op) {
    for (StringRef mark :
         {KinDialect::kHardwareAttrName, KinDialect::kLiteralAttrName,
          KinDialect::kResolvedAttrName, KinDialect::kCheckedAttrName,
          KinDialect::kSourceAttrName, KinDialect::kMovesAttrName,
          KinDialect::kGuardAttrName, KinDialect::kVendorAttrName,
          KinDialect::kStaysAttrName})
      op->removeDiscardableAttr(mark);
  });
}

/// A name that every assembler takes. Those that resolve makes are kept.
static std::string toEntryName(StringRef name) {
  std::string plain = name.str();
  std::ranges::replace_if(plain, std::not_fn(llvm::isAlnum), '_');
  if (plain == name && name.size() > 1 && !llvm::isDigit(name.front()))
    return plain;
  return "kernel_" + plain + "_" + hashToHex(name);
}

static gpu::GPUModuleOp createModule(SymbolTable &hostSymbols,
                                     const HardwareNode &node) {
  Operation *parent = hostSymbols.getOp();
  OpBuilder b(parent->getContext());
  auto module = gpu::GPUModuleOp::create(b, parent->getLoc(),
                                         ("kin_" + node.getName()).str());
  module->setAttr(KinDialect::kHardwareAttrName,
                  HardwareAttr::get(b.getContext(), node.getName()));
  hostSymbols.insert(module, parent->getRegion(0).front().begin());
  parent->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  b.getUnitAttr());
  return module;
}

static FrozenRewritePatternSet getSimplifications(MLIRContext *context) {
  RewritePatternSet patterns(context);
  populateVettedCanonicalizations(patterns);
  return withFolds(std::move(patterns));
}

DeviceModule::DeviceModule(SymbolTable &hostSymbols, const HardwareNode &node,
                           const GPUBackend &backend)
    : hostSymbols(hostSymbols), node(node), backend(backend),
      limits(backend.getLimits(node)),
      simplifications(getSimplifications(hostSymbols.getOp()->getContext())),
      module(createModule(hostSymbols, node)), symbols(module),
      failures(node.has(Capability::Atomics64)) {}

gpu::GPUFuncOp DeviceModule::addKernel(func::FuncOp instance,
                                       TypeRange parameters) {
  OpBuilder b(module.getContext());
  auto kernel = gpu::GPUFuncOp::create(b, instance.getLoc(),
                                       toEntryName(instance.getName()),
                                       b.getFunctionType(parameters, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  symbols.insert(kernel);
  return kernel;
}

//===----------------------------------------------------------------------===//
// One function
//===----------------------------------------------------------------------===//

LogicalResult DeviceModule::verifyOp(Operation *op) const {
  auto refuse = [&] {
    // Folding takes a constant's location away.
    Operation *site = op->hasTrait<OpTrait::ConstantLike>() && !op->use_empty()
                          ? *op->user_begin()
                          : op;
    return emitError(site->getLoc(), "cannot lower '")
           << op->getName() << "' for " << node.getName();
  };
  if (StringRef reason = GPUBackend::explainObstacle(op); !reason.empty())
    return refuse() << ": " << reason;
  if (findType(op, llvm::IsaPred<TensorType>))
    return refuse() << ": it works on tensors; run --kin-bufferize first";
  if (isa<arith::ConstantOp>(op) && isa<MemRefType>(op->getResultTypes()[0]))
    return refuse() << ": a constant array must be a memref.global";
  if (isa<memref::AllocaOp>(op) && op->getNumOperands() > 0)
    return refuse() << ": a private array needs a constant shape and layout";
  if (backend.canLower(op) || FailureIndex::isPlaceholder(op))
    return success();
  return refuse() << ", with the types "
                  << FunctionType::get(op->getContext(), op->getOperandTypes(),
                                       op->getResultTypes());
}

LogicalResult DeviceModule::legalizeBody(FunctionOpInterface function) {
  if (failed(verifyNoGroupMemory(function)))
    return failure();
  expandToSerialLoops(function);
  expandComplexOps(function);
  // Constants make arrays static, and settle many checks.
  rewriteGreedily(function, simplifications);
  if (failed(visitUntilFailure(function,
                               [&](Operation *op) { return verifyOp(op); })))
    return failure();
  hoistPrivateArrays(function);
  // Nothing may fold after this, since an atomic load looks like any other.
  convertAtomicsToUpstream(function);
  return success();
}

//===----------------------------------------------------------------------===//
// What a kernel reaches
//===----------------------------------------------------------------------===//

Operation *DeviceModule::importSymbol(StringAttr name, Operation *user) {
  Operation *source = hostSymbols.lookup(name);
  auto refuse = [&](const Twine &what, StringRef remedy) {
    InFlightDiagnostic error = emitError(user->getLoc(), "code for ")
                               << node.getName() << " cannot use @"
                               << name.getValue() << ", " << what << remedy;
    if (source)
      error.attachNote(source->getLoc()) << "declared here";
    return nullptr;
  };
  if (auto global = dyn_cast_if_present<memref::GlobalOp>(source)) {
    if (!global.getConstant())
      return refuse("a mutable global", "; pass it as an argument");
    if (global.isExternal())
      return refuse("a global that is defined elsewhere",
                    "; pass it as an argument");
  } else if (auto function = dyn_cast_if_present<func::FuncOp>(source)) {
    if (function.isExternal() && !function->hasAttr(KinDialect::kLinkAttrName))
      return refuse("which has no body",
                    "; name a file that defines it with kin.link");
  } else {
    return refuse("which is no func.func or memref.global", "");
  }
  Operation *copy = source->clone();
  eraseHostMarks(copy);
  SymbolTable::setSymbolVisibility(copy, SymbolTable::Visibility::Private);
  symbols.insert(copy);
  return copy;
}

LogicalResult DeviceModule::verifyNoRecursion(gpu::GPUFuncOp kernel) const {
  struct Frame {
    Operation *function;
    SmallVector<func::CallOp> calls;
  };
  SmallVector<Frame> stack;
  DenseMap<Operation *, bool> isOnStack;
  auto enter = [&](Operation *function) {
    isOnStack[function] = true;
    Frame &frame = stack.emplace_back(Frame{function, {}});
    function->walk([&](func::CallOp call) { frame.calls.push_back(call); });
  };
  for (enter(kernel); !stack.empty();) {
    if (stack.back().calls.empty()) {
      isOnStack[stack.pop_back_val().function] = false;
      continue;
    }
    func::CallOp call = stack.back().calls.pop_back_val();
    Operation *callee = symbols.lookup(call.getCallee());
    if (!isOnStack.contains(callee))
      enter(callee);
    else if (isOnStack[callee])
      return emitError(call.getLoc(), "this call is recursive, which code for ")
             << node.getName() << " cannot be; write a loop instead";
  }
  return success();
}

LogicalResult DeviceModule::legalize(gpu::GPUFuncOp kernel) {
  SmallVector<func::FuncOp> added;
  auto visit = [&](FunctionOpInterface function) {
    if (failed(legalizeBody(function)))
      return failure();
    for (SymbolTable::SymbolUse use :
         SymbolTable::getSymbolUses(function).value_or(
             SymbolTable::UseRange({}))) {
      StringAttr name = use.getSymbolRef().getRootReference();
      if (symbols.lookup(name))
        continue;
      Operation *copy = importSymbol(name, use.getUser());
      if (!copy)
        return failure();
      if (auto callee = dyn_cast<func::FuncOp>(copy);
          callee && !callee.isExternal())
        added.push_back(callee);
    }
    return success();
  };
  if (failed(visit(kernel)))
    return failure();
  for (size_t next = 0; next < added.size();)
    if (failed(visit(added[next++])))
      return failure();
  if (!limits.hasRecursion && failed(verifyNoRecursion(kernel)))
    return failure();
  return failures.lowerFunctions(added);
}
