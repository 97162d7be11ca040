//===- LiveRanges.cpp - How long arrays stay on a device ------------------===//

#include "Transforms/Transfers/LiveRanges.h"

#include "Analysis/ViewSources.h"
#include "Dispatch/Devices.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// What an op does to the host's memory.
struct Touches {
  void add(Value array, Access access) {
    if (access)
      (access.writes ? writes : reads).insert(array);
  }
  void add(const Stay &stay) {
    for (const StepArray &use : stay.uses)
      add(use.operand->get(), use.access);
  }

  SetVector<Value> reads, writes;
  /// It may read and write any memory that it could have an address for.
  bool isHidden = false;
};

/// Plans the stays of one block, and then of the blocks in it.
class Planner {
public:
  Planner(StepFinder findStep, AccessAnalysis &accesses,
          DenseSet<OpOperand *> &planned, std::vector<Stay> &closed)
      : findStep(findStep), accesses(accesses), planned(planned),
        closed(closed) {}

  void run(Block &block);

private:
  bool mayOverlap(ArrayRef<Value> left, ArrayRef<Value> right);
  bool mayOverlap(const Stay &left, const Stay &right);
  bool mayWrite(const Touches &touches, ArrayRef<Value> arrays);
  bool disturbs(Touches touches, ArrayRef<Stay> wanted, const Stay &stay);

  std::optional<Stay> offerStay(Operation *op, OpOperand &array,
                                DeviceAttr device);
  void addToGroups(Stay added, std::vector<Stay> &groups);
  std::vector<Stay> findWanted(Operation *op, Touches &touches);
  bool isOnDevice(Value array, DeviceAttr device, ArrayRef<Stay> wanted) const;
  void dropDisturbed(std::vector<Stay> &wanted, Touches &touches);

  void closeIf(Operation *op, function_ref<bool(const Stay &)> shouldClose);
  bool canBeginAt(const Stay &stay, Operation *op);
  std::optional<Stay> extend(ArrayRef<const Stay *> earlier, Stay later);
  void admit(Stay wanted);

  StepFinder findStep;
  AccessAnalysis &accesses;
  LocalAliasAnalysis aliases;
  DenseSet<OpOperand *> &planned;
  std::vector<Stay> &closed;
  /// No two of one device may overlap.
  std::vector<Stay> open;
  /// What has happened to the host's memory at each op, copies back included.
  SmallVector<std::pair<Operation *, Touches>, 0> history;
};
} // namespace

static bool isPlainArray(Value value) {
  return isa<BaseMemRefType>(value.getType()) && !getHome(value);
}

static void append(Stay &stay, const Stay &later) {
  stay.arrays.insert_range(later.arrays);
  stay.written.insert_range(later.written);
  llvm::append_range(stay.uses, later.uses);
}

//===----------------------------------------------------------------------===//
// Conflicts
//===----------------------------------------------------------------------===//

bool Planner::mayOverlap(ArrayRef<Value> left, ArrayRef<Value> right) {
  for (Value one : left)
    for (Value other : right)
      if (!aliases.alias(getBase(one), getBase(other)).isNo())
        return true;
  return false;
}

bool Planner::mayOverlap(const Stay &left, const Stay &right) {
  return left.device == right.device &&
         mayOverlap(left.arrays.getArrayRef(), right.arrays.getArrayRef());
}

bool Planner::mayWrite(const Touches &touches, ArrayRef<Value> arrays) {
  auto isReachable = [&](Value array) {
    return !isLocal(array) || accesses.getAllAccesses(getBase(array)).escapes;
  };
  return (touches.isHidden && llvm::any_of(arrays, isReachable)) ||
         mayOverlap(touches.writes.getArrayRef(), arrays);
}

/// To one device, the steps on another are like the host's.
bool Planner::disturbs(Touches touches, ArrayRef<Stay> wanted,
                       const Stay &stay) {
  for (const Stay &other : wanted)
    if (other.device != stay.device)
      touches.add(other);
  return mayWrite(touches, stay.arrays.getArrayRef()) ||
         mayOverlap(touches.reads.getArrayRef(), stay.written.getArrayRef());
}

