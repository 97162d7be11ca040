//===- ArrayAccesses.cpp - Mod/ref analysis of arrays ---------------------===//

#include "Analysis/ArrayAccesses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr Access kAnything = {true, true, true};

static bool isArray(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

/// Whether `value` could reach an array's memory without being an array.
static bool isNonArrayPointer(Value value) {
  return !isArray(value) &&
         isa<TensorType, PtrLikeTypeInterface>(value.getType());
}

/// Whether `op` only hands its operands to other blocks, or to its parent.
static bool isControlFlow(Operation *op) {
  return isa<BranchOpInterface, RegionBranchOpInterface>(op) ||
         (op->hasTrait<OpTrait::IsTerminator>() &&
          isa<RegionBranchOpInterface, FunctionOpInterface>(op->getParentOp()));
}

/// Whether nothing but comparisons come of the address that `op` gives.
static bool isOnlyCompared(memref::ExtractAlignedPointerAsIndexOp op) {
  SetVector<Operation *> users(op->user_begin(), op->user_end());
  for (size_t next = 0; next < users.size(); ++next) {
    Operation *user = users[next];
    if (!isa_and_present<arith::ArithDialect>(user->getDialect()))
      return false;
    if (!isa<arith::CmpIOp>(user))
      users.insert_range(user->getUsers());
  }
  return true;
}

/// Whether `op` exposes an array's memory, but as another array, which cannot
/// hide a write.
static bool exposesHarmlessly(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) &&
         llvm::all_of(op->getResults(), isArray);
}

bool kin::hasCallArgAttr(OpOperand &operand, StringRef name) {
  auto call = dyn_cast<func::CallOp>(operand.getOwner());
  ArrayAttr all = call ? call.getArgAttrsAttr() : nullptr;
  return all && operand.getOperandNumber() < all.size() &&
         cast<DictionaryAttr>(all[operand.getOperandNumber()]).contains(name);
}

/// What the user of `array` does to it, if that is not a call that can be seen
/// into.
static Access getOwnAccess(OpOperand &array) {
  Operation *op = array.getOwner();
  if (auto map = dyn_cast<MapOp>(op)) {
    bool isInput = array.getOperandNumber() < map.getInputs().size();
    return {isInput, !isInput};
  }
  if (isa<ReduceOp, AtomicLoadOp>(op))
    return {true};
  if (isa<Atomic, memref::GenericAtomicRMWOp>(op))
    return {true, true};
  if (isControlFlow(op))
    return {};
  // A device's library is lent its arrays for the call.
  if (auto call = dyn_cast<func::CallOp>(op);
      call && call->hasAttr(KinDialect::kHardwareAttrName))
    return {true,
            !hasCallArgAttr(array, LLVM::LLVMDialect::getReadonlyAttrName())};
  if (auto address = dyn_cast<memref::ExtractAlignedPointerAsIndexOp>(op);
      address && isOnlyCompared(address))
    return {};
  if (exposesHarmlessly(op))
    return {/*reads=*/true, /*writes=*/false, /*escapes=*/true};
  auto store = dyn_cast<memref::StoreOp>(op);
  if (!isa<MemoryEffectOpInterface>(op) ||
      isa<memref::ExtractAlignedPointerAsIndexOp, UnrealizedConversionCastOp>(
          op) ||
      (store && &array == &store.getValueMutable()) ||
      llvm::any_of(op->getResults(), isNonArrayPointer))
    return kAnything;
  return {hasEffect<MemoryEffects::Read>(op, array.get()),
          hasEffect<MemoryEffects::Write>(op, array.get()) ||
              hasEffect<MemoryEffects::Free>(op, array.get())};
}

unsigned kin::getArgumentNumber(OpOperand &operand) {
  unsigned first = 0;
  if (auto launch = dyn_cast<LaunchOp>(operand.getOwner()))
    first = launch.getArguments().getBeginOperandIndex();
  else if (auto launch = dyn_cast<gpu::LaunchFuncOp>(operand.getOwner()))
    first = launch.getKernelOperands().getBeginOperandIndex();
  return operand.getOperandNumber() - first;
}

FunctionOpInterface AccessAnalysis::getCallee(Operation *op) {
  Attribute name;
  if (auto call = dyn_cast<func::CallOp>(op))
    name = call.getCalleeAttr();
  else if (auto site = dyn_cast<DispatchSite>(op))
    name = site.getCalleeAttr();
  else if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    name = launch.getKernel();
  auto symbol = dyn_cast_if_present<SymbolRefAttr>(name);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      symbol ? symbols.lookupNearestSymbolFrom(op, symbol) : nullptr);
  return callee && !callee.isExternal() ? callee : nullptr;
}

