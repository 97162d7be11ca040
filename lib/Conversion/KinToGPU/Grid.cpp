//===- Grid.cpp - Ranges as grids of blocks -------------------------------===//
//
// A kernel needs up to four quantities for each dimension: the range, the local
// size, the number of groups, and the first group of this grid. Each is a
// constant if all launches agree on it, and otherwise a parameter. A range with
// more groups than a grid may have is launched in a loop:
//
//   for base in range(0, groups, most):
//       launch(blocks=min(groups - base, most), args=(..., base))
//
// and the kernel's `kin.id global` is `(block_id + base) * local + thread_id`.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/Grid.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::kin;

/// A block of several dimensions is at most this wide while it has rows to
/// take, so that neighbouring rows share a cache.
static constexpr int64_t kTileWidth = 64;

BlockArgument kin::appendParameter(gpu::GPUFuncOp kernel, Type type) {
  SmallVector<Type> types(kernel.getArgumentTypes());
  types.push_back(type);
  kernel.setFunctionType(FunctionType::get(kernel.getContext(), types, {}));
  return kernel.front().insertArgument(types.size() - 1, type, kernel.getLoc());
}

static int64_t getLimit(const std::array<int64_t, 3> &limits,
                        gpu::Dimension dimension) {
  return limits[llvm::to_underlying(dimension)];
}

static bool isAtMost(Value value, int64_t limit) {
  return getConstantIntValue(value).value_or(INT64_MAX) <= limit;
}

//===----------------------------------------------------------------------===//
// The launches
//===----------------------------------------------------------------------===//

/// The least power of two that covers `range`, or else `room`.
static Value fitPowerOfTwo(Emitter &b, Value range, Value room) {
  Value one = b.index(1);
  Value last = b.toI64(b.sub(b.max(b.min(range, room), one), one));
  Value bits = b.sub(b.integer(b.getI64Type(), 64),
                     b.createOrFold<math::CountLeadingZerosOp>(last));
  Value power =
      b.createOrFold<arith::ShLIOp>(one, b.castInteger(bits, one.getType()));
  return b.min(power, room);
}

/// Only powers of two are used, since some drivers compile a kernel again for
/// each shape of block.
Values Grid::chooseLocal(Emitter &b, ValueRange range) const {
  int64_t items = std::min(kGroupItems, limits.block[0]);
  if (range.size() == 1)
    return {b.index(std::clamp<int64_t>(
        getConstantIntValue(range.front()).value_or(items), 1, items))};

  Values local(range.size());
  Value width =
      fitPowerOfTwo(b, range.back(), b.index(std::min(kTileWidth, items)));
  Value room = b.index(items);
  for (size_t dim = range.size() - 1; dim-- > 0;) {
    Value limit = b.index(getLimit(limits.block, axes[dim].dimension));
    local[dim] = fitPowerOfTwo(b, range[dim], b.min(b.div(room, width), limit));
    room = b.div(room, local[dim]);
  }
  local.back() = fitPowerOfTwo(b, range.back(), room);
  return local;
}

void Grid::findConstants(Axis &axis, unsigned dim, bool hasOtherLaunches) {
  int64_t mostGroups = getLimit(limits.grid, axis.dimension);
  int64_t mostItems = getLimit(limits.block, axis.dimension);
  auto mayExceed = [&](Quantity quantity, int64_t limit) {
    return hasOtherLaunches ||
           llvm::any_of(shapes.values(), [&](const Shape &shape) {
             return !isAtMost(shape[quantity][dim], limit);
           });
  };
  axis.isSplit = mostGroups < INT64_MAX && mayExceed(Groups, mostGroups);
  if (!axis.isSplit)
    axis.constants[Base] = 0;
  if (axis.dimension == gpu::Dimension::z && item.getGrouped())
    foldsZIntoY = mostItems < limits.block[1] && mayExceed(Local, mostItems);
  if (hasOtherLaunches)
    return;

  for (Quantity quantity : {Range, Local, Groups}) {
    auto values = llvm::map_to_vector(shapes.values(), [&](const Shape &shape) {
      return getConstantIntValue(shape[quantity][dim]);
    });
    // A launch with a size that is not positive never reaches the kernel.
    if (llvm::all_equal(values) && values.front() > 0)
      axis.constants[quantity] = values.front();
  }
}

