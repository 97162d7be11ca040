//===- Copies.cpp - Carries out a stay ------------------------------------===//

#include "Transforms/Transfers/Copies.h"

#include "Analysis/ViewSources.h"
#include "Transforms/Transfers/DeviceBuffer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Why an array's copy in, or back, is not needed. Empty if it is.
struct Savings {
  DenseMap<Value, StringRef> in, back;
};
} // namespace

/// Whether a map fills `array` before any step can read it.
static bool isOverwritten(const Stay &stay, Value array) {
  return llvm::any_of(stay.uses, [&](const StepArray &output) {
    Operation *map = output.operand->getOwner();
    Block *block = stay.begin->getBlock();
    return isa<MapOp>(map) && map->getBlock() == block &&
           output.access.writes && stripCasts(output.operand->get()) == array &&
           llvm::all_of(stay.uses, [&](const StepArray &use) {
             return !use.access.reads ||
                    !llvm::is_contained(use.origins, array) ||
                    map->isBeforeInBlock(
                        block->findAncestorOpInBlock(*use.operand->getOwner()));
           });
  });
}

static bool isConstant(Value array, SymbolTable &symbols) {
  auto global = getBase(array).getDefiningOp<memref::GetGlobalOp>();
  return global &&
         symbols.lookup<memref::GlobalOp>(global.getName()).getConstant();
}

static Savings findSavings(const Stay &stay, SymbolTable &symbols) {
  Savings savings;
  for (Value array : stay.arrays) {
    bool isUsed = llvm::any_of(stay.uses, [&](const StepArray &use) {
      return use.access && llvm::is_contained(use.origins, array);
    });
    if (!isUsed)
      savings.in[array] = "only its shape is used";
    else if (isFreshAt(array, stay.begin))
      savings.in[array] = "it is fresh";
    else if (isOverwritten(stay, array))
      savings.in[array] = "it is overwritten whole";
  }
  for (Value view : stay.written) {
    if (isDeadAt(view, stay.end))
      savings.back[view] = "it is not used again";
    else if (isConstant(view, symbols))
      savings.back[view] = "it is constant";
  }
  return savings;
}

/// The array of `stay` that `view`, one of those written, lies in.
static Value getArrayOf(const Stay &stay, Value view) {
  while (!stay.arrays.contains(view))
    view = getViewed(view);
  return view;
}

static void explainArray(const Stay &stay, const Savings &savings,
                         Value array) {
  SetVector<Operation *> steps;
  OpOperand *first = nullptr;
  for (const StepArray &use : stay.uses)
    if (llvm::is_contained(use.origins, array)) {
      steps.insert(use.operand->getOwner());
      first = first ? first : use.operand;
    }
  std::optional<StringRef> whyNotBack = "no step writes it";
  for (Value view : stay.written)
    if (whyNotBack && getArrayOf(stay, view) == array)
      whyNotBack = savings.back.contains(view)
                       ? std::optional(savings.back.at(view))
                       : std::nullopt;

  InFlightDiagnostic remark = emitRemark(first->getOwner()->getLoc());
  remark << "argument " << getArgumentNumber(*first) + 1;
  StringRef device = stay.device.getHardware().getName();
  if (StringRef why = savings.in.lookup(array); !why.empty())
    remark << " is not copied to " << device << ", since " << why;
  else
    remark << " is copied to " << device;
  if (whyNotBack)
    remark << "; it is not copied back, since " << *whyNotBack;
  else
    remark << "; it is copied back";
  if (!stay.begin->getRegions().empty())
    remark.attachNote(stay.begin->getLoc())
        << "it is on the device from here on";
  for (Operation *step : steps.getArrayRef().drop_front())
    remark.attachNote(step->getLoc()) << "it stays there for this step";
}

static gpu::MemcpyOp copy(Emitter &b, Value to, Value from) {
  return gpu::MemcpyOp::create(b, /*asyncToken=*/Type(), ValueRange(), to,
                               from);
}

static void emitStay(const Stay &stay, const Savings &savings,
                     SymbolTable &symbols,
                     SmallVectorImpl<gpu::MemcpyOp> &copiesBack) {
  // Whatever fails is reported at a step.
  Location loc = stay.uses.front().operand->getOwner()->getLoc();
  Emitter b(loc, stay.begin);
  Mirror mirror(b, stay, symbols);
  for (Value array : stay.arrays)
    if (!savings.in.contains(array))
      copy(b, mirror.translate(b, array, array), array);

  b.setInsertionPoint(stay.end);
  for (Value view : stay.written)
    if (!savings.back.contains(view))
      copiesBack.push_back(
          copy(b, view, mirror.translate(b, view, getArrayOf(stay, view))));
  mirror.release(b);

  for (const StepArray &use : stay.uses) {
    Value plain = use.operand->get();
    Emitter here(use.operand->getOwner());
    Value onDevice = mirror.translate(here, plain, use.origins);
    if (isa<func::CallOp, gpu::LaunchFuncOp>(use.operand->getOwner()))
      onDevice =
          memref::MemorySpaceCastOp::create(here, plain.getType(), onDevice);
    use.operand->set(onDevice);
  }
}

SmallVector<gpu::MemcpyOp> kin::emitCopies(ArrayRef<Stay> stays,
                                           SymbolTable &symbols, bool explain) {
  // All is decided before any array has new users.
  SmallVector<Savings, 0> savings;
  for (const Stay &stay : stays)
    savings.push_back(findSavings(stay, symbols));
  SmallVector<gpu::MemcpyOp> copiesBack;
  for (auto [stay, saved] : llvm::zip_equal(stays, savings)) {
    if (explain)
      for (Value array : stay.arrays)
        explainArray(stay, saved, array);
    emitStay(stay, saved, symbols, copiesBack);
  }
  return copiesBack;
}
