//===- Residents.cpp - Arrays that need no copies in each call ------------===//

#include "Transforms/Transfers/Residents.h"

#include "Analysis/ViewSources.h"
#include "Dispatch/Devices.h"
#include "Transforms/Transfers/ArrayFlow.h"
#include "Transforms/Transfers/DeviceBuffer.h"

#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-insert-transfers"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumConstants, "Uses of constants that are uploaded once");
STATISTIC(NumTemporaries, "Allocations moved to a device");

static bool isDense(Value array) {
  auto type = dyn_cast<MemRefType>(array.getType());
  return type && type.getLayout().isIdentity() && !type.getMemorySpace();
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

void kin::placeConstants(FunctionOpInterface function,
                         StepDeviceFn getStepDevice, SymbolTable &symbols,
                         bool explain) {
  DenseMap<Value, size_t> computed;
  auto getKey = [&](Value root) -> std::string {
    Operation *source = root.getDefiningOp();
    if (!source || !isDense(root) ||
        !cast<MemRefType>(root.getType()).hasStaticShape())
      return "";
    if (auto global = dyn_cast<memref::GetGlobalOp>(source))
      return symbols.lookup<memref::GlobalOp>(global.getName()).getConstant()
                 ? concat(global.getNameAttr())
                 : "";
    if (!source->hasAttr(KinDialect::kInvariantAttrName))
      return "";
    return concat(computed.try_emplace(root, computed.size()).first->second,
                  " in ", FlatSymbolRefAttr::get(function.getNameAttr()));
  };

  function->walk([&](Operation *step) {
    DeviceAttr device = getStepDevice(step);
    for (OpOperand &operand : step->getOpOperands()) {
      if (!device || !needsTransfer(operand))
        continue;
      Value root = getRootArray(operand.get());
      std::string key = getKey(root);
      if (key.empty())
        continue;
      ++NumConstants;
      Emitter b(step);
      Value copy = UploadOnceOp::create(
          b, withDevice(cast<MemRefType>(root.getType()), device), key, root);
      passToStep(operand, repeatViews(b, operand.get(), root, copy));
      if (explain)
        emitRemark(step->getLoc(), "argument ")
            << getArgumentNumber(operand) + 1 << " is copied to "
            << device.getHardware().getName() << " once, since it is constant";
    }
  });
}

//===----------------------------------------------------------------------===//
// Temporaries
//===----------------------------------------------------------------------===//

bool kin::isGuardCall(func::CallOp call) {
  return SymbolTable::lookupNearestSymbolFrom(call, call.getCalleeAttr())
      ->hasAttr(KinDialect::kGuardAttrName);
}

static bool onlyForwards(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  return isa<arith::SelectOp, scf::ForOp, scf::IfOp, scf::WhileOp>(op);
}

namespace {
/// Arrays that are views of one another, or that may take one another's place.
struct Family {
  bool accepts(OpOperand &use);

  StepDeviceFn getStepDevice;
  AccessAnalysis &accesses;
  DeviceAttr device{};
  /// The uses by steps, and by calls that look only at its shape.
  SmallVector<OpOperand *> handed{};
};
} // namespace

/// Whether `use` would work with the array on the family's device.
bool Family::accepts(OpOperand &use) {
  Operation *user = use.getOwner();
  if (DeviceAttr own = getStepDevice(user)) {
    handed.push_back(&use);
    DeviceAttr earlier = std::exchange(device, own);
    return needsTransfer(use) && (!earlier || earlier == own);
  }
  if (auto call = dyn_cast<func::CallOp>(user)) {
    handed.push_back(&use);
    return isGuardCall(call);
  }
  if (auto copy = dyn_cast<memref::CopyOp>(user))
    return &use == &copy.getSourceMutable() &&
           getDevice(copy.getTarget().getType());
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(user))
    return !accesses.getAccess(use);
  return isView(user) ? use.getOperandNumber() == 0
                      : onlyForwards(user) ||
                            isa<memref::DeallocOp, memref::DimOp>(user);
}

/// Whether `array` is made where the device could make it, or from others.
static bool canMove(Value array) {
  Operation *owner = isa<OpResult>(array)
                         ? array.getDefiningOp()
                         : array.getParentBlock()->getParentOp();
  if (!isa<MemRefType>(array.getType()) ||
      !cast<MemRefType>(array.getType()).isStrided())
    return false;
  return isa<memref::AllocOp>(owner) ? isDense(array)
                                     : isView(owner) || onlyForwards(owner);
}

static void explainTemporary(const Family &family) {
  SetVector<Operation *> steps;
  OpOperand *first = nullptr;
  for (OpOperand *use : family.handed)
    if (family.getStepDevice(use->getOwner())) {
      steps.insert(use->getOwner());
      first = first ? first : use;
    }
  InFlightDiagnostic remark =
      emitRemark(first->getOwner()->getLoc(), "argument ")
      << getArgumentNumber(*first) + 1 << " is not copied to "
      << family.device.getHardware().getName()
      << ", since it is fresh; it is not copied back, since it is not used "
         "again";
  for (Operation *step : steps.getArrayRef().drop_front())
    remark.attachNote(step->getLoc()) << "it stays there for this step";
}

void kin::placeTemporaries(FunctionOpInterface function,
                           StepDeviceFn getStepDevice, AccessAnalysis &accesses,
                           bool explain) {
  ArrayFlow flow(function);
  const llvm::EquivalenceClasses<Value> &families = flow.getFamilies();
  DenseMap<Operation *, size_t> positions;
  SetVector<Value> leaders;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    positions.try_emplace(op, positions.size());
    if (isa<memref::AllocOp>(op))
      leaders.insert(families.getLeaderValue(op->getResult(0)));
  });

  for (Value leader : leaders) {
    Family family{getStepDevice, accesses};
    auto members = families.members(leader);
    if (!llvm::all_of(members,
                      [&](Value array) {
                        return canMove(array) &&
                               llvm::all_of(array.getUses(),
                                            [&](OpOperand &use) {
                                              return family.accepts(use);
                                            });
                      }) ||
        !family.device)
      continue;
    ++NumTemporaries;
    llvm::sort(family.handed, [&](OpOperand *left, OpOperand *right) {
      return std::pair(positions.at(left->getOwner()),
                       left->getOperandNumber()) <
             std::pair(positions.at(right->getOwner()),
                       right->getOperandNumber());
    });
    if (explain)
      explainTemporary(family);
    for (Value array : members)
      array.setType(
          withDevice(cast<MemRefType>(array.getType()), family.device));
    for (OpOperand *use : family.handed)
      passToStep(*use, use->get());
  }
}
