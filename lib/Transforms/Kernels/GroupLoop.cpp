//===- GroupLoop.cpp - A thread's loop over work groups -------------------===//

#include "Transforms/Kernels/KernelSplitter.h"

#include "Codegen/Kernel.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// The launching thread runs groups too, and its stack may be small.
static constexpr int64_t kMaxStackBytes = 32 << 10;

//===----------------------------------------------------------------------===//
// LaunchValues
//===----------------------------------------------------------------------===//

LaunchValues::LaunchValues(Emitter &b, LaunchOp launch, func::FuncOp kernel)
    : range(launch.getRange()), local(launch.getLocal()),
      arguments(launch.getArguments()) {
  // The maximum keeps a division by zero from being hoisted over its check.
  for (auto [items, size] : llvm::zip_equal(range, local))
    numGroups.push_back(b.div(items, b.max(size, b.index(1))));
  kernel.walk([&](GroupMemoryOp op) {
    llvm::append_range(memorySizes,
                       emitGroupMemorySizes(b, op, range, local, arguments));
  });
}

//===----------------------------------------------------------------------===//
// GroupFrame
//===----------------------------------------------------------------------===//

GroupFrame::GroupFrame(Emitter &b) : end(b.index(0).getDefiningOp()) {}

Value GroupFrame::allocate(MemRefType type, ValueRange dynamicSizes,
                           Location loc) {
  Emitter b(loc, end);
  SmallVector<int64_t> shape(type.getShape());
  Values sizes;
  int64_t bytes =
      getElementBytes(type.getElementType()).value_or(kMaxStackBytes + 1);
  for (int64_t &extent : shape) {
    if (ShapedType::isDynamic(extent)) {
      Value size = dynamicSizes.front();
      dynamicSizes = dynamicSizes.drop_front();
      // A size that is not valid has failed a check at the launch.
      if (int64_t known = getConstantIntValue(size).value_or(-1);
          known >= 0 && known <= kMaxStackBytes)
        extent = known;
      else
        sizes.push_back(size);
    }
    bytes = std::min(bytes, kMaxStackBytes + 1) *
            std::clamp<int64_t>(extent, 0, kMaxStackBytes + 1);
  }

  auto known = MemRefType::get(shape, type.getElementType());
  IntegerAttr alignment = b.getI64IntegerAttr(kCacheLineBytes);
  Value array;
  if (sizes.empty() && stackBytes + bytes <= kMaxStackBytes) {
    stackBytes += std::max(bytes, kCacheLineBytes);
    // LLVM makes it a part of the fixed frame only if it precedes every branch.
    Emitter top(loc, &end->getBlock()->front());
    array = memref::AllocaOp::create(top, known, alignment);
  } else {
    array = memref::AllocOp::create(b, known, sizes, alignment);
    onHeap.push_back(array);
  }
  return known == type ? array : memref::CastOp::create(b, type, array);
}

void GroupFrame::release(Emitter &b) const {
  for (Value array : onHeap)
    memref::DeallocOp::create(b, array);
}

//===----------------------------------------------------------------------===//
// Binding
//===----------------------------------------------------------------------===//