//===----------------------------------------------------------------------===//
// What one op wants
//===----------------------------------------------------------------------===//

/// A stay around all of `op` for an array of a step in it, if one can be had.
std::optional<Stay> Planner::offerStay(Operation *op, OpOperand &array,
                                       DeviceAttr device) {
  for (Operation *inner = array.getOwner(); inner != op;) {
    inner = inner->getParentOp();
    if (!isa<scf::ForOp, scf::IfOp, scf::WhileOp>(inner))
      return std::nullopt;
  }
  std::optional<Origins> origins = findOrigins(array.get(), op);
  Access access = accesses.getAccess(array);
  // Only a view's own elements go back, wherever another thread could tell.
  if (!origins || (access.writes && !origins->isWhole &&
                   !llvm::all_of(origins->arrays, isLocal)))
    return std::nullopt;
  Stay stay;
  stay.device = device;
  stay.begin = op;
  stay.arrays.insert_range(origins->arrays);
  if (access.writes)
    stay.written = stay.arrays;
  stay.uses.push_back({&array, access, origins->arrays});
  return stay;
}

void Planner::addToGroups(Stay added, std::vector<Stay> &groups) {
  Stay joined;
  joined.device = added.device;
  joined.begin = added.begin;
  llvm::erase_if(groups, [&](const Stay &group) {
    // Two that would join the same open stay must succeed or fail together.
    bool joins =
        mayOverlap(group, added) || llvm::any_of(open, [&](const Stay &stay) {
          return mayOverlap(stay, group) && mayOverlap(stay, added);
        });
    if (joins)
      append(joined, group);
    return joins;
  });
  append(joined, added);
  groups.push_back(std::move(joined));
}

bool Planner::isOnDevice(Value array, DeviceAttr device,
                         ArrayRef<Stay> wanted) const {
  auto holds = [&](const Stay &stay) {
    return stay.device == device && stay.arrays.contains(array);
  };
  return llvm::any_of(open, holds) || llvm::any_of(wanted, holds);
}

static bool isConditional(Operation *step, Operation *op) {
  auto choice = step->getParentOfType<scf::IfOp>();
  return choice && op->isAncestor(choice);
}

/// The stays that the steps in `op` could share. All else goes in `touches`.
std::vector<Stay> Planner::findWanted(Operation *op, Touches &touches) {
  std::vector<Stay> wanted, conditional;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    DeviceAttr device = findStep(inner);
    touches.isHidden |= !device && accesses.hasHiddenEffects(inner);
    for (OpOperand &array : inner->getOpOperands()) {
      if (!isPlainArray(array.get()) || planned.contains(&array))
        continue;
      std::optional<Stay> stay =
          device ? offerStay(op, array, device) : std::nullopt;
      if (!stay)
        touches.add(array.get(), accesses.getAccess(array));
      else if (isConditional(inner, op))
        conditional.push_back(std::move(*stay));
      else
        addToGroups(std::move(*stay), wanted);
    }
  });
  // A step that may not run must not be the reason for a copy.
  for (Stay &stay : conditional) {
    if (llvm::all_of(stay.arrays, [&](Value array) {
          return isOnDevice(array, stay.device, wanted);
        }))
      addToGroups(std::move(stay), wanted);
    else
      touches.add(stay);
  }
  return wanted;
}

/// Leaves the stays that nothing else in their op disturbs.
void Planner::dropDisturbed(std::vector<Stay> &wanted, Touches &touches) {
  auto isDisturbed = [&](const Stay &stay) {
    return disturbs(touches, wanted, stay);
  };
  for (auto stay = llvm::find_if(wanted, isDisturbed); stay != wanted.end();
       stay = llvm::find_if(wanted, isDisturbed)) {
    touches.add(*stay);
    wanted.erase(stay);
  }
}

