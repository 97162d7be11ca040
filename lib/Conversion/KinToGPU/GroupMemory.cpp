//===- GroupMemory.cpp - Where group memory lies --------------------------===//

#include "Conversion/KinToGPU/GroupMemory.h"

#include "Codegen/Checks.h"
#include "Codegen/Kernel.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-gpu"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumDynamicGroupArrays, "Arrays of group memory sized by the launch");

/// Every device can declare this much. More must be asked for at the launch.
static constexpr int64_t kMaxFixedBytes = 32 * 1024;
/// The widest access that a device makes.
static constexpr int64_t kAlignment = 16;

MemRefType kin::getGroupArrayType(Type element, int64_t size) {
  return MemRefType::get(
      size, element, MemRefLayoutAttrInterface(),
      gpu::AddressSpaceAttr::get(element.getContext(),
                                 gpu::AddressSpace::Workgroup));
}

static int64_t getBytesPerElement(MemRefType type) {
  return getElementBytes(type.getElementType()).value_or(kAlignment);
}

static int64_t getAlignment(MemRefType type) {
  if (!isa<VectorType>(type.getElementType()))
    return kAlignment;
  int64_t bytes = getBytesPerElement(type);
  return std::max(kAlignment, bytes & -bytes);
}

/// The type of `op` with its constant sizes filled in.
static MemRefType getFoldedType(GroupMemoryOp op) {
  (void)applyOpPatternsGreedily(getSizeSlice(op).getArrayRef(), {},
                                GreedyRewriteConfig().setStrictness(
                                    GreedyRewriteStrictness::ExistingOps));
  SmallVector<int64_t> shape(op.getType().getShape());
  auto size = op.getDynamicSizes().begin();
  for (int64_t &extent : shape)
    if (ShapedType::isDynamic(extent))
      if (std::optional<int64_t> known = getConstantIntValue(*size++);
          known >= 0)
        extent = *known;
  return op.getType().clone(shape);
}

/// Zero for an array that is empty, too large or sized at run time.
static int64_t getFixedBytes(MemRefType type) {
  int64_t bytes = getBytesPerElement(type);
  for (int64_t extent : type.getShape())
    if (ShapedType::isDynamic(extent) ||
        llvm::MulOverflow(bytes, extent, bytes) || bytes > kMaxFixedBytes)
      return 0;
  return llvm::alignTo(bytes, kAlignment);
}

GroupMemoryPlan::GroupMemoryPlan(func::FuncOp body) : body(body) {
  SmallVector<GroupMemoryOp> arrays;
  body.walk([&](GroupMemoryOp op) { arrays.push_back(op); });
  int64_t room = kMaxFixedBytes;
  for (GroupMemoryOp op : arrays) {
    MemRefType type = getFoldedType(op);
    if (int64_t bytes = getFixedBytes(type); bytes > 0 && bytes <= room) {
      room -= bytes;
      fixed.emplace_back(op, type);
    } else {
      ++NumDynamicGroupArrays;
      LLVM_DEBUG(llvm::dbgs() << type << " goes in dynamic group memory, with "
                              << room << " fixed bytes left\n");
      dynamic.push_back(op);
    }
  }
}

/// Places an array after `end`, which it advances, and returns its offset.
static Value placeArray(Emitter &b, MemRefType type, ValueRange sizes,
                        Value &end) {
  int64_t alignment = getAlignment(type);
  Value offset =
      b.both(b.add(end, b.index(alignment - 1)), b.index(-alignment));
  Value bytes = b.mul(b.product(sizes), b.index(getBytesPerElement(type)));
  for (int64_t extent : type.getShape())
    if (ShapedType::isStatic(extent))
      bytes = b.mul(bytes, b.index(extent));
  end = b.add(offset, bytes);
  return offset;
}

/// To learn the sizes, the host repeats ops of the kernel, where arrays have no
/// `#kin.device`. This gives it back to the views that those ops make.
static void restoreDevice(Operation *op) {
  Operation *owner =
      op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op;
  for (Type operand : op->getOperandTypes())
    if (DeviceAttr device = getDevice(operand))
      for (Value result : owner->getResults())
        if (auto type = dyn_cast<BaseMemRefType>(result.getType()))
          result.setType(withDevice(type, device));
}

Value GroupMemoryPlan::emitDynamicBytes(Emitter &b, LaunchOp launch) const {
  if (dynamic.empty())
    return {};
  Value end = b.index(0);
  Block::iterator first = end.getDefiningOp()->getIterator();
  for (GroupMemoryOp op : dynamic) {
    placeArray(b, op.getType(),
               emitGroupMemorySizes(b, op, launch.getRange(), launch.getLocal(),
                                    launch.getArguments()),
               end);
    emitCheck(b, ErrorCode::Device,
              b.compare(Emitter::Predicate::ule, end, INT32_MAX),
              "this launch needs {0} bytes of group memory, which is more than "
              "any device has",
              end);
  }
  for (Operation &step : llvm::make_range(first, b.getInsertionPoint()))
    step.walk(restoreDevice);
  return b.castInteger(end, b.getI32Type());
}

void GroupMemoryPlan::replaceOps(gpu::GPUFuncOp kernel) {
  for (auto [op, type] : fixed) {
    Emitter b(op);
    Value array = kernel.addWorkgroupAttribution(type, op.getLoc());
    kernel.setWorkgroupAttributionAttr(kernel.getNumWorkgroupAttributions() - 1,
                                       LLVM::LLVMDialect::getAlignAttrName(),
                                       b.getI64IntegerAttr(getAlignment(type)));
    op.replaceAllUsesWith(b.createOrFold<memref::CastOp>(op.getType(), array));
    op.erase();
  }
  if (dynamic.empty())
    return;

  // An array's offset depends on those before it, wherever they are declared.
  Emitter b(body.getLoc(), &body.front(), body.front().begin());
  Value memory = gpu::DynamicSharedMemoryOp::create(
      b, getGroupArrayType(b.getI8Type(), ShapedType::kDynamic));
  Value end = b.index(0);
  IRMapping mapping;
  for (GroupMemoryOp op : dynamic) {
    for (Operation *step : getSizeSlice(op))
      if (!mapping.contains(step))
        b.clone(*step, mapping);
    Values sizes = lookupAll(mapping, op.getDynamicSizes());
    Value offset = placeArray(b, op.getType(), sizes, end);
    op.replaceAllUsesWith(
        memref::ViewOp::create(b, op.getType(), memory, offset, sizes)
            .getResult());
  }
  for (GroupMemoryOp op : dynamic)
    op.erase();
}
