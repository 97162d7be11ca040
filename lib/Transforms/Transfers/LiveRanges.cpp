//===- LiveRanges.cpp - When arrays are resident on a device --------------===//
//
// A step opens a live range for its arrays. The range stays open, and later
// uses are coalesced into it, until the host may write one of its arrays or
// read one that the device has written:
//
//                                 %a  %b
//   map outs(%a) on gpu           |
//   map ins(%a) outs(%b) on gpu   |   |
//   memref.load %a[%i]                |     %a is downloaded before the load
//   map ins(%b) on gpu                |
//
// Outer blocks are scanned first, so a range is hoisted around the loops that
// hold its step. If something else in a loop conflicts with it, the step is
// left to the scan of the loop's body:
//
//   scf.for {               |             scf.for {
//     map outs(%a) on gpu   |               map outs(%a) on gpu   |
//     map ins(%a) on gpu    |               memref.load %a[%i]
//   }                       |             }
//
// Arrays that may alias share a range, so that they also alias on the device.
// An array that joins a range is uploaded where that begins. If the array does
// not exist there yet, or has been written since, a new range begins instead.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transfers/LiveRanges.h"

#include "Analysis/ViewSources.h"
#include "Codegen/HostCode.h"
#include "Dispatch/Devices.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-insert-transfers"
STATISTIC(NumCoalesced, "Live ranges coalesced with an earlier one");
STATISTIC(NumHoisted, "Live ranges hoisted around control flow");

using namespace mlir;
using namespace mlir::kin;

namespace {
using Arrays = SetVector<Value>;

/// What an op does to the host's memory.
struct HostEffects {
  void add(Value array, Access access) {
    if (access)
      (access.writes ? writes : reads).insert(array);
  }
  void add(const LiveRange &range) {
    for (const DeviceUse &use : range.uses)
      add(use.operand->get(), use.access);
  }

  Arrays reads, writes;
  /// The op may also read and write any array that has escaped.
  bool isUnknown = false;
};

/// Plans the live ranges of one block, and then of the blocks in it.
struct BlockPlanner {
  void run(Block &block);
  bool mayAlias(const Arrays &left, const Arrays &right);
  bool mayAlias(const LiveRange &left, const LiveRange &right) {
    return left.device == right.device && mayAlias(left.arrays, right.arrays);
  }
  bool mayWrite(const HostEffects &effects, const Arrays &arrays);
  bool conflictsWith(HostEffects effects, ArrayRef<LiveRange> pending,
                     const LiveRange &range);

  std::optional<LiveRange> makeRangeAround(Operation *op, OpOperand &array,
                                           DeviceAttr device);
  bool isConditional(OpOperand &array, Operation *op);
  bool coalesceIf(const LiveRange &added,
                  function_ref<bool(const LiveRange &)> joins);
  void addToAliasGroup(LiveRange added, std::vector<LiveRange> &groups);
  std::vector<LiveRange> collectRanges(Operation *op, HostEffects &effects);
  void dropConflicting(std::vector<LiveRange> &pending, HostEffects &effects);

  void closeRangesIf(Operation *op,
                     function_ref<bool(const LiveRange &)> shouldClose);
  bool canUploadAt(const LiveRange &range, Operation *op);
  std::optional<LiveRange> tryCoalesce(ArrayRef<LiveRange *> earlier,
                                       LiveRange later);
  void openRange(LiveRange added);

  StepDeviceFn getStepDevice;
  AccessAnalysis &accesses;
  /// The uses that have a range already, here or in an outer block.
  DenseSet<OpOperand *> &planned;
  std::vector<LiveRange> &closed;
  LocalAliasAnalysis aliasAnalysis{};
  /// The ranges that reach the current op. On one device, two may alias only if
  /// nothing that they share is written.
  std::vector<LiveRange> open{};
  /// The writes to the host's memory so far, downloads included.
  SmallVector<std::pair<Operation *, HostEffects>, 0> history{};
};
} // namespace

