//===- DeviceArguments.cpp - Arrays that were on the device already -------===//
//
// A device's function takes plain arrays, so its caller casts their space away.
// Once the host drives that function, such an array must not pass for one of
// the host's. It and its views get their space back:
//
//   %a = memref.memory_space_cast %d
//   %v = memref.subview %a             =>    %v = memref.subview %d
//   kin.map @f outs(%v) on gpu               kin.map @f outs(%v) on gpu
//
// Where the host needs the elements, it gets a copy.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transfers/Residents.h"

#include "Analysis/ViewSources.h"
#include "Codegen/HostCode.h"
#include "Dispatch/Devices.h"
#include "Transforms/Transfers/ArrayFlow.h"
#include "Transforms/Transfers/DeviceBuffer.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::kin;

using memref::MemorySpaceCastOp;

/// A new array in the memory of `device`, or of the host, that has the elements
/// and the strides of `array`. Returns it and its allocation.
static std::pair<Value, Value> copyTo(Emitter &b, DeviceAttr device,
                                      Value array) {
  auto place = [&](MemRefType type) {
    return cast<MemRefType>(device ? withDevice(type, device)
                                   : eraseDevice(type));
  };
  auto type = cast<MemRefType>(array.getType());
  auto metadata = memref::ExtractStridedMetadataOp::create(b, array);
  // How many elements lie before the first, and from the first on.
  Value zero = b.index(0), before = zero, after = b.index(1);
  for (auto [size, stride] :
       llvm::zip(metadata.getSizes(), metadata.getStrides())) {
    Value reach = b.mul(b.max(b.sub(size, b.index(1)), zero), stride);
    before = b.add(before, b.max(b.sub(zero, reach), zero));
    after = b.add(after, b.max(reach, zero));
  }
  int64_t offset = type.getStridesAndOffset().second;
  bool isFixed = !ShapedType::isDynamic(offset);
  Value block = memref::AllocOp::create(
      b, place(MemRefType::get(ShapedType::kDynamic, type.getElementType())),
      b.add(isFixed ? b.index(offset) : before, after));
  Value copy = memref::ReinterpretCastOp::create(
      b, place(type), block,
      isFixed ? b.getIndexAttr(offset) : OpFoldResult(before),
      metadata.getConstifiedMixedSizes(), metadata.getConstifiedMixedStrides());
  memref::CopyOp::create(b, array, copy);
  return {copy, block};
}

namespace {
struct Adopter {
  LogicalResult run();
  void findAliases();
  LogicalResult serve(OpOperand &use);
  LogicalResult lendToCall(OpOperand &use);
  LogicalResult lendToVariable(OpOperand &use);
  bool isWrittenBetween(Operation *first, ArrayRef<Operation *> reads);

  FunctionOpInterface function;
  StepDeviceFn getStepDevice;
  AccessAnalysis &accesses;
  ArrayFlow flow{function};
  /// The arrays that are sure to be on a device, whatever their types say.
  llvm::MapVector<Value, DeviceAttr> aliases{};
};
} // namespace

/// All that may be an argument, less all that may be anything else.
void Adopter::findAliases() {
  function->walk([&](MemorySpaceCastOp cast) {
    // Such a cast is what a step's call needs.
    bool isFinal = llvm::all_of(cast->getUsers(), [&](Operation *user) {
      return isa<func::CallOp, gpu::LaunchFuncOp>(user) && getStepDevice(user);
    });
    if (DeviceAttr device = getDevice(cast.getSource().getType());
        device && !isFinal)
      for (Value array : flow.findReached(cast))
        aliases.try_emplace(array, device);
  });
  for (size_t count = 0; std::exchange(count, aliases.size()) != count;) {
    DenseSet<Value> mixed;
    for (auto [array, device] : aliases)
      for (Value source : flow.getSources(array))
        if (aliases.lookup(source) != device)
          mixed.insert(array);
    aliases.remove_if([&](auto entry) { return mixed.contains(entry.first); });
  }
}

/// Whether `write` may run before `read`.
static bool mayPrecede(Operation *write, Operation *read) {
  Operation *common = write->getParentOp();
  while (!common->isAncestor(read))
    common = common->getParentOp();
  if (isa<LoopLikeOpInterface>(common) ||
      common->getParentOfType<LoopLikeOpInterface>())
    return true;
  for (Region &region : common->getRegions())
    if (Operation *first = region.findAncestorOpInRegion(*write))
      if (Operation *second = region.findAncestorOpInRegion(*read))
        return first->isBeforeInBlock(second);
  return false;
}