Value AccessAnalysis::getParameter(OpOperand &array) {
  Operation *op = array.getOwner();
  FunctionOpInterface callee =
      isa<func::CallOp, LaunchOp, gpu::LaunchFuncOp>(op) ? getCallee(op)
                                                         : nullptr;
  // The verifier compares a launch only with a gpu.func.
  if (!callee || (isa<gpu::LaunchFuncOp>(op) && !isa<gpu::GPUFuncOp>(*callee)))
    return nullptr;
  // A kin.kernel's first parameter is its work item.
  return callee.getArgument(getArgumentNumber(array) + isa<LaunchOp>(op));
}

Access AccessAnalysis::getAccess(OpOperand &array) {
  Value parameter = getParameter(array);
  return parameter ? getAllAccesses(parameter) : getOwnAccess(array);
}

/// Visits each value that an operand of `op` may become, within its function.
static void forEachDerivedValue(Operation *op,
                                function_ref<void(Value)> visit) {
  for (Block *successor : op->getSuccessors())
    llvm::for_each(successor->getArguments(), visit);
  if (op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0)
    op = op->getParentOp();
  if (isa<FunctionOpInterface>(op))
    return;
  llvm::for_each(op->getResults(), visit);
  for (Region &region : op->getRegions())
    if (!region.empty())
      llvm::for_each(region.getArguments(), visit);
}

Access AccessAnalysis::getAllAccesses(Value array) {
  if (auto known = accesses.find(array); known != accesses.end())
    return known->second;
  Access all;
  SetVector<Value> aliases;
  aliases.insert(array);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses()) {
      if (Value parameter = getParameter(use)) {
        aliases.insert(parameter);
      } else {
        Access own = getOwnAccess(use);
        all = {all.reads || own.reads, all.writes || own.writes,
               all.escapes || own.escapes};
      }
      forEachDerivedValue(use.getOwner(), [&](Value made) {
        if (isArray(made))
          aliases.insert(made);
      });
    }
  return accesses[array] = all;
}

Access AccessAnalysis::getAccessThrough(OpOperand &pointer) {
  Access all;
  SetVector<OpOperand *> uses;
  uses.insert(&pointer);
  for (size_t next = 0; next < uses.size(); ++next) {
    Operation *user = uses[next]->getOwner();
    Value made = getParameter(*uses[next]);
    if (isa<LLVM::GEPOp, LLVM::InsertValueOp, UnrealizedConversionCastOp>(user))
      made = user->getResult(0);
    if (!made)
      return kAnything;
    if (!isArray(made)) {
      uses.insert_range(llvm::make_pointer_range(made.getUses()));
      continue;
    }
    Access own = getAllAccesses(made);
    all = {all.reads || own.reads, all.writes || own.writes,
           all.escapes || own.escapes};
  }
  return all;
}

/// Whether `op`, which is not a call, touches memory other than an array's.
static bool touchesUnnamedMemory(Operation *op) {
  if (isa_and_present<KinDialect>(op->getDialect()) ||
      isa<memref::GenericAtomicRMWOp>(op))
    return false;
  auto known = dyn_cast<MemoryEffectOpInterface>(op);
  if (!known)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  known.getEffects(effects);
  return llvm::any_of(effects, [](MemoryEffects::EffectInstance &effect) {
    return !isa<MemoryEffects::Allocate>(effect.getEffect()) &&
           (!effect.getValue() || !isArray(effect.getValue()));
  });
}

static bool callsFunction(Operation *op) {
  auto site = dyn_cast<DispatchSite>(op);
  return site ? isa<SymbolRefAttr>(site.getCalleeAttr())
              : isa<func::CallOp>(op);
}

bool AccessAnalysis::hasUnknownEffects(Operation *op) {
  if (!callsFunction(op))
    return touchesUnnamedMemory(op);
  FunctionOpInterface callee = getCallee(op);
  if (!callee)
    return true;
  if (auto known = unknownEffects.find(callee); known != unknownEffects.end())
    return known->second;

  SetVector<Operation *> reached;
  reached.insert(callee);
  auto isUnknown = [&](Operation *inner) {
    if (auto global = dyn_cast<memref::GetGlobalOp>(inner))
      return !symbols
                  .lookupNearestSymbolFrom<memref::GlobalOp>(
                      inner, global.getNameAttr())
                  .getConstant();
    if (auto load = dyn_cast<memref::LoadOp>(inner))
      return isArray(load);
    if (!callsFunction(inner))
      return isa<LLVM::IntToPtrOp>(inner) || touchesUnnamedMemory(inner);
    FunctionOpInterface next = getCallee(inner);
    if (next)
      reached.insert(next);
    return !next;
  };
  bool found = false;
  for (size_t next = 0; next < reached.size() && !found; ++next)
    reached[next]->getRegion(0).walk(
        [&](Operation *inner) { found = found || isUnknown(inner); });
  return unknownEffects[callee] = found;
}