[[maybe_unused]] static raw_ostream &operator<<(raw_ostream &os,
                                                const LiveRange &range) {
  return os << "the range of " << range.arrays.size() << " array(s) on "
            << range.device << " from " << range.begin->getLoc();
}

static bool isHostArray(Value value) {
  return isa<BaseMemRefType>(value.getType()) && !getOperandDevice(value);
}

bool kin::needsTransfer(OpOperand &operand) {
  // A library may take some arrays in the host's memory.
  return isHostArray(operand.get()) &&
         !hasCallArgAttr(operand, KinDialect::kHostAttrName);
}

static void mergeInto(LiveRange &range, const LiveRange &later) {
  range.arrays.insert_range(later.arrays);
  range.written.insert_range(later.written);
  llvm::append_range(range.uses, later.uses);
}

//===----------------------------------------------------------------------===//
// Conflicts
//===----------------------------------------------------------------------===//

bool BlockPlanner::mayAlias(const Arrays &left, const Arrays &right) {
  for (Value one : left)
    for (Value other : right)
      if (!aliasAnalysis.alias(getRootArray(one), getRootArray(other)).isNo())
        return true;
  return false;
}

bool BlockPlanner::mayWrite(const HostEffects &effects, const Arrays &arrays) {
  auto isReachable = [&](Value array) {
    return !isLocalAllocation(array) ||
           accesses.getAllAccesses(getRootArray(array)).escapes;
  };
  return (effects.isUnknown && llvm::any_of(arrays, isReachable)) ||
         mayAlias(effects.writes, arrays);
}

/// Whether an op with `effects`, which needs the `pending` ranges, must close
/// `range`. Steps on other devices go through the host's memory, so they count.
bool BlockPlanner::conflictsWith(HostEffects effects,
                                 ArrayRef<LiveRange> pending,
                                 const LiveRange &range) {
  for (const LiveRange &other : pending)
    if (other.device != range.device)
      effects.add(other);
  return mayWrite(effects, range.arrays) ||
         mayAlias(effects.reads, range.written);
}

//===----------------------------------------------------------------------===//
// The ranges that one op needs
//===----------------------------------------------------------------------===//

/// A range that covers `op`, for `array`, which is an operand of `op` or of a
/// step inside it. Returns nothing if the range cannot be hoisted that far.
std::optional<LiveRange> BlockPlanner::makeRangeAround(Operation *op,
                                                       OpOperand &array,
                                                       DeviceAttr device) {
  for (Operation *inner = array.getOwner(); inner != op;) {
    inner = inner->getParentOp();
    if (!isa<scf::ForOp, scf::IfOp, scf::WhileOp>(inner))
      return std::nullopt;
  }
  std::optional<OuterSources> sources = findOuterSources(array.get(), op);
  Access access = accesses.getAccess(array);
  // A hoisted download writes the whole source. Unless that is local, another
  // thread may own the elements outside the view.
  if (!sources || (access.writes && !sources->isWhole &&
                   !llvm::all_of(sources->arrays, isLocalAllocation)))
    return std::nullopt;
  for (Value &source : sources->arrays)
    source = getWholeSource(source);
  LiveRange range{device, op};
  range.arrays.insert_range(sources->arrays);
  if (access.writes)
    range.written = range.arrays;
  range.uses.push_back({&array, access, sources->arrays});
  return range;
}

void BlockPlanner::addToAliasGroup(LiveRange added,
                                   std::vector<LiveRange> &groups) {
  LiveRange merged{added.device, added.begin};
  llvm::erase_if(groups, [&](const LiveRange &group) {
    // Two that alias the same open range must be hoisted together, or neither.
    bool joins = mayAlias(group, added) ||
                 llvm::any_of(open, [&](const LiveRange &range) {
                   return mayAlias(range, group) && mayAlias(range, added);
                 });
    if (joins)
      mergeInto(merged, group);
    return joins;
  });
  mergeInto(merged, added);
  groups.push_back(std::move(merged));
}

