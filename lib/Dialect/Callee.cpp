//===- Callee.cpp - What can be a callee ----------------------------------===//

#include "Dialect/Callee.h"

#include "Support/Spelling.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::kin;

std::string kin::formatCallee(Attribute callee) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto op = dyn_cast<OpNameAttr>(callee)) {
    os << '"';
    llvm::printEscapedString(op.getName(), os);
    os << '"';
  } else {
    os << callee;
  }
  return text;
}

/// These linalg ops have a body that the user writes.
static constexpr StringLiteral kUnnamedLinalgOps[] = {
    "linalg.generic", "linalg.map", "linalg.reduce"};

/// Effects belong to an op's instances, so its name alone does not reveal them.
static constexpr StringLiteral kAllocations[] = {"bufferization.alloc_tensor",
                                                 "bufferization.clone",
                                                 "gpu.alloc",
                                                 "gpu.dealloc",
                                                 "llvm.alloca",
                                                 "memref.alloc",
                                                 "memref.alloca",
                                                 "memref.dealloc",
                                                 "memref.realloc",
                                                 "tensor.empty"};

StringRef kin::getWhyNotOverloadable(OperationName name) {
  if (name.getDialectNamespace() == KinDialect::getDialectNamespace())
    return "one of Kin's own ops";
  if (name.hasTrait<OpTrait::IsTerminator>())
    return "a terminator";
  if (name.hasTrait<OpTrait::ConstantLike>())
    return "a constant";
  if (name.hasInterface<CallOpInterface>())
    return "a call";
  if (llvm::is_contained(kAllocations, name.getStringRef()))
    return "an allocation";
  if (name.hasInterface<ViewLikeOpInterface>() ||
      name.getStringRef() == "memref.transpose")
    return "a view";
  bool isNamedLinalg =
      name.hasInterface<linalg::LinalgOp>() &&
      !llvm::is_contained(kUnnamedLinalgOps, name.getStringRef());
  if (name.isRegistered() && !name.hasTrait<OpTrait::ZeroRegions>() &&
      !isNamedLinalg)
    return "an op with regions";
  return {};
}

bool kin::isPlaceable(Operation *op) {
  if (isa<linalg::LinalgOp, linalg::SoftmaxOp>(op))
    return true;
  return isa<affine::AffineForOp, affine::AffineParallelOp, scf::ForallOp,
             scf::ForOp, scf::ParallelOp>(op) &&
         llvm::none_of(op->getResultTypes(),
                       llvm::IsaPred<BaseMemRefType, TensorType>);
}

SmallVector<std::pair<StringAttr, Attribute>>
kin::getInitialAttributes(OpNameAttr op) {
  OperationName name = op.getOperationName();
  OwningOpRef<Operation *> bare =
      Operation::create(OperationState(UnknownLoc::get(op.getContext()), name));
  SmallVector<std::pair<StringAttr, Attribute>> attrs;
  for (StringAttr attr : name.getAttributeNames())
    attrs.emplace_back(attr, bare->getAttr(attr));
  if (auto properties =
          dyn_cast_if_present<DictionaryAttr>(bare->getPropertiesAsAttribute()))
    for (NamedAttribute property : properties)
      if (!llvm::is_contained(name.getAttributeNames(), property.getName()))
        attrs.emplace_back(property.getName(), property.getValue());
  return attrs;
}

LogicalResult kin::verifyOpCallee(Location loc, OpNameAttr callee) {
  MLIRContext *context = loc.getContext();
  auto [dialectName, mnemonic] = callee.getName().split('.');
  Dialect *dialect = context->getLoadedDialect(dialectName);
  bool mayBeUnregistered = dialect ? dialect->allowsUnknownOperations()
                                   : context->allowsUnregisteredDialects();
  if (!RegisteredOperationName::lookup(callee.getName(), context) &&
      (!mayBeUnregistered || mnemonic.empty())) {
    SpellingSuggestion suggestion(callee.getName());
    for (RegisteredOperationName known : context->getRegisteredOperations())
      suggestion.consider(known.getStringRef());
    return emitError(loc, "unknown op ")
           << formatCallee(callee) << suggestion.format("\"", "\"");
  }
  StringRef kind = getWhyNotOverloadable(callee.getOperationName());
  if (kind.empty())
    return success();
  return emitError(loc) << formatCallee(callee)
                        << " cannot be overloaded: it is " << kind;
}

LogicalResult kin::verifyCallee(Operation *user, Attribute callee,
                                SymbolTableCollection &symbols) {
  if (auto op = dyn_cast<OpNameAttr>(callee))
    return verifyOpCallee(user->getLoc(), op);

  auto symbol = cast<FlatSymbolRefAttr>(callee);
  Operation *target = symbols.lookupNearestSymbolFrom(user, symbol);
  auto call = dyn_cast<DispatchOp>(user);
  bool takesKernel =
      isa<LaunchOp, SpecializeOp, Overload>(user) || (call && call.getNext());
  auto isCallee = [&](Operation *op) {
    return isa<FunctionOp, func::FuncOp>(op) ||
           (takesKernel && isa<KernelOp>(op));
  };
  if (target && isCallee(target))
    return success();
  if (target) {
    InFlightDiagnostic error = emitError(user->getLoc()) << symbol;
    if (isa<KernelOp>(target))
      error << " is a kernel, which only kin.launch can run";
    else
      error << " must be a "
            << (isa<LaunchOp, SpecializeOp>(user) ? "kin.kernel, a " : "")
            << "kin.function or a func.func, not a "
            << target->getName().getStringRef();
    error.attachNote(target->getLoc()) << "declared here";
    return error;
  }

  SpellingSuggestion suggestion(symbol.getValue());
  if (Operation *table = SymbolTable::getNearestSymbolTable(user))
    for (Operation &known : table->getRegion(0).getOps())
      if (isCallee(&known))
        suggestion.consider(SymbolTable::getSymbolName(&known));
  return emitError(user->getLoc(), "unknown ")
         << (isa<LaunchOp, SpecializeOp>(user) ? "kernel " : "function ")
         << symbol << suggestion.format("@", "");
}

LogicalResult kin::verifySameDevice(DispatchSite site, ValueRange arguments) {
  auto isArray = [](Value value) {
    return isa<BaseMemRefType>(value.getType());
  };
  auto first = llvm::find_if(arguments, isArray);
  auto other = std::find_if(first, arguments.end(), [&](Value value) {
    return isArray(value) &&
           getDevice(value.getType()) != getDevice((*first).getType());
  });
  if (other == arguments.end())
    return success();
  InFlightDiagnostic error = site->emitOpError("has arrays in two places: ");
  for (auto argument : {first, other}) {
    error << (argument == first ? "" : ", but ") << "argument "
          << argument - arguments.begin() + 1 << " is ";
    if (DeviceAttr device = getDevice((*argument).getType()))
      error << "on " << device;
    else
      error << "a plain array";
  }
  error.attachNote() << "move one with memref.alloc and memref.copy";
  return error;
}
