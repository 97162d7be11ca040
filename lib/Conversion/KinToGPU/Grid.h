//===- Grid.h - Ranges as grids of blocks -----------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_GRID_H
#define KIN_CONVERSION_KINTOGPU_GRID_H

#include "Codegen/Emitter.h"
#include "kin/Backend/GPUBackend.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// The work items of a group whose size Kin chooses.
inline constexpr int64_t kGroupItems = 256;

/// How all the launches of one kernel lay their ranges over the device's grid,
/// and how that kernel finds its ids again. Kin's last dimension is x.
class Grid {
public:
  /// Emits each launch's shape in front of it. With `hasOtherLaunches`, the
  /// kernel must also serve launches of any shape.
  Grid(const GPULimits &limits, ItemType item, ArrayRef<LaunchOp> launches,
       bool hasOtherLaunches);

  /// Replaces each `kin.range` on which the launches agree by a constant.
  void foldRanges(Operation *body) const;

  /// Gives `kernel` the parameters that its ids may need, and replaces its
  /// `kin.id` and `kin.range`.
  void lowerPositions(gpu::GPUFuncOp kernel);

  /// Whether this thread is one of the range's work items.
  Value emitIsInRange(Emitter &b) const;
  /// This work item's row-major position in the range.
  Value emitLinearId(Emitter &b) const;

  void eraseUnusedParameters(gpu::GPUFuncOp kernel);

  /// Calls `start` for each grid that `launch` needs, with the arguments for
  /// the parameters that `lowerPositions` added.
  void forEachGrid(Emitter &b, LaunchOp launch,
                   function_ref<void(gpu::KernelDim3 grid,
                                     gpu::KernelDim3 block, ValueRange)>
                       start) const;

private:
  /// What a launch knows about one dimension. A range that is too large for one
  /// grid is split into several, and `Base` is the first group of this one.
  enum Quantity : uint8_t { Range, Local, Groups, Base, NumQuantities };
  using Shape = std::array<Values, NumQuantities>;

  struct Axis {
    gpu::Dimension dimension;
    bool isSplit = false;
    /// Set where every launch has the same constant.
    std::array<std::optional<int64_t>, NumQuantities> constants;
    std::array<BlockArgument, NumQuantities> parameters;
  };

  Values chooseLocal(Emitter &b, ValueRange range) const;
  void findConstants(Axis &axis, unsigned dim, bool hasOtherLaunches);
  static Quantity getQuantity(Level level);
  /// Whether `dim` is one of the two that share the block's y.
  bool isFolded(unsigned dim) const { return foldsZIntoY && dim < 2; }
  Value emitQuantity(Emitter &b, Quantity quantity, unsigned dim) const;
  Value emitId(Emitter &b, Level level, unsigned dim) const;
  void setKnownSizes(gpu::GPUFuncOp kernel) const;

  GPULimits limits;
  ItemType item;
  SmallVector<Axis, ItemType::kMaxRank> axes;
  DenseMap<Operation *, Shape> shapes;
  /// Devices allow few items along z, so a deep group is laid out along y.
  bool foldsZIntoY = false;
};

/// Adds a parameter after the others, and before the attributions.
BlockArgument appendParameter(gpu::GPUFuncOp kernel, Type type);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_GRID_H