/// Whether `op` may run without any step that uses `array`, an operand of one
/// in it. The two copies of a versioned loop use the same arrays.
bool BlockPlanner::isConditional(OpOperand &array, Operation *op) {
  auto usesArray = [&](Operation *step) {
    return getStepDevice(step) &&
           llvm::any_of(step->getOperands(), [&](Value own) {
             return getRootArray(own) == getRootArray(array.get());
           });
  };
  for (auto choice = array.getOwner()->getParentOfType<scf::IfOp>();
       choice && op->isAncestor(choice);
       choice = choice->getParentOfType<scf::IfOp>())
    if (!llvm::all_of(choice->getRegions(), [&](Region &branch) {
          return containsOpIf(branch, usesArray);
        }))
      return true;
  return false;
}

/// The ranges around `op` for the steps in it, one for each group of aliases.
/// Every access that gets no range is added to `effects`.
std::vector<LiveRange> BlockPlanner::collectRanges(Operation *op,
                                                   HostEffects &effects) {
  std::vector<LiveRange> pending, conditional;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    DeviceAttr device = getStepDevice(inner);
    effects.isUnknown |= !device && accesses.hasUnknownEffects(inner);
    for (OpOperand &array : inner->getOpOperands()) {
      if (!isHostArray(array.get()) || planned.contains(&array))
        continue;
      std::optional<LiveRange> range = device && needsTransfer(array)
                                           ? makeRangeAround(op, array, device)
                                           : std::nullopt;
      if (!range)
        effects.add(array.get(), accesses.getAccess(array));
      else if (isConditional(array, op))
        conditional.push_back(std::move(*range));
      else
        addToAliasGroup(std::move(*range), pending);
    }
  });
  // A step that may not run is hoisted only if that adds no upload.
  for (LiveRange &range : conditional) {
    auto isResident = [&](Value array) {
      return llvm::any_of(
          llvm::concat<LiveRange>(open, pending), [&](LiveRange &other) {
            return other.device == range.device && other.arrays.contains(array);
          });
    };
    if (llvm::all_of(range.arrays, isResident))
      addToAliasGroup(std::move(range), pending);
    else
      effects.add(range);
  }
  return pending;
}

/// Drops the ranges that conflict with the rest of their op. A dropped range's
/// steps go through the host's memory, and so may conflict with other ranges.
void BlockPlanner::dropConflicting(std::vector<LiveRange> &pending,
                                   HostEffects &effects) {
  auto hasConflict = [&](const LiveRange &range) {
    return conflictsWith(effects, pending, range);
  };
  for (auto range = llvm::find_if(pending, hasConflict); range != pending.end();
       range = llvm::find_if(pending, hasConflict)) {
    LLVM_DEBUG(llvm::dbgs() << "cannot hoist " << *range << "\n");
    effects.add(*range);
    pending.erase(range);
  }
}

//===----------------------------------------------------------------------===//
// Opening and closing
//===----------------------------------------------------------------------===//

void BlockPlanner::closeRangesIf(
    Operation *op, function_ref<bool(const LiveRange &)> shouldClose) {
  llvm::erase_if(open, [&](LiveRange &range) {
    if (!shouldClose(range))
      return false;
    LLVM_DEBUG(llvm::dbgs()
               << "close " << range << " at " << op->getLoc() << "\n");
    history.emplace_back(op, HostEffects{{}, range.written});
    closed.emplace_back(range).end = op;
    return true;
  });
}

static bool isDefinedBefore(Value value, Operation *op) {
  Operation *definition = value.getDefiningOp();
  return !definition || definition->getBlock() != op->getBlock() ||
         definition->isBeforeInBlock(op);
}

/// Whether the arrays of `range` exist at `op`, and are unchanged since.
bool BlockPlanner::canUploadAt(const LiveRange &range, Operation *op) {
  for (const auto &[where, effects] : llvm::reverse(history)) {
    if (where->isBeforeInBlock(op))
      break;
    if (mayWrite(effects, range.arrays))
      return false;
  }
  return llvm::all_of(range.arrays,
                      [&](Value array) { return isDefinedBefore(array, op); });
}