static BoundKernel bindKernel(func::FuncOp function, const LaunchValues &launch,
                              const GroupCode &code, ValueRange group,
                              GroupFrame &frame) {
  BoundKernel kernel;
  kernel.function = function;
  kernel.dims = code.dims;
  kernel.uniforms.map(function.getArguments().drop_front(), launch.arguments);
  Block &entry = function.front();
  auto addUniform = [&](Value value) {
    Value argument = entry.addArgument(value.getType(), value.getLoc());
    kernel.uniforms.map(argument, value);
    return argument;
  };

  Emitter b(function.getLoc(), &entry, entry.begin());
  Values ids(group.size(), b.index(0)), sizes, globalIds;
  for (size_t dim : code.dims) {
    ids[dim] = entry.addArgument(b.getIndexType(), b.getLoc());
    kernel.ids.push_back(ids[dim]);
    kernel.local.push_back(launch.local[dim]);
    sizes.push_back(addUniform(launch.local[dim]));
  }
  kernel.number = emitItemNumber(b, kernel.ids, sizes);
  // The flags let `trimItemLoop` turn a bound on the global id into one on the
  // local id.
  for (auto [id, origin] : llvm::zip_equal(ids, code.origin))
    globalIds.push_back(arith::AddIOp::create(
        b, id, addUniform(origin),
        arith::IntegerOverflowFlags::nsw | arith::IntegerOverflowFlags::nuw));

  ValueRange memorySizes = launch.memorySizes;
  auto getValue = [&](Operation *op) -> Value {
    if (auto id = dyn_cast<IdOp>(op)) {
      uint64_t dim = id.getDimension();
      if (id.getLevel() == Level::Group)
        return addUniform(group[dim]);
      return id.getLevel() == Level::Local ? ids[dim] : globalIds[dim];
    }
    if (auto size = dyn_cast<RangeOp>(op)) {
      uint64_t dim = size.getDimension();
      if (size.getLevel() == Level::Group)
        return addUniform(launch.numGroups[dim]);
      return addUniform(size.getLevel() == Level::Local ? launch.local[dim]
                                                        : launch.range[dim]);
    }
    ValueRange sizes = memorySizes.take_front(op->getNumOperands());
    memorySizes = memorySizes.drop_front(sizes.size());
    return addUniform(
        frame.allocate(cast<GroupMemoryOp>(op).getType(), sizes, op->getLoc()));
  };
  function.walk([&](Operation *op) {
    if (isa<IdOp, RangeOp, GroupMemoryOp>(op)) {
      op->getResult(0).replaceAllUsesWith(getValue(op));
      op->erase();
    }
  });
  return kernel;
}

static Uniformity analyze(const BoundKernel &kernel) {
  func::FuncOp function = kernel.function;
  return {function.front(),
          llvm::map_to_vector(function.getArguments(), [&](Value argument) {
            return llvm::is_contained(kernel.ids, argument)
                       ? Variation::Varying
                       : Variation::Uniform;
          })};
}

KernelSplitter::KernelSplitter(Emitter &b, const BoundKernel &kernel,
                               GroupFrame &frame, bool checkBarriers)
    : b(b), kernel(kernel), frame(frame), checkBarriers(checkBarriers),
      uniformity(analyze(kernel)), segments(kernel.function),
      uniforms(kernel.uniforms) {}

FailureOr<SmallVector<scf::ParallelOp>> KernelSplitter::run() {
  trackReturns();
  emitBlock(func::FuncOp(kernel.function).front());
  if (hasFailed)
    return failure();
  SmallVector<scf::ParallelOp> loops;
  for (ItemLoop &loop : itemLoops) {
    loop.outerEnd->erase();
    lowerReturns(loop);
    if (trimItemLoop(loop.op))
      loops.push_back(loop.op);
  }
  return loops;
}

FailureOr<GroupCode> kin::splitKernel(Emitter &b, func::FuncOp function,
                                      const LaunchValues &launch, Value begin,
                                      Value end, bool checkBarriers) {
  Value count = b.product(launch.local);
  GroupFrame frame(b);
  GroupCode code;
  code.dims = getNonUnitDimensions(launch.local);
  FailureOr<SmallVector<scf::ParallelOp>> loops;
  auto emitGroup = [&](Value number) {
    Values group = b.delinearize(number, launch.numGroups);
    for (auto [id, size] : llvm::zip_equal(group, launch.local))
      code.origin.push_back(b.mul(id, size));
    BoundKernel kernel = bindKernel(function, launch, code, group, frame);
    kernel.count = count;

    Uniformity uniformity = analyze(kernel);
    SmallVector<scf::ForOp> divergent;
    Segments(function).forEachSynchronizingOp([&](Operation *op) {
      if (isa<scf::ForOp>(op) && uniformity.isDivergent(op))
        divergent.push_back(cast<scf::ForOp>(op));
    });
    llvm::for_each(divergent, rewriteAsWhile);
    loops = KernelSplitter(b, kernel, frame, checkBarriers).run();
  };
  if (end)
    b.forLoop(begin, end, b.index(1), emitGroup);
  else
    emitGroup(begin);
  frame.release(b);
  if (failed(loops))
    return failure();
  code.itemLoops = std::move(*loops);
  return code;
}