Grid::Grid(const GPULimits &limits, ItemType item, ArrayRef<LaunchOp> launches,
           bool hasOtherLaunches)
    : limits(limits), item(item), axes(item.getRank()) {
  for (auto [number, axis] : llvm::enumerate(llvm::reverse(axes)))
    axis.dimension = static_cast<gpu::Dimension>(number);
  for (LaunchOp launch : launches) {
    Emitter b(launch);
    Shape &shape = shapes[launch];
    shape[Range] = launch.getRange();
    shape[Local] = item.getGrouped() ? Values(launch.getLocal())
                                     : chooseLocal(b, launch.getRange());
    // The maximum keeps a division by zero from being hoisted over its check.
    for (auto [range, local] : llvm::zip_equal(shape[Range], shape[Local]))
      shape[Groups].push_back(b.ceilDiv(range, b.max(local, b.index(1))));
  }
  for (auto [dim, axis] : llvm::enumerate(axes))
    findConstants(axis, dim, hasOtherLaunches);
}

static gpu::KernelDim3 toXYZ(Emitter &b, ValueRange sizes) {
  Values xyz(llvm::reverse(sizes));
  while (xyz.size() < 3)
    xyz.push_back(b.index(1));
  return {xyz[0], xyz[1], xyz[2]};
}