//===----------------------------------------------------------------------===//
// Opening and closing
//===----------------------------------------------------------------------===//

void Planner::closeIf(Operation *op,
                      function_ref<bool(const Stay &)> shouldClose) {
  llvm::erase_if(open, [&](Stay &stay) {
    if (!shouldClose(stay))
      return false;
    history.emplace_back(op, Touches{{}, stay.written});
    closed.emplace_back(stay).end = op;
    return true;
  });
}

static bool isDefinedBefore(Value value, Operation *op) {
  Operation *definition = value.getDefiningOp();
  return !definition || definition->getBlock() != op->getBlock() ||
         definition->isBeforeInBlock(op);
}

/// Whether the arrays of `stay` already hold at `op` what they hold now.
bool Planner::canBeginAt(const Stay &stay, Operation *op) {
  for (const auto &[where, touches] : llvm::reverse(history)) {
    if (where->isBeforeInBlock(op))
      break;
    if (mayWrite(touches, stay.arrays.getArrayRef()))
      return false;
  }
  return llvm::all_of(stay.arrays,
                      [&](Value array) { return isDefinedBefore(array, op); });
}

/// One stay for the `earlier` ones, which are in order, and `later`.
std::optional<Stay> Planner::extend(ArrayRef<const Stay *> earlier,
                                    Stay later) {
  Stay joined = *earlier.front();
  for (const Stay *stay : earlier.drop_front()) {
    if (!canBeginAt(*stay, joined.begin))
      return std::nullopt;
    append(joined, *stay);
  }
  // A view of what is there already needs no copy of its own.
  later.arrays.clear();
  for (StepArray &use : later.uses)
    for (Value &origin : use.origins) {
      Value whole = origin;
      while (whole && !joined.arrays.contains(whole))
        whole = getViewed(whole);
      if (whole)
        origin = whole;
      else
        later.arrays.insert(origin);
    }
  if (!later.arrays.empty() && !canBeginAt(later, joined.begin))
    return std::nullopt;
  append(joined, later);
  return joined;
}

void Planner::admit(Stay wanted) {
  for (const StepArray &use : wanted.uses)
    planned.insert(use.operand);
  auto overlaps = [&](const Stay &stay) { return mayOverlap(stay, wanted); };
  SmallVector<const Stay *> earlier;
  for (const Stay &stay : open)
    if (overlaps(stay))
      earlier.push_back(&stay);
  llvm::sort(earlier, [](const Stay *left, const Stay *right) {
    return left->begin == right->begin
               ? left < right
               : left->begin->isBeforeInBlock(right->begin);
  });

  if (!earlier.empty())
    if (std::optional<Stay> joined = extend(earlier, wanted)) {
      llvm::erase_if(open, overlaps);
      open.push_back(std::move(*joined));
      return;
    }
  closeIf(wanted.begin, overlaps);
  open.push_back(std::move(wanted));
}

void Planner::run(Block &block) {
  for (Operation &op : block) {
    Touches touches;
    std::vector<Stay> wanted = findWanted(&op, touches);
    dropDisturbed(wanted, touches);
    closeIf(&op, [&](const Stay &stay) {
      return &op == &block.back() || disturbs(touches, wanted, stay);
    });
    if (touches.isHidden || !touches.writes.empty())
      history.emplace_back(&op, std::move(touches));
    for (Stay &stay : wanted)
      admit(std::move(stay));

    for (Region &region : op.getRegions())
      for (Block &inner : region)
        Planner(findStep, accesses, planned, closed).run(inner);
  }
}

std::vector<Stay> kin::planStays(FunctionOpInterface function,
                                 StepFinder findStep,
                                 AccessAnalysis &accesses) {
  DenseSet<OpOperand *> planned;
  std::vector<Stay> stays;
  for (Block &block : function.getFunctionBody())
    Planner(findStep, accesses, planned, stays).run(block);
  return stays;
}