/// Merges the `earlier` ranges, which are in order, and `later` into one that
/// begins with the first. Returns nothing if an upload cannot move up to there.
std::optional<LiveRange>
BlockPlanner::tryCoalesce(ArrayRef<LiveRange *> earlier, LiveRange later) {
  LiveRange merged = *earlier.front();
  for (const LiveRange *range : earlier.drop_front()) {
    if (!canUploadAt(*range, merged.begin))
      return std::nullopt;
    mergeInto(merged, *range);
  }
  // A view of a resident array needs no upload of its own.
  later.arrays.clear();
  for (DeviceUse &use : later.uses)
    for (Value &source : use.sources) {
      if (Value resident = findViewSourceIn(source, merged.arrays))
        source = resident;
      else
        later.arrays.insert(source);
    }
  if (!later.arrays.empty() && !canUploadAt(later, merged.begin))
    return std::nullopt;
  mergeInto(merged, later);
  return merged;
}

/// Coalesces `added` with the open ranges that it `joins`, if there are any.
bool BlockPlanner::coalesceIf(const LiveRange &added,
                              function_ref<bool(const LiveRange &)> joins) {
  auto earlier = llvm::to_vector(
      llvm::make_pointer_range(llvm::make_filter_range(open, joins)));
  llvm::sort(earlier, [](LiveRange *left, LiveRange *right) {
    return left->begin == right->begin
               ? left < right
               : left->begin->isBeforeInBlock(right->begin);
  });
  std::optional<LiveRange> merged =
      earlier.empty() ? std::nullopt : tryCoalesce(earlier, added);
  if (!merged)
    return false;
  LLVM_DEBUG(llvm::dbgs() << "coalesce into " << *merged << "\n");
  ++NumCoalesced;
  llvm::erase_if(open, joins);
  open.push_back(std::move(*merged));
  return true;
}

/// Coalesces `added` with the open ranges that it may alias, or closes those.
void BlockPlanner::openRange(LiveRange added) {
  for (const DeviceUse &use : added.uses)
    planned.insert(use.operand);
  NumHoisted += added.uses.front().operand->getOwner() != added.begin;

  // Arrays that are only read may be on the device twice.
  auto isBound = [&](const LiveRange &range) {
    return range.device == added.device &&
           (mayAlias(range.written, added.arrays) ||
            mayAlias(range.arrays, added.written) ||
            llvm::any_of(added.arrays, [&](Value array) {
              return findViewSourceIn(array, range.arrays);
            }));
  };
  if (coalesceIf(
          added,
          [&](const LiveRange &range) { return mayAlias(range, added); }) ||
      coalesceIf(added, isBound))
    return;
  closeRangesIf(added.begin, isBound);
  LLVM_DEBUG(llvm::dbgs() << "open " << added << "\n");
  open.push_back(std::move(added));
}

void BlockPlanner::run(Block &block) {
  for (Operation &op : block) {
    HostEffects effects;
    std::vector<LiveRange> pending = collectRanges(&op, effects);
    dropConflicting(pending, effects);
    closeRangesIf(&op, [&](const LiveRange &range) {
      return &op == &block.back() || conflictsWith(effects, pending, range);
    });
    if (effects.isUnknown || !effects.writes.empty())
      history.emplace_back(&op, std::move(effects));
    for (LiveRange &range : pending)
      openRange(std::move(range));

    for (Region &region : op.getRegions())
      for (Block &inner : region)
        BlockPlanner{getStepDevice, accesses, planned, closed}.run(inner);
  }
}

std::vector<LiveRange> kin::planLiveRanges(FunctionOpInterface function,
                                           StepDeviceFn getStepDevice,
                                           AccessAnalysis &accesses) {
  DenseSet<OpOperand *> planned;
  std::vector<LiveRange> ranges;
  for (Block &block : function.getFunctionBody())
    BlockPlanner{getStepDevice, accesses, planned, ranges}.run(block);
  return ranges;
}