void Grid::forEachGrid(
    Emitter &b, LaunchOp launch,
    function_ref<void(gpu::KernelDim3, gpu::KernelDim3, ValueRange)> start)
    const {
  Shape shape = shapes.at(launch);
  shape[Base].resize(axes.size());
  Values grid = shape[Groups], block = shape[Local];
  if (foldsZIntoY)
    block = {b.mul(block[0], block[1]), block[2]};

  std::function<void(unsigned)> splitFrom = [&](unsigned dim) {
    if (dim == axes.size()) {
      Values arguments;
      for (auto [own, axis] : llvm::enumerate(axes))
        for (auto [values, parameter] : llvm::zip_equal(shape, axis.parameters))
          if (parameter)
            arguments.push_back(values[own]);
      gpu::KernelDim3 gridSize = toXYZ(b, grid);
      return start(gridSize, toXYZ(b, block), arguments);
    }
    if (!axes[dim].isSplit)
      return splitFrom(dim + 1);
    Value most = b.index(getLimit(limits.grid, axes[dim].dimension));
    b.forLoop(b.index(0), shape[Groups][dim], most, [&](Value base) {
      shape[Base][dim] = base;
      grid[dim] = b.min(b.sub(shape[Groups][dim], base), most);
      splitFrom(dim + 1);
    });
  };
  splitFrom(0);
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

Grid::Quantity Grid::getQuantity(Level level) {
  if (level == Level::Global)
    return Range;
  return level == Level::Local ? Local : Groups;
}

void Grid::foldRanges(Operation *body) const {
  body->walk([&](RangeOp op) {
    if (std::optional<int64_t> size =
            axes[op.getDimension()].constants[getQuantity(op.getLevel())]) {
      op.replaceAllUsesWith(Emitter(op).index(*size));
      op.erase();
    }
  });
}

Value Grid::emitQuantity(Emitter &b, Quantity quantity, unsigned dim) const {
  const Axis &axis = axes[dim];
  if (axis.constants[quantity])
    return b.index(*axis.constants[quantity]);
  if (axis.parameters[quantity])
    return axis.parameters[quantity];
  assert(quantity == Local && "any other is a constant or a parameter");
  return gpu::BlockDimOp::create(b, axis.dimension);
}

Value Grid::emitId(Emitter &b, Level level, unsigned dim) const {
  if (level == Level::Group) {
    Value block = gpu::BlockIdOp::create(b, axes[dim].dimension);
    return b.add(block, emitQuantity(b, Base, dim));
  }
  if (level == Level::Global) {
    Value group = emitId(b, Level::Group, dim);
    Value first = b.mul(group, emitQuantity(b, Local, dim));
    return b.add(first, emitId(b, Level::Local, dim));
  }
  if (!isFolded(dim))
    return gpu::ThreadIdOp::create(b, axes[dim].dimension);
  Value both = gpu::ThreadIdOp::create(b, gpu::Dimension::y);
  Value height = emitQuantity(b, Local, 1);
  return dim == 0 ? b.div(both, height) : b.rem(both, height);
}

Value Grid::emitIsInRange(Emitter &b) const {
  Value isInside = b.boolean(true);
  if (item.getGrouped())
    return isInside;
  for (auto [dim, axis] : llvm::enumerate(axes)) {
    std::optional<int64_t> range = axis.constants[Range];
    std::optional<int64_t> local = axis.constants[Local];
    if (range && local && *range % *local == 0)
      continue;
    Value id = emitId(b, Level::Global, dim);
    isInside = b.both(b.less(id, emitQuantity(b, Range, dim)), isInside);
  }
  return isInside;
}

Value Grid::emitLinearId(Emitter &b) const {
  Values ids, range;
  for (unsigned dim : llvm::seq(item.getRank())) {
    ids.push_back(emitId(b, Level::Global, dim));
    range.push_back(emitQuantity(b, Range, dim));
  }
  return b.linearize(ids, range);
}

void Grid::setKnownSizes(gpu::GPUFuncOp kernel) const {
  SmallVector<int32_t, 3> block(3, 1), grid(3, 1);
  bool knowsBlock = true, knowsGrid = true;
  int64_t room = limits.block[0];
  for (auto [dim, axis] : llvm::enumerate(axes)) {
    // A block that is too large gets no known size, so the driver reports it.
    int64_t local = axis.constants[Local].value_or(INT64_MAX);
    room /= local;
    knowsBlock &= room > 0;
    if (knowsBlock)
      block[llvm::to_underlying(isFolded(dim) ? gpu::Dimension::y
                                              : axis.dimension)] *= local;
    int64_t groups = axis.constants[Groups].value_or(INT64_MAX);
    knowsGrid &= !axis.isSplit && groups <= INT32_MAX;
    if (knowsGrid)
      grid[llvm::to_underlying(axis.dimension)] = groups;
  }
  if (knowsBlock)
    kernel.setKnownBlockSize(block);
  if (knowsGrid)
    kernel.setKnownGridSize(grid);
}

void Grid::lowerPositions(gpu::GPUFuncOp kernel) {
  setKnownSizes(kernel);
  Type index = IndexType::get(kernel.getContext());
  for (auto [dim, axis] : llvm::enumerate(axes))
    for (Quantity quantity : {Range, Local, Groups, Base})
      if (!axis.constants[quantity] && (quantity != Local || isFolded(dim)))
        axis.parameters[quantity] = appendParameter(kernel, index);

  kernel.walk([&](Operation *op) {
    Emitter b(op);
    if (auto id = dyn_cast<IdOp>(op))
      id.replaceAllUsesWith(emitId(b, id.getLevel(), id.getDimension()));
    else if (auto size = dyn_cast<RangeOp>(op))
      size.replaceAllUsesWith(
          emitQuantity(b, getQuantity(size.getLevel()), size.getDimension()));
    else
      return;
    op->erase();
  });
}

void Grid::eraseUnusedParameters(gpu::GPUFuncOp kernel) {
  SmallVector<Type> types(kernel.getArgumentTypes());
  for (Axis &axis : axes) {
    for (BlockArgument &parameter : axis.parameters) {
      if (!parameter || !parameter.use_empty())
        continue;
      unsigned number = std::exchange(parameter, {}).getArgNumber();
      types.erase(types.begin() + number);
      kernel.front().eraseArgument(number);
    }
  }
  kernel.setFunctionType(FunctionType::get(kernel.getContext(), types, {}));
}