/// Whether a device's array may be written from `first` on, and before one of
/// `reads`.
bool Adopter::isWrittenBetween(Operation *first, ArrayRef<Operation *> reads) {
  auto isInTheWay = [&](Operation *op) {
    return llvm::any_of(op->getOpOperands(),
                        [&](OpOperand &use) {
                          return isa<MemRefType>(use.get().getType()) &&
                                 getOperandDevice(use.get()) &&
                                 accesses.getAccess(use).writes;
                        }) &&
           llvm::any_of(reads,
                        [&](Operation *read) { return mayPrecede(op, read); });
  };
  return llvm::any_of(
      llvm::make_range(first->getIterator(), first->getBlock()->end()),
      [&](Operation &op) { return containsOpIf(op, isInTheWay); });
}

LogicalResult Adopter::lendToCall(OpOperand &use) {
  Operation *call = use.getOwner();
  bool isWritten = accesses.getAccess(use).writes;
  if (isWritten && llvm::count_if(call->getOperandTypes(), getDevice) > 1)
    return emitError(call->getLoc(),
                     "the host makes this call, and cannot write one of "
                     "several arrays of a device, which may overlap");
  Emitter b(call);
  Value array = use.get();
  auto [copy, block] = copyTo(b, nullptr, array);
  use.set(copy);
  b.setInsertionPointAfter(call);
  if (isWritten)
    memref::CopyOp::create(b, copy, array);
  memref::DeallocOp::create(b, block);
  return success();
}

/// For a use that makes the array one of several that a variable may hold. A
/// copy will do, if neither is written while that is in use.
LogicalResult Adopter::lendToVariable(OpOperand &use) {
  Block &body = function.front();
  Operation *first = body.findAncestorOpInBlock(*use.getOwner()), *last = first;
  Value root = use.get();
  while (root.getDefiningOp() && isView(root.getDefiningOp()))
    root = root.getDefiningOp()->getOperand(0);
  bool isExact = function.getFunctionBody().hasOneBlock() &&
                 root.getParentBlock() == &body;
  SmallVector<Operation *> reads;
  for (Value target : flow.getTargets(use))
    for (Value array : flow.findReached(target))
      for (OpOperand &later : array.getUses()) {
        Operation *user = body.findAncestorOpInBlock(*later.getOwner());
        isExact &= user && !user->hasTrait<OpTrait::IsTerminator>() &&
                   !accesses.getAccess(later).writes;
        if (accesses.getAccess(later).reads)
          reads.push_back(later.getOwner());
        if (isExact && last->isBeforeInBlock(user))
          last = user;
      }
  if (!isExact || isWrittenBetween(first, reads)) {
    InFlightDiagnostic error = emitError(
        use.getOwner()->getLoc(),
        "this may be an array that was passed in on the device, or a new one, "
        "and one of them is written");
    error.attachNote() << "start from a copy of the argument";
    return error;
  }

  Emitter b(first);
  auto [copy, block] = copyTo(b, nullptr, root);
  b.setInsertionPoint(use.getOwner());
  use.set(repeatViews(b, use.get(), root, copy));
  b.setInsertionPointAfter(last);
  memref::DeallocOp::create(b, block);
  return success();
}

LogicalResult Adopter::serve(OpOperand &use) {
  Operation *user = use.getOwner();
  auto call = dyn_cast<func::CallOp>(user);
  if ((getStepDevice(user) &&
       !hasCallArgAttr(use, KinDialect::kHostAttrName)) ||
      (call && isGuardCall(call))) {
    passToStep(use, use.get());
    return success();
  }
  if (call)
    return lendToCall(use);
  if (!llvm::all_of(flow.getTargets(use),
                    [&](Value target) { return aliases.contains(target); }))
    return lendToVariable(use);
  if (isa<memref::CopyOp>(user) || !flow.getTargets(use).empty() ||
      !accesses.getAccess(use))
    return success();
  return emitError(user->getLoc(), "'")
         << user->getName() << "' runs on the host, which cannot access "
         << getDevice(use.get().getType());
}

LogicalResult Adopter::run() {
  findAliases();
  SmallVector<OpOperand *> uses;
  for (auto [array, device] : aliases) {
    array.setType(withDevice(cast<BaseMemRefType>(array.getType()), device));
    llvm::append_range(uses, llvm::make_pointer_range(array.getUses()));
  }
  if (!llvm::all_of(uses,
                    [&](OpOperand *use) { return succeeded(serve(*use)); }))
    return failure();

  // What is left of the casts: none, or a result that the host has made.
  function->walk([](MemorySpaceCastOp cast) {
    Emitter b(cast);
    Value array = cast.getSource();
    DeviceAttr device = getDevice(cast.getType());
    if (!device)
      return;
    cast.replaceAllUsesWith(array.getType() == cast.getType()
                                ? array
                                : copyTo(b, device, array).first);
    cast.erase();
  });
  return success();
}

LogicalResult kin::adoptDeviceArrays(FunctionOpInterface function,
                                     StepDeviceFn getStepDevice,
                                     AccessAnalysis &accesses) {
  return containsOp<MemorySpaceCastOp>(*function)
             ? Adopter{function, getStepDevice, accesses}.run()
             : success();
}
